"""Qwen Code's hooks. SessionStart's text goes into the system prompt, in the place of the one before."""

from compactwatch.agents.dialect import Dialect, Role


class QwenDialect(Dialect):
    name = "qwen"
    events = {
        "PreToolUse": Role.CALL,
        "PostToolUseFailure": Role.RESULT,
        "PreCompact": Role.COMPACTING,
        "SessionStart": Role.SYSTEM_PROMPT,
        "UserPromptSubmit": Role.PROMPTED,
    }
    after_install = "Restart Qwen Code to load them."
    steers = True
    steering_room = 3600  # it cuts at 4,000 characters, after escaping
    misses_first_request = True
    blank = "compactwatch has nothing to add."


DIALECT = QwenDialect()
