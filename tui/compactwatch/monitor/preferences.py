"""The choice of view, which outlasts a run."""

import os

from compactwatch.config.folders import state_folder, write_atomically

_QUIET = "quiet-view"  # an empty file, there while the quiet view is chosen


def prefers_quiet() -> bool:
    return os.path.exists(state_folder() / _QUIET)


def remember_quiet(quiet: bool) -> None:
    """Raises OSError if the state folder can't be written."""
    if quiet:
        write_atomically(state_folder() / _QUIET, "")
    else:
        (state_folder() / _QUIET).unlink(missing_ok=True)
