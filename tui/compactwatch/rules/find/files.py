"""Rules in an instruction file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from compactwatch.rules.find.directives import is_directive
from compactwatch.rules.find.found import Found, distinct, quoted, with_antecedent
from compactwatch.rules.find.grammar import is_command
from compactwatch.rules.find.headings import GOVERNING, Topic, carried, topic_of
from compactwatch.rules.find.markdown import Block, blocks
from compactwatch.rules.find.sentences import Span, mask, one_line, plain, sentences, unwrap

FILE_LIMIT = 500_000
"""Characters of a file that are read: about as much as a model's whole context."""

_LABEL = re.compile(r"\W{0,3}\*\*[^*\n]{1,60}\*\*:?")
_ANNOUNCES = re.compile(
    r"\b(?:these|following|as follows|below|this (?:pattern|format|order|structure|template))\b", re.I
)


@dataclass(frozen=True, slots=True)
class _Frame:
    """A heading or lead-in, and the depth of what it governs."""

    title: str
    topic: Topic
    depth: int


def find_in_file(text: str) -> list[Found]:
    """The rules in an instruction file, skill or system prompt."""
    if len(text) > FILE_LIMIT:
        text = text[: text.rfind("\n", 0, FILE_LIMIT) + 1]
    return distinct(_find(text))


def _find(text: str) -> Iterator[Found]:
    found = list(blocks(text))
    headings = [_Frame("", Topic.OTHER, 0)]
    leads: list[_Frame] = []
    row: Block | None = None
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.kind == "heading":
            headings = [frame for frame in headings if frame.depth < block.depth]
            headings.append(_frame(block.view, block.depth, headings[-1], top=block.depth == 1))
            leads = []
            yield from _in_heading(block, following, headings[-1])
            continue
        if block.kind == "code":
            continue
        leads = [frame for frame in leads if frame.depth < block.depth]
        frame = leads[-1] if leads else headings[-1]
        row = row if row and row.line == block.line else block
        for rule in _in_block(text, block, following, frame):
            in_row = block.kind == "cell" and row is not block
            yield replace(rule, text=f"{one_line(row.view)}: {rule.text}") if in_row else rule
        if lead := _lead_in(block, following):
            leads.append(_frame(lead, block.depth, frame, top=False))


def _frame(title: str, depth: int, parent: _Frame, *, top: bool) -> _Frame:
    topic = topic_of(title)
    if topic is Topic.OTHER and parent.topic is Topic.BANS:
        return replace(parent, depth=depth)
    if topic is Topic.OTHER and parent.depth != 1 and parent.topic not in GOVERNING:
        topic = parent.topic
    return _Frame(title, Topic.OTHER if top and topic in (Topic.DESCRIPTION, Topic.TASKS) else topic, depth)


def _lead_in(block: Block, following: Block | None) -> str:
    """The words with which a block introduces the list after it."""
    if not following or following.kind != "item" or following.depth <= block.depth:
        return ""
    view = unwrap(block.view, width=50)
    last = [*sentences(mask(view))][-1:]
    words = view[last[0].start : last[0].end] if last else ""
    return (
        words
        if words.rstrip("*_").endswith((":", "：")) or len(words.split()) <= 5 and words[-1:] != "."
        else ""
    )


def _short_code(block: Block | None) -> str:
    """A few commands as inline code, or nothing if this is no such block."""
    if not block or block.kind != "code" or len(block.view) > 240:
        return ""
    lines = [line.partition(" #")[0].strip() for line in block.view.splitlines()]
    commands = [line for line in lines if line and not line.startswith("#")]
    return ", ".join(f"`{command}`" for command in commands) if len(commands) <= 3 else ""


def _in_heading(block: Block, following: Block | None, frame: _Frame) -> Iterator[Found]:
    words = plain(mask(block.view[:200]))
    if frame.topic in GOVERNING:
        if following and (code := _short_code(following)):
            yield Found(carried(frame.title, frame.topic, code), following.view, following.line)
    elif is_command(words) and words.count(" ") > 2:
        yield Found(one_line(block.view), block.view, block.line)


def _in_block(text: str, block: Block, following: Block | None, frame: _Frame) -> Iterator[Found]:
    source = text[block.start : block.start + len(block.view)]
    view = unwrap(block.view, width=50)
    masked = mask(view)
    spans = list(sentences(masked))
    lead = _lead_in(block, following)
    previous: Span | None = None
    for span in spans:
        sentence = masked[span.start : span.end]
        leads_item = block.kind == "item" and span == spans[0]
        introduces = span == spans[-1] and sentence.rstrip("*_").endswith(":")
        code = _short_code(following) if introduces else ""
        if span == spans[-1] and lead and (topic_of(lead) in GOVERNING or _only_announces(sentence)):
            break
        if introduces and not code and _only_announces(sentence):
            break
        scoped_code = code and topic_of(sentence) in GOVERNING
        if scoped_code or is_directive(sentence, frame.topic, leads_item=leads_item):
            whole = with_antecedent(masked, span, previous)
            words = one_line(f"{view[whole.start : whole.end]} {code}")
            if words.count("**") % 2:
                words = words.replace("**", "")
            if leads_item or frame.topic is Topic.SCOPE and block.kind == "item":
                words = carried(frame.title, frame.topic, words)
            if not introduces or not following or following.kind != "code" or _binds(sentence, scoped_code):
                yield replace(quoted(source, whole, block.line), text=words)
        previous = span


def _only_announces(sentence: str) -> bool:
    return bool(_ANNOUNCES.search(sentence) or _LABEL.fullmatch(sentence)) or len(sentence.split()) <= 3


def _binds(sentence: str, scoped: object) -> bool:
    """Whether the words before a code block say more than how to do something."""
    return bool(
        scoped
        or re.search(r"(?i)\b(?:always|never|must|should|before|after|not|don't|only|use|prefer)\b", sentence)
    )
