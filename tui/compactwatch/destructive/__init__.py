"""Tell whether a tool call destroys something."""

from collections.abc import Sequence

from compactwatch.destructive.calls import judge
from compactwatch.destructive.danger import Danger
from compactwatch.destructive.globs import Context

__all__ = ["Danger", "classify"]


def classify(
    tool: str,
    arguments: object,
    *,
    cwd: str | None = None,
    patterns: Sequence[str] = (),
    exempt: Sequence[str] = (),
) -> Danger | None:
    """What the call would destroy, or None.

    `arguments` is the tool's input as the agent logs it: an object, JSON text, a script or an argv list.
    `patterns` are globs for further commands and tool names, `exempt` globs for paths that may be deleted.
    A suspect call that is past a limit gets the kind "unknown": it was not found harmless.
    """
    return judge(tool, arguments, Context(cwd, patterns, exempt))
