"""What the diff and the list of standing rules share: rows with a cursor, and the keys that act on one."""

from compactwatch.audit.verdicts import Finding
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports.sections import Fold, Row, Section
from compactwatch.ui.keys import REMIND, WRITE_DOWN, key
from compactwatch.ui.render.items import Item
from compactwatch.ui.render.sections import Line, lines_of
from compactwatch.ui.screens.base import Page
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.rows import Rows

RULE_KEYS = [
    REMIND,
    key("p", "pin", "pin", "Make this row, or any text, a rule", show=True),
    key("x", "dismiss_rule", "dismiss", "This is not a rule: stop checking it", show=True),
    key("u", "undismiss", "undo", "Bring back the rule that was dismissed last"),
    WRITE_DOWN,
]


class RuleList(Page):
    """Subclasses set the sections, and draw a line of them."""

    def __init__(self, session: WatchedSession) -> None:
        super().__init__(session)
        self.rows: ListOf[Line] = ListOf(self.draw, empty="Reading the session…")
        self.body = [self.rows]
        self.sections: list[Section] = []
        self.opened: set[str] = set()  # folds, by name

    def draw(self, line: Line, width: int) -> Item:
        raise NotImplementedError

    @property
    def row(self) -> Row | None:
        """The row under the cursor."""
        line = self.rows.current
        return line.part if line and isinstance(line.part, Row) else None

    def relist(self) -> None:
        self.rows.show(lines_of(self.sections, self.opened))
        self.refresh_bindings()

    def chosen_text(self) -> str:
        return self.row.words if self.row else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("dismiss_rule", "write_down"):
            return self.row is not None and isinstance(self.row.finding, Finding)
        return super().check_action(action, parameters)

    def on_rows_moved(self) -> None:
        self.refresh_bindings()

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        match self.rows.things[chosen.index].part if chosen.rows is self.rows else None:
            case Fold(name):
                self.opened ^= {name}
                self.relist()
            case Row(entry=int(entry)):
                self.go_to(entry)
            case Row(finding=Finding()):
                self.say("This rule was not said in the session.")

    def action_dismiss_rule(self) -> None:
        text = self.chosen_text()
        self.change_pins(lambda pins: pins.dismiss(text), "dismissed; u brings it back")

    def action_undismiss(self) -> None:
        self.change_pins(lambda pins: pins.undo_dismissal(), "")
