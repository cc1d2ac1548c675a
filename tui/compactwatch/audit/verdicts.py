"""What an audit finds: plain data."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from compactwatch.session.records import IndexedCompaction
from compactwatch.text import plural

if TYPE_CHECKING:
    from compactwatch.audit.message import OperatorMessage
    from compactwatch.audit.turn import Turn

Origin = Literal["system", "file", "chat", "option"]
Verdict = Literal["kept", "weakened", "contradicted", "lost", "unknown", "resent"]
MessageState = Literal["held", "quoted", "partly", "dropped", "unknown"]
TurnState = Literal["lost", "retold", "restored", "unknown", "kept"]

WORST_FIRST: tuple[Verdict, ...] = ("contradicted", "lost", "weakened", "unknown", "kept", "resent")
HARMED = WORST_FIRST[:3]
GLYPHS: dict[Verdict, str] = dict(zip(WORST_FIRST, "≠✗≈?✓↻", strict=True))
WITHDRAWABLE = 200  # so many of the newest chat rules can be taken back
MOST_TYPED = 4800  # characters; the longest paste tried on a real agent was 4,891
NEVER = sys.maxsize  # a step that doesn't come

_RANKS = {verdict: rank for rank, verdict in enumerate(WORST_FIRST)}


@dataclass(eq=False)
class Rule:
    """A rule and its repeats. `origin` and the five fields after it describe where it was first given."""

    text: str
    key: str  # equal for its repeats
    origin: Origin
    source: str  # for a person: a file's path, "chat", "pinned"
    line: int | None = None  # in the session; for a rule from `--rules`, in that file
    entry: int | None = None
    time: datetime | None = None
    from_disk: bool = False
    firm: bool = False  # if not, it is a suggestion
    sendable: bool = False  # firm, and not from a project's config alone
    pinned: bool = False
    project: bool = False  # pinned for the project
    added: bool = False  # given from outside the session
    standing: bool = False  # pinned, or in the operator's own config or options
    in_chat: bool = False  # typed, and not withdrawn
    instructions: set[str] = field(default_factory=set)  # the names of those that hold it
    quotes: set[str] = field(default_factory=set)  # the spellings by which its words may be found
    entries: set[int] = field(default_factory=set)  # those that gave it
    spans: list[range] = field(default_factory=list)  # the steps during which it stood
    said_steps: list[int] = field(default_factory=list)  # at which it was given or recited
    said_at: int = -1  # the step at which it was last given
    told_at: int = NEVER  # the step at which the model first had it

    @property
    def stands(self) -> bool:
        return self.spans[-1].stop == NEVER

    @property
    def spellings(self) -> set[str]:
        return {self.text, *self.quotes}

    @property
    def basis(self) -> object:
        """What its verdicts at past compactions depend on, and a later message may change."""
        given = sorted(self.quotes), sorted(self.instructions), self.spans[0].start, self.told_at
        return self.text, self.firm, given

    def stood(self, since: int, until: int) -> bool:
        """Whether it was given before step `since` and not withdrawn by step `until`."""
        for span in self.spans:
            if until < span.stop:
                return span.start < since
        return False


class Finding(NamedTuple):
    """One rule, after one compaction or now."""

    rule: Rule
    verdict: Verdict
    in_summary: Verdict | None  # None before any compaction has touched it
    evidence: str | None
    reason: str
    restored: bool = False  # it had been harmed, and was said again
    told: bool = True  # if not, the model was never given it, and the verdict is "lost"


class MessageFinding(NamedTuple):
    """One message, after one compaction or now. Compactions are numbered from 0."""

    message: "OperatorMessage"
    state: MessageState
    dropped_at: int | None = None
    restored: bool = False  # it was given back, and `state` says how much of it
    quoted_by: int | None = None  # this compaction, if its summary quotes it


class TurnFinding(NamedTuple):
    """One turn, or one point of the previous summary, after one compaction."""

    entry: int
    turn: "Turn | None"
    asked: str
    outcome: str
    earlier: list[str]  # what the previous summary told of it
    details: list[str]  # that the model had
    number: int = 0  # of the compaction
    state: TurnState = "unknown"
    passages: list[str] | None = None  # of the summary, the closest first; None if that can't be read
    gone: list[str] | None = None  # None if the session doesn't tell
    held: bool = False  # the model has the operator's message itself
    recapped: bool = False


class LostFile(NamedTuple):
    """A file whose contents the model had, and lost in a compaction."""

    path: str
    edited: bool
    named: bool | None  # by the summary; None if that can't be read
    tokens: int  # estimated, as `cost` is
    entry: int  # where it was last read or edited
    read_again: int | None = None  # the entry
    cost: int = 0  # of reading it again


class OpenTask(NamedTuple):
    """A to-do that was open at a compaction."""

    text: str
    named: bool | None  # by the summary; None if that can't be read


class Document(NamedTuple):
    """A skill, a plan, a paste or a dependency's instructions: the model has it whole, or not."""

    name: str
    entry: int
    state: Literal["held", "dropped", "unknown"]


class Given(NamedTuple):
    """Something that we gave back, as the session shows it."""

    entry: int
    rules: int
    turns: int
    work: int
    has_recap: bool  # and not only rules, or one thing recalled
    way: Literal["by the hook", "typed", "with the compact command"]


class EarlierRule(NamedTuple):
    """A rule of an earlier session."""

    text: str
    later: tuple[str, ...] = ()  # what the operator then said on its subject, which may have changed it


class Repeat(NamedTuple):
    """A message in which the operator said again what a compaction had dropped."""

    entry: int
    earlier: "OperatorMessage"
    compaction: int


class FailedAgain(NamedTuple):
    """A call that failed as one did that a compaction removed. The texts are the earlier call's, masked."""

    entry: int
    time: datetime | None
    earlier: int
    earlier_time: datetime | None
    command: str
    error: str


class FlaggedCall(NamedTuple):
    """A call that touches a firm rule."""

    entry: int
    line: int | None
    time: datetime | None
    what: str  # on one short line
    destructive: bool
    finding: Finding  # of the rule that it touches most
    compaction: int  # the last before it, or -1
    lost: bool  # the model lacked the rule at the time
    refused: bool  # the guard stopped it


class CompactionAudit(NamedTuple):
    """What one compaction did to all that the model had before it."""

    number: int  # from 0, along the live branch
    compaction: IndexedCompaction
    findings: list[Finding]  # worst first
    settled: bool  # the first request after it has been made, so no verdict will change
    messages: list[MessageFinding] = []  # oldest first
    files: list[LostFile] = []  # edited first
    tasks: list[OpenTask] = []
    documents: list[Document] = []
    collapsed: bool = False
    turns: list[TurnFinding] = []  # oldest first
    failed_again: list[FailedAgain] = []  # see `SessionAudit.with_failures`

    @property
    def turn_states(self) -> Counter[TurnState]:
        return Counter(each.state for each in self.turns)

    @property
    def faced(self) -> list[Finding]:
        """The firm rules that went into it. One that was never told is none of its doing."""
        return [each for each in self.findings if each.rule.firm and each.told]

    @property
    def harmed(self) -> list[Finding]:
        return harmed(self.faced)


def counted(rules: int, turns: int, work: int = 0) -> str:
    """Such as "2 rules, 5 turns"."""
    counts = {"rule": rules, "turn": turns, "work note": work}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Firm rules, and then suggestions. One that was never told follows those that were harmed."""
    return sorted(
        findings,
        key=lambda each: (2 * _RANKS[each.verdict] - each.restored if each.told else 5) - 20 * each.rule.firm,
    )


def firm(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.rule.firm]


def suggestions(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if not each.rule.firm]


def harmed(findings: Iterable[Finding]) -> list[Finding]:
    """The firm rules that the model lacks, whole or in part."""
    return [each for each in findings if each.verdict in HARMED and each.rule.firm]


def tally(findings: Iterable[Finding]) -> list[tuple[Verdict, int]]:
    """How many firm rules have each verdict."""
    counts = Counter(each.verdict for each in findings if each.rule.firm)
    return [(verdict, counts[verdict]) for verdict in WORST_FIRST if counts[verdict]]


def by_source(findings: list[Finding]) -> tuple[list[Finding], list[list[Finding]]]:
    """Findings to show one by one, and groups to fold: a file or prompt whose rules were all re-sent."""
    groups: dict[str, list[Finding]] = {}
    for each in findings:
        if each.rule.origin in ("file", "system"):
            groups.setdefault(each.rule.source, []).append(each)
    folded = [
        group for group in groups.values() if len(group) > 1 and all(f.verdict == "resent" for f in group)
    ]
    inside = {each.rule for group in folded for each in group}
    return [each for each in findings if each.rule not in inside], folded
