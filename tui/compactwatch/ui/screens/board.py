"""Every session that is at work, most urgent first."""

import asyncio

from textual import work
from textual.content import Content

from compactwatch.events import Activity
from compactwatch.monitor.board import Board
from compactwatch.monitor.watched import WatchedSession
from compactwatch.terminal.base import PaneError
from compactwatch.text import plural
from compactwatch.ui.keys import BACK, HELP, QUIT, REMIND, key
from compactwatch.ui.render import board, styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.screens.base import Page, ScreenWanted, SessionWanted
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.panel import Panel
from compactwatch.ui.widgets.status import StatusLine

_CLOCK = 20  # seconds between redraws of "idle 4m"
_BATCH = 0.1  # seconds for which updates are gathered, since many sessions may change at once
_NONE = "No agent runs, and no session was written lately. One that starts will show here."


class BoardScreen(Page):
    BINDINGS = [
        key("enter", "watch", "watch", "Watch this session", show=True, priority=True),
        key("s", "compact", "compact", "Make this agent compact now, keeping your rules", show=True),
        REMIND,
        key("d", "diff", "diff", "What its last compaction lost", show=True),
        key("t", "terminal", "terminal", "Go to this agent's pane", show=True),
        key("o", "open('picker')", "open", "Open a past session"),
        key("B", "back", "back"),
        QUIT,
        BACK,
        HELP,
    ]
    shows_board = True

    def __init__(self, watched: Board, session: WatchedSession) -> None:
        super().__init__(session)
        self.rows: ListOf[WatchedSession] = ListOf(self._row)
        self._columns: list[int] = []
        self.status: StatusLine = StatusLine()
        self._board = watched
        self._events = Panel(self._recent)
        self._due = False
        self.body = [self.rows, self._events, self.status]

    def on_mount(self) -> None:
        self.set_interval(_CLOCK, self._fill)
        self._fill()

    def show_board(self) -> None:
        if not self._due:
            self._due = True
            self.set_timer(_BATCH, self._fill)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("watch", "compact", "remind", "diff", "terminal") and self.rows.current is None:
            return False
        return super().check_action(action, parameters)

    def on_rows_moved(self) -> None:
        self._select(self.rows.current)

    def on_rows_chosen(self) -> None:
        self.action_watch()

    def action_watch(self) -> None:
        self.post_message(SessionWanted(self.session))

    def action_diff(self) -> None:
        self.post_message(ScreenWanted(self.session, "diff", -1))

    @work
    async def action_terminal(self) -> None:
        pairing = self.session.target.pairing
        try:
            if not (pairing and pairing.pane):
                raise PaneError("no pane is known to run this session")
            await asyncio.to_thread(pairing.pane.host.focus, pairing.pane.id)
        except PaneError as error:
            self.say(str(error), styles.WARN)

    def action_back(self) -> None:
        if self._board.cancel():
            return
        if self._board.is_all_there_is:
            self.app.exit()
        else:
            super().action_back()

    def _select(self, session: WatchedSession | None) -> None:
        if session:
            self.session, self.snapshot = session, session.snapshot
        self.refresh_bindings()

    def _fill(self) -> None:
        """The cursor stays on its session as rows change places, so that a key can't reach another."""
        self._due, chosen = False, self.rows.current or self.session
        sessions = self._board.by_urgency()
        self.rows.empty = Content(_NONE if self._board.searched else "Looking…")
        self._columns = board.columns(sessions)
        self.rows.show(sessions)
        self.rows.cursor = sessions.index(chosen) if chosen in sessions else self.rows.cursor
        self._select(self.rows.current)
        self.head.redraw()
        self._events.redraw()

    def _row(self, session: WatchedSession, width: int) -> Item:
        return board.row(session, self._board.distinction(session), self._columns, width)

    def heading(self, width: int) -> list[Content]:
        waiting = sum(each.activity is Activity.NEEDS_YOU for each in self.rows.things)
        title = styles.styled(plural(self.rows.count, "session"), "bold")
        older = f"{self._board.left_out} older not shown" if self._board.left_out else ""
        needs = f"{waiting} need{'s' if waiting == 1 else ''} you" if waiting else ""
        left = styles.joined([title, styles.styled(older, styles.MUTED)])
        return [styles.spread(left, styles.styled(needs, f"bold {styles.BAD}"), width)]

    def _recent(self, width: int) -> list[Content]:
        recent = list(self._board.events)[-max(1, self.app.size.height // 4) :]
        return [styles.styled("─" * width, styles.FADED), *map(board.event, recent)] if recent else []
