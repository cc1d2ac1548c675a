"""How another program starts this one, and how to find that in an agent's hooks."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

_PROGRAM = "compactwatch"
_AS_MODULE = ["-P", "-m", _PROGRAM]  # -P, or a project's own json.py would run in our place


def own_program() -> list[str]:
    """By its full path, since the agent's PATH may not be the user's."""
    script = Path(sys.executable).with_name(_PROGRAM)
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, *_AS_MODULE]


def programs_set_in(settings: Mapping[str, object]) -> list[str]:
    """The program that each of our hooks runs, whatever its event."""
    hooks = settings.get("hooks")
    events = hooks.values() if isinstance(hooks, dict) else ()
    return [each for entries in events for each in programs_in(entries)]


def programs_in(entries: object) -> list[str]:
    """The program that each of our handlers runs, whether the handler is in the list or in a group."""
    found = []
    for entry in entries if isinstance(entries, list) else ():
        if program := program_of(entry):
            found.append(program)
        elif isinstance(entry, dict):
            found += programs_in(entry.get("hooks"))
    return found


def program_of(handler: object) -> str | None:
    """None unless the command is ours and nothing more: a user's own wrapper stays theirs."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        *start, verb, _ = shlex.split(command if isinstance(command, str) else "")
    except ValueError:
        return None
    script = len(start) == 1 and Path(start[0]).name == _PROGRAM
    return start[0] if verb == "hook" and (script or start[1:] in (_AS_MODULE, _AS_MODULE[1:])) else None
