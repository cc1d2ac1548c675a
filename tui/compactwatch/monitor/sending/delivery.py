"""Carry one order from "waiting" to "the session shows it", once and never again unasked."""

import threading
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from compactwatch.audit.session_audit import SessionAudit
from compactwatch.errors import InputError, NotSent
from compactwatch.events import Kind
from compactwatch.monitor.sending.orders import Order, Route, order_for
from compactwatch.monitor.sending.progress import Progress
from compactwatch.session.feed import Feed
from compactwatch.text import one_line

T = TypeVar("T")
_POLL = 0.3


class Receipt:
    """Made just before sending. It counts things, so that it outlasts a file being rewritten."""

    def __init__(self, order: Order, feed: Feed) -> None:
        self._order = order
        self._compactions = feed.session.entries.kinds.count(Kind.COMPACTION)
        self._failures = len(feed.session.failures)
        self._entries = len(feed.session.entries)

    def outcome(self, feed: Feed) -> Progress | None:
        """Whether it worked and what to say, once the session tells."""
        session = feed.session
        if self._order.kind == "remind":
            sent = "".join(self._order.text.split())
            new = range(self._entries, len(session.entries))
            prompts = (feed.text(at) for at in new if session.entries.kinds[at] == Kind.USER)
            arrived = any(sent in "".join(text.split()) for text in prompts)
            return Progress("done", f"restored {self._order.label}") if arrived else None
        if session.facts.hides_compactions:
            return Progress("failed", "sent, but not confirmed: this file doesn't record compactions")
        if session.entries.kinds.count(Kind.COMPACTION) > self._compactions:
            return Progress("done", "compacted")
        if len(session.failures) > self._failures:
            return Progress("failed", f"the agent did not compact: {one_line(session.failures[-1], 200)}")
        return None


class Ask(Protocol):
    """Calls a function with the session, read up to date."""

    def __call__(self, question: Callable[[SessionAudit], T], /) -> T: ...


def check_readable(audit: SessionAudit) -> None:
    """What is sent to a session that we can't read could never be confirmed."""
    try:
        audit.feed.source.rewritten()
    except InputError as error:
        raise NotSent(str(error)) from None


class Delivery:
    """One order on its way. `run` blocks; `cancel` may be called from another thread."""

    def __init__(self, order: Order, route: Route, ask: Ask, tell: Callable[[Progress], None]) -> None:
        self._order = order
        self._route = route
        self._ask = ask
        self._tell = tell
        self._cancelled = threading.Event()
        self._typing = threading.Lock()
        self._sent = False

    def cancel(self) -> None:
        self._cancelled.set()

    def finish_typing(self, patience: float) -> None:
        """Wait, so that quitting leaves no half-typed command in the agent's prompt."""
        if self._typing.acquire(timeout=patience):
            self._typing.release()

    def run(self, idle_within: float | None, shown_within: float) -> Progress:
        try:
            last = self._wait_for_idle(idle_within) or self._send() or self._confirm(shown_within)
        except NotSent as refusal:
            last = Progress("failed", f"{'sent, but not confirmed' if self._sent else 'not sent'}: {refusal}")
        self._tell(last)
        return last

    def _ask_same_session(self, question: Callable[[SessionAudit], T]) -> T:
        def in_same_session(audit: SessionAudit) -> T:
            if audit.key != self._order.session:
                raise NotSent("the monitor has moved to another session")
            return question(audit)

        return self._ask(in_same_session)

    def _outcome(self) -> Progress | None:
        return self._ask_same_session(lambda audit: self._receipt.outcome(audit.feed))

    def _wait_for_idle(self, patience: float | None) -> Progress | None:
        started, told = time.monotonic(), False
        self._receipt = self._ask_same_session(lambda audit: Receipt(self._order, audit.feed))
        while self._is_busy():
            if not told:
                goes = f"{self._order.label} goes when it is idle"
                self._tell(Progress("waiting", f"the agent is busy; {goes}"))
                told = True
            if self._cancelled.wait(_POLL):
                break
            if patience is not None and time.monotonic() - started > patience:
                raise NotSent("the agent stayed busy")
        if self._order.kind == "compact" and (outcome := self._outcome()) and outcome.stage == "done":
            return Progress("cancelled", "not sent: the agent has compacted in the meantime")
        return None

    def _is_busy(self) -> bool:
        mid_turn = self._ask_same_session(lambda audit: audit.feed.session.mid_turn)
        return not self._route.ready() or (mid_turn and self._route.waits_for_turn)

    def _renew(self, audit: SessionAudit) -> None:
        """Rules may have been given, dismissed or restored during the wait."""
        check_readable(audit)
        if not (self._order.approved or self._route.needs_consent):
            self._order = order_for(audit, self._order.kind)
        self._receipt = Receipt(self._order, audit.feed)

    def _send(self) -> Progress | None:
        if not self._cancelled.is_set():
            self._ask_same_session(self._renew)
        with self._typing:
            if self._cancelled.is_set():
                return Progress("cancelled", "cancelled; nothing was sent")
            if not self._order.parts:
                return Progress("cancelled", "not sent: no rule is lost any more")
            self._tell(Progress("typing", f"sending {self._order.label} to {self._route.name}"))
            self._route.send(self._order.parts)
        self._sent = True
        self._tell(Progress("sent", f"sent {self._order.label}; waiting for the session to show it"))
        return None

    def _confirm(self, patience: float) -> Progress:
        deadline = time.monotonic() + patience
        while (outcome := self._outcome()) is None:
            if time.monotonic() > deadline:
                raise NotSent(f"the session did not show it in {patience:g} s")
            if self._cancelled.wait(_POLL / 3):
                return Progress("cancelled", "sent, but not confirmed: no longer waiting for it")
        return outcome
