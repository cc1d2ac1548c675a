"""Codex CLI."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from compactwatch.agents.base import Agent, HookSettings, Located, Process
from compactwatch.agents.codex import folders, settings
from compactwatch.agents.fields import Record
from compactwatch.events import Facts

_OWN_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


class Codex(Agent):
    name = "codex"
    title = "Codex"
    sessions_folder = "sessions"
    login = "OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT CODEX_*"
    private = (
        "auth.json .credentials.json .env config.toml *.config.toml shell_snapshots archived_sessions "
        "history.jsonl* session_index.jsonl* *.sqlite* log memories"
    )
    programs = ("codex",)
    title_marks = (b'"thread_name_updated"',)

    def wrote(self, record: Record) -> bool:
        return (
            (record.get("type") in _OWN_TYPES and type(record.get("payload")) is dict)
            or record.get("record_type") == "state"  # the oldest format, whose items have no wrapper
        )

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        return settings.default_auto_compact_at(facts.limit or limit)

    def configured(self, located: Located, facts: Facts, process: Process | None) -> Facts:
        argv = process.argv if process else ()
        return Facts(auto_compact_at=settings.auto_compact_at(located.path, facts, argv))

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        return settings.for_hooks(self.home(), cwd, process.argv if process else ())

    def home(self) -> Path:
        return folders.folder()

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        return folders.sessions(cwd)

    def runs(self, argv: Sequence[str]) -> bool:
        """The background server holds every terminal's file open, so it says nothing about a pane."""
        return super().runs(argv) and "app-server" not in argv

    def session_of(self, process: Process) -> Located | None:
        return folders.session_of(process)

    def successor(self, located: Located) -> Located | None:
        return folders.repacked(located)


AGENT = Codex()
