"""Which session is meant when the user names none."""

from pathlib import Path
from typing import NamedTuple

from compactwatch import discovery
from compactwatch.agents.base import Located
from compactwatch.panes.pairing import next_door


class Choice(NamedTuple):
    located: Located | None
    seated: bool  # it is that of the agent next door, which may not have written one yet
    waiting_for: str = ""


def choose(pane: str | None) -> Choice:
    """The session of the agent next door, else this directory's newest."""
    if seat := next_door(pane):
        return Choice(seat.located, True, f"{seat.running.agent.title} in pane {seat.pane.id}")
    newest = discovery.newest(Path.cwd())
    return Choice(newest.located if newest else None, False)
