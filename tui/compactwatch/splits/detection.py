"""Choose the split to talk to."""

import os
import shutil
from collections.abc import Mapping

from .base import Splitter


def detect(environ: Mapping[str, str] = os.environ) -> Splitter | None:
    """The innermost multiplexer that we run in."""
    from .tmux import Tmux

    return Tmux(environ) if environ.get("TMUX") else None


def for_pane(id: str, environ: Mapping[str, str] = os.environ) -> Splitter | None:
    """The split in which to look up a pane that the user named: ours, else tmux's default server."""
    from .tmux import Tmux

    return detect(environ) or (Tmux(environ) if shutil.which("tmux", path=environ.get("PATH")) else None)
