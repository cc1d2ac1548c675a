"""What a list draws for one of its items."""

from typing import NamedTuple

from textual.content import Content

from compactwatch.ui.render import styles
from compactwatch.ui.render.styles import BLANK


class Row(NamedTuple):
    """Only the body can be selected. `at` is where it starts in its item's text."""

    body: Content
    lead: Content = BLANK
    tail: Content = BLANK
    at: int = 0
    fill: str = ""  # a style for the whole width


SPACER = Row(BLANK)  # sets an item apart from the one before, and takes no cursor


class Item(NamedTuple):
    rows: list[Row]  # none if the item is hidden
    text: str = ""  # what a selection copies from

    @classmethod
    def of(cls, lines: list[Content]) -> "Item":
        return cls.stacked([cls([Row(each)], each.plain) for each in lines])

    @classmethod
    def wrapped(cls, content: Content, width: int, lead: Content = BLANK) -> "Item":
        """`lead` stands before the first row, and blanks of its width before the others."""
        rows: list[Row] = []
        at, indent = 0, Content(" " * lead.cell_length)
        for each in styles.wrap(content, width - lead.cell_length):
            at = max(at, content.plain.find(each.plain.rstrip(), at))
            rows.append(Row(each, indent if rows else lead, at=at))
            at += len(each.plain.rstrip())
        return cls(rows, content.plain)

    @classmethod
    def stacked(cls, items: list["Item"]) -> "Item":
        rows, at = [], 0
        for item in items:
            rows += [row._replace(at=row.at + at) for row in item.rows]
            at += len(item.text) + 1
        return cls(rows, "\n".join(item.text for item in items))

    def stylized(self, style: str) -> "Item":
        rows = [
            Row(body.stylize(style), lead.stylize(style), tail.stylize(style), at, fill)
            for body, lead, tail, at, fill in self.rows
        ]
        return Item(rows, self.text)

    def tinted(self, colour: str) -> "Item":
        """With a faint band of colour behind it."""
        fill = f"on {colour} 12%" if colour and not styles.NO_COLOR else ""
        return Item([row._replace(fill=fill) for row in self.rows], self.text)

    def led(self, first: Content, later: Content) -> "Item":
        """With `first` before its first row, and `later` before the others."""
        rows = [row._replace(lead=(later if at else first) + row.lead) for at, row in enumerate(self.rows)]
        return Item(rows, self.text)


EMPTY_LINE = Item([Row(BLANK)])
