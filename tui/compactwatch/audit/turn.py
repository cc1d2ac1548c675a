"""A session as turns: what the operator asked, what the agent did, and what came of it."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter

from compactwatch.audit.quotation import sentences_of
from compactwatch.audit.recital import CUT, without_recitals
from compactwatch.events import ANSWER, MID_TURN, Activity, Kind
from compactwatch.masking import mask
from compactwatch.rules.find import as_typed
from compactwatch.session.feed import Feed
from compactwatch.text import clean

REPLIES = 40  # the newest of a turn are read
_READ, _OPENING = 12_000, 300  # characters of one reply; of its start
_TELLING = 30  # bytes; "Done!" and "No." need the next sentence too
# A message of so many bytes means little without the options, the question or the proposal before it.
_CHOOSES, _ANSWERS, _AGREES = 300, 60, 12
PASTE = re.compile(r"\[paste(?: of [\d,]+ characters)?\]")  # as `Turn.asked` marks one
CODE_BLOCK = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)")
_MARKUP = re.compile(r"(?m)^[ \t]*(?:[-*•] |> )+|\*\*|^[ \t]*[-|: =_─]+$")
_TABLE_HEAD = re.compile(r"(?m)^[ \t]*\|.*\n(?=[ \t]*\|[-|: ]+$)")
_HEADING = re.compile(r"(?m)^[ \t]*#{1,6} +(.*?):?[ \t]*$")
_NUMBER = re.compile(r"\(?\w{1,2}[.)]")  # of a list's item, which ends like a sentence
_CHOICE = re.compile(r"(?<![\w'’.])(?:[A-H]|[1-9]|^[a-h](?=\W*$))(?![\w'’])", re.ASCII)
_start = attrgetter("start")


class Ending(Enum):
    """What the record shows of a turn's end."""

    ANSWERED = auto()
    STOPPED = auto()  # with no final answer
    CONTINUED = auto()  # the operator spoke again in the middle of the work, which the next turn finishes
    OPEN = auto()


@dataclass(eq=False)
class Turn:
    """Texts are read when they are asked for. They are as the session has them, and not yet masked."""

    feed: Feed
    start: int  # an entry
    prompt: int | None  # None where a plan, a command, a timer or a background task set the agent to work
    previous: "Turn | None" = field(repr=False)
    following: "Turn | None" = field(default=None, repr=False)
    replies: "array[int]" = field(default_factory=lambda: array("q"))  # the entries of what the agent said
    calls: "array[int]" = field(default_factory=lambda: array("q"))
    ending: Ending = Ending.OPEN

    @property
    def line(self) -> int | None:
        return self.feed.session.entries.line(self.start)

    @cached_property
    def time(self) -> datetime | None:
        return self.feed.time(self.start)

    @cached_property
    def message(self) -> str:
        """With its pastes, and without any text of ours."""
        return "" if self.prompt is None else without_recitals(self.feed.text(self.prompt)).strip()

    @cached_property
    def asked(self) -> str:
        """The operator's words as typed, with a mark for each paste."""
        return as_typed(self.message)

    @property
    def is_answered(self) -> bool:
        last = max(self.replies[-1:], default=-1)
        return last > max(self.calls[-1:], default=-1) and last not in self.feed.session.interrupted

    @property
    def is_open(self) -> bool:
        """Also if the operator spoke again in the middle of it, and the work is still under way."""
        turn = self
        while turn.ending is Ending.CONTINUED and turn.following:
            turn = turn.following
        return turn.ending is Ending.OPEN

    @property
    def last_words(self) -> list[str]:
        """The sentences of the final answer, or else of the last thing that the agent said."""
        return sentences_in(self.feed.text(self.replies[-1])) if self.replies else []

    @cached_property
    def question(self) -> list[str]:
        """For a short answer: the agent's question, after the options that the answer names."""
        prompt = None if self.prompt is None else self.feed.message(self.prompt)
        if prompt and prompt.label == ANSWER:
            return [str(prompt.arguments)] if prompt.arguments else []
        before, size = self.previous, len(self.asked.encode(errors="replace"))
        if not (before and before.ending is Ending.ANSWERED and 0 < size <= _CHOOSES):
            return []
        said, choices = before.last_words, _CHOICE.findall(self.asked)
        labels = [rf"\W*(?:\w+ )?{each.upper()}(?:[:.)]| [-–—(])" for each in choices]
        options = [each for label in labels for each in [*filter(re.compile(label).match, said)][-1:]]
        asking = [each for each in said[-4:] if each.endswith(("?", "？", "؟"))][-1:]
        if not (options or (asking and size <= _ANSWERS)):
            return said[-1:] if size <= _AGREES else []
        if asking and not options and len(asking[0].encode()) < _TELLING:  # "Shall I?" names nothing
            options = said[: said.index(asking[0])][-1:]
        return [each for each in dict.fromkeys(said) if each in (*options, *asking)]


def sentences_in(reply: str) -> list[str]:
    """A reply's prose, without its code blocks and markup. It is masked first, while each name is in view."""
    prose = _TABLE_HEAD.sub("", CODE_BLOCK.sub(f"{CUT}\n", mask(clean(reply[:_READ]))))
    prose = _HEADING.sub(r"\1:", _MARKUP.sub("", prose))
    sentences: list[str] = []
    for each in sentences_of(prose):
        sentences.append(
            f"{sentences.pop()} {each}" if sentences and _NUMBER.fullmatch(sentences[-1]) else each
        )
    return sentences


def outcome_length(sentences: list[str]) -> int:
    """How many of an answer's first sentences it takes to tell what came of the turn."""
    length = 0
    for count, each in enumerate(sentences[:4], 1):
        length += len(each.encode())
        if length >= _TELLING and not each.endswith((":", "：")):
            return count
    return len(sentences[:4])


def outcome_of(reply: str) -> str:
    """The first sentences of a reply. The rest is not read, and no word is cut, since one may be a secret."""
    said = sentences_in(reply if len(reply) <= _OPENING else f"{reply[:_OPENING].rsplit(' ', 1)[0]}{CUT}")
    return " ".join(said[: outcome_length(said)])


def turn_at(turns: list[Turn], entry: int) -> Turn | None:
    at = bisect_left(turns, entry + 1, key=_start)
    return turns[at - 1] if at else None


class Turns:
    """Those of the live branch, oldest first. After a rewind, make a new one."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._session = feed, feed.session
        self._turns: list[Turn] = []
        self._done = 0  # entries
        self._prompted = False  # something reached the model since the agent's last reply

    def all(self) -> list[Turn]:
        for entry, kind in self._new_entries():
            self._take(entry, kind)
        if self._turns:
            last = self._turns[-1]
            last.ending = Ending.ANSWERED if last.is_answered else self._unanswered_ending(last)
        return self._turns

    def within(self, span: range) -> list[Turn]:
        """Those that begin among some entries, and the one that was under way as they began."""
        turns = self.all()
        start, stop = (bisect_left(turns, at, key=_start) for at in (span.start, span.stop))
        before = turns[start - 1] if start else None
        reaches_in = before and max([before.start, *before.replies[-1:], *before.calls[-1:]]) >= span.start
        return turns[start - bool(reaches_in) : stop]

    def _new_entries(self) -> Iterator[tuple[int, int]]:
        session, entries = self._session, self._session.entries
        new, self._done = range(self._done, len(entries)), len(entries)
        live = (at for at in new if session.branches.is_live(entries.steps[at])) if session.forks else new
        return ((at, entries.kinds[at]) for at in live)

    def _take(self, entry: int, kind: int) -> None:
        if kind == Kind.USER:
            self._begin(entry, entry)
        elif kind in (Kind.INJECTED, Kind.SUMMARY, Kind.FILE):
            self._prompted = True
        elif kind in (Kind.ASSISTANT, Kind.CALL):
            if not self._turns or (self._prompted and self._turns[-1].is_answered):
                self._begin(entry, None)
            turn, self._prompted = self._turns[-1], False
            (turn.calls if kind == Kind.CALL else turn.replies).append(entry)

    def _begin(self, entry: int, prompt: int | None) -> None:
        last = self._turns[-1] if self._turns else None
        if last:
            interjects = prompt is not None and self._session.entries.labels[prompt] in MID_TURN
            unanswered = Ending.CONTINUED if interjects else Ending.STOPPED
            last.ending = Ending.ANSWERED if last.is_answered else unanswered
        self._turns.append(Turn(self._feed, entry, prompt, last))
        if last:
            last.following = self._turns[-1]

    def _unanswered_ending(self, turn: Turn) -> Ending:
        session, last = self._session, max([turn.start, *turn.calls[-1:]])
        compaction = session.compactions.last
        trigger = compaction.event.trigger if compaction and compaction.entry > last else None
        # After an overflow the agent stands still only until it has compacted.
        is_idle = turn.calls and session.activity in (Activity.IDLE, Activity.ENDED) and trigger != "overflow"
        has_ended = session.ended_at > last or trigger == "manual" or is_idle
        return Ending.STOPPED if has_ended else Ending.OPEN
