"""Claude Code."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from compactwatch.agents.base import Agent, HookSettings, Located, Process, home
from compactwatch.agents.claude_code import folders, limits, pane, status_line
from compactwatch.agents.claude_code.settings import ClaudeSettings
from compactwatch.agents.disk import dashed
from compactwatch.agents.fields import Record, mapping, string
from compactwatch.agents.screen import PaneState, Screen
from compactwatch.events import Activity, Facts

_OWN_TYPES = (
    "attachment", "file-history-snapshot", "queue-operation", "permission-mode", "ai-title", "worktree-state",
)  # fmt: skip
_ACTIVITIES = {"busy": Activity.WORKING, "idle": Activity.IDLE, "waiting": Activity.NEEDS_YOU}


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    sessions_folder = "projects"
    login = "ANTHROPIC_* CLAUDE_* DISABLE_* API_TIMEOUT_MS BASH_*_TIMEOUT_MS MAX_*_TOKENS MCP_*TIMEOUT"
    private = (
        ".credentials.json settings.json .claude.json backups shell-snapshots session-env history.jsonl* "
        "paste-cache file-history debug"
    )
    programs = ("claude",)
    script = r"claude-code/cli\.|/claude/versions/"
    steerable = True
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    worktrees = ".claude/worktrees"
    quotes_messages = True
    title_marks = (b'-title"',)
    id_field = "uuid"

    def wrote(self, record: Record) -> bool:
        return (
            (record.get("type") in ("user", "assistant") and "content" in mapping(record.get("message")))
            or record.get("subtype") == "compact_boundary"
            or record.get("type") in _OWN_TYPES
            or "leafUuid" in record
            or record.keys() >= {"parentUuid", "isSidechain", "userType"}
        )

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        return limits.default_point(facts, limit)

    def configured(self, located: Located, facts: Facts, process: Process | None) -> Facts:
        return limits.configured(located, facts, process)

    def hear_status_line(self, located: Located, facts: Facts, payload: Record) -> None:
        status_line.remember(located.path, facts, payload)

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        return ClaudeSettings(self.home(), cwd, process.argv if process else ()).for_hooks()

    def home(self) -> Path:
        return folders.folder()

    def private_paths(self) -> list[Path]:
        return [*super().private_paths(), home() / ".claude.json", home() / ".claude.json.backup"]

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        name = dashed(str(cwd.resolve())) if cwd else "*"
        if len(name) > folders.LONGEST_NAME:
            name = name[: folders.LONGEST_NAME] + "*"
        for pattern in (f"{name}/*.jsonl", f"{name}/*/subagents/*.jsonl"):
            yield from map(Located, (self.home() / "projects").glob(pattern))

    def session_of(self, process: Process) -> Located | None:
        status = folders.status_of(process)
        id, cwd = string(status.get("sessionId")), string(status.get("cwd")) or process.cwd or ""
        if not re.fullmatch(r"[\w-]+", id):
            return None
        projects = self.home() / "projects"
        path = projects / dashed(cwd)[: folders.LONGEST_NAME] / f"{id}.jsonl"
        return Located(path if path.exists() else next(projects.glob(f"*/{id}.jsonl"), path), cwd=cwd)

    def successor(self, located: Located) -> Located | None:
        """The same session, if its file has gone to another project's folder."""
        projects = located.path.parent.parent
        if projects.name != "projects" or os.path.exists(located.path):
            return None
        paths = (each / located.path.name for each in projects.glob("*/"))
        return next(map(Located, filter(os.path.isfile, paths)), None)

    def activity(self, process: Process) -> Activity | None:
        return _ACTIVITIES.get(string(folders.status_of(process).get("status")))

    def pane_state(self, screen: Screen, process: Process | None) -> PaneState:
        return pane.pane_state(screen, folders.status_of(process) if process else {})


AGENT = ClaudeCode()
