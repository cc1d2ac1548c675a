"""Markdown and code, drawn compactly in the theme's colours. Text given here must be clean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from textual.content import Content

from compactwatch.ui.render import styles
from compactwatch.ui.render.items import EMPTY_LINE, Item, Row

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKS = r"(?m)[*`|]|~~|\]\(|^ *(?:[-+>]|#{1,6}|\d+[.)]) |^ *(?:---|___)"
_INLINE = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_CODE = styles.ACCENT
_SYNTAX = {
    ("Comment",): f"italic {styles.MUTED}",
    ("Keyword",): styles.ACCENT,
    ("Operator", "Word"): styles.ACCENT,
    ("Name", "Tag"): styles.ACCENT,
    ("Name", "Function"): "bold",
    ("Name", "Class"): "bold",
    ("Literal", "String"): styles.GOOD,
    ("Literal", "Number"): styles.WARN,
    ("Generic", "Inserted"): styles.GOOD,
    ("Generic", "Deleted"): styles.BAD,
    ("Generic", "Heading"): "bold",
    ("Generic", "Subheading"): "bold",
}
_LONGEST_LINE = 1000  # characters; some lexers take quadratic time on longer ones
_NARROWEST_COLUMN = 14
_GUTTER = 2


@cache
def parser() -> MarkdownIt:
    """Imported here, after the first screen. Tags, entities and backslashes are text, and must not vanish."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return markdown.disable(["entity", "escape", "reference", "lheading", "image"])


def is_loaded() -> bool:
    return parser.cache_info().currsize > 0


def has_marks(text: str) -> bool:
    return re.search(_MARKS, text) is not None


def without_marks(text: str) -> str:
    """A rough plain text, for one line or for when the parser has not been loaded yet."""
    text = re.sub(r"(?m)^ *#{1,6} |^ *```.*\n?|^\|[-:| ]+$\n?|\*\*|`", "", text)
    return re.sub(r"(?m)^\|.*", lambda row: row[0].strip("| ").replace("|", "·"), text)


def blocks(text: str, width: int) -> Iterator[Item]:
    """The text's paragraphs, list items and so on, each wrapped only when it is asked for."""
    tokens = iter(parser().parse(text))
    leads: list[Content] = []  # of the lists and quotes that are open, for their next row
    indents: list[Content] = []  # and for their later rows
    last_line = 0
    for token in tokens:
        if token.map and token.nesting >= 0 and token.level == 0:
            if last_line and not token.type.endswith("list_open"):
                yield EMPTY_LINE
            last_line = token.map[1]
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "• "
            leads.append(styles.styled(bullet, styles.MUTED))
            indents.append(Content(" " * len(bullet)))
        elif token.type == "blockquote_open":
            leads.append(styles.styled("▎ ", styles.MUTED))
            indents.append(leads[-1])
        elif token.type in ("list_item_close", "blockquote_close"):
            del leads[-1], indents[-1]
        else:
            indent = Content.assemble(*indents)
            for item in _leaf(token, tokens, max(8, width - indent.cell_length)):
                yield item.led(Content.assemble(*leads), indent)
                leads = list(indents)


def code(text: str, language: str) -> list[Content]:
    """The lines of some code. `language` is a name or a file's extension."""
    lines = text.split("\n")
    if not language or max(map(len, lines)) > _LONGEST_LINE:
        return [Content(line) for line in lines]
    from textual.highlight import HighlightTheme, highlight

    theme = type("Theme", (HighlightTheme,), {"STYLES": _SYNTAX})
    return highlight(text, language=language.lower(), theme=theme).split("\n", allow_blank=True)


def _leaf(token: Token, tokens: Iterator[Token], width: int) -> Iterator[Item]:
    if token.type == "inline":
        yield Item.wrapped(_inline(token), width)
    elif token.type == "heading_open":
        yield Item.wrapped(_inline(next(tokens)).stylize("bold"), width)
    elif token.type in ("fence", "code_block"):
        bar = styles.styled("│ ", styles.MUTED)
        for line in code(token.content.removesuffix("\n"), token.info.strip().partition(" ")[0]):
            yield Item.wrapped(line, width - 2).led(bar, bar)
    elif token.type == "hr":
        yield Item([Row(styles.styled("─" * min(width, 24), styles.MUTED))])
    elif token.type == "table_open":
        rows: list[list[Content]] = []
        while (each := next(tokens)).type != "table_close":
            if each.type == "tr_open":
                rows.append([])
            elif each.type == "inline":
                rows[-1].append(_inline(each))
        yield from _table(rows, width)


def _inline(token: Token) -> Content:
    parts: list[Content] = []
    open_styles: list[str] = []
    for child in token.children or ():
        name, style = child.type.rpartition("_")[0], " ".join(open_styles)
        if child.markup.startswith("_") and name in _INLINE:  # far more often part of a name
            parts.append(styles.styled(child.markup, style))
        elif name in _INLINE:
            open_styles = [*open_styles, _INLINE[name]] if child.nesting > 0 else open_styles[:-1]
        elif child.type == "code_inline":
            parts.append(styles.styled(child.content, f"{style} {_CODE}".strip()))
        else:
            parts.append(styles.styled("\n" if child.type.endswith("break") else child.content, style))
    return Content.assemble(*parts)


def _table(rows: list[list[Content]], width: int) -> Iterator[Item]:
    """In columns where they fit, and else each row as a short list."""
    heading, *body = rows
    wanted = [max(1, *(cell.cell_length for cell in column)) for column in zip(*rows, strict=True)]
    room, cap = width - _GUTTER * (len(wanted) - 1), min(width, max(wanted))
    while cap >= _NARROWEST_COLUMN and sum(min(cap, each) for each in wanted) > room:
        cap -= 1
    widths = [min(cap, each) for each in wanted]
    if sum(widths) > room or cap < min(_NARROWEST_COLUMN, max(wanted)):
        for first, *cells in body or [heading]:
            yield Item.wrapped(first.stylize("bold"), width, styles.styled("• ", styles.MUTED))
            for name, cell in zip(heading[1:], cells, strict=True):
                yield Item.wrapped(
                    styles.styled(f"{name.plain}: ", styles.MUTED) + cell, width, Content("  ")
                )
        return
    gutter = Content(" " * _GUTTER)
    rule = [styles.styled("─" * each, styles.MUTED) for each in widths]
    for cells in ([cell.stylize("bold") for cell in heading], rule, *body):
        columns = [styles.wrap(cell, each) for cell, each in zip(cells, widths, strict=True)]
        lines = zip_longest(*columns, fillvalue=styles.BLANK)
        yield Item.of([gutter.join(map(styles.fit, line, widths)).rstrip() for line in lines])
