"""Qwen Code."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compactwatch.agents.base import MODEL_PROVIDERS, Agent, HookSettings, Located, Process
from compactwatch.agents.disk import dashed, json_on_disk
from compactwatch.agents.fields import Record, count, first_set, mapping
from compactwatch.agents.qwen import folders
from compactwatch.events import Facts

_STATUS = ".runtime.json"


class Qwen(Agent):
    name = "qwen"
    title = "Qwen Code"
    login = f"QWEN_* DASHSCOPE_API_KEY OPENAI_MODEL {MODEL_PROVIDERS}"
    private = "*.json .env tmp debug"
    command = "/compress"
    programs = ("qwen",)
    script = r"qwen-code/cli(-entry)?\.js$"
    instruction_files = ("QWEN.md", "AGENTS.md")
    quotes_messages = True
    id_field = "uuid"
    title_marks = (b'"custom_title"',)

    def wrote(self, record: Record) -> bool:
        is_system = record.get("type") == "system" and "systemPayload" in record
        return "uuid" in record and (is_system or "parts" in mapping(record.get("message")))

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        """Unknown unless the session states the window that Qwen Code believes in."""
        return folders.auto_compact_at(facts.limit) if facts.limit else None

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        paths = [each / "settings.json" for each in ([Path(cwd, ".qwen")] if cwd else []) + [self.home()]]
        layers = {each: json_on_disk(each) for each in paths}
        is_off = first_set(layers.values(), "disableAllHooks") is True
        return HookSettings(layers, "the setting disableAllHooks" if is_off else "")

    def home(self) -> Path:
        return folders.folder()

    def folders(self) -> list[Path]:
        return [folders.projects()]

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        project = dashed(str(cwd.resolve())) if cwd else "*"
        paths = folders.projects().glob(f"{project}/chats/*.jsonl")
        return map(Located, paths)

    def session_of(self, process: Process) -> Located | None:
        """Each session has a status file. It outlives its process, whose pid gets reused."""
        own = []
        for path in folders.chats(process.cwd).glob(f"*{_STATUS}") if process.cwd else ():
            status = json_on_disk(path)
            if status.get("pid") == process.pid and process.may_have_written(count(status.get("started_at"))):
                with suppress(OSError):
                    own.append((path.stat().st_mtime, path))
        if not own:
            return None
        path = max(own)[1]
        return Located(path.with_name(path.name.removesuffix(_STATUS) + ".jsonl"), cwd=process.cwd)


AGENT = Qwen()
