"""A list of any length that draws only what is in view."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from compactwatch.ui.keys import key
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import SPACER, Item, Row
from compactwatch.ui.render.styles import BLANK

_WHEEL = 3
_EDGES = 3  # columns: the cursor's bar, and a space and the map on the right
_SPACE, _THUMB, _TRACK = Content(" "), Content("┃"), styles.styled("│", styles.MUTED)
_BARS = {True: styles.styled("▌", styles.ACCENT), False: styles.styled("▌", styles.MUTED)}  # by focus
Place = tuple[int, int]  # an item, and a row of it


class Rows(Widget, can_focus=True):
    """The view is anchored at an item and a row, so nothing out of view is ever wrapped."""

    DEFAULT_CSS = "Rows { height: 1fr; }"
    BINDINGS = [
        key("down,j", "move(1)", "down"),
        key("up,k", "move(-1)", "up"),
        key("pagedown,space,ctrl+d", "page(1)", "page down"),
        key("pageup,ctrl+u", "page(-1)", "page up"),
        key("home,g", "top", "top"),
        key("end,G", "end", "end"),
        key("enter", "choose", "open"),
    ]
    has_cursor = True
    can_follow = False

    @dataclass
    class Chosen(Message):
        rows: "Rows"
        index: int

    @dataclass
    class Moved(Message):
        rows: "Rows"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.count = 0
        self.cursor = 0
        self.following = self.can_follow
        self.empty = BLANK  # shown while there are no items
        self._top: Place = (0, 0)
        self._items: LRUCache[tuple[int, int], Item] = LRUCache(400)
        self._strips: LRUCache[Hashable, tuple[object, Strip]] = LRUCache(400)
        self._look = Style(), "", 0  # what the strips were drawn for
        self._view: list[Place] | None = None
        self._map: list[Content] = []
        self._reveal = False
        self._laid_out_for = Size()

    def item(self, index: int, width: int) -> Item:
        raise NotImplementedError

    def indexes_from(self, index: int, step: int) -> Iterable[int]:
        """The items to show, from `index` on. An item with no rows is skipped too, but only once drawn."""
        return range(max(index, 0), self.count) if step > 0 else range(min(index, self.count - 1), -1, -1)

    def landmarks(self) -> Mapping[int, Content]:
        """One cell for each item that the map should show."""
        return {}

    def opens_on_click(self, index: int) -> bool:
        return False

    def reload(self, count: int) -> None:
        """The items have changed."""
        self.count = count
        self.cursor = max(0, min(self.cursor, count - 1))
        self._items.clear()
        self._redraw()

    def go_to(self, index: int) -> None:
        """Put the cursor on an item, with a little of what precedes it in view."""
        if self.count:
            self.cursor, self.following = max(0, min(index, self.count - 1)), False
            self._top = self._shifted((self.cursor, 0), -(self.size.height // 4))
            self.reveal_cursor()

    def reveal_cursor(self) -> None:
        """Scroll no further than it takes to see the cursor."""
        self._reveal = True
        self._moved()

    def in_view(self) -> list[int]:
        return list(dict.fromkeys(index for index, _ in self._places()))

    def action_move(self, step: int) -> None:
        view = self._places()
        if not view:
            return
        edge = view[-1] if step > 0 else view[0]
        cut_off = edge[0] == self.cursor and self._shifted(edge, step)[0] == self.cursor
        if not self.has_cursor or (cut_off and self._shifted(edge, step) != edge):
            self._scroll(step)
            return
        target = next(self._shown_from(self.cursor + step, step), None)
        self.following = self.can_follow and target is None and step > 0
        self.cursor, self._reveal = self.cursor if target is None else target, True
        self._moved()

    def action_page(self, step: int) -> None:
        self._scroll(step * max(1, self.size.height - 2))

    def action_top(self) -> None:
        self.go_to(next(self._shown_from(0, 1), 0))

    def action_end(self) -> None:
        self.following = self.can_follow
        self._top, self.cursor = self._last_top(), next(self._shown_from(self.count - 1, -1), 0)
        self._moved()

    def action_choose(self) -> None:
        if self.has_cursor and self._places():
            self.post_message(self.Chosen(self, self.cursor))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self._scroll(_WHEEL)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self._scroll(-_WHEEL)

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # a double click would select the whole list
        view = self._places()
        if event.x >= self.size.width - 1 and self._map:
            band = range(*(row * self.count // self.size.height for row in (event.y, event.y + 1)))
            self.go_to(next((index for index in self.landmarks() if index in band), band.start))
        elif self.has_cursor and event.y < len(view) and not self.text_selection:
            self.cursor, self.following = view[event.y][0], False
            self._moved()
            if event.chain > 1 or self.opens_on_click(self.cursor):
                self.action_choose()

    def on_resize(self) -> None:
        self._reveal = self.has_cursor
        self._redraw()

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        view = self._places()
        if not view:
            return None
        first = selection.start.y if selection.start else view[0][0]
        last = selection.end.y if selection.end else view[-1][0]
        texts = []
        for index in range(max(0, first), min(last + 1, self.count)):
            if (span := selection.get_span(index)) and (text := self._item(index).text):
                texts.append(text[span[0] : None if span[1] < 0 else span[1]])
        return "\n".join(texts), "\n"

    def render_lines(self, crop: Region) -> list[Strip]:
        """Drawn rows are cached until the theme or the width changes."""
        look = self.visual_style, self.app.theme, self.size.width
        if look != self._look:
            self._look = look
            self._strips.clear()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        view, width = self._places(), self._laid_out_for.width
        if not view:
            lines = styles.wrap(self.empty, width - 2)
            line = lines[y - 1] if 0 < y <= len(lines) else BLANK
            return self._strip(styles.fit(Content(" ") + line, width))
        index, number = view[y] if y < len(view) else (-1, 0)
        row = self._item(index).rows[number] if index >= 0 else SPACER
        chosen = self.has_cursor and index == self.cursor and not self.following and row is not SPACER
        bar = _BARS[self.has_focus] if chosen else _SPACE
        edge = self._map[y] if y < len(self._map) else _SPACE
        parts = self._cell(bar), self._row_strip(row, index), self._cell(_SPACE), self._cell(edge)
        return Strip.join(parts).adjust_cell_length(width, self._look[0].rich_style)

    @property
    def _width(self) -> int:
        return max(styles.NARROWEST, self.size.width - _EDGES)

    def _cell(self, cell: Content) -> Strip:
        key = cell.plain, *cell.spans
        if (known := self._strips.get(key)) is None:
            known = self._strips[key] = cell, self._strip(cell)
        return known[1]

    def _row_strip(self, row: Row, index: int) -> Strip:
        span = self.text_selection.get_span(index) if self.text_selection and index >= 0 else None
        key = id(row), index, span  # the cache holds the row, so its id is not used again
        if (known := self._strips.get(key)) is None:
            body = styles.fit(row.body, self._width - row.lead.cell_length - row.tail.cell_length)
            if span:
                start = max(0, span[0] - row.at)
                end = min(len(body), len(row.body) if span[1] < 0 else span[1] - row.at)
                body = body.stylize("reverse", start, end) if start < end else body
            lead, text, tail = (
                self._strip(each.stylize_before(row.fill)) for each in (row.lead, body, row.tail)
            )
            text = text.apply_offsets(row.at, index) if index >= 0 else text
            known = self._strips[key] = row, Strip.join([lead, text, tail])
        return known[1]

    def _strip(self, content: Content) -> Strip:
        parse = self.app.stylesheet.parse_style
        pieces = content.render(self._look[0], end="", parse_style=parse) if content else ()
        return Strip(Segment(text, (style or Style()).rich_style) for text, style in pieces)

    def _item(self, index: int) -> Item:
        key = index, self._width
        item = self._items.get(key)
        if item is None:
            item = self._items[key] = self.item(*key)
        return item

    def _shown_from(self, index: int, step: int) -> Iterator[int]:
        return (each for each in self.indexes_from(index, step) if self._item(each).rows)

    def _walk(self, start: Place, step: int) -> Iterator[Place]:
        for index in self._shown_from(start[0], step):
            rows = range(len(self._item(index).rows))
            if index == start[0]:
                rows = rows[start[1] :] if step > 0 else rows[: start[1] + 1]
            yield from ((index, row) for row in rows[::step])

    def _shifted(self, start: Place, rows: int) -> Place:
        steps = zip(range(abs(rows) + 1), self._walk(start, 1 if rows > 0 else -1), strict=False)
        return [start, *(place for _, place in steps)][-1]

    def _last_top(self) -> Place:
        return self._shifted((self.count, 0), -max(1, self.size.height - 1))

    def _places(self) -> list[Place]:
        if self._view is None or self._laid_out_for != self.size:  # a paint may come before the Resize
            self._laid_out_for = self.size
            self._view = self._lay_out(self.size.height) if self.count and self.size.height else []
            self._map = self._draw_map(self._view, self.size.height)
        return self._view

    def _lay_out(self, height: int) -> list[Place]:
        def view() -> list[Place]:
            return [place for _, place in zip(range(height), self._walk(self._top, 1), strict=False)]

        if self._reveal and (rows := len(self._item(self.cursor).rows)):
            lowest = self._shifted((self.cursor, rows - 1), 1 - height)
            self._top = min(max(self._top, lowest), (self.cursor, 0))
        self._reveal = False
        places = [] if self.following else view()
        if len(places) < height:
            self._top = self._last_top()
            places = view()
        if places and (self.following or self.cursor > places[-1][0]):
            self.cursor = places[-1][0]
        elif places and self.cursor < places[0][0]:
            self.cursor = places[0][0]
        return places

    def _draw_map(self, view: list[Place], height: int) -> list[Content]:
        if not view or len(view) < height:
            return []
        at_end = self._shifted(view[-1], 1) == view[-1]
        if at_end and self._shifted(view[0], -1) == view[0]:
            return []

        def row_of(index: int, row: int = 0) -> int:
            within = row / len(self._item(index).rows) if row else 0
            return min(height - 1, int((index + within) * height / self.count))

        thumb = range(row_of(*view[0]), height if at_end else row_of(*view[-1]) + 1)
        cells = [_THUMB if row in thumb else _TRACK for row in range(height)]
        for index, mark in self.landmarks().items():
            cells[row_of(index)] = mark
        return cells

    def _scroll(self, rows: int) -> None:
        if view := self._places():
            self._top = self._shifted(view[0], rows)
            at_end = self._top >= self._last_top()
            self.following = self.can_follow and at_end and rows > 0
            self._moved()

    def _moved(self) -> None:
        self._redraw()
        self._places()
        self.post_message(self.Moved(self))

    def _redraw(self) -> None:
        self._view = None
        self.refresh()
