"""The diff beside the transcript: of the compaction that ended the cursor's cycle, at the cursor's turn."""

import asyncio

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from compactwatch.audit.verdicts import CompactionAudit
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports.diff import Diff, compare
from compactwatch.reports.sections import Fold, Row
from compactwatch.ui.render import sections
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.panel import Panel


class DiffPane(Vertical):
    DEFAULT_CSS = "DiffPane { width: 55%; }"

    def __init__(self) -> None:
        super().__init__()
        self.number = 0
        self._diff: Diff | None = None
        self._wanted: CompactionAudit | None = None
        self._cursor: int | None = None  # an entry of the compaction's cycle
        self._head = Panel(self._heading, "head")
        self._rows: ListOf[sections.Line] = ListOf(sections.draw)
        self._rows.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self._head, self._rows)

    def follow(self, session: WatchedSession, snapshot: Snapshot, cursor: int) -> None:
        markers = snapshot.markers
        self.number = min(sum(each.compaction.entry < cursor for each in markers), len(markers) - 1)
        marker, was = markers[self.number], self._cursor
        self._cursor = cursor if cursor < marker.compaction.entry else None
        if marker.audit and marker.audit != self._wanted:
            self._wanted = marker.audit
            self._load(session, self.number)
        elif self._cursor != was:
            self._show_turn()

    @work(exclusive=True)
    async def _load(self, session: WatchedSession, number: int) -> None:
        self._diff = await asyncio.wrap_future(session.ask(lambda audit: compare(audit, number)))
        self._head.redraw()
        self._show_turn()

    def _show_turn(self) -> None:
        """A fold opens while the cursor is on one of its turns."""
        if self._diff is None:
            return
        cursor, parts = self._cursor, self._diff.sections
        begun = (each.entry for each in self._diff.audit.turns if cursor is not None and each.entry <= cursor)
        turn = max(begun, default=None)
        folds = (part for each in parts for part in each.parts if isinstance(part, Fold) and turn is not None)
        opened = [each.name for each in folds if any(row.item_key == turn for row in each.rows)]
        self._rows.show(lines := sections.lines_of(parts, opened))
        keys = [each.part.item_key if isinstance(each.part, Row) else None for each in lines]
        self._rows.go_to(0 if turn is None else keys.index(turn))

    def _heading(self, width: int) -> list[Content]:
        return sections.heading(self._diff, "", width) if self._diff else []
