"""Cursor: the stores of its CLI, SDK and IDE, and the transcript that they write."""

from collections.abc import Iterable
from pathlib import Path

from compactwatch.agents.base import Agent, HookSettings, Located, Process, home
from compactwatch.agents.cursor.hooks import hooks_files
from compactwatch.agents.disk import json_on_disk
from compactwatch.agents.fields import Record, mapping


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    login = "CURSOR_*"
    private = "mcp.json prompt_history.json"
    command = "/summarize"
    programs = ("cursor-agent",)
    script = "/cursor-agent/versions/"  # it also runs as `agent`, a name that says nothing
    confirm = True

    def wrote(self, record: Record) -> bool:
        is_message = record.get("role") in ("user", "assistant") and not record.keys() & {"type", "content"}
        return is_message and "content" in mapping(record.get("message"))

    def hear_compaction(self, payload: Record, compactions: int | None) -> None:
        from compactwatch.agents.cursor import announced

        announced.keep(payload, compactions)

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        return HookSettings({Path(each): json_on_disk(each) for each in hooks_files(cwd, str(home()))})

    def home(self) -> Path:
        return home("", ".cursor")

    def private_paths(self) -> list[Path]:
        return [*super().private_paths(), home("XDG_CONFIG_HOME", ".config") / "cursor/auth.json"]

    def folders(self) -> list[Path]:
        from compactwatch.agents.cursor import folders

        chats = (*folders.chat_folders(), *folders.chat_folders("acp-sessions"))
        return [*chats, folders.projects(), folders.ide_store().parent]

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        from compactwatch.agents.cursor import folders

        return folders.sessions(cwd)

    def hooked_session(self, id: str, transcript: str) -> Located | None:
        """The store, since the transcript that Cursor names has neither rule files nor summaries."""
        from compactwatch.agents.cursor.folders import store_names

        sessions, names = self.sessions(None) if id else (), store_names(id)
        stored = (each for each in sessions if each.id == id or each.path.parent.name in names)
        return next(stored, None) or super().hooked_session(id, transcript)

    def session_of(self, process: Process) -> Located | None:
        stores = {path for path in map(Path, process.files) if path.match("chats/*/*/store.db")}
        return Located(stores.pop()) if len(stores) == 1 else None

    def why_no_pane(self, located: Located) -> str | None:
        return "this session is in Cursor's IDE" if located.path.suffix == ".vscdb" else None


AGENT = Cursor()
