"""Carry one order from "waiting" to "the session shows it", once and never again unasked."""

import threading
import time
from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol, TypeVar

from compactwatch.feed import Feed
from compactwatch.live.orders import Order, Receipt
from compactwatch.panes.pairing import NotSent
from compactwatch.panes.routes import Route

T = TypeVar("T")
_POLL = 0.3


class WithFeed(Protocol):
    """Calls a function with the session, read up to date."""

    def __call__(self, use: Callable[[Feed], T], /) -> T: ...


class Progress(NamedTuple):
    stage: Literal["waiting", "typing", "sent", "done", "failed", "cancelled"]
    text: str

    @property
    def over(self) -> bool:
        return self.stage in ("done", "failed", "cancelled")


class Delivery:
    """`run` blocks; `cancel` may be called from another thread."""

    def __init__(
        self, order: Order, route: Route, with_feed: WithFeed, tell: Callable[[Progress], None]
    ) -> None:
        self.order = order
        self._route = route
        self._with_feed = with_feed
        self._tell = tell
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def run(self, idle_within: float | None, shown_within: float) -> Progress:
        try:
            last = self._wait_for_idle(idle_within) or self._send(shown_within)
        except NotSent as refusal:
            last = Progress("failed", f"not sent: {refusal}")
        self._tell(last)
        return last

    def _wait_for_idle(self, patience: float | None) -> Progress | None:
        started, receipt = time.monotonic(), self._with_feed(lambda feed: Receipt(self.order, feed))
        while not self._route.ready() or self._mid_turn():
            self._tell(Progress("waiting", f"the agent is busy; {self.order.label} goes when it is idle"))
            if self._cancelled.wait(_POLL):
                return Progress("cancelled", "cancelled; nothing was sent")
            if patience is not None and time.monotonic() - started > patience:
                raise NotSent("the agent stayed busy")
        outcome = self._with_feed(receipt.outcome)
        if outcome and outcome[0] and self.order.kind == "compact":
            return Progress("cancelled", "not sent: the agent has compacted in the meantime")
        return None

    def _mid_turn(self) -> bool:
        return self._route.waits_for_turn and self._with_feed(lambda feed: feed.session.mid_turn)

    def _send(self, patience: float) -> Progress:
        receipt = self._with_feed(lambda feed: Receipt(self.order, feed))
        self._tell(Progress("typing", f"sending {self.order.label} to {self._route.name}"))
        self._route.send(self.order.parts)
        self._tell(Progress("sent", f"sent {self.order.label}; waiting for the session to show it"))
        deadline = time.monotonic() + patience
        while (outcome := self._with_feed(receipt.outcome)) is None:
            if time.monotonic() > deadline:
                return Progress(
                    "failed", f"sent, but not confirmed: the session did not show it in {patience:g} s"
                )
            if self._cancelled.wait(_POLL / 3):
                return Progress("cancelled", "sent, but not confirmed: no longer waiting for it")
        return Progress("done" if outcome[0] else "failed", outcome[1])
