"""Tick what is to be sent, and see the exact text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import ModalScreen

from compactwatch.ui.keys import KeyBar, key
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item, Row
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.panel import Panel


class Tickable(NamedTuple):
    text: str
    ticked: bool
    section: str = ""
    note: str = ""


class ChecklistScreen(ModalScreen[list[int] | None]):
    """Returns the indexes of what was ticked. `preview` says what would come of them."""

    BINDINGS = [
        key("enter", "send", "send", show=True, priority=True),
        key("space", "tick", "tick", show=True, priority=True),
        key("a", "tick_all", "all", show=True),
        key("tab", "app.focus_next", "text", "Scroll the text"),
        key("escape,q", "dismiss", "cancel", show=True),
    ]
    DEFAULT_CSS = (
        "ChecklistScreen { background: $background; } ChecklistScreen #preview { background: $surface; }"
    )

    def __init__(
        self, title: str, items: Sequence[Tickable], preview: Callable[[list[int]], list[Content]]
    ) -> None:
        super().__init__()
        self._items, self._preview = items, preview
        self._ticked = {at for at, each in enumerate(items) if each.ticked}
        self._list: ListOf[int] = ListOf(self._draw)
        self._text: ListOf[Content] = ListOf(Item.wrapped, "preview", has_cursor=False)
        self._head = Panel(
            lambda width: [styles.title(title, f"{len(self._ticked)} of {len(items)} ticked", width)], "head"
        )

    def compose(self) -> ComposeResult:
        yield from (self._head, self._list, self._text, KeyBar())

    def on_mount(self) -> None:
        self._redraw()

    def on_rows_chosen(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        self._ticked ^= {self._list.cursor}
        self._redraw()

    def action_tick_all(self) -> None:
        self._ticked = set() if len(self._ticked) == len(self._items) else set(range(len(self._items)))
        self._redraw()

    def action_send(self) -> None:
        if self._ticked:
            self.dismiss(sorted(self._ticked))

    def _redraw(self) -> None:
        self._list.show(range(len(self._items)))
        nothing = [styles.styled("Nothing is ticked. Space ticks a row.", styles.MUTED)]
        self._text.show(self._preview(sorted(self._ticked)) if self._ticked else nothing)
        self._head.redraw()

    def _draw(self, at: int, width: int) -> Item:
        item = self._items[at]
        text = styles.line(item.text) + styles.styled(f"  {item.note}", styles.MUTED)
        rows = Item.wrapped(text, width, styles.tick_box(at in self._ticked))
        if item.section and (at == 0 or self._items[at - 1].section != item.section):
            return Item([Row(styles.section(item.section, width)), *rows.rows], rows.text)
        return rows
