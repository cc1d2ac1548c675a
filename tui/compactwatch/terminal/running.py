"""Keep a list of the running agents, each with its session and its pane."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from compactwatch.agents.base import CLOCK_SLACK, Agent, Located, Process, environment_of, same_session
from compactwatch.config.scopes import ScopeLabel, label_in
from compactwatch.errors import InputError
from compactwatch.session import discovery
from compactwatch.session.feed import Feed

from .base import Pane, PaneError
from .detection import named_pane, other_panes
from .processes import STOPPED, UNREADABLE, agent_of, ask, examine, folder_of, lineage, session_named

_YOUNG = 3.0  # seconds for which a new process is looked at again, since it may yet turn into an agent
_SWEEP = 30.0  # seconds between looks at every process and pane
_WORK_SHARE = 0.005  # the share of time spent on finding sessions
_LONGEST_PAUSE, _LONGEST_PAUSE_IF_GUESSED = 2.0, 10.0  # seconds between such searches


@dataclass(frozen=True)
class Pairing:
    """A running agent, and the session that it is in."""

    pid: int  # of the agent's outermost process
    agent: Agent
    process: Process  # the process that has the session
    located: Located | None = None  # None until the agent writes a session
    certain: bool = False  # the process names its session
    ambiguous: bool = False  # the session may be that of another launch of this agent in the same folder
    suspended: bool = False
    here: bool = False  # the agent works in our folder
    pane: Pane | None = None

    @property
    def scope(self) -> ScopeLabel | None:
        return label_in(self.process.environ)


class RunningAgents:
    """The agents that share our home, work in our folder or run in a pane; with `pane`, only its agent."""

    def __init__(self, pane: str | None = None) -> None:
        self._named = pane
        self._cwd = folder_of(os.getpid())
        self._first_seen: dict[int, float] = {}
        self._found: dict[int, tuple[Agent, Process]] = {}
        self._lineages: dict[int, list[int]] = {}
        self._launches: dict[int, _Launch] = {}
        self._panes: dict[int | None, Pane] = {}
        self._sweep_at = 0.0

    def poll(self) -> list[Pairing]:
        """Nearby ones first, then our folder's. Cheap enough to call twice a second, from one thread."""
        now, before = time.monotonic(), self._found
        sweep = now >= self._sweep_at
        self._scan(now, sweep)
        if sweep or before != self._found:
            self._group(sweep)
        if sweep:
            self._sweep_at = now + (_SWEEP if self._sweep_at else _YOUNG)
        launches = sorted(self._launches.values(), key=lambda each: -each.processes[0].started)
        wanted = [each for each in launches if each.pairing.pane or not self._named]
        for launch in wanted:
            launch.update(launches, self._cwd)
        pairings = [each.pairing for each in wanted if not each.ended]
        return sorted(pairings, key=lambda each: (not (each.pane and each.pane.nearby), not each.here))

    def _scan(self, now: float, sweep: bool) -> None:
        try:
            pids = psutil.pids()
        except UNREADABLE:
            return
        arrival = now if self._first_seen else now - _YOUNG
        self._first_seen = {pid: self._first_seen.get(pid, arrival) for pid in pids}
        known, self._found = self._found, {}
        for pid, seen in self._first_seen.items():
            if not (sweep or now - seen < _YOUNG):
                if pid in known:
                    self._found[pid] = known[pid]
            elif (agent := agent_of(pid)) and (process := examine(pid)):
                self._found[pid] = agent, process

    def _group(self, sweep: bool) -> None:
        """A launch is an agent's process, and those of the same agent below it."""
        lineages = self._lineages = {pid: self._lineages.get(pid) or lineage(pid) for pid in self._found}
        members: dict[int, list[int]] = {}
        for pid in sorted(lineages, key=lambda each: len(lineages[each])):
            root = [each for each in lineages[pid] if self._alike(each, pid)][-1]
            members.setdefault(root, []).append(pid)
        if members and (sweep or not members.keys() <= self._launches.keys()):
            self._panes = {pane.pid: pane for pane in self._list_panes()}
        known, self._launches = self._launches, {}
        for root, pids in members.items():
            agent, process = self._found[root]
            pane = self._pane_of(pids, lineages[pids[-1]])
            if pane or self._is_ours(process):
                launch = self._launches[root] = known.get(root) or _Launch(Pairing(root, agent, process))
                launch.processes = [self._found[pid][1] for pid in pids]
                launch.pairing = replace(launch.pairing, pane=pane)

    def _alike(self, one: int, other: int) -> bool:
        if one not in self._found or self._found[one][0] is not self._found[other][0]:
            return False
        return len({self._found[pid][1].environ.get("HOME") for pid in (one, other)} - {None}) < 2

    def _list_panes(self) -> list[Pane]:
        if not self._named:
            return other_panes()
        with suppress(PaneError):
            if named := named_pane(self._named):
                return [named]
        return []

    def _pane_of(self, members: list[int], upwards: list[int]) -> Pane | None:
        for pid in upwards:
            if pid in self._found and pid not in members:
                break  # another agent started this one, and owns the pane's prompt
            if pid in self._panes:
                return self._panes[pid]
        return None

    def _is_ours(self, process: Process) -> bool:
        if process.cwd and process.cwd == self._cwd:
            return True
        # A process that hides its variables has the home of the shell that started it.
        home = (process.environ or ask(process.pid, _environ_of_parent) or {}).get("HOME")
        same_home = home is not None and os.path.realpath(home) == os.path.realpath(os.path.expanduser("~"))
        return same_home and ask(process.pid, lambda each: each.uids().real) == os.getuid()


class _Launch:
    """Follows one running agent from session to session."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.processes = [pairing.process]
        self._written_since = pairing.process.started - CLOCK_SLACK
        self._taken: set[tuple[Path, str | None]] = set()  # sessions of rivals, running or not
        self.ended = False  # the process is a zombie
        self._due = 0.0

    def update(self, launches: list["_Launch"], cwd: str | None) -> None:
        others = () if self.pairing.certain and time.monotonic() < self._due else launches
        rivals = [each.pairing for each in others if each is not self and self._is_rival(each)]
        if rivals and self.pairing.located:
            self._written_since = time.time()  # what has been written up to now may be a rival's
        if time.monotonic() < self._due:
            return
        started = time.thread_time()
        status = ask(self.pairing.pid, psutil.Process.status)
        self.ended = status == psutil.STATUS_ZOMBIE
        if named := session_named(self.pairing.agent, self.processes):
            pairing = replace(self.pairing, process=named[0], located=named[1], certain=True, ambiguous=False)
        else:
            pairing = self._guessed(rivals, cwd)
        here = bool(cwd) and pairing.process.cwd == cwd
        self.pairing = replace(pairing, suspended=status in STOPPED, here=here)
        pause = (time.thread_time() - started) * len(launches) / _WORK_SHARE if self._due else 0
        longest = _LONGEST_PAUSE_IF_GUESSED if pairing.located and not pairing.certain else _LONGEST_PAUSE
        self._due = time.monotonic() + min(pause, longest)

    def _is_rival(self, other: "_Launch") -> bool:
        """A rival is another launch of the same agent that may work in the same folder."""
        folders = {self.processes[0].cwd, other.processes[0].cwd}
        return not other.ended and other.pairing.agent is self.pairing.agent and len(folders - {None}) < 2

    def _guessed(self, rivals: list[Pairing], cwd: str | None) -> Pairing:
        """The folder's newest session since the agent started. While a rival runs, the last guess stays."""
        process = self.processes[0]
        guess = replace(self.pairing, process=process, certain=False)
        held = [each.located for each in rivals if each.located and each.certain]
        if guess.located and any(same_session(guess.located, each) for each in held):
            guess = replace(guess, located=None)
        if rivals and guess.located:
            return replace(guess, ambiguous=True)
        if newest := self._newest(Path(process.cwd or cwd or "/"), rivals):
            return replace(guess, located=newest.located, ambiguous=bool(rivals) or not process.cwd)
        return guess

    def _newest(self, folder: Path, rivals: list[Pairing]) -> discovery.Listing | None:
        process = self.processes[0]
        self._taken |= {each.located[:2] for each in rivals if each.located}
        # An older rival with no session yet may have begun any that is older than our process.
        contested = any(each.process.started < process.started and not each.located for each in rivals)
        with environment_of(process):
            written = (
                each
                for each in discovery.candidates(folder, [self.pairing.agent])
                if each.updated >= self._written_since
                and not any(same_session(each.located, Located(*other)) for other in self._taken)
                and not (contested and _began_before(each.located, process.started - CLOCK_SLACK))
            )
            return discovery.newest(folder, written)


def _environ_of_parent(process: psutil.Process) -> dict[str, str]:
    return psutil.Process(process.ppid()).environ()


def _began_before(located: Located, when: float) -> bool:
    with suppress(InputError, OSError):
        return (Feed.head(located).began() or when) < when
    return False
