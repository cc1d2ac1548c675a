"""What the screens share, and what they ask of the app."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen
from textual.widget import Widget

from compactwatch.agents.base import Located
from compactwatch.errors import InputError
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.ui.keys import KeyBar, key
from compactwatch.ui.render import styles
from compactwatch.ui.screens.commands import CommandScreen
from compactwatch.ui.screens.dialogs import ChangeDialog, NewPin, PinDialog
from compactwatch.ui.terminal import copy_text
from compactwatch.ui.widgets.panel import Panel
from compactwatch.ui.widgets.status import StatusLine

if TYPE_CHECKING:
    from compactwatch.audit.pins import PinStore
    from compactwatch.audit.session_audit import SessionAudit

T = TypeVar("T")
ScreenName = Literal["diff", "rules", "history", "recurring", "budget", "board", "picker", "help"]


@dataclass(eq=False, repr=False)
class ScreenWanted(Message):
    session: WatchedSession
    name: ScreenName
    number: int | None = None  # of the compaction that it is about: from 0, or if negative from the end
    elsewhere: Located | None = None  # the session that it is about, in place of `session`
    instead_of: View | None = None
    is_first: bool = False  # the program opens with it


@dataclass(eq=False, repr=False)
class SessionWanted(Message):
    """Back to the live view: of `session`, or else of `located`, and at `entry`."""

    session: WatchedSession | None = None
    located: Located | None = None
    entry: int | None = None


class ViewShown(Message):
    """Other sessions may be on screen now."""


class View(Screen[None]):
    """A screen about one session. The app sets `snapshot`, and `watch_snapshot` draws what has changed."""

    BINDINGS = [key("ctrl+p", "commands", "all commands")]

    shows_board = False
    is_first = False  # the program opened with it, so the operator came from no other screen
    status: StatusLine | None = None
    snapshot: var[Snapshot] = var(Snapshot(work="opening"), init=False, always_update=True)

    def __init__(self, session: WatchedSession) -> None:
        super().__init__()
        self.session = session
        self.ticked: set[object] = set()  # what the operator chose here to give back

    def on_mount(self) -> None:
        self.snapshot = self.session.snapshot

    def on_screen_resume(self) -> None:
        self.post_message(ViewShown())

    def show_board(self) -> None:
        """Something has changed in some session."""

    def chosen_text(self) -> str:
        """What `p` and `w` act on."""
        return ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("leave", "demo"):
            return self.is_first
        return action != "remind" or bool(self.snapshot.markers or self.snapshot.lacking)

    async def ask(self, question: Callable[[SessionAudit], T]) -> T:
        return await asyncio.wrap_future(self.session.ask(question))

    def say(self, text: str, style: str = "", lasting: bool = False) -> None:
        """What came of the operator's last request, in the live view and the one on top. "" clears it."""
        outcome = styles.line(text, style)
        views = [each for each in self.app.screen_stack if isinstance(each, View)]
        for view in {*views[:1], *views[-1:]}:
            if view.status:
                view.status.say(outcome, lasting)
            elif outcome:
                self.app.clear_notifications()
                self.app.notify(outcome.plain, markup=False, timeout=8 if lasting else 3)

    def copy(self, text: str, before: str, after: str = "", *, warns: bool = False) -> None:
        """`before` and `after` are said around where the text went."""

        async def finish() -> None:
            where = await copy_text(self.app, text)
            self.say(f"{before} {where}{after}", styles.WARN if warns else "", lasting=warns)

        self.app.run_worker(finish())

    def go_to(self, entry: int | None) -> None:
        self.post_message(SessionWanted(self.session, entry=entry))

    def pin(self, text: str, *, project: bool = False) -> None:
        def pinned(new: NewPin | None) -> None:
            if new:
                self.change_pins(
                    lambda pins: pins.pin(new.text, project=new.project),
                    "pinned for the project" if new.project else "pinned",
                    failed=lambda: self.pin(new.text, project=new.project),  # what was typed isn't lost
                )

        self.app.push_screen(PinDialog(text, project, has_project=bool(self.session.folder)), pinned)

    def change_pins(
        self,
        edit: Callable[[PinStore], object],
        done: str,
        failed: Callable[[], None] = lambda: None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """The app's worker waits for the save, since this screen may close first."""
        saved = self.session.ask(lambda audit: edit(audit.pin_store))

        async def finish() -> None:
            try:
                await asyncio.wrap_future(saved)
                self.say(done)
                then()
            except InputError as error:
                self.say(str(error), styles.BAD, lasting=True)
                if self.is_attached:
                    failed()

        self.app.run_worker(finish())

    def on_text_selected(self) -> None:
        if text := self.get_selected_text():
            self.copy(text, "The selection")

    def action_compact(self, edit: bool = False) -> None:
        self.session.sender.compact(edit=edit)

    def action_remind(self) -> None:
        if self.status is None:  # only a status line can show the order's progress
            self.go_to(None)
        self.session.sender.offer(self.ticked)

    def action_pin(self) -> None:
        self.pin(self.chosen_text())

    @work
    async def action_write_down(self) -> None:
        from compactwatch.audit.rules import instruction_file  # too slow an import for the first screen

        folder, feed, text = self.session.folder, self.snapshot.feed, self.chosen_text()
        try:
            if folder is None or feed is None:
                raise InputError("this session doesn't say which folder it works in")
            change = await asyncio.to_thread(instruction_file.plan, str(folder), text, feed.agent)
            about = "The agent sends this file again after every compaction."
            dialog = ChangeDialog(f"Add it to {change.path.name}?", about, change.diff())
            if await self.app.push_screen_wait(dialog):
                await asyncio.to_thread(change.make)
                self.say(f"written to {change.path}")
        except InputError as error:
            self.say(str(error), styles.BAD, lasting=True)

    def action_open(self, name: ScreenName) -> None:
        self.post_message(ScreenWanted(self.session, name))

    def action_help(self) -> None:
        self.action_open("help")

    def action_commands(self) -> None:
        self.app.push_screen(CommandScreen(self))

    def action_demo(self) -> None:
        self.app.exit("demo")

    def action_leave(self) -> None:
        self.app.exit()

    def action_back(self) -> None:
        if self.is_active:
            self.app.pop_screen()


class Page(View):
    """A view with a heading, the widgets of its `body`, and the keys."""

    def __init__(self, session: WatchedSession) -> None:
        super().__init__(session)
        self.head = Panel(self.heading, "head")
        self.body: list[Widget] = []

    def heading(self, width: int) -> list[Content]:
        return []

    def compose(self) -> ComposeResult:
        yield from (self.head, *self.body, KeyBar())
