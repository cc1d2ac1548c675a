"""Gemini CLI's hooks. PreCompress fires before every request and can't steer, so we don't use it."""

from compactwatch.agents.dialect import Dialect, Json, Role, text


class GeminiDialect(Dialect):
    name = "gemini"
    events = {
        "BeforeTool": Role.CALL,
        "AfterTool": Role.MAYBE_COMPACTED,
        "BeforeAgent": Role.MAYBE_COMPACTED,
        "SessionStart": Role.STARTING,
    }
    after_install = "Restart Gemini CLI to load them."
    silence = "{}"  # with nothing on stdout, Gemini takes text on stderr for "allow"
    summary_mark = b"<state_snapshot>"

    def handler(self, command: str) -> Json:
        return {"name": "compactwatch", "type": "command", "command": command, "timeout": self.timeout * 1000}

    def failure(self, payload: Json) -> str:
        response = payload.get("tool_response")
        output = text(response, "llmContent") if isinstance(response, dict) else ""
        _, label, status = output[-200:].rpartition("\nExit Code: ")
        return output if label and not status.startswith(("0", "(none)")) else ""

    def refuse(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def ask(self, reason: str) -> Json:
        return {"decision": "ask", "reason": reason, "systemMessage": reason}


DIALECT = GeminiDialect()
