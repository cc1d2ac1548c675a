"""One module or package for each agent, imported when it is first needed."""

from collections.abc import Iterator
from importlib import import_module

from compactwatch.agents.base import Agent

# In the order in which they are asked about a file: a format comes before any that it resembles.
_MODULES = {
    "claude-code": "claude_code",
    "codex": "codex",
    "cursor": "cursor",
    "openclaw": "openclaw",
    "pi": "pi",
    "gemini": "gemini",
    "qwen": "qwen",
    "copilot": "copilot",
    "opencode": "opencode",
    "plain": "plain",
}


def names() -> list[str]:
    return list(_MODULES)


def named(name: str) -> Agent:
    agent: Agent = import_module(f"{__name__}.{_MODULES[name]}").AGENT
    return agent


def every() -> Iterator[Agent]:
    return map(named, _MODULES)
