"""The conversation beside its summary, as rows of a diff."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from compactwatch.audit.turn import CODE_BLOCK, REPLIES, sentences_in
from compactwatch.audit.turns.details import details_of, places
from compactwatch.audit.turns.history import SHOWN, After
from compactwatch.audit.turns.pairing import passages_of
from compactwatch.audit.verdicts import TurnFinding
from compactwatch.masking import mask_answer
from compactwatch.reports import phrases
from compactwatch.reports.sections import Badge, Fold, Later, Listing, Mark, Part, Passage, Row
from compactwatch.text import clean, one_line, plural

_BLOCK = re.compile(rf"(?ms)(?:{CODE_BLOCK.pattern.removeprefix('(?ms)')}[^\n]*\n?|^[^\S\n]*+\S[^\n]*\n?)+")
_LONGEST, _SENTENCES = 600, 2  # characters of a text; sentences beyond the outcome
_NAMED, _LEAD_IN = 4, 20  # details; characters before one


def turn_rows(found: list[TurnFinding], after: After, noun: str) -> Iterator[Part]:
    """In order. A run of turns that lost nothing is one fold."""
    for survives, group in groupby(
        found, lambda each: each.state not in ("lost", "unknown") and not each.gone
    ):
        run = list(group)
        rows = [_row(each, after) for each in run]
        if survives:
            text = " · ".join(each.text for each in phrases.turn_counts(run, noun))
            yield Fold(f"{noun} {run[0].entry} {run[0].earlier}", text, rows)
        else:
            yield from rows


def _row(found: TurnFinding, after: After) -> Row:
    glyph, tone = phrases.TURN_SIGNS[found.state]
    return Row(
        Badge(found.state, glyph, tone),
        Later(_before(found, after)),
        Later(_after(found, after)),
        phrases.clock(found.turn.time) if found.turn else "",
        "long",
        entry=found.entry if found.turn else None,
        words=found.asked or "".join(found.earlier[:1]),
        item_key=found.entry,
        finding=found,
    )


def _before(found: TurnFinding, after: After) -> Iterator[Passage]:
    turn, gone = found.turn, found.gone or []
    question = " ".join(turn.question) if turn else ""
    if question:
        yield _marked(question, [], "agent")
    if found.asked:
        yield _marked(found.asked, gone, "you", question)
    earlier = [
        (each, after.gone(details_of(each)) or [])
        for each in found.earlier
        if not found.asked or found.asked[:40] not in each
    ]
    for text, lacking in sorted(earlier, key=lambda each: not each[1])[:SHOWN]:
        yield _marked(text, lacking, f"summary {after.number}" if turn else "")
    if turn and found.outcome and (not earlier or turn.replies[-1] >= after.cycle_start):
        yield _marked(found.outcome, gone, "agent")
        unseen = phrases.telling(each for each in gone if each not in found.asked + found.outcome)
        replies = [at for at in turn.replies[-REPLIES:] if at < after.entry] if unseen else []
        said = [sentence for at in reversed(replies) for sentence in sentences_in(turn.feed.text(at))]
        holding = (next((each for each in said if detail in each), "") for detail in unseen[:_NAMED])
        for sentence in [*filter(None, dict.fromkeys(holding))][:_SENTENCES]:
            first = min(sentence.index(each) for each in unseen if each in sentence)
            yield _marked(sentence[sentence.rfind(" ", 0, max(0, first - _LEAD_IN)) + 1 :], gone, "…")


def _after(found: TurnFinding, after: After) -> Iterator[Passage]:
    passages = found.passages or []
    yield from (_marked(each, []) for each in passages[:SHOWN])
    if found.recapped and found.state in ("lost", "unknown"):
        remark = "only a part is in the recap"
    elif found.state == "unknown":
        remark = "unknown"
    elif found.state == "lost":
        remark = "nothing on the answer" if passages or found.held else "nothing"
    else:
        remark = "in the recap" if found.recapped else "" if passages else "the agent has it word for word"
    if remark:
        held = "your message is kept; " if found.held and found.state != "kept" else ""
        yield Passage(held + remark, "remark")
    if found.turn and (gone := phrases.telling(found.gone or [])):
        yield gone_line(gone, _NAMED)


def gone_line(details: list[str], most: int) -> Passage:
    more = f" and {len(details) - most} more" if len(details) > most else ""
    text = f"gone: {', '.join(details[:most])}{more}"
    return Passage(text, "details", _marks(text, details[:most]))


def _marked(text: str, gone: list[str], speaker: str = "", question: str = "") -> Passage:
    text = one_line(mask_answer(question, clean(text)).replace("**", "").replace("`", ""))
    return Passage(text, marks=_marks(text[:_LONGEST], gone), speaker=speaker)


def _marks(text: str, details: Iterable[str]) -> list[Mark]:
    return [Mark(at, at + len(each), "bad") for each in details for at in places(each, text)]


def summary_rows(summary: str, found: Iterable[TurnFinding]) -> Iterator[Part]:
    """The summary's passages that no turn's row shows, and then the whole summary as a fold."""
    shown = {passage for each in found for passage in each.passages or ()}
    blocks, rest = _BLOCK.findall(summary), []
    for block in blocks:
        lines = (each for each in block.split("\n") if not (own := passages_of(each)) or set(own) - shown)
        if passages_of(text := "\n".join(lines)) or "```" in text:
            rest.append(text)
    yield Listing("passage", [_prose(each) for each in rest])
    text = f"the whole summary, {plural(len(summary), 'character')}"
    yield Fold("summary", text, [replace(_prose(each), outputs=["screen"]) for each in blocks])


def _prose(text: str) -> Row:
    return Row(Badge(""), [], [Passage(textwrap.dedent(text).strip("\n"))], length="prose")
