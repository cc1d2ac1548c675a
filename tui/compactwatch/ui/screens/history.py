"""This session's compactions with every rule across them, and the compactions of all sessions."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from textual.content import Content

from compactwatch.audit.verdicts import GLYPHS, Rule, Verdict, firm
from compactwatch.monitor.catalog import Card, Catalog
from compactwatch.monitor.snapshot import ShownCompaction, Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports import phrases
from compactwatch.text import plural
from compactwatch.ui.keys import BACK, DEMO, HELP, QUIT, key
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.screens.base import Page, ScreenWanted, SessionWanted, ViewShown
from compactwatch.ui.screens.picker import card_title, words_of
from compactwatch.ui.widgets.filter import Filter
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.panel import Panel
from compactwatch.ui.widgets.rows import Rows

_REFRESH = 0.2
_WAITING = "No agent is running. One that starts will show."
_CELL = 3  # columns for one compaction


@dataclass(frozen=True)
class PastCompaction:
    """A compaction in the list."""

    marker: ShownCompaction
    card: Card | None  # None in the session being watched
    day: str = ""  # the heading above it, if it is its day's first
    names_session: bool = False


class HistoryScreen(Page):
    BINDINGS = [
        key("enter", "diff", "diff", "What this compaction lost", show=True, priority=True),
        key("a", "scope", "all sessions", "Switch between this session and all of them", show=True),
        DEMO,
        QUIT,
        key("o", "open('picker')", "open", "Open any session"),
        key("l", "open('recurring')", "often lost", "Rules that this project keeps losing", show=True),
        key("slash", "filter", "filter", "Filter by project, agent, title or lost rule", show=True),
        key("t", "transcript", "transcript", "Go to this compaction in its transcript"),
        key("tab", "app.focus_next", "rules", "Move between compactions and rules"),
        BACK,
        HELP,
    ]

    AUTO_FOCUS = "#compactions"

    def __init__(self, session: WatchedSession) -> None:
        super().__init__(session)
        self._markers: list[ShownCompaction] = []
        self._verdicts: dict[Rule, dict[int, Verdict]] = {}
        self._catalog: Catalog | None = None
        self._everywhere = False
        self._list: ListOf[PastCompaction] = ListOf(self._compaction, "compactions")
        self._filter = Filter(self._list, "type to filter")
        self._filter.display = False
        self._columns = Panel(self._numbers)
        self._matrix: ListOf[Rule] = ListOf(self._rule)
        self.body = [self._filter, self._list, self._columns, self._matrix]

    def on_mount(self) -> None:
        self.set_interval(_REFRESH, self._refresh_catalog)
        if self.session.snapshot.feed is None:
            self.action_scope()

    def on_unmount(self) -> None:
        if self._catalog:
            self._catalog.stop()

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.markers != self._markers or not self._markers:
            self._markers, self._verdicts = snapshot.markers, {}
            for number, marker in reversed(list(enumerate(self._markers))):
                for each in firm(marker.audit.findings) if marker.audit else ():
                    self._verdicts.setdefault(each.rule, {})[number] = each.verdict
            self._fill()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "diff":
            return self.focused is self._list and bool(self._list.count)
        if action in ("scope", "open") and parameters != ("picker",):
            return self.session.snapshot.feed is not None
        return super().check_action(action, parameters)

    def action_diff(self) -> None:
        self._list.action_choose()

    def action_scope(self) -> None:
        self._everywhere = not self._everywhere
        if self._catalog is None:
            self._catalog = Catalog(self.session.settings, thorough=True)
        self._fill()
        self._list.action_top()
        self._list.focus()

    def action_transcript(self) -> None:
        if past := self._list.current:
            session, located = (None, past.card.listing.located) if past.card else (self.session, None)
            self.post_message(SessionWanted(session, located, past.marker.compaction.entry))

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        if chosen.rows is self._matrix:
            if (entry := self._matrix.things[chosen.index].entry) is not None:
                self.go_to(entry)
            return
        past = self._list.things[chosen.index]
        if past.card:
            number, elsewhere = past.marker.number, past.card.listing.located
        else:  # counted from the end, since only the tail may have been read
            number, elsewhere = self._markers.index(past.marker) - len(self._markers), None
        self.post_message(ScreenWanted(self.session, "diff", number, elsewhere))

    def action_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)

    def action_back(self) -> None:
        if self._filter.display:
            self._filter.display, self._filter.value = False, ""
            self.set_focus(self._list)
            self.post_message(ViewShown())
        else:
            super().action_back()

    def on_input_changed(self) -> None:
        self._fill()
        self._list.action_top()

    def on_input_submitted(self) -> None:
        self.set_focus(self._list)

    def on_rows_moved(self, moved: Rows.Moved) -> None:
        if moved.rows is self._list:
            self._matrix.reload(self._matrix.count)
            self._columns.redraw()

    def _refresh_catalog(self) -> None:
        if self._catalog and self._everywhere and self._catalog.has_changed():
            self._fill()

    def _fill(self) -> None:
        self._matrix.display = self._columns.display = bool(self._verdicts) and not self._everywhere
        if self._everywhere:
            cards = (self._catalog.cards if self._catalog else None) or []
            found = [PastCompaction(each, card) for card in cards for each in reversed(card.markers or [])]
            found.sort(key=_when, reverse=True)
            nothing = "No compaction was found in any session so far."
        else:
            found = [PastCompaction(marker, None) for marker in reversed(self._markers)]
            state = phrases.no_compaction(self.snapshot.feed) if self.snapshot.feed else "none"
            nothing = f"This session: {state}. Press a for all sessions."
            self._matrix.show([each for each in self._verdicts if self._filter.matches(each.text)])
        matching = [each for each in found if self._filter.matches(_words_of(each))]
        shown = _with_headings(matching, self.session.clock())
        self._list.empty = Content("Nothing matches." if found else nothing)
        self._list.show(shown)
        self.refresh_bindings()
        rows = len(shown) + sum(bool(each.day) for each in shown)
        self._list.styles.max_height = rows + 2 if self._matrix.display else None
        self.head.redraw()
        self._columns.redraw()

    def heading(self, width: int) -> list[Content]:
        left = self._catalog.unread if self._catalog and self._everywhere else 0
        scope = f"reading, {left} to go" if left else "all sessions" if self._everywhere else "this session"
        title = styles.styled("History", "bold") + f" · {plural(self._list.count, 'compaction')}"
        waiting = [styles.styled(_WAITING, styles.MUTED)] if self.is_first else []
        return [styles.spread(title, styles.styled(scope, styles.MUTED), width), *waiting]

    def _compaction(self, past: PastCompaction, width: int) -> Item:
        marker, compaction = past.marker, past.marker.compaction
        when = phrases.clock(compaction.time)
        trigger = f"{compaction.event.trigger:9}" if width >= styles.NARROW else ""
        number = "" if marker.number is None else marker.number + 1
        left = Content(f"{number:>3}  {when}  {trigger}{phrases.change(compaction, marker.sizes)}")
        room = width - left.cell_length - 2
        tally = styles.counts(marker.audit, room) if marker.audit else styles.styled("reading…", styles.MUTED)
        day = [styles.section(past.day, width)] if past.day else []
        card = past.card if past.names_session else None
        agent = styles.styled(card.listing.agent.title if card else "", styles.MUTED)
        session = [styles.spread(card_title(card), agent, width)] if card else []
        return Item.of([*day, *session, styles.spread(left, tally, width)])

    @property
    def _chosen(self) -> int:
        """The number of the compaction under the cursor."""
        past = self._list.current
        return past.marker.number if past and past.marker.number is not None else len(self._markers) - 1

    def _window(self, width: int) -> range:
        """The compactions whose columns fit, around the one under the cursor."""
        fitting, total = max(1, width // 2 // _CELL), len(self._markers)
        stop = min(total, max(fitting, self._chosen + 1 + fitting // 2))
        return range(max(0, stop - fitting), stop)

    def _numbers(self, width: int) -> list[Content]:
        chosen = self._chosen
        cells = [
            styles.styled(f"{(at + 1) % 100:>{_CELL}}", "bold" if at == chosen else styles.MUTED)
            for at in self._window(width - 1)
        ]
        heading = styles.spread(styles.styled("Rule", "bold"), styles.joined(cells, ""), width - 1)
        return [styles.styled("─" * width, styles.FADED), heading]

    def _rule(self, rule: Rule, width: int) -> Item:
        verdicts = [self._verdicts[rule].get(at) for at in self._window(width)]
        cells = [
            styles.styled(f"{GLYPHS[each]:>{_CELL}}", styles.VERDICTS[each]) if each else " " * _CELL
            for each in verdicts
        ]
        return Item.of([styles.spread(styles.line(rule.text), Content.assemble(*cells), width)])


def _when(past: PastCompaction) -> float:
    time = past.marker.compaction.time
    return time.timestamp() if time else past.card.listing.updated if past.card else 0


def _words_of(past: PastCompaction) -> str:
    audit = past.marker.audit
    lost = [each.rule.text for each in audit.harmed] if audit else []
    return " ".join([words_of(past.card) if past.card else "", past.marker.compaction.event.trigger, *lost])


def _with_headings(found: list[PastCompaction], now: float) -> list[PastCompaction]:
    today = datetime.fromtimestamp(now).date()
    names = {today: "Today", today - timedelta(days=1): "Yesterday", None: "Undated"}
    shown: list[PastCompaction] = []
    last: tuple[date | str | None, Card | None] = "", None
    for past in found:
        time = past.marker.compaction.time
        day = time.astimezone().date() if time else None
        heading = (names.get(day) or f"{day:%A %Y-%m-%d}") if day != last[0] else ""
        shown.append(replace(past, day=heading, names_session=(day, past.card) != last))
        last = day, past.card
    return shown
