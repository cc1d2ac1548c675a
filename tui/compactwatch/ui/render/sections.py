"""Sections on the screen: each row's two sides next to each other, and folds that open."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from textual.content import Content

from compactwatch.reports import phrases
from compactwatch.reports.diff import Diff
from compactwatch.reports.sections import (
    Badge,
    Fold,
    Listing,
    Mark,
    Note,
    Part,
    Passage,
    Row,
    Section,
    shown_in,
)
from compactwatch.text import clean
from compactwatch.ui.render import markdown, styles
from compactwatch.ui.render.items import Item

_BADGE = 15  # columns
_LISTED = 8  # rows of one kind; more would hide the next section
_LONGEST = 5000  # characters of a passage
_LONG_ROWS = 3  # of a long text; Enter goes to the rest
_ROLES = {"quote": "", "remark": styles.MUTED, "details": styles.MUTED, "context": f"italic {styles.MUTED}"}


@dataclass(frozen=True)
class Line:
    """What the cursor can stand on."""

    part: Row | Note | Fold
    title: str = ""  # of its section, if it is the first there
    is_open: bool = False

    @property
    def is_loss(self) -> bool:
        return isinstance(self.part, Row) and self.part.badge.tone in ("bad", "warn")


def lines_of(sections: Iterable[Section], opened: Collection[str]) -> list[Line]:
    """`opened` holds the names of the folds that are open."""
    lines = []
    for section in shown_in("screen", sections):
        for at, part in enumerate(_with_listings_folded(section.parts)):
            inside = part.rows if isinstance(part, Fold) and part.name in opened else ()
            lines += [Line(part, "" if at else section.title, bool(inside)), *map(Line, inside)]
    return lines


def _with_listings_folded(parts: Iterable[Part]) -> Iterator[Row | Note | Fold]:
    for part in parts:
        if not isinstance(part, Listing):
            yield part
        elif len(rest := part.rows[_LISTED:]) <= 2:
            yield from part.rows
        else:
            yield from part.rows[:_LISTED]
            yield Fold(part.noun, f"{len(rest)} more {part.noun}s", rest)


def heading(diff: Diff, project: str, width: int, *, brief: bool = False) -> list[Content]:
    audit, place = diff.audit, f"{diff.audit.number + 1} of {diff.total}"
    facts = " · ".join(phrases.facts(audit.compaction, diff.sizes, phrases.CLOCK))
    titles = (styles.styled(f"◆ {each}", "bold") + f" · {facts}" for each in (f"compaction {place}", place))
    title, (badge, left, _) = styles.first_fitting(titles, width), _columns(width - 1)
    if brief:
        return [styles.spread(title, styles.counts(audit, width // 2), width)]
    name = styles.line(project if width >= styles.NARROW else "", styles.MUTED)
    sides = styles.styled(f"{'':{badge}}{'BEFORE':{left}} │ AFTER", styles.MUTED)
    return [styles.spread(title, name, width), styles.counts(audit, width), sides]


def draw(line: Line, width: int, *, ticked: bool | None = None, stacked: bool = False) -> Item:
    """`stacked` puts a row's sides one under the other."""
    match line.part:
        case Note(text, hint, _, marks):
            rows = styles.wrap(_with_marks(styles.line(f"{text} {hint}", styles.MUTED), marks), width)
        case Row(length="prose") as row:
            blocks = (block for each in row.after for block in markdown.blocks(clean(each.text), width))
            rows = [each.lead + each.body for block in blocks for each in block.rows]
        case Fold() as fold:
            rows = _fold(fold, line.is_open, width)
        case Row() as row:
            rows = _stacked(row, width) if stacked else _side_by_side(row, ticked, width)
    return Item.of([styles.section(line.title, width), *rows] if line.title else rows)


def _fold(fold: Fold, is_open: bool, width: int) -> list[Content]:
    words = f"{'▾' if is_open else '▸'} {fold.text}"
    badge, text = _badge(fold.badge), styles.line(words, "" if fold.badge else styles.MUTED)
    if width < styles.NARROW:
        return styles.wrap(styles.joined([badge, text], " "), width)
    return [styles.fit(badge, _BADGE) + text]


def _stacked(row: Row, width: int) -> list[Content]:
    badge, source = _badge(row.badge), styles.line(row.source, styles.MUTED)
    first, *others = map(_passage, (*row.before, *row.after))
    if width < styles.NARROW:
        return _wrapped([styles.joined([badge, source]), first, *others], width)
    rows = _wrapped([first + "  " + source, *others], width - _BADGE)
    return [styles.fit(styles.BLANK if at else badge, _BADGE) + each for at, each in enumerate(rows)]


def _side_by_side(row: Row, ticked: bool | None, width: int) -> list[Content]:
    badge_width, left, right = _columns(width)
    badge = (styles.tick_box(ticked) + _badge(row.badge)).stylize("bold")
    before, source = [_passage(each) for each in row.before], styles.line(row.source, styles.MUTED)
    if row.length == "name":
        before, source = [styles.joined([*before, source], "  ")], styles.BLANK
    badges, cut = [badge], row.length == "long"
    lefts = _wrapped([*before, source] if badge_width and not cut else before, left, cut=cut)
    rights = [
        line
        for each in row.after
        for line in _wrapped([_passage(each)], right, cut=cut and each.role == "quote")
    ]
    if not badge_width:
        lefts = [*styles.wrap(styles.joined([badge, source], " "), left), *lefts]
    elif cut and source:
        badges.append(Content("  ") + source)
    if cut:  # several paragraphs on each side, so a gap sets the rows apart
        lefts += [styles.BLANK] * (1 + max(0, len(rights) - len(lefts), len(badges) - len(lefts)))
    divider = styles.styled(" │ ", styles.FADED)
    return [
        Content.assemble(styles.fit(lead, badge_width), styles.fit(one, left), divider, other)
        for lead, one, other in zip_longest(badges, lefts, rights, fillvalue=styles.BLANK)
    ]


def _columns(width: int) -> tuple[int, int, int]:
    """The widths of the badge and the two sides. In a narrow pane the badge takes a line instead."""
    badge = 0 if width < styles.NARROW else _BADGE
    left = (width - badge - 3) * 55 // 100
    return badge, left, width - badge - left - 3


def _badge(badge: Badge | None) -> Content:
    style = styles.TONES[badge.tone] if badge and badge.tone else ""
    return styles.styled(str(badge or ""), style)


def _passage(passage: Passage) -> Content:
    text = _with_marks(styles.line(passage.text, _ROLES[passage.role], _LONGEST), passage.marks)
    return styles.styled(f"{passage.speaker} ", f"bold {styles.ACCENT}") + text if passage.speaker else text


def _with_marks(text: Content, marks: Iterable[Mark]) -> Content:
    for mark in marks:
        text = text.stylize(f"underline {styles.TONES[mark.tone]}", mark.start, mark.end)
    return text


def _wrapped(paragraphs: Sequence[Content], width: int, *, cut: bool = False) -> list[Content]:
    """`cut` leaves a few rows of each paragraph."""
    rows: list[Content] = []
    for at, paragraph in enumerate(filter(None, paragraphs)):
        wrapped = styles.wrap(paragraph[: 4 * width] if cut else paragraph, width)
        most = _LONG_ROWS - 1 if at else _LONG_ROWS
        if cut and len(wrapped) > most:
            wrapped[most - 1 :] = [styles.fit(Content(" ").join(wrapped[most - 1 :]), width)]
        rows += wrapped
    return rows
