"""What fills the window, now or just before a compaction, and where the gauge's figures come from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from textual import work
from textual.content import Content

from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports import phrases
from compactwatch.session.breakdown import Breakdown, Part, Relief, Share, breakdown
from compactwatch.session.budget import Budget
from compactwatch.session.tokens import estimate
from compactwatch.text import one_line, plural, short
from compactwatch.ui.keys import BACK, HELP, key
from compactwatch.ui.render import calls, entries, gauge, styles
from compactwatch.ui.render.items import SPACER, Item, Row
from compactwatch.ui.screens.base import Page
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.rows import Rows

_PARTS = {
    Part.SYSTEM: "system prompt and tools",
    Part.RULE_FILES: "instruction files",
    Part.SUMMARY: "summary",
    Part.RETAINED: "kept messages",
    Part.USER: "your messages",
    Part.INJECTED: "attachments, notes",
    Part.ASSISTANT: "the agent's words",
    Part.CALLS: "tool calls",
    Part.RESULTS: "tool results",
    Part.EARLIER: "there from the start",
    Part.RESENT: "added on compacting",
    Part.REST: "not in the file",
}
_EXPLAINED = {
    Part.SYSTEM: "what the first call to the model held besides the conversation.",
    Part.EARLIER: "the first call held this much that the file lacks: the system prompt, the tools, and most "
    "likely history from before the file begins.",
    Part.RESENT: "the first call after the compaction held this much more than the file shows, such as files "
    "that the agent sent again.",
    Part.REST: "the provider counted this, and the file has no text for it: hidden thinking, images, the "
    "agent's own reminders, and the error of the estimates.",
}
_LISTED = 8  # files, and tools
_LONGEST_BAR = 16  # columns


@dataclass(frozen=True)
class Amount:
    """A row with a bar."""

    name: str
    tokens: int
    note: str = ""
    entry: int | None = None  # where enter goes


@dataclass(frozen=True)
class Heading:
    text: str


Line = Amount | Heading | Content


class BudgetScreen(Page):
    """`number` is the compaction whose window is shown; with None, the present one is."""

    BINDINGS = [
        key("left_square_bracket", "step(-1)", "earlier", "The context just before a compaction", show=True),
        key("right_square_bracket", "step(1)", "later", "The next context, up to the present one", show=True),
        key("b", "bands", "bands", "Show the fill bands that one user observed", show=True),
        BACK,
        HELP,
    ]

    def __init__(self, session: WatchedSession, number: int | None = None) -> None:
        super().__init__(session)
        self._number = number
        self._bands = session.settings.bands
        self._found: Breakdown | None = None
        self._handoff = 0  # tokens; worked out once, since a few more turns hardly change it
        self._lines: ListOf[Line] = ListOf(self._draw, empty="Reading the session…")
        self.body = [self._lines]

    def watch_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.now is not None:
            if self._number is not None and self._number >= len(snapshot.markers):
                self._number = None
            self._measure()
        self.head.redraw()

    def action_step(self, step: int) -> None:
        count = len(self.snapshot.markers)
        number = (count if self._number is None else self._number) + step
        if 0 <= number <= count and self.snapshot.now is not None:
            self._number = None if number == count else number
            self._lines.action_top()
            self.watch_snapshot(self.snapshot)
        else:
            self.say("this is the present context" if step > 0 else "no earlier compaction")

    def action_bands(self) -> None:
        self._bands = not self._bands
        self._list()
        if self._bands:
            self._lines.action_end()

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        line = self._lines.things[chosen.index]
        if isinstance(line, Amount) and line.entry is not None:
            self.go_to(line.entry)

    @work(exclusive=True)
    async def _measure(self) -> None:
        number, budget = self._number, self.snapshot.budget
        now = budget.total if budget else None
        self._found = await self.ask(
            lambda audit: breakdown(audit.feed.session, audit.feed.message, now, number)
        )
        self._list()
        if number is None and not self._handoff:
            from compactwatch.audit.recap.handoff import handoff  # too slow an import for the first screen

            self._handoff = await self.ask(lambda audit: estimate(handoff(audit).text))
            self._list()

    def _list(self) -> None:
        if self._found and (budget := self.snapshot.budget):
            self._lines.show([*self._contents(self._found), *self._explanation(self._found, budget)])

    def heading(self, width: int) -> list[Content]:
        snapshot, budget = self.snapshot, self.snapshot.budget
        if self._number is None or self._number >= len(snapshot.markers):
            title = styles.styled("What fills the context", "bold")
            if budget is None:
                return [title]
            figures = gauge.figures(budget, bool(snapshot.problem), False, width)
            return [title, gauge.bar(budget, width), figures]
        marker = snapshot.markers[self._number]
        name = f"The context just before compaction {self._number + 1} of {len(snapshot.markers)}"
        facts = phrases.facts(marker.compaction, marker.sizes, phrases.CLOCK)
        return [styles.styled(name, "bold"), styles.joined(facts)]

    def _contents(self, found: Breakdown) -> Iterator[Line]:
        if not found.total:
            yield Content("The context is empty.")
        elif found.relief:
            yield _relief(found.total, found.relief)
            yield self._choices(found, found.relief)
        yield Heading("By kind")
        for part, tokens in found.parts.items():
            percent = round(100 * tokens / found.total)
            yield Amount(_PARTS[part], tokens, f"{percent or '<1'}%")
        yield from _shares("By file", "file", found.files)
        yield from _shares("By tool", "tool", [replace(each, name=_tool(each.name)) for each in found.tools])
        feed = self.snapshot.feed
        if feed and found.largest:
            yield Heading("Largest entries")
            for entry, tokens in found.largest:
                call = feed.session.entries.partners[entry] if entry < self.snapshot.count else -1
                shown = call if 0 <= call < entry else entry
                if shown < self.snapshot.count and (message := feed.message(shown)):
                    yield Amount(" ".join(entries.heading(feed, shown, message)), tokens, entry=entry)

    def _choices(self, found: Breakdown, relief: Relief) -> Content:
        standing = sum(found.parts.get(each, 0) for each in (Part.SYSTEM, Part.RULE_FILES))
        compacted = f"~{short(relief.left)}{'' if relief.compactions else ' and a summary'}"
        afresh = f"~{short(round(standing + self._handoff * found.scale))}" if self._handoff else "…"
        return styles.joined([_term("After compacting", compacted), _term("afresh with a handoff", afresh)])

    def _explanation(self, found: Breakdown, budget: Budget) -> Iterator[Line]:
        snapshot = self.snapshot
        yield Heading("Where the figures come from")
        if budget.used is not None and self._number is None:
            yield _term("Size", f"{budget.used:,} {budget.source}, and ~{budget.added:,} added since.")
            yield _term("New text", f"the gauge counts it by {snapshot.counted_by}.")
        scaled = f", and multiplied by {found.scale:.1f} to match the reported sizes"
        yield _term("The parts", f"estimated from length{scaled if round(found.scale, 1) != 1 else ''}.")
        yield from (
            _term(_PARTS[part].capitalize(), text) for part, text in _EXPLAINED.items() if part in found.parts
        )
        yield _term("Window", f"{budget.limit:,} ({phrases.LIMIT_SOURCES[budget.limit_source]}).")
        warn, hard = f" warn at {short(budget.warn)}  ", f" hard at {short(budget.hard)}"
        yield Content.assemble(("╎", styles.WARN), warn, ("│", styles.BAD), hard)
        if budget.auto_compact_at and budget.auto_compact_source:
            basis = phrases.AUTO_COMPACT_SOURCES[budget.auto_compact_source]
            yield Content(f"┃ auto-compact at {short(budget.auto_compact_at)} ({basis}).")
        else:
            yield Content("Where the agent compacts is unknown; set --auto-compact-at.")
        if snapshot.feed and snapshot.feed.session.facts.caveat:
            yield styles.line(snapshot.feed.session.facts.caveat)
        if self._bands:
            yield Heading("One user's observation, not a measurement")
            for at, name in enumerate(gauge.BANDS):
                mark, style = (" ← now", "bold") if name == gauge.band(budget) else ("", styles.MUTED)
                yield styles.styled(f"{at * 20:>4}–{at * 20 + 20}% {name}{mark}", style)

    def _draw(self, line: Line, width: int) -> Item:
        if isinstance(line, Content):
            return Item.wrapped(line, width)
        if isinstance(line, Heading):
            return Item([SPACER, Row(styles.styled(line.text, "bold"))], line.text)
        assert self._found
        longest = min(_LONGEST_BAR, width // 6)
        cells = "━" * round(longest * line.tokens / max(1, *self._found.parts.values()))
        lead = Content.assemble(
            f"{'~' + short(line.tokens):>5} ",
            styles.styled(f"{line.note:>4} ", styles.MUTED),
            styles.styled(f"{cells[:longest] or '╸':{longest}} ", styles.ACCENT),
        )
        return Item([Row(calls.shortened(Content(line.name), width - lead.cell_length), lead)], line.name)


def _relief(total: int, relief: Relief) -> Content:
    freed = total - relief.left
    if freed < total / 10:
        return Content("Compacting now would free next to nothing.")
    if relief.compactions:
        past = "compaction" if relief.compactions == 1 else f"{relief.compactions} compactions"
        why = f"The last {past} left about {short(relief.left)}."
    else:
        why = f"The system prompt, tools and rule files (~{short(relief.left)}) stay, and a summary comes."
    amount = styles.styled(f"{'about' if relief.compactions else 'up to'} {short(freed)}", "bold")
    return Content.assemble("Compacting now would free ", amount, ". ", (why, styles.MUTED))


def _shares(title: str, noun: str, shares: list[Share]) -> Iterator[Line]:
    if shares:
        yield Heading(title)
    for each in shares[:_LISTED]:
        yield Amount(one_line(each.name, 300), each.tokens, f"{each.uses}×", each.entry)
    if rest := shares[_LISTED:]:
        yield Amount(plural(len(rest), f"other {noun}"), sum(each.tokens for each in rest))


def _tool(name: str) -> str:
    return name.removeprefix("mcp__").replace("__", " ") or "unnamed"


def _term(name: str, text: str) -> Content:
    return styles.styled(f"{name}: ", styles.MUTED) + text
