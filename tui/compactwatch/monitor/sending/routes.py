"""The ways by which a command can reach an agent."""

import shlex
import subprocess
from pathlib import Path

from compactwatch.agents.base import Agent, Located
from compactwatch.errors import InputError, NotSent
from compactwatch.events import Facts
from compactwatch.monitor.sending.orders import Route
from compactwatch.monitor.sending.prompt_writer import PromptWriter
from compactwatch.terminal.destination import destination_for
from compactwatch.text import one_line

_TIMEOUT = 600


class ProgramRoute(Route):
    """The agent's own command-line client."""

    needs_consent = True
    waits_for_turn = True

    def __init__(self, argv: list[str]) -> None:
        self._argv = argv
        self.name = Path(argv[0]).name

    def preview(self) -> str:
        return f"$ {shlex.join(self._argv)}"

    def send(self, parts: list[str]) -> None:
        try:
            ran = subprocess.run(
                self._argv, input="", capture_output=True, errors="replace", timeout=_TIMEOUT
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise NotSent(f"{self.name} could not be run: {one_line(str(error), 200)}") from None
        if ran.returncode:
            raise NotSent(f"{self.name} failed: {one_line(ran.stderr or ran.stdout, 200)}")


def route_to(
    agent: Agent, located: Located, facts: Facts, pane: str | None, message: str | None
) -> Route | None:
    """None if nothing but the clipboard is left. `message` is None for the agent's compact command."""
    if facts.subagent:
        raise NotSent("this is a subagent's session, which takes no commands")
    if not pane and agent.why_no_pane(located):
        return None
    try:
        argv = None if pane else agent.program(located, facts, message)
    except InputError as error:
        raise NotSent(str(error)) from None
    try:
        destination = destination_for(agent, located, pane)
    except NotSent:
        if not argv:
            raise
        destination = None
    if argv and not (destination and destination.known):
        return ProgramRoute(argv)
    return PromptWriter(destination, agent, located) if destination else None
