"""Match panes with sessions."""

import os
from pathlib import Path
from typing import NamedTuple

from compactwatch import discovery, splits
from compactwatch.agents.base import Agent, Located, Process
from compactwatch.panes.processes import Running, has_rival, running_in
from compactwatch.splits import Pane, SplitError, Splitter

_SHELLS = {"sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "nu", "pwsh", "xonsh", "elvish", "ash"}
_CLOCK_SLACK = 2.0


class NotSent(Exception):
    """The message says why, and what to do."""


class Target(NamedTuple):
    splitter: Splitter
    pane: Pane
    known: bool  # if not, it is a guess that the operator must confirm


class Seat(NamedTuple):
    """A running agent, and the session that it is in."""

    pane: Pane | None
    running: Running
    located: Located | None  # None until it writes one
    process: Process
    certain: bool


def is_shell(pane: Pane) -> bool:
    return pane.command.lstrip("-") in _SHELLS


def seat(pane: Pane) -> Seat | None:
    running = running_in(pane.pid)
    return seat_of(running, pane) if running else None


def seat_of(running: Running, pane: Pane | None) -> Seat:
    for process in running.processes:
        if located := running.agent.session_of(process):
            return Seat(pane, running, located, process, certain=True)
    process = running.processes[0]
    cwd, since = Path(process.cwd or "/"), process.started - _CLOCK_SLACK
    written_since = (each for each in discovery.candidates(cwd, [running.agent]) if each.updated >= since)
    newest = discovery.newest(cwd, written_since)
    return Seat(pane, running, newest.located if newest else None, process, certain=False)


def next_door(pane_id: str | None) -> Seat | None:
    """The agent in the named pane, or else in a pane of our own window."""
    try:
        if pane_id:
            splitter = splits.for_pane(pane_id, os.environ)
            panes = [splitter.pane(pane_id)] if splitter else []
        else:
            splitter = splits.detect(os.environ)
            panes = [pane for pane in splitter.panes() if pane.nearby] if splitter else []
    except SplitError:
        return None
    seats = [found for pane in panes if pane and (found := seat(pane))]
    here = os.getcwd()
    return min(seats, key=lambda each: each.process.cwd != here, default=None)


def same_session(one: Located, other: Located) -> bool:
    return one.path.resolve() == other.path.resolve() and (one.id == other.id or not (one.id and other.id))


def target_for(agent: Agent, located: Located, pane_id: str | None) -> Target | None:
    """The pane to type into. None if there is no multiplexer; NotSent if there is one, and no such pane."""
    try:
        splitter = splits.for_pane(pane_id, os.environ) if pane_id else splits.detect(os.environ)
        if pane_id:
            pane = splitter.pane(pane_id) if splitter else None
            if not splitter or not pane:
                raise NotSent(f"there is no pane {pane_id}")
            return Target(splitter, pane, known=True)
        return _search(splitter, agent, located) if splitter else None
    except SplitError as error:
        raise NotSent(str(error)) from None


def _search(splitter: Splitter, agent: Agent, located: Located) -> Target:
    seats = [(pane, seat(pane)) for pane in splitter.panes()]
    own = [(pane, found) for pane, found in seats if found and found.running.agent is agent]
    for pane, each in own:
        if each.located and same_session(each.located, located):
            return Target(splitter, pane, known=each.certain or not has_rival(each.running))
    guesses = [pane for pane, each in own if pane.nearby and not each.certain]
    guesses += [pane for pane, found in seats if pane.nearby and not found and not is_shell(pane)]
    if not guesses:
        raise NotSent("no pane was found that runs this session; name one with --pane")
    return Target(splitter, guesses[0], known=False)
