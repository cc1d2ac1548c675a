"""What the classifier answers."""

from typing import NamedTuple

_WHAT_LENGTH = 160


class Danger(NamedTuple):
    """Why a tool call is destructive."""

    kind: str  # files, git, database, container, cluster, cloud, http, mcp, system, other, custom or unknown
    what: str  # the offending command or call, on one short line
    effect: str  # plain words for the loss


class Harm(NamedTuple):
    """What one program or query destroys."""

    kind: str
    effect: str
    paths: list[str] | None = None  # all that is lost, if that is known; only then can it be exempt

    def by(self, what: str) -> Danger:
        line = "".join(c if c.isprintable() else "?" for c in " ".join(what[: _WHAT_LENGTH * 8].split()))
        shown = line if len(line) <= _WHAT_LENGTH else line[: _WHAT_LENGTH - 1] + "…"
        return Danger(self.kind, shown, self.effect)


DELETES_FILES = Harm("files", "deletes files")
