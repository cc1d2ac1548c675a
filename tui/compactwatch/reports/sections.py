"""What a diff is made of. The screen, the text report and Markdown draw these types and know no others."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from compactwatch.audit.verdicts import Finding, TurnFinding
from compactwatch.reports.phrases import Tone

Output = Literal["screen", "text", "markdown"]
EVERYWHERE: tuple[Output, ...] = ("screen", "text", "markdown")


@dataclass(frozen=True)
class Mark:
    """A detail that stands out on the screen. It counts characters of the text as `one_line` gives it."""

    start: int
    end: int
    tone: Tone


@dataclass(frozen=True)
class Passage:
    """A paragraph on one side of a row: the session's words, our remark, or what led up to the words."""

    text: str
    role: Literal["quote", "remark", "context", "details"] = "quote"  # details can't be masked: never shared
    marks: Sequence[Mark] = ()
    speaker: str = ""


class Later:
    """Passages that are read from the session when they are first drawn."""

    def __init__(self, unread: Iterator[Passage]) -> None:
        self._unread = unread

    @cached_property
    def _passages(self) -> list[Passage]:
        return list(self._unread)

    def __iter__(self) -> Iterator[Passage]:
        return iter(self._passages)


@dataclass(frozen=True)
class Badge:
    """What leads a row: a verdict, a time or a kind."""

    word: str
    glyph: str = ""
    tone: Tone | None = None

    def __str__(self) -> str:
        return f"{self.glyph} {self.word}".strip()


@dataclass(frozen=True)
class Row:
    """Something that the model had before a compaction, beside what became of it."""

    badge: Badge
    before: Iterable[Passage]
    after: Iterable[Passage]
    source: str = ""  # where it came from, or its size
    # A name shares its line, a long text is cut, and prose is Markdown that takes both sides.
    length: Literal["name", "sentence", "long", "prose"] = "sentence"
    outputs: Sequence[Output] = EVERYWHERE
    # What the screen's keys act on:
    entry: int | None = None  # to go to
    words: str = ""  # to pin
    item_key: Hashable = None  # of the checklist's item, to tick
    finding: Finding | TurnFinding | None = None  # to share or dismiss


@dataclass(frozen=True)
class Note:
    """A sentence across both sides."""

    text: str
    hint: str = ""  # about a key, so only the screen shows it
    outputs: Sequence[Output] = EVERYWHERE
    marks: Sequence[Mark] = ()


@dataclass(frozen=True)
class Fold:
    """One line that stands for rows. On the screen Enter opens it."""

    name: str  # unique in its diff
    text: str
    rows: Sequence[Row]
    badge: Badge | None = None
    listed_in: Sequence[Output] = ()  # the reports that give the rows as well


@dataclass(frozen=True)
class Listing:
    """Rows of one kind, the most telling first. Each output shows as many as suits it."""

    noun: str
    rows: Sequence[Row]


Part = Row | Note | Fold | Listing


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


def shown_in(output: Output, sections: Iterable[Section]) -> Iterator[Section]:
    """The sections with the parts that the output shows. Empty ones are left out."""
    for section in sections:
        parts = [each for each in section.parts if _is_in(output, each)]
        if parts:
            yield Section(section.title, parts)


def _is_in(output: Output, part: Part) -> bool:
    return any(output in each.outputs for each in (part.rows if isinstance(part, Fold | Listing) else [part]))
