"""One compaction: what the model had, beside what became of it."""

from functools import partial

from textual import work
from textual.content import Content

from compactwatch.audit import recap
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import CompactionAudit
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports.diff import Diff, compare
from compactwatch.reports.markdown import as_markdown
from compactwatch.reports.sections import Row
from compactwatch.reports.share import finding_to_share
from compactwatch.ui.keys import BACK, HELP, key
from compactwatch.ui.render import sections, styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.render.sections import Line
from compactwatch.ui.screens.base import ScreenWanted
from compactwatch.ui.screens.rule_list import RULE_KEYS, RuleList


class DiffScreen(RuleList):
    """`number` counts from 0, or from the end if it is negative."""

    BINDINGS = [
        key("space", "tick", "tick", "Choose this row for the recap", show=True, priority=True),
        *RULE_KEYS,
        key("n", "loss(1)", "next loss", show=True),
        key("N", "loss(-1)", "previous loss"),
        key("y", "share", "share", "Copy a few lines on this loss"),
        key("c", "copy", "copy", "Copy this diff as Markdown"),
        key("left_square_bracket", "step(-1)", "previous compaction"),
        key("right_square_bracket", "step(1)", "next compaction"),
        key("b", "window", "context", "What filled the context just before"),
        key("h", "history", "history"),
        BACK,
        HELP,
    ]

    def __init__(self, session: WatchedSession, number: int) -> None:
        super().__init__(session)
        self.diff: Diff | None = None
        self._number = number
        self._tickable: set[object] = set()
        self._latest: CompactionAudit | None = None  # the last compaction, which decides what can be ticked

    def on_mount(self) -> None:
        self._load()

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.now is None:
            return
        diff, audits = self.diff, [each.audit for each in snapshot.markers]
        if diff and (len(audits) != diff.total or audits[self._number] not in (None, diff.audit)):
            self._load()
        if diff and audits and audits[-1] != self._latest:
            self._retick()

    def draw(self, line: Line, width: int) -> Item:
        key = line.part.item_key if isinstance(line.part, Row) else None
        return sections.draw(line, width, ticked=key in self.ticked if key in self._tickable else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "tick":
            return self.row is not None and self.row.item_key in self._tickable
        if action == "share":
            return self.row is not None and self.row.finding is not None
        return super().check_action(action, parameters)

    def action_tick(self) -> None:
        self.ticked ^= {self.row.item_key} if self.row else set()
        self.relist()
        self.rows.action_move(1)

    def action_loss(self, step: int) -> None:
        lines = self.rows.things
        beyond = range(self.rows.cursor + step, len(lines) if step > 0 else -1, step)
        if (at := next((at for at in beyond if lines[at].is_loss), None)) is None:
            self.say(f"no {'later' if step > 0 else 'earlier'} loss")
        else:
            self.rows.go_to(at)

    def action_step(self, step: int) -> None:
        if self.diff and 0 <= self._number + step < self.diff.total:
            self._number += step
            self._load()

    def action_copy(self) -> None:
        if self.diff:
            self.copy(as_markdown(self.diff), "The diff, as Markdown,")

    @work
    async def action_share(self) -> None:
        finding, number = self.row.finding if self.row else None, self._number
        if finding:
            self.copy(await self.ask(lambda audit: finding_to_share(audit, number, finding)), "The finding")

    def action_window(self) -> None:
        if self.diff:
            self.post_message(ScreenWanted(self.session, "budget", self._number))

    def action_history(self) -> None:
        self.post_message(ScreenWanted(self.session, "history", instead_of=self))

    @work(exclusive=True, group="load")
    async def _load(self) -> None:
        diff = await self.ask(partial(compare, number=self._number))
        if diff is None:
            if self.is_active:
                self.post_message(ScreenWanted(self.session, "rules", instead_of=self))
            return
        moved = self.diff is None or self.diff.audit.number != diff.audit.number
        self.diff, self.sections, self._number = diff, diff.sections, diff.audit.number
        self.relist()
        if moved:
            self.rows.action_top()
        if self._latest is None:
            self.call_after_refresh(self._retick)
        self.head.redraw()

    @work(exclusive=True, group="ticks")
    async def _retick(self) -> None:
        """Finding what can be ticked drafts a recap, so it runs once the diff is drawn."""
        self._latest = self.snapshot.last_audit
        if (tickable := await self.ask(_tickable)) != self._tickable:
            self._tickable = tickable
            self.relist()

    def heading(self, width: int) -> list[Content]:
        if self.diff is None:
            return [styles.styled("◆ compaction", "bold")]
        brief = self.app.size.height < styles.SHORT
        return sections.heading(self.diff, self.snapshot.project, width, brief=brief)


def _tickable(audit: SessionAudit) -> set[object]:
    parts = recap.draft(audit, recap.TYPED).parts
    return {each.key for each in parts if each.kind == "turn" and each.lacking}
