"""One watched session: the thread that reads it, what is sent to its agent, and the guard's questions."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from compactwatch.agents.base import Located
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError
from compactwatch.events import Activity
from compactwatch.hooks.channel import Question, QuestionListener
from compactwatch.monitor.agent_state import AgentWatch
from compactwatch.monitor.sending.progress import AutopilotState, Sending
from compactwatch.monitor.snapshot import News, Snapshot
from compactwatch.monitor.target import Target
from compactwatch.monitor.tracker import Tracker
from compactwatch.monitor.waker import Waker
from compactwatch.session.tokens import Tokenizer

if TYPE_CHECKING:  # the audit is slow to import, so it is loaded after the first screen
    from compactwatch.audit.rules.opinion import Opinions
    from compactwatch.audit.rules.outside_rules import OutsideRules
    from compactwatch.audit.session_audit import SessionAudit
    from compactwatch.monitor.sending.sender import Router, Sender
T = TypeVar("T")

_POLL = 0.8  # some file systems send no events
_POLL_UNWATCHED = 0.1
_POLL_OUT_OF_VIEW = 10.0  # `pulse` wakes it sooner
_GIVE_WAY = 0.04
_FIRST_PAINT = 0.5
_PROGRESS_EVERY = 0.2
_WORTH_TOKENIZING = 0.01  # of the window; the vocabulary takes 80 MB, so it waits until an estimate matters


class Changed(Enum):
    """What the screen is to look at again."""

    SNAPSHOT = auto()
    QUESTIONS = auto()  # a hook has begun or ceased to wait for an answer
    BOARD = auto()


class GuardUnreachable(NamedTuple):
    why: str


Update = Changed | News | GuardUnreachable | Sending | BaseException
Listener = Callable[["WatchedSession", Update], object]


class WatchedSession:
    """Its thread owns the session. Other threads get snapshots, and `ask` for the rest.

    While the session is out of view, the thread sleeps until `pulse` wakes it.
    """

    def __init__(
        self,
        target: Target,
        settings: Settings,
        router: Router | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.settings = settings
        self.target = target
        self.snapshot = Snapshot(work="opening")
        self.drawn = threading.Event()  # the tail is on screen; until then, indexing would only delay it
        self.opened_at = 0.0  # when it last began to read from the start
        self.clock = clock
        self.autopilot = ""  # its state, if it is on
        self._router = router
        self._listener: Listener = lambda session, update: None
        self._sender: Sender | None = None
        self._hooks: QuestionListener | None = None
        self._hooks_of: tuple[Path, str | None] | None = None
        self._in_view = True
        self._pulse: object = None
        self._outside: OutsideRules | None = None
        self._chosen = target.located is not None
        self._located = target.located
        self._previous: Located | None = None  # the session that the agent left for this one
        self._offer_sought = False
        self._opinions: Opinions | None = None
        self._asking: threading.Thread | None = None
        self._tracker: Tracker | None = None
        self._agent: AgentWatch | None = None
        self._waker: Waker | None = None
        self._tokenizer = Tokenizer()
        self._tokenizer_asked = False
        self._news: list[News] = []
        self._published = self._paused_until = 0.0
        self._requests: deque[tuple[Callable[[SessionAudit], Any], Future[Any]]] = deque()
        self._wake = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def activity(self) -> Activity:
        return Activity.NEEDS_YOU if self.questions() else self.snapshot.agent.activity

    @property
    def folder(self) -> Path | None:
        cwd = self.snapshot.feed.session.facts.cwd if self.snapshot.feed else None
        return Path(cwd) if cwd else None

    @property
    def is_sending(self) -> bool:
        return self._sender is not None and self._sender.is_sending

    @property
    def sender(self) -> Sender:
        from compactwatch.monitor.sending.sender import Sender

        self._sender = self._sender or Sender(self, self._tell, self._router)
        return self._sender

    def start(self, listener: Listener) -> None:
        """`listener` is called from other threads."""
        self._listener = listener
        self._thread.start()

    def stop(self) -> None:
        if self._sender:
            self._sender.stop()
        self._stopped = True
        self.drawn.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(2)
        if self._waker:
            self._waker.close()
        if self._hooks:
            self._hooks.close()

    def sibling(self, target: Target, settings: Settings) -> WatchedSession:
        """Another session, out of view for now."""
        other = WatchedSession(target, settings, self._router, self.clock)
        other.set_in_view(False)
        other.drawn.set()
        return other

    def follow(self, target: Target) -> None:
        if target != self.target or not self._chosen:
            self.target, self._chosen = target, True
            self._wake.set()

    def set_in_view(self, in_view: bool) -> None:
        if in_view != self._in_view:
            self._in_view = in_view
            self._wake.set()

    def pulse(self) -> None:
        """Wake the thread of a session that is out of view, if a cheap check finds a change."""
        feed, agent = self.snapshot.feed, self._agent
        if self._in_view:
            return
        pulse = feed and agent and (feed.source.written(), agent.pulse(feed))
        new_rules = self._outside and not self._outside.is_current()
        if pulse is None or pulse != self._pulse or new_rules or self.snapshot.problem:
            self._pulse = pulse
            self._wake.set()

    def give_way(self) -> None:
        """Pause long work for a moment: the screen has something to show, and threads share one core."""
        self._paused_until = time.monotonic() + _GIVE_WAY

    def ask(self, question: Callable[[SessionAudit], T]) -> Future[T]:
        """Answered on the session's thread, once the session has been read."""
        future: Future[T] = Future()
        self._requests.append((question, future))
        self._wake.set()
        return future

    def recheck_hooks(self) -> None:
        if agent := self._agent:
            agent.recheck_hooks()
            self._wake.set()

    def cancel(self) -> bool:
        """True if there was an order to cancel."""
        return self._sender is not None and self._sender.cancel()

    def questions(self) -> list[Question]:
        return self._hooks.pending() if self._hooks else []

    def answer(self, question: Question, yes: bool) -> bool:
        """Waits for the hook to take the answer. False if it had given up."""
        return self._hooks is not None and self._hooks.answer(question.id, yes)

    def _tell(self, update: Update) -> None:
        if isinstance(update, AutopilotState):
            self.autopilot = update.text
        self._listener(self, update)

    def _run(self) -> None:
        try:
            while not self._stopped:
                self._wake.clear()
                if self._work():
                    time.sleep(max(0, self._paused_until - time.monotonic()))
                elif self._in_view:
                    self._wake.wait(_POLL_UNWATCHED if self._waker and not self._waker.working else _POLL)
                else:
                    self._wake.wait(_POLL_OUT_OF_VIEW)
        except Exception as error:
            self._tell(error)

    def _work(self) -> bool:
        """True if there is more to do at once."""
        target = self.target
        self._switch(target)
        try:
            tracker, changed = self._read(target)
        except InputError as error:
            self._publish(replace(self.snapshot, problem=str(error), work=""))
            self._serve_requests()
            return False
        if tracker is None:
            self._publish(Snapshot(work="" if self._chosen else "opening", looked_in=target.looked_in))
            return False
        self._show(tracker, target, changed)
        if not self.drawn.is_set():
            self.drawn.wait(_FIRST_PAINT)
            self.drawn.set()
        self._serve_requests()
        if not tracker.work:
            self._when_idle(tracker)
        return bool(tracker.work)

    def _switch(self, target: Target) -> None:
        if target.located is None or (self._located and target.located[:2] == self._located[:2]):
            return
        same_name = self._located and target.located.path.name == self._located.path.name
        renamed = same_name and not target.located.id
        moved_on = self._tracker is not None and not (target.picked or renamed)
        if moved_on:
            self._news.append(News("session", "The agent has moved to a new session", "session"))
        self._previous, self._located = self._located if moved_on else None, target.located
        self._tracker, self._agent, self._offer_sought = None, None, False
        self._publish(Snapshot(work="opening"))
        self._close_waker()

    def _read(self, target: Target) -> tuple[Tracker | None, bool]:
        """The tracker, and whether anything has changed."""
        if self._located is None:
            return None, False
        tracker = self._tracker
        if tracker and not tracker.feed.source.rewritten():
            return tracker, tracker.step(target.process, thorough=self._in_view)
        if self.settings.judge_url and self._opinions is None:
            from compactwatch.audit.rules.opinion import Opinions

            self._opinions = Opinions.of(self.settings)
        located, self.opened_at = tracker.feed.located if tracker else self._located, time.time()
        self._tracker = Tracker(located, target.process, self.settings, self._opinions)
        return self._tracker, True

    def _show(self, tracker: Tracker, target: Target, changed: bool) -> None:
        last = self.snapshot
        stale = last.problem or last.counted_by != self._tokenizer.method
        grew = len(tracker.feed.session.entries) != last.count and tracker.shows_end
        hurried = tracker.work and not grew and time.monotonic() - self._published < _PROGRESS_EVERY
        snapshot = last
        if (changed or stale) and not (hurried and last.feed is tracker.feed):
            snapshot = tracker.snapshot(self._tokenizer)
            if self._opinions and self._opinions.failure:
                snapshot.doubts.append(self._opinions.failure)
            self._news += tracker.detector.news(tracker.feed.session, snapshot)
            if grew:
                self.give_way()
        agent = last.agent
        if self._agent or (self.drawn.is_set() and tracker.audited):
            self._agent = self._agent or AgentWatch()
            agent = self._agent.state(tracker.feed, target, in_view=self._in_view)
            agent = agent._replace(pane=self.settings.pane or agent.pane)
        if agent.activity is Activity.NEEDS_YOU and last.agent.activity is not agent.activity:
            self._news.append(News("needs-you", "The agent needs you", "needs-you"))
        if snapshot is not last or agent != last.agent:
            self._publish(replace(snapshot, agent=agent), changed=True)

    def _publish(self, snapshot: Snapshot, changed: bool = False) -> None:
        snapshot = replace(snapshot, waiting_for=self.target.agent_name)
        if not changed and snapshot == self.snapshot:
            return
        self.snapshot, self._published = snapshot, time.monotonic()
        while self._news:
            self._tell(self._news.pop(0))
        self._tell(Changed.SNAPSHOT)
        if snapshot.now is None and snapshot.work:
            return
        if (located := self.target.located) and located[:2] != self._hooks_of:
            self._listen_to_hooks(located)
        if self.settings.autopilot_compact_at or self.settings.autopilot_remind:
            self.sender.wake_autopilot()

    def _listen_to_hooks(self, located: Located) -> None:
        if self._hooks:
            self._hooks.close()
        self._hooks, self._hooks_of = None, located[:2]
        try:
            self._hooks = QuestionListener(located.path, lambda: self._tell(Changed.QUESTIONS), located.id)
        except OSError as error:
            if self.settings.guard_mode == "confirm":
                self._tell(GuardUnreachable(str(error)))
        self._tell(Changed.QUESTIONS)

    def _serve_requests(self) -> None:
        while self._requests and self._tracker and (audit := self._tracker.audit) and self._tracker.audited:
            question, future = self._requests.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(question(audit))
                except Exception as error:
                    future.set_exception(error)

    def _when_idle(self, tracker: Tracker) -> None:
        """What can wait until the screen is complete, and matters only on screen."""
        self._outside = tracker.audit.outside if tracker.audit else None
        if not self._in_view:
            self._close_waker()
            return
        if self._waker is None:
            self._waker = Waker(tracker.feed.located.path, self._wake.set)
        budget = self.snapshot.budget
        if budget and not self._tokenizer_asked:
            estimated = (budget.total or 0) if budget.source == "estimated" else budget.added
            if estimated >= _WORTH_TOKENIZING * budget.limit:
                self._tokenizer_asked = True
                _in_background(lambda: self._tokenizer.load(download=self.settings.download_tokenizer))
        if not self._offer_sought and self._agent and self.snapshot.agent.activity is not Activity.ENDED:
            self._offer_sought = True
            if tracker.is_new:
                _in_background(lambda: self._seek_offer(tracker, self._previous))
        is_asking = self._asking and self._asking.is_alive()
        if (opinions := self._opinions) and opinions.waiting and not is_asking:
            self._asking = _in_background(lambda: self._ask_opinions(opinions))
        tracker.prepare()

    def _close_waker(self) -> None:
        if self._waker:
            self._waker.close()
            self._waker = None

    def _seek_offer(self, tracker: Tracker, earlier: Located | None) -> None:
        from compactwatch.monitor.last_session import last_session

        earlier, rules = last_session(tracker.feed, earlier)
        if earlier:
            self.ask(lambda _: tracker.offer(earlier, rules))

    def _ask_opinions(self, opinions: Opinions) -> None:
        while opinions.waiting and not self._stopped:
            opinions.ask_next()
            self.ask(lambda _: self._tracker.reconsider() if self._tracker else None)


def _in_background(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
