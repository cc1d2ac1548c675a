"""`compactwatch compact` and `compactwatch remind`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from compactwatch.agents.base import Located
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.cli.common import audit_settings, session_of
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError, NotSent
from compactwatch.monitor.sending.delivery import Delivery
from compactwatch.monitor.sending.orders import order_for
from compactwatch.monitor.sending.progress import NO_ROUTE, Progress
from compactwatch.monitor.sending.routes import route_to
from compactwatch.session.feed import Feed
from compactwatch.terminal.clipboard import copy_to_clipboard
from compactwatch.text import complain, one_line

T = TypeVar("T")


class _Following:
    """The session, brought up to date each time that it is asked about."""

    def __init__(self, located: Located, settings: Settings) -> None:
        self.audit = SessionAudit(Feed(located), settings)
        self.audit.feed.advance()

    def __call__(self, question: Callable[[SessionAudit], T], /) -> T:
        audit = self.audit
        with suppress(InputError):  # locked or being replaced: the next look will tell
            if audit.feed.source.rewritten():
                audit = SessionAudit(Feed(audit.feed.located), audit.settings)
            audit.feed.advance()
            self.audit = audit
        return question(self.audit)


def run(arguments: Namespace) -> int:
    settings = audit_settings(arguments)
    following = _Following(session_of(arguments, settings), settings)
    feed, order = following.audit.feed, order_for(following.audit, arguments.name)
    if order.omission:
        print(order.omission, file=sys.stderr if arguments.dry_run else sys.stdout)
    if not order.parts:
        unknown = sum(each.verdict == "unknown" for each in following.audit.now())
        print("Nothing to send: no rule is known to be lost" + (f" ({unknown} unknown)." if unknown else "."))
        return int(bool(order.content.left_out))
    if arguments.dry_run:
        print(order.typed)
        return 0
    try:
        route = route_to(feed.agent, feed.located, feed.session.facts, settings.pane, order.message)
        if route is None:
            text = order.typed
            print(text, flush=True)
            where = "It is on the clipboard" if copy_to_clipboard(text) else "It is printed above"
            why = feed.agent.why_no_pane(feed.located) or NO_ROUTE
            raise NotSent(f"{why}. {where}: paste it into the chat")
        if route.needs_consent and not (settings.pane or arguments.yes):
            raise NotSent(f"it would go to {route.name}, unchecked; confirm that with --pane or --yes")
    except NotSent as refusal:
        return _failed(f"not sent: {refusal}")

    def tell(progress: Progress) -> None:
        if progress.stage in ("waiting", "sent", "done"):
            print(one_line(progress.text), flush=True)

    last = Delivery(order, route, following, tell).run(arguments.timeout, arguments.timeout)
    return 0 if last.stage == "done" else _failed(last.text)


def _failed(why: str) -> int:
    complain(why)
    return 1
