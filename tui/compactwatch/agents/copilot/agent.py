"""GitHub Copilot CLI."""

from collections.abc import Iterable
from pathlib import Path

from compactwatch.agents.base import Agent, Located, Process, home
from compactwatch.agents.fields import Record, mapping
from compactwatch.events import Facts

_OWN_TYPES = ("session.start", "user.message", "assistant.message", "session.compaction_complete")
_COMPACTS_AT = 0.8  # of the window, in the background


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    sessions_folder = "session-state"
    login = "COPILOT_* GH_HOST"
    private = "*.json *.db* logs history-session-state"
    programs = ("copilot",)
    script = "/@github/copilot/"
    steerable = True
    id_field = "id"

    def wrote(self, record: Record) -> bool:
        return record.get("type") in _OWN_TYPES and bool(mapping(record.get("data")))

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        point = round(_COMPACTS_AT * (facts.limit or self.window(facts) or 0))
        return point if 0 < point < limit else None

    def home(self) -> Path:
        return home("COPILOT_HOME", ".copilot")

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        for pattern in ("*/events.jsonl", "*.jsonl"):
            yield from map(Located, self.folders()[0].glob(pattern))

    def session_of(self, process: Process) -> Located | None:
        """A process marks each session that it has open. A killed one leaves its marks behind."""
        try:
            marks = self.folders()[0].glob(f"*/inuse.{process.pid}.lock")
            own = [mark for mark in marks if process.may_have_written(mark.stat().st_mtime)]
        except OSError:
            return None
        return Located(own[0].with_name("events.jsonl")) if len(own) == 1 else None


AGENT = Copilot()
