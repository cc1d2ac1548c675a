"""All the sessions that one program watches: the one that it was started for, and the others."""

from __future__ import annotations

import hashlib
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from compactwatch.agents.base import Located, same_session
from compactwatch.config.folders import remove_older, state_folder
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError
from compactwatch.hooks.channel import Question
from compactwatch.monitor.snapshot import News
from compactwatch.monitor.target import Target
from compactwatch.monitor.urgency import Urgency, urgency
from compactwatch.monitor.watched import Changed, Listener, Update, WatchedSession

if TYPE_CHECKING:  # made on the board's thread, after the first screen
    from compactwatch.monitor.agent_search import AgentSearch, Overview

_PULSE = 0.7  # seconds between checks of the sessions that are out of view
_LOOK, _LOOK_WAITING = 1.3, 0.6  # and between looks for agents and new sessions
_EVENTS = 50
_REMEMBERED = 120  # seconds; every monitor has seen the news long before


class BoardEvent(NamedTuple):
    time: float
    session: str  # its name then
    news: News


class Board:
    """One thread looks for agents and sessions, and tells each WatchedSession what to watch.

    `own` is the session that the program was started for. While the board is not on screen, the others are
    only those whose agent runs. `settings_for` gives another session's settings, by its folder.
    """

    def __init__(
        self,
        own: WatchedSession,
        search: Callable[[], AgentSearch],
        settings_for: Callable[[str | None], Settings],
    ) -> None:
        self.own = own
        self.on_screen = False
        self._chooses = False
        self.overview: Overview | None = None  # to show while no session is plainly the one that is meant
        self.left_out = 0
        self.searched = False
        self.events: deque[BoardEvent] = deque(maxlen=_EVENTS)
        self.viewed = [own]  # the sessions that are on some screen; the live view's first
        self._make_search, self._settings_for = search, settings_for
        self._others: dict[Hashable, WatchedSession] = {}
        self._listed: list[WatchedSession] = []
        self._named = own.target.located
        self._listener: Listener = lambda session, update: None
        self._asked_here: dict[str, bool] = {}
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._stopped = False

    @property
    def sessions(self) -> list[WatchedSession]:
        """Those that have a row."""
        return [each for each in (self.own, *self._listed) if each.snapshot.feed]

    @property
    def is_all_there_is(self) -> bool:
        """The live view has no session, and none to wait for."""
        return self.viewed[0].target.located is None and not self._chooses

    def by_urgency(self) -> list[WatchedSession]:
        def rank(session: WatchedSession) -> Urgency:
            snapshot = session.snapshot
            return urgency(session.activity, snapshot.budget, snapshot.lost, bool(snapshot.alerts))

        return sorted(self.sessions, key=rank)

    def name_of(self, session: WatchedSession) -> str:
        """Its project and branch, and what tells it from another session of those."""
        return " ".join(filter(None, [session.snapshot.place, self.distinction(session)]))

    def distinction(self, session: WatchedSession) -> str:
        """Empty unless another session has the same project and branch."""
        snapshot = session.snapshot
        twins = (each.snapshot for each in self.sessions if each is not session)
        if all(each.place != snapshot.place for each in twins):
            return ""
        return " ".join(filter(None, [snapshot.agent.pane, snapshot.title and f"“{snapshot.title}”"]))

    def give_way(self) -> None:
        for each in (self.own, *self._others.values()):
            each.give_way()

    def cancel(self) -> bool:
        """True if any session had an order to cancel."""
        cancelled = [each.cancel() for each in (self.own, *self._others.values())]
        return any(cancelled)

    def start(self, listener: Listener) -> None:
        """`listener` is called from other threads. It gets only the news that the operator is called for."""
        self._listener = listener
        self.own.start(self._pass_on)
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._wake.set()
        for each in (self.own, *self._others.values()):
            each.stop()

    def show(self, viewed: list[WatchedSession], on_screen: bool) -> None:
        if (viewed, on_screen) == (self.viewed, self.on_screen):
            return
        self.viewed, self.on_screen = viewed, on_screen
        for each in (self.own, *self._others.values()):
            each.set_in_view(each is viewed[0])
        self._wake.set()

    def open(self, located: Located) -> None:
        """Turn `own` to a session of the user's choice, and stay with it."""
        with self._lock:
            self._named = located
            self.own.follow(Target(located, picked=True))
        self._wake.set()

    def visit(self, located: Located) -> WatchedSession:
        """Any session, watched for as long as it is in view."""
        with self._lock:
            session = self._watching(located, self._others) or self._start_watching(Target(located))
            if session is not self.own and session not in self._others.values():
                self._others = self._others | {located[:2]: session}
            self.viewed = [*self.viewed, session]
        return session

    def questions(self) -> list[tuple[WatchedSession, Question]]:
        """The guard's open questions that this program is to ask, oldest first."""
        waiting = {
            each.id: (session, each)
            for session in (*self._others.values(), self.own)
            for each in session.questions()
        }
        self._asked_here = {
            id: self._asked_here.get(id) or self._should_announce(session, id)
            for id, (session, _) in waiting.items()
        }
        ours = [each for id, each in waiting.items() if self._asked_here[id]]
        return sorted(ours, key=lambda each: each[1].deadline)

    def _should_announce(self, session: WatchedSession, name: str) -> bool:
        """Whether this program is the one to call the operator about something in the session."""
        located = session.target.located
        is_first = is_first_to_tell(f"{located and located.path.resolve()} {located and located.id} {name}")
        return is_first or self.on_screen or session is self.viewed[0]

    def _pass_on(self, session: WatchedSession, update: Update) -> None:
        if isinstance(update, News):
            name = self.name_of(session) or session.snapshot.waiting_for
            self.events.append(BoardEvent(session.clock(), name, update))
            if update.kind == "needs-you" or not self._should_announce(session, update.name):
                return
        self._listener(session, update)

    def _run(self) -> None:
        try:
            if self._named:
                self.own.drawn.wait()
            search = self._make_search()
            self._chooses = search.chooses
            looked = 0.0
            while not self._stopped:
                pause = _LOOK if self.own.snapshot.feed or self.on_screen else _LOOK_WAITING
                if self._wake.is_set() or time.monotonic() - looked > pause:
                    self._wake.clear()
                    looked = time.monotonic()
                    self._look(search)
                for each in (self.own, *self._others.values()):
                    each.pulse()
                self._wake.wait(_PULSE)
        except Exception as error:
            self._listener(self.own, error)

    def _look(self, search: AgentSearch) -> None:
        named, last = self._named, self.own.target
        feed = self.own.snapshot.feed
        target = search.own(last if named else None, feed.agent if feed else None)
        with self._lock:
            if self._named is named:
                self.own.follow(target)
        is_busy = bool(target.located) and self.own.snapshot.now is None and not self.own.snapshot.problem
        before = self._listed, self.overview, self.left_out, self.searched
        if self.on_screen or not is_busy:  # the first screen comes first
            targets = search.others(lately=self.on_screen)
            with self._lock:
                dropped = [] if self._stopped else self._assign_rows(targets)
            for each in dropped:
                each.stop()
            self.left_out, self.searched = search.roster.left_out, self.on_screen
        self.overview = None if named else search.overview(target)
        if before != (self._listed, self.overview, self.left_out, self.searched):
            self._listener(self.own, Changed.BOARD)

    def _assign_rows(self, targets: list[Target]) -> list[WatchedSession]:
        """A row stays with its agent from session to session. Returns the sessions no longer needed."""
        unused, kept = dict(self._others), dict[Hashable, WatchedSession]()
        for target in targets:
            assert target.located
            key: Hashable = target.pairing.pid if target.pairing else target.located[:2]
            if self._watching(target.located, {}):
                continue
            session = unused.get(key) or self._watching(target.located, unused)
            if session is None:
                session = self._start_watching(target)
            else:
                session.follow(target)
            kept[key] = session
            unused = {other: each for other, each in unused.items() if each is not session}
        self._listed = list(kept.values())
        for key, session in unused.items():
            if session in self.viewed or session.is_sending:
                session.follow(session.target.left())
                kept[key] = session
        self._others = kept
        return [each for key, each in unused.items() if key not in kept]

    def _watching(self, located: Located, others: dict[Hashable, WatchedSession]) -> WatchedSession | None:
        for session in (self.own, *others.values()):
            if (watched := session.target.located) and same_session(watched, located):
                return session
        return None

    def _start_watching(self, target: Target) -> WatchedSession:
        folder = (target.process.cwd if target.process else None) or (target.located and target.located.cwd)
        try:
            session = self.own.sibling(target, self._settings_for(folder))
        except InputError as error:  # its project's config is at fault, which must not hide the session
            session = self.own.sibling(target, Settings(warnings=(str(error),), download_tokenizer=False))
        session.start(self._pass_on)
        return session


def is_first_to_tell(name: str) -> bool:
    """Of the monitors that watch a session, only the first calls the operator. In doubt, this one is it."""
    folder = state_folder() / "told"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_older(folder, _REMEMBERED)
        (folder / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]).touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True
