"""Find the pane to type into for a session."""

import os
from dataclasses import dataclass

from compactwatch.agents.base import Agent, Located, same_session
from compactwatch.errors import NotSent

from .base import Pane
from .detection import detect, named_pane, other_panes
from .processes import ask
from .running import Pairing, RunningAgents

_SHELLS = {"sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "nu", "pwsh", "xonsh", "elvish", "ash"}


@dataclass(frozen=True)
class Destination:
    """The pane to type into."""

    pane: Pane
    known: bool  # if not, it is a guess that the operator must confirm


def is_shell(pane: Pane) -> bool:
    return pane.command.lstrip("-") in _SHELLS


def destination_for(agent: Agent, located: Located, pane_id: str | None) -> Destination | None:
    """None if no relay fits and there is no multiplexer; NotSent if there is one, and no such pane."""
    if pane_id:
        if named := named_pane(pane_id):
            return Destination(named, known=True)
        raise NotSent(f"there is no pane {pane_id}")
    if (found := _search(agent, located)) or not (multiplexer := detect()):
        return found
    multiplexer.panes()  # if it can't be reached, that is the reason
    raise NotSent("no pane was found that runs this session; name one with --pane")


def _search(agent: Agent, located: Located) -> Destination | None:
    if not (panes := other_panes()):
        return None
    running = RunningAgents().poll()
    own = [each for each in running if each.agent is agent]
    holders = [each for each in own if each.located and same_session(each.located, located)]
    for each in sorted(holders, key=lambda each: (each.suspended, not each.pane)):
        if each.pane:
            return Destination(each.pane, known=not each.ambiguous)
        if each.certain:
            return None  # the agent runs where we can't type, so any pane would be the wrong one
    guesses = _guesses(panes, running, agent, located)
    return Destination(guesses[0], known=False) if guesses else None


def _guesses(panes: list[Pane], running: list[Pairing], agent: Agent, located: Located) -> list[Pane]:
    """Near panes in which the agent may be in any session, then those with a program that we don't know."""
    paired = {each.pane.id: each for each in running if each.pane}
    unsure = {id for id, each in paired.items() if each.agent is agent and not each.certain}
    free = [each for each in panes if each.id not in paired and not is_shell(each)]
    relays = [each for each in free if each.relayed]
    return [
        *(each for each in panes if each.id in unsure and _is_near(each)),
        *(each for each in relays if _names(each, located)),
        *filter(_is_near, free),
        *([] if agent.programs else relays),  # a harness of the user's own looks like any other program
    ]


def _is_near(pane: Pane) -> bool:
    """A relay has no window that we could share, so its folder counts."""
    return pane.nearby or (pane.relayed and pane.cwd == os.getcwd())


def _names(relay: Pane, located: Located) -> bool:
    """Whether the relay's program was given the session's file as an argument."""
    words = (relay.pid and ask(relay.pid, lambda each: each.cmdline())) or []
    paths = (os.path.realpath(os.path.join(relay.cwd or "/", word)) for word in words)
    return os.path.realpath(located.path) in paths
