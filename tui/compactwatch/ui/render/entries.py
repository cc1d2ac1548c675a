"""How an entry of the transcript looks."""

import re
from collections.abc import Iterable

from textual.content import Content

from compactwatch.events import Kind, Message
from compactwatch.reports import phrases
from compactwatch.session.feed import Feed
from compactwatch.session.session import Session
from compactwatch.text import clean, moment, one_line, short
from compactwatch.tools.wording import outcome_of
from compactwatch.ui.render import calls, markdown, styles
from compactwatch.ui.render.items import EMPTY_LINE, Item, Row

PROSE_ROWS = 6
_NAMES = {
    Kind.USER: "you",
    Kind.ASSISTANT: "agent",
    Kind.THINKING: "thinking",
    Kind.RESULT: "result",
    Kind.SUMMARY: "summary",
    Kind.INJECTED: "added",
    Kind.RETAINED: "kept",
    Kind.NOTICE: "note",
    Kind.SYSTEM: "system",
    Kind.FILE: "file",
    Kind.COMPACTION: "compaction",
    Kind.TRIM: "trim",
}
_PROSE = (Kind.USER, Kind.ASSISTANT, Kind.SUMMARY)
_TIME, _NAME, _INDENT = 6, 9, 2  # columns; a narrow pane has only the last
_MEASURE = 120  # columns; longer lines of prose are hard to follow
_LONGEST, _MOST_ROWS = 40_000, 1000  # characters and rows of one entry that are drawn
_NOTABLE, _LARGE = 1000, 10_000  # tokens
_DOCUMENT = r"(?m)^(?:#{1,6} |```|\|.*\|$)|\*\*\w[^*\n]*\*\*"
_GONE = Message(Kind.NOTICE, "(no longer in the file)")


def margin(width: int) -> int:
    return _INDENT if width < styles.NARROW else _TIME


def text_margin(width: int) -> int:
    return _INDENT if width < styles.NARROW else _TIME + _NAME


def heading(feed: Feed, entry: int, message: Message) -> tuple[str, str]:
    """A word for what the entry is, and one line of it. Both are clean."""
    if message.kind is Kind.CALL:
        verb, subject = calls.title(feed, entry, message)
        return one_line(verb, 20), one_line(subject, 300)
    text = message.text[:2000].strip()
    if message.kind in (Kind.SYSTEM, Kind.FILE):
        text = message.label
    elif message.kind is Kind.INJECTED and message.label == "command":
        return "command", one_line(text, 300)
    elif message.kind is Kind.INJECTED:
        text = _injected(message.label, text)
    elif message.kind is not Kind.USER:
        text = markdown.without_marks(text)
    return _NAMES[message.kind], one_line(phrases.relative(text, feed.session.facts.cwd), 300)


def draw(
    feed: Feed, entry: int, width: int, rows: int | None = PROSE_ROWS, state: Content = styles.BLANK
) -> Item:
    """Any entry but a compaction. A result is drawn with its call.

    With no `rows`, prose is drawn whole. `state` stands beside a message's first row.
    """
    entries = feed.session.entries
    partner = entries.partners[entry]
    if entries.kinds[entry] == Kind.RESULT and partner >= 0:
        return Item([])
    message = feed.message(entry) or _GONE
    if message.kind is Kind.TRIM:
        return Item.of([styles.line(f"┄┄ {message.text}", styles.MUTED)])
    if message.kind in _PROSE:
        return _prose(message, width, rows // 2 if rows and message.kind is Kind.SUMMARY else rows, state)
    name, text = heading(feed, entry, message)
    tokens = entries.tokens[entry] + (entries.tokens[partner] if partner >= 0 else 0)
    tail = styles.BLANK if message.kind is Kind.NOTICE else _size(tokens)
    lead = _lead(name, width)
    if message.kind is Kind.CALL:
        result = calls.result_of(feed, entry)
        outcome = calls.outcome(outcome_of(message, result), result is not None)
        if calls.refusal(feed, entry):
            outcome = styles.styled("stopped by the guard", f"bold {styles.ACCENT}")
        body = calls.subject_and_outcome(Content(text), outcome, width - lead.cell_length - tail.cell_length)
    else:
        warns = message.label == "error" or (message.kind is Kind.NOTICE and message.label)
        body = styles.styled(text, styles.WARN if warns else styles.MUTED)
    return Item([Row(body, lead, tail)], text)


def draw_fold(session: Session, folded: tuple[int, ...], width: int) -> Item:
    contents, failures, tokens = calls.fold_contents(session, folded)
    failed = styles.styled(f" {failures} failed" if failures else "", styles.WARN)
    lead = styles.styled(f"{'':{margin(width)}}▸ ", styles.MUTED)
    tail = _size(tokens)
    room = width - lead.cell_length - tail.cell_length - failed.cell_length
    words = styles.styled(f"{contents}{' ·' if failures else ''}", styles.MUTED)
    return Item([Row(words.truncate(max(1, room), ellipsis=True) + failed, lead, tail)], contents)


def _lead(name: str, width: int) -> Content:
    padded = name if width < styles.NARROW else name.ljust(_NAME - 1)
    return styles.styled(f"{'':{margin(width)}}{padded} ", styles.MUTED)


def _size(tokens: int) -> Content:
    if tokens >= _LARGE:
        return styles.styled(f" ▲~{short(tokens)}", styles.WARN)
    return styles.styled(f" ~{short(tokens)}" if tokens >= _NOTABLE else "", styles.MUTED)


def _injected(label: str, text: str) -> str:
    """Agents wrap what they add in tags, of which a summary says all that a reader wants."""
    if summary := re.search(r"(?s)<summary>(.+?)</summary>", text):
        return summary[1]
    if label.startswith("attached "):
        return label
    text = markdown.without_marks(re.sub(r"<([\w-]*id)>[^<]*</\1>|</?[a-zA-Z][\w-]*>", " ", text))
    return text if label in ("", "note") else f"{label}: {text}"


def _prose(message: Message, width: int, most: int | None, state: Content) -> Item:
    is_narrow, is_operator = width < styles.NARROW, message.kind is Kind.USER
    room = min(_MEASURE, width - text_margin(width) - (0 if is_narrow else state.cell_length))
    head = message.text[: 3 * room * (most + 1) if most else _LONGEST]
    item = _first_rows(_blocks(clean(head).strip(), room, is_operator), most)
    rows = item.rows[: most or _MOST_ROWS] or [Row(styles.BLANK)]
    if len(head) < len(message.text.rstrip()) or len(item.rows) > len(rows):
        rows[-1] = rows[-1]._replace(body=rows[-1].body.rstrip(), tail=styles.styled(" ↵ more", styles.MUTED))
    time = styles.styled(phrases.clock(moment(message.time)), styles.MUTED)
    who = styles.styled(_NAMES[message.kind], f"bold {styles.ACCENT}" if is_operator else "bold")
    indent = Content(" " * text_margin(width))
    if not is_narrow:
        rows[0] = rows[0]._replace(tail=rows[0].tail + state)
        rows = Item(rows).led(styles.fit(time, _TIME) + styles.fit(who, _NAME), indent).rows
    elif message.kind is Kind.ASSISTANT:
        rows = Item(rows).led(Content("● "), indent).rows
    else:
        rows = [Row(styles.BLANK, who + " " + time, state), *Item(rows).led(indent, indent).rows]
    return Item(rows, item.text).tinted("$primary" if is_operator else "")


def _blocks(text: str, width: int, as_typed: bool) -> Iterable[Item]:
    """The operator's words stay as typed, unless they are plainly a Markdown document."""
    if re.search(_DOCUMENT, text) if as_typed else markdown.has_marks(text):
        if markdown.is_loaded():
            return markdown.blocks(text, width)
        text = markdown.without_marks(text)
    lines = re.sub(r"\n\s*\n", "\n\n", text).split("\n")
    return (Item.wrapped(Content(line), width) if line else EMPTY_LINE for line in lines)


def _first_rows(blocks: Iterable[Item], most: int | None) -> Item:
    """With a limit, blank lines are left out, and wrapping stops once it is passed."""
    taken, rows = [], 0
    for block in blocks:
        if most is None or block.text:
            taken.append(block)
            rows += len(block.rows)
        if rows > (most or _MOST_ROWS):
            break
    return Item.stacked(taken)
