"""`compactwatch compact` and `compactwatch remind`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from compactwatch.agents.base import Located
from compactwatch.cli.common import session_of, settings_of
from compactwatch.errors import InputError
from compactwatch.feed import Feed
from compactwatch.live.delivery import Delivery, Progress
from compactwatch.live.orders import compact_order, remind_order
from compactwatch.panes.pairing import NotSent
from compactwatch.panes.routes import route_to
from compactwatch.review import Review
from compactwatch.rules.choices import Choices
from compactwatch.splits import copy_to_clipboard
from compactwatch.text import one_line

T = TypeVar("T")


class _Following:
    """The session, brought up to date each time that it is used."""

    def __init__(self, located: Located) -> None:
        self.feed = Feed(located)
        self.feed.advance()

    def __call__(self, use: Callable[[Feed], T], /) -> T:
        try:
            feed = Feed(self.feed.located) if self.feed.source.rewritten() else self.feed
            feed.advance()
            self.feed = feed
        except InputError:
            pass  # locked or being replaced: the next look will tell
        return use(self.feed)


def run(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    choices = Choices.of(settings)
    following = _Following(session_of(arguments, settings))
    feed = following.feed
    auditor = Review(feed, settings, choices).auditor
    now = auditor.now()
    compacting = arguments.name == "compact"
    order = compact_order(feed.agent, settings, auditor.at_risk(now)) if compacting else remind_order(now)
    if order.omission:
        print(order.omission)
    if not order.parts:
        unknown = sum(each.verdict == "unknown" for each in now)
        print("Nothing to send: no rule is known to be lost" + (f" ({unknown} unknown)." if unknown else "."))
        return int(bool(order.left_out))
    try:
        route = route_to(
            feed.agent, feed.located, feed.session.facts, settings.pane, None if compacting else order.text
        )
        if route is None:
            text = "".join(order.parts).strip()
            print(text)
            where = "It is on the clipboard" if copy_to_clipboard(text) else "It is printed above"
            raise NotSent(f"no terminal multiplexer was found. {where}: paste it into the agent")
        if route.needs_consent and not (settings.pane or arguments.yes):
            raise NotSent(f"it would go to {route.name}, unchecked; confirm that with --pane or --yes")
    except NotSent as refusal:
        return _failed(f"not sent: {refusal}")
    said: list[str] = []

    def tell(progress: Progress) -> None:
        if progress.stage in ("waiting", "sent", "done") and progress.text not in said:
            said.append(progress.text)
            print(one_line(progress.text), flush=True)

    last = Delivery(order, route, following, tell).run(arguments.timeout, arguments.timeout)
    return 0 if last.stage == "done" else _failed(last.text)


def _failed(why: str) -> int:
    print(f"compactwatch: {one_line(why)}", file=sys.stderr)
    return 1
