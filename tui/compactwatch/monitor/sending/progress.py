"""What the sender tells whoever shows it. The first screen needs it, so it imports little."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from compactwatch.audit.recap import Draft, Part
    from compactwatch.monitor.sending.orders import Order, Route

Stage = Literal["waiting", "typing", "sent", "done", "failed", "cancelled", "refused"]
NO_ROUTE = "there is no way to type into the agent (start it with compactwatch wrap, or in tmux)"


class Progress(NamedTuple):
    """How far an order has got. `refused` is about a second order, while one is under way."""

    stage: Stage
    text: str
    omission: str = ""  # what the order leaves out


class Proposal(NamedTuple):
    """An order with its route. The screen gets one only if the operator must see the order first."""

    order: Order
    route: Route | None  # None: there is only the clipboard
    why_not: str = NO_ROUTE
    editable: bool = False
    needs_a_look: bool = False


class Offer(NamedTuple):
    """More than firm rules could be given back, so the operator chooses."""

    draft: Draft
    ticked: list[Part]
    session: str  # the session's key


class Unsent(NamedTuple):
    """An order that can't reach the agent, for the operator to paste."""

    order: Order
    why: str


class AutopilotState(NamedTuple):
    text: str


Sending = Progress | Proposal | Offer | Unsent | AutopilotState
