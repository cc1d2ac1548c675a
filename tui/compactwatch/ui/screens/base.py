"""What the screens share."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.reactive import var
from textual.screen import Screen
from textual.widget import Widget

from compactwatch.errors import InputError
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.ui.keys import KeyBar, key
from compactwatch.ui.messages import CopyWanted, Said, ScreenName, ScreenWanted, SessionWanted, ViewShown
from compactwatch.ui.render import styles
from compactwatch.ui.screens.commands import CommandScreen
from compactwatch.ui.screens.dialogs import ChangeDialog, NewPin, PinDialog
from compactwatch.ui.widgets.panel import Panel
from compactwatch.ui.widgets.status import StatusLine

if TYPE_CHECKING:
    from compactwatch.audit.pins import PinStore
    from compactwatch.audit.session_audit import SessionAudit

T = TypeVar("T")


class View(Screen[None]):
    """A screen about one session. The app sets `snapshot`, and hears from the screen by messages."""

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

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        self.show(snapshot)

    def show(self, snapshot: Snapshot) -> None:
        """Draw what has changed."""

    def show_board(self) -> None:
        """Something has changed in some session."""

    def tell(self, outcome: Content, lasting: bool) -> None:
        if self.status:
            self.status.say(outcome, lasting)
        elif outcome:
            self.app.clear_notifications()
            self.notify(outcome.plain, markup=False, timeout=8 if lasting else 3)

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
        self.post_message(Said(text, style, lasting))

    def copy(self, text: str, what: str) -> None:
        self.post_message(CopyWanted(text, f"{what} "))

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
        app, saved = self.app, self.session.ask(lambda audit: edit(audit.pin_store))

        async def finish() -> None:
            try:
                await asyncio.wrap_future(saved)
                app.post_message(Said(done))
                then()
            except InputError as error:
                app.post_message(Said(str(error), styles.BAD, lasting=True))
                if self.is_attached:
                    failed()

        app.run_worker(finish())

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
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.head, *self.body, KeyBar())
