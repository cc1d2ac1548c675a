"""The live view: gauge, banner and transcript."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from compactwatch.agents.base import Located
from compactwatch.errors import InputError
from compactwatch.events import Kind
from compactwatch.monitor.board import Board
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.text import one_line
from compactwatch.ui.keys import DEMO, HELP, REMIND, KeyBar, key
from compactwatch.ui.render import answer, gauge, styles
from compactwatch.ui.screens.base import ScreenWanted, View
from compactwatch.ui.screens.checklist import ChecklistScreen, Tickable
from compactwatch.ui.screens.dialogs import ChangeDialog
from compactwatch.ui.widgets.banner import Banner
from compactwatch.ui.widgets.panel import Panel
from compactwatch.ui.widgets.rows import Rows
from compactwatch.ui.widgets.search import Search
from compactwatch.ui.widgets.status import StatusLine
from compactwatch.ui.widgets.transcript import Transcript

if TYPE_CHECKING:  # imported when it is first shown, since it needs the audit
    from compactwatch.ui.widgets.diff_pane import DiffPane

_CONDITIONAL_ACTIONS = ("diff", "remind", "carry_over", "hooks")
_ABOUT_HOOKS = "They send the recap after each compaction, and repeat your rules before a destructive call."
_ABOUT_CARRYING = "The ticked rules are pinned to this session, and told to the agent in these words."
_ABOUT_HANDOFF = "You see the handoff first. It is typed in short, with the command that prints it all."
_HANDOFF = Tickable("A handoff", False, note="its summary, turns, work and what is open")
_LATER_SHOWN = 3  # messages
_WIDE = 140  # columns, from which the diff stands beside the transcript
_CLOCK = 10  # seconds between redraws of "compacted … ago"


class LiveScreen(View):
    BINDINGS = [
        key("s", "compact", "compact", "Make the agent compact (/summarize), keeping your rules", show=True),
        key("d", "diff", "diff", "What a compaction lost; before any, the rules at risk", show=True),
        REMIND,
        key("C", "carry_over", "last session", "Take the last session's rules, or a handoff", show=True),
        DEMO,
        key("h", "open('history')", "history", "Every compaction, and every rule across them", show=True),
        key("B", "open('board')", "board", "Every agent at once", show=True),
        key("a", "open('rules')", "rules", "Your rules, and which of them the agent has"),
        key("b", "open('budget')", "context", "What fills the context"),
        key("p", "pin", "pin", "Make this message, or any text, a rule"),
        key("slash", "search", "search", "Search the transcript; tab narrows to what the model lacks"),
        key("o", "open('picker')", "open", "Open another session"),
        key("H", "hooks", "hooks", "Install the hooks, which send the recap unasked"),
        key("vertical_line", "pane", "side diff", "From 140 columns: hide or show the diff at the side"),
        key("R", "give_exchange", "restore", "Send the agent the lost entry at the cursor"),
        key("S", "compact(True)", "edit and compact", "See the text first"),
        key("left_square_bracket", "marker(-1)", "previous compaction"),
        key("right_square_bracket", "marker(1)", "next compaction"),
        key("n", "again(1)", "next match"),
        key("N", "again(-1)", "previous match"),
        key("f", "follow", "follow the newest entry, or stop"),
        key("escape", "cancel", "stop waiting to send; put away a banner"),
        HELP,
        key("q", "app.quit", "quit"),
    ]
    AUTO_FOCUS = "Transcript"

    def __init__(self, board: Board) -> None:
        super().__init__(board.own)
        self._board = board
        self.transcript = Transcript(self.say)
        self.status: StatusLine = StatusLine()
        self._destination: tuple[int, Located | None] | None = None  # until that session has been read
        self._top = Panel(self._gauge, "gauge")
        self._banner = Banner()
        self._middle = Horizontal(self.transcript)
        self._pane: DiffPane | None = None
        self._wants_pane = True
        self._search = Search(self.transcript, self.status)
        self._keys: tuple[bool | None, ...] = ()

    def compose(self) -> ComposeResult:
        yield from (self._top, self._banner, self._middle, self.status, self._search, KeyBar())

    def on_mount(self) -> None:
        self.set_interval(_CLOCK, self._top.redraw)

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        self.transcript.empty = _empty_state(snapshot)
        self.transcript.show(snapshot)
        self._banner.show(snapshot)
        self._top.redraw()
        is_opening = snapshot.feed is None and bool(snapshot.work)
        keys = (is_opening, *(self.check_action(each, ()) for each in _CONDITIONAL_ACTIONS))
        if keys != self._keys:
            self._keys = keys
            self.refresh_bindings()
        self._go_to_destination()
        self._show_pane()
        if snapshot.feed and not self.session.drawn.is_set():
            self.call_after_refresh(self.session.drawn.set)

    def show_board(self) -> None:
        self._banner.show_others(self._board, self.session)
        self._top.redraw()
        state = self.session.autopilot
        self.status.autopilot = styles.line(state and f"autopilot {state}", styles.ACCENT)

    def turn_to(self, session: WatchedSession, entry: int | None, located: Located | None) -> None:
        for warning in session.settings.warnings if session is not self.session else ():
            self.say(warning, styles.WARN, lasting=True)
        self._destination = None if entry is None else (entry, located)
        self.session, self.snapshot = session, session.snapshot
        self.show_board()

    def chosen_text(self) -> str:
        feed, transcript = self.snapshot.feed, self.transcript
        on_entry = transcript.count and not transcript.following
        message = feed.message(transcript.cursor) if feed and on_entry else None
        prose = message.text if message and message.kind not in (Kind.CALL, Kind.COMPACTION) else ""
        return self.get_selected_text() or prose

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        snapshot = self.snapshot
        if snapshot.feed is None:
            if action == "open":
                return parameters[0] in ("picker", "history", "board")
            return action in ("cancel", "help", "commands") or (action == "demo" and not snapshot.work)
        if action == "carry_over":
            return bool(snapshot.offer or snapshot.earlier)
        if action == "hooks":
            hooks = snapshot.agent.hooks
            return hooks is not None and hooks.needs_install
        return super().check_action(action, parameters)

    def _go_to_destination(self) -> None:
        snapshot = self.snapshot
        if self._destination and snapshot.feed and snapshot.now is not None:
            entry, located = self._destination
            if entry < snapshot.count and (located is None or located.path == snapshot.feed.located.path):
                self.transcript.show_entry(entry)
                self._destination = None

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        if chosen.rows is not self.transcript or chosen.index in self.transcript.markers:
            self.action_diff()
        elif self.snapshot.feed and self.is_active:
            from compactwatch.ui.screens.entry import EntryScreen

            seen = self.transcript.is_seen(chosen.index)
            self.app.push_screen(EntryScreen(self.session, self.snapshot.feed, chosen.index, seen))

    def on_rows_moved(self) -> None:
        self._top.redraw()
        self._show_pane()

    def on_resize(self) -> None:
        self._show_pane()

    def action_pane(self) -> None:
        self._wants_pane = not self._wants_pane
        self._show_pane()

    def _show_pane(self) -> None:
        snapshot = self.snapshot
        has_diff = bool(snapshot.markers) and snapshot.now is not None
        if self._wants_pane and has_diff and self.app.size.width >= _WIDE:
            if self._pane is None:
                from compactwatch.ui.widgets.diff_pane import DiffPane

                self._pane = DiffPane()
                self._middle.mount(self._pane)
            self._pane.follow(self.session, snapshot, self.transcript.place)
        elif self._pane:
            self._pane.remove()
            self._pane = None

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._top and self.snapshot.feed:
            self.action_open("budget")

    def action_diff(self) -> None:
        """Open the compaction at or before the cursor, counted from the end, as only the tail may be read."""
        markers, transcript = self.snapshot.markers, self.transcript
        later = sum(each.compaction.entry > transcript.cursor for each in markers)
        number = -1 if transcript.following else -min(later + 1, max(1, len(markers)))
        number = self._pane.number if self._pane else number
        self.post_message(ScreenWanted(self.session, "diff", number))

    def action_marker(self, step: int) -> None:
        beyond = [entry for entry in self.transcript.markers if (entry - self.transcript.place) * step > 0]
        if beyond:
            self.transcript.go_to(beyond[0 if step > 0 else -1])
        else:
            yet = "" if self.snapshot.feed and self.snapshot.feed.whole else " in the part read so far"
            self.say(f"no {'later' if step > 0 else 'earlier'} compaction{yet}")

    def action_follow(self) -> None:
        if self.transcript.following:
            self.transcript.action_move(-1)
        else:
            self.transcript.action_end()

    def action_search(self) -> None:
        self._search.open()

    def action_give_exchange(self) -> None:
        transcript = self.transcript
        if transcript.following or not transcript.count or transcript.is_seen(transcript.cursor):
            self.say("R restores a faded entry, which the model no longer has: move the cursor to one")
        elif self.snapshot.feed:
            self.session.sender.give_exchange(self.snapshot.feed, transcript.cursor)

    def action_again(self, step: int) -> None:
        self._search.again(step)

    @work
    async def action_hooks(self) -> None:
        from compactwatch.hooks.install import Change

        session, feed, process = self.session, self.snapshot.feed, self.session.target.process
        try:
            environ = process.environ if process else None
            change = await asyncio.to_thread(Change, feed.agent.name if feed else "", environ=environ)
            if not change.needed:
                self.say("the hooks are installed already", styles.WARN)
            elif await self.app.push_screen_wait(
                ChangeDialog("Install the hooks?", _ABOUT_HOOKS, change.diff())
            ):
                self.say(await asyncio.to_thread(change.make), lasting=True)
                session.recheck_hooks()
        except InputError as error:
            self.say(str(error), styles.BAD, lasting=True)

    @work
    async def action_carry_over(self) -> None:
        session, offer, earlier = self.session, self.snapshot.offer, self.snapshot.earlier
        items = [Tickable(each.text, not each.later, note=_said_later(each.later)) for each in offer]
        items += [_HANDOFF._replace(ticked=not offer)] if earlier else []

        def about(ticked: list[int]) -> list[Content]:
            texts = (_ABOUT_CARRYING if at < len(offer) else _ABOUT_HANDOFF for at in ticked)
            return [*map(Content, dict.fromkeys(texts))]

        ticked = await self.app.push_screen_wait(ChecklistScreen("From the last session", items, about))
        if not ticked or (self.snapshot.offer, self.snapshot.earlier) != (offer, earlier):
            return
        rules, sender = [offer[at].text for at in ticked if at < len(offer)], session.sender
        send = partial(sender.hand_over, earlier) if earlier and len(offer) in ticked else sender.remind
        if rules:
            self.change_pins(lambda pins: [*map(pins.pin, rules)], "pinned", then=send)
        else:
            send()
        self._banner.put_away("offer")

    def action_cancel(self) -> None:
        if self._search.close() or self._board.cancel():
            return
        if self.status.outcome:
            self.say("")
        else:
            self._banner.put_away()

    def _gauge(self, width: int) -> list[Content]:
        snapshot, budget = self.snapshot, self.snapshot.budget
        heading = gauge.heading(snapshot, self._state(), width)
        if budget is None:
            return [heading]
        unsure = bool(snapshot.problem) or snapshot.hidden_compaction
        if self.app.size.height < styles.SHORT or width < styles.TINY:
            return [gauge.brief(snapshot, budget, unsure, width)]
        figures = gauge.figures(budget, unsure, self.session.settings.bands, width, snapshot.sawtooth)
        return [
            heading,
            gauge.bar(budget, width),
            figures,
            answer.draw(snapshot, self.session.clock(), width),
        ]

    def _state(self) -> Content:
        if self.snapshot.problem or (self.snapshot.feed is None and not self.snapshot.work):
            return styles.styled("○ waiting", styles.WARN)
        if self.snapshot.work:
            return styles.styled(f"◐ {self.snapshot.work}", styles.MUTED)
        if self.transcript.following:
            state = gauge.activity(self.snapshot, self.session.activity, self.session.clock())
            return styles.joined([state, styles.styled("quiet" * self.transcript.quiet, styles.MUTED)])
        unread = f"↓ {self.transcript.unread} new · " if self.transcript.unread else ""
        return styles.styled(f"{unread}f follows", styles.WARN)


def _empty_state(snapshot: Snapshot) -> Content:
    if snapshot.feed:
        return Content("The session has no messages yet. They will show here as they come.")
    if snapshot.work:
        return styles.BLANK
    ways = "\n\nD  play the demo\nh  see past compactions\no  open a session\nB  see every agent\nq  quit"
    if snapshot.waiting_for:
        found = f"Found {snapshot.waiting_for}. Its session shows here with your first prompt."
        return styles.line(found) + ways
    if snapshot.problem:
        return styles.line(f"Waiting: {snapshot.problem}.") + ways
    folders = (Content("\n  ") + styles.line(each, styles.MUTED) for each in snapshot.looked_in)
    opening = "No session for this directory yet. Start an agent here or in the next pane, and it will show."
    return Content.assemble(opening, ways, "\n\nLooked in:", *folders)


def _said_later(messages: tuple[str, ...]) -> str:
    quoted = " ".join(f"“{one_line(each, 200)}”" for each in messages[-_LATER_SHOWN:])
    return f"later you said: {quoted}" if messages else ""
