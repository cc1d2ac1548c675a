"""The standing rules, and where the model has each one now."""

from textual import work
from textual.content import Content

from compactwatch.audit.verdicts import HARMED, Finding, firm, harmed, suggestions
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.reports import phrases
from compactwatch.reports.rule_rows import rule_rows
from compactwatch.reports.sections import Note, Section
from compactwatch.text import plural
from compactwatch.ui.keys import BACK, HELP
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.render.sections import Line, draw
from compactwatch.ui.screens.rule_list import RULE_KEYS, RuleList

_NONE = "No rule was found. Tell the agent one, such as “Never push to main”, or press p to pin any text."


class RulesScreen(RuleList):
    BINDINGS = [*RULE_KEYS, BACK, HELP]
    _now: list[Finding] | None = None  # what the sections were made from

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.now is not None and snapshot.now != self._now:
            self._load(snapshot.now)
        self.head.redraw()

    def draw(self, line: Line, width: int) -> Item:
        return draw(line, width, stacked=True)

    @work(exclusive=True)
    async def _load(self, now: list[Finding]) -> None:
        risked, caveats = await self.ask(lambda audit: (audit.at_risk(now), audit.caveats()))
        at_risk = {each.rule for each in risked}
        had = [each for each in firm(now) if each.verdict not in HARMED]
        groups = {
            "Lost or not told: r tells the agent": harmed(now),
            "At risk: only a summary can keep them": [each for each in had if each.rule in at_risk],
            "Safe: the agent sends them again": [each for each in had if each.rule not in at_risk],
            "Suggestions: p pins one as a rule": suggestions(now),
        }
        self._now = now
        self.sections = [
            Section("", [] if firm(now) else [Note(_NONE)]),
            *(Section(title, rule_rows(some, standing=True)) for title, some in groups.items()),
            Section("", [Note(each) for each in caveats]),
        ]
        self.relist()
        self.head.redraw()

    def heading(self, width: int) -> list[Content]:
        snapshot = self.snapshot
        uncompacted = phrases.no_compaction(snapshot.feed) if snapshot.feed and not snapshot.markers else ""
        count = " · ".join(filter(None, [plural(len(firm(self._now or [])), "rule"), uncompacted]))
        return [styles.title("Rules now", count, width)]
