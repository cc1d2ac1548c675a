"""The registry. An agent is a package here, whose modules are imported when they are first needed:

    agent.py   AGENT, a `base.Agent`: its format, defaults and folders
    reader.py  READER, a subclass of `base.Reader`
    store.py   `sessions_in` and `SessionStore`, a `database.Store`, if it keeps sessions in SQLite
    pane.py    `pane_state`, if we can read its screen
    hooks.py   DIALECT, a `dialect.Dialect`, if it has hooks
    launch.py  LAUNCHER, a subclass of `launcher.Launcher`, if its command line takes hooks or a sandbox

A hook runs on every tool call and loads hooks.py alone, so each package's __init__.py stays empty.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from compactwatch.agents.dialect import Dialect

if TYPE_CHECKING:
    from compactwatch.agents.base import Agent
    from compactwatch.agents.launcher import Launcher

# Each name with the other ways to spell it. Agents are asked about a file in this order, so a format comes
# before any that it resembles.
_AGENTS = {
    "claude-code": ["claude"],
    "codex": ["codex-cli"],
    "cursor": ["cursor-agent"],
    "openclaw": [],
    "pi": [],
    "gemini": ["gemini-cli"],
    "qwen": [],
    "copilot": [],
    "opencode": [],
    "plain": [],
}


def names() -> list[str]:
    return list(_AGENTS)


def named(name: str) -> "Agent":
    agent: Agent = module_of(name, "agent").AGENT
    return agent


def every() -> "Iterator[Agent]":
    return map(named, _AGENTS)


def dialect_of(spelled: str) -> Dialect | None:
    """The hooks of the agent that a user named. None if there is no such agent, or it has no hooks."""
    word = "-".join(spelled.lower().replace("_", " ").split())
    name = next((name for name, others in _AGENTS.items() if word in (name, *others)), None)
    return module.DIALECT if name and (module := module_of(name, "hooks")) else None


def with_hooks() -> list[str]:
    return [name for name in _AGENTS if dialect_of(name)]


def no_hooks_for(spelled: str) -> str:
    return f"there are no hooks for {spelled!r}; the agents with hooks are {', '.join(with_hooks())}"


def launcher_of(name: str) -> "type[Launcher] | None":
    return module.LAUNCHER if (module := module_of(name, "launch")) else None


def module_of(name: str, part: str) -> Any:
    """None if the agent's package has no such module."""
    module = f"{__name__}.{name.replace('-', '_')}.{part}"
    try:
        return __import__(module, fromlist=["*"])
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return None
