"""Cursor's hooks, as documented. No event follows a compaction, so we use a tool's result."""

import os
import re
import sys
from contextlib import suppress

from compactwatch.agents.dialect import Dialect, Json, Role, text

_IN_STRING = r'(?:[^"\\]|\\.)*'


class CursorDialect(Dialect):
    name = "cursor"
    events = {
        "beforeShellExecution": Role.CALL,
        "beforeMCPExecution": Role.CALL,
        "preToolUse": Role.CALL,
        "sessionStart": Role.STARTING,
        "preCompact": Role.COMPACTING,
        "postToolUse": Role.MAYBE_COMPACTED,
        "postToolUseFailure": Role.RESULT,
    }
    matchers = {"preToolUse": "Delete", "postToolUseFailure": "Shell"}
    asks = False  # Cursor heeds "ask" only for a shell call that needs approval, and we can't tell which do
    silence = "{}"  # a permission hook that prints no JSON blocks the call
    drops_opening = True
    required = {"version": 1}
    after_install = (
        "Restart Cursor to load them. They follow its documentation, and are untested with Cursor."
    )
    settings_file = "hooks.json"

    def entry(self, event: str, command: str) -> Json:
        return {"command": command, **self.matcher(event), "timeout": self.timeout}

    def call(self, payload: Json) -> tuple[str, object]:
        event, (tool, arguments) = payload.get("hook_event_name"), super().call(payload)
        if event == "beforeShellExecution":
            return "Shell", {"command": payload.get("command")}
        if event == "beforeMCPExecution":
            return f"mcp__cursor__{tool}", arguments
        has_own_event = event == "preToolUse" and tool != "Delete"
        return ("", None) if has_own_event else (tool, arguments)

    def failure(self, payload: Json) -> str:
        is_error = payload.get("failure_type") == "error" and not payload.get("is_interrupt")
        return text(payload, "error_message") if is_error else ""

    def cwd(self, payload: Json) -> str:
        return text(payload, "cwd") or _workspace(payload)

    def session_id(self, payload: Json) -> str:
        return text(payload, "conversation_id")

    def refuse(self, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def tell_model(self, event: str, words: str) -> Json:
        return {"additional_context": words}

    def tell_user(self, words: str) -> Json:
        return {"user_message": words}


class BorrowingDialect(CursorDialect):
    """Cursor also runs the hooks in Claude Code's settings. Those answer only where its own won't."""

    def role(self, payload: Json) -> Role | None:
        event = text(payload, "hook_event_name")
        if event == "preToolUse" and payload.get("tool_name") != "Delete":
            event = "beforeShellExecution"
        # Every call comes this way, so the text is searched rather than parsed. The file may have comments.
        ours = rf'"{re.escape(event)}"\s*:\s*\[(?:"{_IN_STRING}"|[^]"])*?"{_IN_STRING} hook cursor\b'
        for path in hooks_files(os.path.expanduser("~"), _workspace(payload)):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                if re.search(ours, file.read()):
                    return None
        return super().role(payload)

    def call(self, payload: Json) -> tuple[str, object]:
        return text(payload, "tool_name").replace("MCP:", "mcp__cursor__", 1), payload.get("tool_input")


def hooks_files(*folders: str | None) -> list[str]:
    """The managed one, and those of a home or a project."""
    managed = "/Library/Application Support/Cursor" if sys.platform == "darwin" else "/etc/cursor"
    return [f"{managed}/hooks.json", *(f"{each}/.cursor/hooks.json" for each in folders if each)]


def _workspace(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    return str(roots[0]) if isinstance(roots, list) and roots else os.getcwd()


DIALECT = CursorDialect()
