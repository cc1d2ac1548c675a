"""Codex CLI."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from compactwatch.agents.base import Agent, HookSettings, Located, Process
from compactwatch.agents.codex import folders, settings
from compactwatch.agents.fields import Record
from compactwatch.events import Facts

_OWN_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_LOCKS = "thread-writer-locks"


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
        """Certain only while the process has one thread: after /new it holds on to the old one too."""
        files = set(map(Path, process.files))
        held = [path for path in files if fnmatch(path.name, folders.NAME)]
        own = [path for path in held if not folders.is_subagent(folders.header(path))]
        locked = {path.stem for path in files if path.parent.name == _LOCKS}
        return Located(own[0]) if len(own) == 1 and locked <= set(map(folders.thread_of, held)) else None

    def successor(self, located: Located) -> Located | None:
        """The same session, if it has been compressed or unpacked."""
        path = located.path
        other = path.with_suffix("") if path.suffix == folders.PACKED else Path(f"{path}{folders.PACKED}")
        return located._replace(path=other) if not path.exists() and other.is_file() else None


AGENT = Codex()
