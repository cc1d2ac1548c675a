"""Gemini CLI."""

from collections.abc import Iterable
from pathlib import Path

from compactwatch.agents.base import Agent, HookSettings, Located, Process
from compactwatch.agents.fields import Record
from compactwatch.agents.gemini import settings
from compactwatch.events import Facts

_COMPACTS_AT = 0.5  # of the window
_HEADER = 1000  # bytes


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    sessions_folder = "tmp"
    login = "GEMINI_* GOOGLE_API_KEY GOOGLE_*_BASE_URL GOOGLE_GENAI_* GOOGLE_CLOUD_*"
    private = "*.json .env history"
    command = "/compress"
    programs = ("gemini",)
    instruction_files = ("GEMINI.md",)

    def wrote(self, record: Record) -> bool:
        is_header = "sessionId" in record and "projectHash" in record
        return is_header or "$set" in record or record.get("type") == "gemini"

    def why_unreadable(self, path: Path, start: bytes) -> str | None:
        if start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and b'"projectHash"' in start[:_HEADER]:
            return (
                "a session of an early Gemini CLI, kept as one JSON document: "
                "`gemini --resume` converts it to the format that compactwatch reads"
            )
        return None

    def window(self, facts: Facts) -> int | None:
        return settings.window(facts.model or "")

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        point = int(_COMPACTS_AT * (self.window(facts) or 0))
        return point if point < limit else None

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        return settings.for_hooks(cwd, process)

    def home(self) -> Path:
        return settings.folder()

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        wanted = (None, str(cwd), str(cwd.resolve())) if cwd else ()
        for chats in self.folders()[0].glob("*/chats"):
            root = settings.project_root(chats.parent)
            if not cwd or root in wanted:
                for pattern in ("session-*.jsonl", "*/*.jsonl"):
                    yield from (Located(path, cwd=root) for path in chats.glob(pattern))


AGENT = Gemini()
