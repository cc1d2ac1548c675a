"""Send for the monitor, one order at a time: on a key, or on the autopilot's word."""

import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import replace
from typing import Protocol, TypeVar

from compactwatch.agents.base import Located, environment_of
from compactwatch.audit import recap
from compactwatch.audit.recap.handoff import exchange, handoff
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import harmed
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError, NotSent
from compactwatch.monitor.sending.autopilot import Autopilot, Plan, Task
from compactwatch.monitor.sending.delivery import Delivery, check_readable
from compactwatch.monitor.sending.orders import Order, OrderKind, Route, order_for
from compactwatch.monitor.sending.progress import (
    NO_ROUTE,
    AutopilotState,
    Offer,
    Progress,
    Proposal,
    Sending,
    Unsent,
)
from compactwatch.monitor.sending.routes import route_to
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.target import Target
from compactwatch.session.feed import Feed

T = TypeVar("T")
Router = Callable[[Feed, Order], Route | None]
Tell = Callable[[Sending | BaseException], None]

_SHOWN_WITHIN = 600  # a summary of a full window can take minutes
_READ_WITHIN = 120
_TYPED_WITHIN = 8
_DONE_WITHIN = 1.5  # a compaction shows on screen a moment before its order is confirmed
_PILOT_POLL = 0.5
_UNDER_WAY = Progress("refused", "An order is under way. Esc stops waiting for it.")


class Watched(Protocol):
    """What a sender uses of the WatchedSession that owns it."""

    settings: Settings
    target: Target
    snapshot: Snapshot
    opened_at: float

    def ask(self, question: Callable[[SessionAudit], T]) -> Future[T]: ...


class Sender:
    """Only `stop` blocks. The other methods report through `tell`, from another thread."""

    def __init__(self, watched: Watched, tell: Tell, router: Router | None = None) -> None:
        self._watched = watched
        self._tell = tell
        self._router = router or self._route
        self._busy = threading.Lock()
        self._request: object | None = None  # a token for the request that is being prepared
        self._delivery: Delivery | None = None
        self._autopilot: Autopilot | None = None
        self._piloting = False
        self._stopped = threading.Event()
        self._changed = threading.Event()

    @property
    def is_sending(self) -> bool:
        return self._request is not None or self._busy.locked()

    def compact(self, *, edit: bool = False) -> None:
        """Send at once where that is safe, and else propose it. The other requests do likewise."""
        if self._busy.locked():
            self._tell(_UNDER_WAY)
        else:
            self._serve(lambda: self._propose("compact", edit=edit))

    def remind(self) -> None:
        """The firm rules that the model lacks."""
        self._serve(lambda: self._propose("remind"))

    def offer(self, ticked: Collection[object] = ()) -> None:
        """Remind, or show the recap if more was lost. `ticked` holds the keys of the turns to tick."""

        def consider() -> Offer | Proposal | Progress:
            draft, now, session = self._ask(
                lambda audit: (recap.draft(audit, recap.TYPED), audit.now(), audit.key)
            )
            lost = {each.rule for each in harmed(now)}
            if all(each.key in lost for each in draft.parts):
                return self._propose("remind")
            wanted = [each for each in draft.parts if each.kind == "rule" or each.key in ticked]
            return Offer(draft, wanted if ticked or draft.repeats else draft.parts, session)

        self._serve(consider)

    def give_back(self, content: recap.Recap, session: str) -> None:
        """`session` is the key of the session that the content was offered for."""
        self._serve(lambda: self._propose(Order("remind", session, content, approved=True)))

    def give_exchange(self, feed: Feed, entry: int) -> None:
        """The entry is one of `feed`, which may be only the session's tail."""

        def read(audit: SessionAudit) -> Order:
            if audit.feed is not feed:
                raise NotSent("the session was still being read; try again")
            if not feed.session.branches.is_live(feed.session.entries.steps[entry]):
                raise NotSent("this entry was rewound")
            if not (content := exchange(audit, entry)).text:
                raise NotSent(content.omission or "this entry has no text to give")
            return Order("remind", audit.key, content, approved=True)

        self._serve(lambda: self._propose(self._ask(read)))

    def hand_over(self, earlier: Located) -> None:
        """The rules that the model lacks, and a handoff in the room that they leave."""

        def consider() -> Proposal | Progress:
            feed, rules, key = self._ask(lambda audit: (audit.feed, recap.reminder(audit), audit.key))
            try:
                with environment_of(feed.process):
                    audit = SessionAudit.read(earlier, Settings())
            except InputError as error:
                raise NotSent(str(error)) from None
            told = handoff(audit, recap.TYPED.less(len(rules.text) + 1), rules=False, to=feed)
            if not told.text:
                raise NotSent("there is no handoff that fits. r sends the rules")
            text = f"{rules.text} {told.text}".strip()
            content = replace(told, text=text, rules=rules.rules, left_out=rules.left_out)
            return self._propose(Order("remind", key, content, approved=True), edit=True)

        self._serve(consider)

    def send(self, proposal: Proposal) -> None:
        order, route = proposal.order, proposal.route
        if route is None:
            self._tell(Unsent(order, proposal.why_not))
        elif self._busy.acquire(blocking=False):
            self._in_background(lambda: self._deliver(order, route))
        else:
            self._tell(Progress("failed", "not sent: the autopilot has just sent an order"))

    def cancel(self) -> bool:
        """True if there was an order to cancel."""
        request, self._request = self._request, None
        if delivery := self._delivery:
            delivery.cancel()
        elif request:
            self._tell(Progress("cancelled", "cancelled; nothing was sent"))
        return bool(delivery or request)

    def stop(self) -> None:
        self._stopped.set()
        self._changed.set()
        self._request = None
        if delivery := self._delivery:
            delivery.cancel()
            delivery.finish_typing(_TYPED_WITHIN)

    def wake_autopilot(self) -> None:
        """The session has changed. The first call starts the autopilot."""
        if not self._piloting:
            self._piloting = True
            self._tell(AutopilotState("waits for a session"))
            self._in_background(self._pilot)
        self._changed.set()

    def _in_background(self, work: Callable[[], object]) -> None:
        """On a daemon thread, since a wait for the agent must not keep the program from ending."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self._tell(error)

        threading.Thread(target=run, daemon=True).start()

    def _serve(self, consider: Callable[[], Offer | Proposal | Progress]) -> None:
        if self._request:
            self._tell(_UNDER_WAY)
            return
        self._request = request = object()

        def serve() -> None:
            try:
                outcome = consider() if self._is_free() else _UNDER_WAY
            except NotSent as refusal:
                outcome = Progress("failed", f"not sent: {refusal}")
            if self._request is request:
                self._request = None
                if isinstance(outcome, Proposal) and not outcome.needs_a_look:
                    self.send(outcome)
                else:
                    self._tell(outcome)

        self._in_background(serve)

    def _is_free(self) -> bool:
        if is_free := self._busy.acquire(timeout=_DONE_WITHIN):
            self._busy.release()
            if self._watched.snapshot.now is None:
                self._tell(Progress("waiting", "reading the session first"))
        return is_free

    def _propose(self, wanted: Order | OrderKind, *, edit: bool = False) -> Proposal | Progress:
        proposal = self._prepare(wanted)
        if not proposal.order.parts:
            omission = proposal.order.omission
            return Progress("cancelled", "nothing to send: no rule is known to be lost", omission)
        if proposal.route is None and self._watched.target.ended:
            raise NotSent("this session has ended")
        if proposal.route and proposal.route.needs_consent:
            proposal.route.ready()  # reads the pane, for the preview
            return proposal._replace(needs_a_look=True, editable=edit and proposal.editable)
        return proposal._replace(needs_a_look=edit)

    def _prepare(self, wanted: Order | OrderKind) -> Proposal:
        """Given only a kind, it makes the order. Raises NotSent if the session can't be read."""

        def read(audit: SessionAudit) -> tuple[Feed, Order]:
            check_readable(audit)
            return audit.feed, wanted if isinstance(wanted, Order) else order_for(audit, wanted)

        feed, order = self._ask(read)
        why_not = feed.agent.why_no_pane(feed.located) or NO_ROUTE
        proposal = Proposal(order, None, why_not, editable=feed.agent.steerable)
        try:
            return proposal._replace(route=self._router(feed, order) if order.parts else None)
        except NotSent as refusal:
            return proposal._replace(why_not=str(refusal))

    def _ask(self, question: Callable[[SessionAudit], T], /) -> T:
        future = self._watched.ask(question)
        try:
            return future.result(_READ_WITHIN)
        except TimeoutError:
            future.cancel()
            raise NotSent("the session can't be read") from None

    def _route(self, feed: Feed, order: Order) -> Route | None:
        pane = self._watched.settings.pane
        return route_to(feed.agent, feed.located, feed.session.facts, pane, order.message)

    def _deliver(self, order: Order, route: Route) -> Progress:
        def tell(progress: Progress) -> None:
            self._tell(progress if progress.stage == "failed" else progress._replace(omission=order.omission))

        try:
            self._delivery = Delivery(order, route, self._ask, tell)
            return self._delivery.run(None, _SHOWN_WITHIN)
        finally:
            self._delivery = None
            self._busy.release()

    def _plan(self, audit: SessionAudit) -> tuple[Autopilot, Plan]:
        if self._autopilot is None or self._autopilot.audit is not audit:
            self._autopilot = Autopilot(audit, self._watched.opened_at)
        return self._autopilot, self._autopilot.plan()

    def _pilot(self) -> None:
        failure = ""
        while not self._stopped.is_set():
            self._changed.clear()
            pilot, plan = self._watched.ask(self._plan).result()
            if plan.task is None:
                failure = failure if plan.has_acted else ""
                state = f"holds until the next crossing: {failure}" if failure else plan.state
                self._tell(AutopilotState(state))
                self._changed.wait()
                continue
            try:
                last = self._attempt(pilot, plan.task)
            except NotSent as refusal:
                self._tell(AutopilotState(f"holds: {refusal}"))
            else:
                self._tell(AutopilotState(plan.state))
                failure = last.text if last and last.stage != "done" else ""
            self._stopped.wait(_PILOT_POLL)

    def _attempt(self, pilot: Autopilot, task: Task) -> Progress | None:
        """None while the agent is busy, or if the task is no longer due."""
        proposal = self._prepare(task.kind)
        order, route = proposal.order, proposal.route
        if route is None:
            raise NotSent(proposal.why_not)
        if route.needs_consent and not self._watched.settings.pane:
            raise NotSent(f"{route.name} is unchecked; confirm it with --pane")
        maybe_busy = route.needs_consent and self._ask(lambda audit: audit.feed.session.mid_turn)
        if maybe_busy or not route.ready():
            return None
        current, plan = self._ask(self._plan)
        if (current, plan.task) != (pilot, task) or not self._busy.acquire(blocking=False):
            return None
        try:
            claimed = pilot.claim(task)
        except OSError as error:
            self._busy.release()
            raise NotSent(f"can't record its actions in {error.filename}: {error.strerror}") from None
        if not claimed:
            self._busy.release()
            return None
        return self._deliver(order, route)
