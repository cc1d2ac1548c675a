"""Tell whether a tool call destroys something."""

from __future__ import annotations

from .danger import Danger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["Danger", "classify"]


def classify(
    tool: str,
    arguments: object,
    *,
    cwd: str | None = None,
    patterns: Sequence[str] = (),
    exempt: Sequence[str] = (),
) -> Danger | None:
    """What the call would destroy, or None."""
    script = arguments.get("command") if isinstance(arguments, dict) else arguments
    if not isinstance(script, str):
        return None
    from .files import RULES
    from .git import git_harm
    from .shell import parse

    for command in parse(script):
        rule = git_harm if command.program == "git" else RULES.get(command.program)
        if rule and (harm := rule(command)):
            return Danger(harm.kind, str(command), harm.effect)
    return None
