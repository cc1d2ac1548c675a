"""What the hooks may ask of an agent. The defaults are the protocol that most agents share.

Every hook imports this module and one agent's hooks.py, so neither imports the rest of `agents`.
"""

import json
import os
import re
from enum import Enum, auto
from typing import Any

Json = dict[str, Any]


class Role(Enum):
    """What an agent's event is to us."""

    CALL = auto()  # a tool is about to run
    COMPACTING = auto()
    STARTING = auto()  # a session begins or is resumed
    COMPACTED = auto()
    MAYBE_COMPACTED = auto()  # there may have been a compaction since the last such event
    RESULT = auto()  # a tool has run, or has failed
    SYSTEM_PROMPT = auto()  # our reply is all our text in the system prompt, which the agent doesn't log
    PROMPTED = auto()  # a prompt is sent with the system prompt as it was


class Dialect:
    """One agent's way to call hooks, to take their replies and to have them installed."""

    name: str  # the agent's
    events: dict[str, Role]
    timeout = 600  # seconds that the agent gives a hook, after which the call would run unasked
    steers = False  # what a COMPACTING hook tells the model goes to the summariser
    steers_in_plain_text = False  # such a hook prints the words alone, with no JSON
    steering_room: int | None = None  # characters, if the summariser takes less than the model
    echoes_steering = False  # after a manual compaction, the model too gets what the summariser was told
    writes_summary_late = False  # the session shows a compaction only after its COMPACTED hook has run
    drops_opening = False  # what a STARTING hook says may not reach the model
    hides_subagents = False  # a subagent's compaction may come as its parent's
    misses_first_request = False  # after an automatic compaction, the request doesn't wait for the hook
    blank = ""  # to empty the system prompt of our text, where no reply leaves that as it was
    asks = True  # a hook can open the agent's permission dialog
    tells_failure = True  # if not, `failure` gives the output of any call
    silence = ""  # the reply that decides nothing
    summary_mark: bytes | None = None  # where no event tells of a compaction: its sign in the session

    # How the hooks are installed

    settings_file = "settings.json"  # within `Agent.home()`
    matchers: dict[str, str] = {}
    required: Json = {}  # what else the settings file must hold
    after_install: str

    def own_files(self, command: str) -> dict[str, str]:
        """By name, the texts of `settings_file` and of files beside it, if they are wholly ours.

        `settings_file` holds the command as a JSON string.
        """
        return {}

    def wrote(self, text: str) -> bool:
        """Whether a text in the place of one of `own_files` may be replaced, with no loss to the user."""
        return bool(re.search(r'// Written by `compactwatch|"(name|id)": *"compactwatch"', text))

    def entry(self, event: str, command: str) -> Json:
        """Our item in the settings' list for the event."""
        return {**self.matcher(event), "hooks": [self.handler(command)]}

    def matcher(self, event: str) -> Json:
        return {"matcher": self.matchers[event]} if event in self.matchers else {}

    def handler(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeout": self.timeout}

    # What the agent sends

    def borrower(self, payload: Json) -> "Dialect | None":
        """The dialect to answer in, if another agent ran this one's hook."""
        return None

    def role(self, payload: Json) -> Role | None:
        role = self.events.get(text(payload, "hook_event_name"))
        return Role.COMPACTED if role is Role.STARTING and payload.get("source") == "compact" else role

    def call(self, payload: Json) -> tuple[str, object]:
        return text(payload, "tool_name"), payload.get("tool_input")

    def failure(self, payload: Json) -> str:
        """For a RESULT or MAYBE_COMPACTED event: the output of a call that failed, or else nothing."""
        return "" if payload.get("is_interrupt") else text(payload, "error")

    def cwd(self, payload: Json) -> str:
        return text(payload, "cwd") or os.getcwd()

    def session_id(self, payload: Json) -> str:
        return text(payload, "session_id")

    def transcript(self, payload: Json) -> str:
        """The session's file, if the agent names one."""
        return text(payload, "transcript_path")

    # What we reply. There is no way to say "allow".

    def refuse(self, reason: str) -> Json:
        return _decision("deny", reason)

    def ask(self, reason: str) -> Json:
        return _decision("ask", reason)

    def tell_model(self, event: str, words: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": words}}

    def tell_user(self, words: str) -> Json:
        return {"systemMessage": words}


class ShimDialect(Dialect):
    """For an agent that runs JavaScript: shim.js and the agent's hooks.js, as one file, call our command."""

    silence = "{}"

    def own_files(self, command: str) -> dict[str, str]:
        from importlib.resources import files  # slow to import, and no hook needs it

        shim, own = (files(__package__).joinpath(each) for each in ("shim.js", f"{self.name}/hooks.js"))
        script = shim.read_text().replace("$timeout", str(self.timeout * 1000))
        script = f"{script.replace('$command', json.dumps(command))}\n{own.read_text()}"
        return {os.path.basename(self.settings_file): script}

    def refuse(self, reason: str) -> Json:
        return {"deny": reason}

    def ask(self, reason: str) -> Json:
        return {"ask": reason}

    def tell_model(self, event: str, words: str) -> Json:
        return {"context": words}

    def tell_user(self, words: str) -> Json:
        return {"notice": words}


def text(payload: Json, key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def _decision(decision: str, reason: str) -> Json:
    output = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}
