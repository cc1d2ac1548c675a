"""Search the keys of a screen, and run one."""

from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen

from compactwatch.ui.keys import KeyBar, key, keys_of, spelled
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.widgets.filter import Filter
from compactwatch.ui.widgets.lists import ListOf

_KEY = 5  # columns


class Command(NamedTuple):
    key: str
    name: str
    about: str
    owner: DOMNode
    action: str


class CommandScreen(ModalScreen[None]):
    BINDINGS = [
        key("enter", "choose", "run", show=True, priority=True),
        key("escape,ctrl+p", "dismiss", "cancel", show=True),
    ]
    DEFAULT_CSS = "CommandScreen { background: $background; }"

    def __init__(self, below: Screen[Any]) -> None:
        super().__init__()
        self._commands = [
            Command(spelled(owner, each), each.description.capitalize(), each.tooltip, owner, each.action)
            for owner, each in keys_of(below)
        ]
        theme = Command("", "Theme", "Switch between dark and light", below, "app.switch_theme")
        self._commands.append(theme)
        self._list: ListOf[Command] = ListOf(_draw, empty="No command matches.")
        self._list.can_focus = False
        self._filter = Filter(self._list, "type to search the commands")

    def compose(self) -> ComposeResult:
        yield from (self._filter, self._list, KeyBar())

    def on_mount(self) -> None:
        self._list.show(self._commands)

    def on_input_changed(self) -> None:
        found = [each for each in self._commands if self._filter.matches(f"{each.name} {each.about}")]
        self._list.show(sorted(found, key=lambda each: not self._filter.matches(each.name)))
        self._list.action_top()

    def action_choose(self) -> None:
        self._list.action_choose()

    def on_rows_chosen(self) -> None:
        if self.is_active and (command := self._list.current):
            self.dismiss()
            self.app.call_later(self.app.run_action, command.action, command.owner)


def _draw(command: Command, width: int) -> Item:
    sign = styles.fit(styles.styled(command.key, f"bold {styles.ACCENT}"), _KEY)
    return Item.of([sign + styles.joined([command.name, styles.styled(command.about, styles.MUTED)])])
