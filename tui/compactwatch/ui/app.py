"""Opens the screens, and puts the sessions' updates before the operator."""

import asyncio
import threading
import time
from dataclasses import dataclass

from textual import events
from textual.app import App
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from compactwatch.hooks.channel import Question
from compactwatch.monitor.board import Board
from compactwatch.monitor.sending.progress import Offer, Progress, Proposal, Stage, Unsent
from compactwatch.monitor.snapshot import News
from compactwatch.monitor.watched import Changed, GuardUnreachable, Update, WatchedSession
from compactwatch.ui.key_queue import KeyQueue
from compactwatch.ui.keys import key
from compactwatch.ui.render import styles
from compactwatch.ui.screens.base import ScreenWanted, SessionWanted, View
from compactwatch.ui.screens.checklist import ChecklistScreen, Tickable
from compactwatch.ui.screens.confirm import ConfirmScreen
from compactwatch.ui.screens.dialogs import SendDialog
from compactwatch.ui.screens.live import LiveScreen
from compactwatch.ui.terminal import Terminal

_FIRST_READ = 0.1  # seconds; an empty screen drawn meanwhile would only delay the session
_FOREVER = 1e6
_TYPING_PAUSE = 1.0  # seconds after the last key before a yes counts
_SECTIONS = {"rule": "Rules", "turn": "Turns", "work": "Work"}
_STAGES: dict[Stage, tuple[str, str]] = {
    "waiting": ("… {} · esc cancels", styles.WARN),
    "typing": ("… {}", styles.ACCENT),
    "sent": ("→ {}", styles.ACCENT),
    "done": ("✓ {}", styles.GOOD),
    "failed": ("✗ {}", styles.BAD),
    "cancelled": ("{}", styles.WARN),
}


@dataclass(eq=False, repr=False)
class SessionUpdated(Message):
    session: WatchedSession
    update: Update


class WatchApp(App[str]):
    CSS_PATH = "app.tcss"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (styles.SHORT, "-tall")]
    TITLE = "compactwatch"
    ENABLE_COMMAND_PALETTE = False  # Textual's own fails on quick keys
    BINDINGS = [key("ctrl+c", "quit", "quit", priority=True)]

    def __init__(self, board: Board, *, opens_board: bool = False) -> None:
        self.terminal = Terminal(self, board.own.settings)
        super().__init__(self.terminal.driver_class(), ansi_color=styles.NO_COLOR or None)
        self.board = board
        self.live = LiveScreen(board)
        self.keys = KeyQueue(self)
        self.theme = _theme(board.own.settings.theme)
        self._opens_board = opens_board
        self._overview: str | None = None  # the last that the board called for
        self._last_key = 0.0
        self._asking: ConfirmScreen | None = None

    def get_default_screen(self) -> Screen[None]:
        return self.live

    def on_load(self) -> None:
        is_read = threading.Event()

        def listen(session: WatchedSession, update: Update) -> None:
            self.post_message(SessionUpdated(session, update))
            is_read.set()

        self.board.start(listen)
        is_read.wait(_FIRST_READ if self.board.own.target.located else 0)
        self.run_worker(self.keys.run(), group="keys")

    def on_mount(self) -> None:
        for warning in self.board.own.settings.warnings:
            self.notify(styles.line(warning).plain, severity="warning", markup=False, timeout=20)
        if self._opens_board:
            self.post_message(ScreenWanted(self.board.own, "board", is_first=True))

    def on_unmount(self) -> None:
        self.board.stop()
        self.terminal.restore_title()

    async def on_event(self, event: events.Event) -> None:
        if not self.keys.holds(event):
            await super().on_event(event)
            return
        self._last_key = time.monotonic()
        self.board.give_way()

    def action_switch_theme(self) -> None:
        self.theme = _theme("light" if self.current_theme.dark else "dark")

    def on_view_shown(self) -> None:
        views = [each for each in self.screen_stack if isinstance(each, View)]
        self.board.show([each.session for each in views], any(each.shows_board for each in views))
        self._follow_overview()

    def on_screen_wanted(self, wanted: ScreenWanted) -> None:
        if wanted.instead_of and wanted.instead_of.is_active:
            self.pop_screen()
        if isinstance(self.screen, View):  # and not a question that has come up in the meantime
            screen = self._screen_for(wanted)
            screen.is_first = wanted.is_first
            self.push_screen(screen)

    def _screen_for(self, wanted: ScreenWanted) -> View:
        """The screens are imported only now, so that the first comes sooner."""
        from compactwatch.ui.screens import board, budget, diff, help, history, picker, recurring, rules

        session = self.board.visit(wanted.elsewhere) if wanted.elsewhere else wanted.session
        match wanted.name:
            case "diff" if session.snapshot.markers or session.snapshot.now is None:
                return diff.DiffScreen(session, wanted.number or 0)
            case "diff" | "rules":
                return rules.RulesScreen(session)
            case "help":
                return help.HelpScreen(session, self.screen)
            case "board":
                return board.BoardScreen(self.board, session)
            case "budget":
                return budget.BudgetScreen(session, wanted.number)
            case "history":
                return history.HistoryScreen(session)
            case "recurring":
                return recurring.RecurringScreen(session)
            case "picker":
                return picker.PickerScreen(session)

    def on_session_wanted(self, wanted: SessionWanted) -> None:
        while isinstance(self.screen, View) and self.screen is not self.live:
            self.pop_screen()
        if wanted.located:
            self.board.open(wanted.located)
        self.live.turn_to(wanted.session or self.board.own, wanted.entry, wanted.located)
        self.on_view_shown()

    def on_session_updated(self, updated: SessionUpdated) -> None:
        session = updated.session
        match update := updated.update:
            case Changed.SNAPSHOT:
                self._show_snapshot(session)
            case Changed.BOARD:
                self._follow_overview()
            case News():
                self._announce(session, update)
            case Changed.QUESTIONS:
                self._ask()
            case GuardUnreachable(why):
                self.live.say(f"the guard can't ask here, so the agent's own dialog will: {why}", styles.WARN)
            case Progress():
                self._show_progress(session, update)
            case Offer():
                self._offer(session, update)
            case Proposal():
                self._propose(session, update)
            case Unsent(order, why):
                omission = f". {order.omission}" if order.omission else ""
                wording = f"not sent: {why}. {order.label}", f": paste it into the chat{omission}"
                self.live.copy(order.typed, *wording, warns=True)
            case BaseException():
                raise update  # a screen that stays up over a dead thread would look live
        if not (update is Changed.SNAPSHOT and self._is_in_front(session)):
            for view in self._views():
                view.show_board()

    def _follow_overview(self) -> None:
        """Open the board or the history at the start. The history gives way when an agent starts."""
        wanted, top, views = self.board.overview, self.screen, self._views()
        first = next((each for each in views if each.is_first and not each.shows_board), None)
        if wanted == self._overview:
            return
        if first and (first is not top or isinstance(top.focused, Input)):
            self.live.say("An agent has started. It shows when you go back.", styles.ACCENT, lasting=True)
            return
        self._overview = wanted
        if first:
            self.live.say("")
        if wanted and (first or (top is self.live and not self._last_key)):
            self.post_message(ScreenWanted(self.live.session, wanted, instead_of=first, is_first=True))
        elif first:
            self.post_message(SessionWanted())

    def _views(self) -> list[View]:
        return [each for each in self.screen_stack if isinstance(each, View) and each.is_mounted]

    def _is_in_front(self, session: WatchedSession) -> bool:
        return session is self.live.session and not self.board.on_screen

    def _name_of(self, session: WatchedSession) -> str:
        """The session's name, or nothing if the operator is looking at that session."""
        return "" if self._is_in_front(session) else self.board.name_of(session)

    def _show_snapshot(self, session: WatchedSession) -> None:
        snapshot = session.snapshot
        if session is self.live.session:
            self.terminal.show_in_title(snapshot)
            if bool(snapshot.problem) != bool(self.live.snapshot.problem):
                self.clear_notifications()
                if snapshot.problem and snapshot.feed and self.screen is not self.live:
                    text = styles.line(f"Not live: {snapshot.problem}").plain
                    self.notify(text, severity="error", markup=False, timeout=_FOREVER)
        for view in self._views():
            if view.session is session and view.snapshot is not snapshot:
                view.snapshot = snapshot

    def _announce(self, session: WatchedSession, news: News) -> None:
        name = self._name_of(session)
        self.terminal.call_out(f"Another session: {news.text}" if name else news.text, ring=news.is_urgent)
        is_on_screen = self.board.on_screen or (not name and self.screen is self.live)
        if not is_on_screen or (news.kind == "session" and not self.board.on_screen):
            self.notify(styles.line(f"{name}: {news.text}" if name else news.text).plain, markup=False)

    def _show_progress(self, session: WatchedSession, progress: Progress) -> None:
        if progress.stage == "refused":
            self.notify(progress.text, markup=False)
            return
        (template, style), name = _STAGES[progress.stage], self._name_of(session)
        outcome = template.format(f"{name}: {progress.text}" if name else progress.text)
        text = ". ".join(filter(None, [outcome, progress.omission]))
        self.live.say(text, style, lasting=progress.stage != "done" or bool(progress.omission))
        if progress.stage == "failed":
            self.terminal.call_out("A command was not sent, or not confirmed", ring=False)

    def _offer(self, session: WatchedSession, offer: Offer) -> None:
        parts = [each for each in offer.draft.parts if each.lacking]

        def preview(ticked: list[int]) -> list[Content]:
            content = offer.draft.compose([parts[at] for at in ticked])
            omission = [styles.line(content.omission, styles.WARN)] if content.omission else []
            return [styles.styled("Will send:", "bold"), *omission, styles.line(content.text, most=None)]

        def decided(ticked: list[int] | None) -> None:
            if ticked:
                session.sender.give_back(offer.draft.compose([parts[at] for at in ticked]), offer.session)

        items = [
            Tickable(each.title, each in offer.ticked, _SECTIONS[each.kind], each.note) for each in parts
        ]
        title = f"Recap {self._name_of(session)}".strip()
        self.live.say("")
        self.push_screen(ChecklistScreen(title, items, preview), decided)

    def _propose(self, session: WatchedSession, proposal: Proposal) -> None:
        def decided(approved: Proposal | None) -> None:
            if approved:
                session.sender.send(approved)
            else:
                self.live.say("")

        self.push_screen(SendDialog(proposal), decided)

    def _ask(self) -> None:
        """Show the oldest of the guard's questions, and take away one that no longer waits."""
        waiting = self.board.questions()
        if self._asking and all(self._asking.question != question for _, question in waiting):
            self.live.say("the call was not answered here; see the agent's pane", styles.WARN)
            while self._asking in self.screen_stack:
                self.pop_screen()
            self._asking = None
        if waiting and self._asking is None:
            session, question = waiting[0]
            self._asking = ConfirmScreen(
                question, session.clock, self._last_key + _TYPING_PAUSE, self._name_of(session)
            )
            self.push_screen(self._asking, lambda yes: self._answer(session, question, yes))
            self.terminal.call_out("A destructive call waits for your answer", ring=True)

    async def _answer(self, session: WatchedSession, question: Question, yes: bool | None) -> None:
        self._asking = None
        if yes is not None and await asyncio.to_thread(session.answer, question, yes):
            self.live.say(f"you said {'yes' if yes else 'no'} to: {question.what}")
        elif yes is not None:
            self.live.say("too late: the hook had stopped waiting; see the agent's pane", styles.WARN)
        self._ask()


def _theme(shade: str) -> str:
    return f"{'ansi' if styles.NO_COLOR else 'textual'}-{shade}"
