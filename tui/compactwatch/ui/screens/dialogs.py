"""Ask before sending, and ask for a rule's text."""

from typing import NamedTuple

from textual import widgets  # loads its TextArea on first use, which is after the first screen
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from compactwatch.audit.verdicts import MOST_TYPED
from compactwatch.monitor.sending.progress import Proposal
from compactwatch.text import clean, one_line
from compactwatch.ui.keys import KeyBar, key
from compactwatch.ui.render import styles


class Dialog(Vertical):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.border_title = Content(title)


class SendDialog(ModalScreen[Proposal | None]):
    """Shows where the order would go and what would be typed. Returns the proposal, perhaps edited."""

    BINDINGS = [
        key("enter", "send", "send", priority=True, show=True),
        key("escape", "dismiss", "cancel", show=True),
    ]

    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self._proposal = proposal
        self._editor = widgets.TextArea(proposal.order.text, compact=True) if proposal.editable else None

    def compose(self) -> ComposeResult:
        order, route = self._proposal.order, self._proposal.route
        with (
            Dialog("Compact now?" if order.kind == "compact" else "Give it back?"),
            VerticalScroll(can_focus=False),
        ):
            yield Static(styles.line(f"To {route.name}" if route else "To the clipboard", "bold"))
            if route and route.needs_consent:
                yield Static(
                    styles.styled("We can't be sure that this is the agent's prompt. Check it:", styles.WARN)
                )
                yield Static(Content(clean(route.preview()) or "(blank)"), classes="quoted")
            yield Static(styles.styled("Will send:", "bold") + " " + styles.line(order.command))
            if self._editor or order.text:
                yield self._editor or Static(Content(order.text))
            if order.omission:
                yield Static(styles.line(order.omission, styles.WARN))
        yield KeyBar()

    def action_send(self) -> None:
        order = self._proposal.order
        text = one_line(self._editor.text) if self._editor else order.text
        if len(text) > MOST_TYPED:
            self.notify(
                f"That is {len(text):,} characters; the most we send is {MOST_TYPED:,}.", severity="error"
            )
        else:
            self.dismiss(self._proposal._replace(order=order.seen_as(text)))


class NewPin(NamedTuple):
    text: str
    project: bool


class PinDialog(ModalScreen[NewPin | None]):
    BINDINGS = [
        key("enter", "pin", "pin", show=True, priority=True),
        key("tab", "switch_reach", "session or project", show=True, priority=True),
        key("escape", "dismiss", "cancel", show=True),
    ]

    def __init__(self, text: str, project: bool, *, has_project: bool) -> None:
        super().__init__()
        self._editor = widgets.TextArea(clean(text[: 4 * MOST_TYPED]).strip(), compact=True)
        self._project, self._has_project = project, has_project
        self._reach = Static(self._reach_line())

    def compose(self) -> ComposeResult:
        with Dialog("Pin a rule"):
            explanation = "It is checked at every compaction, and restored in exactly these words."
            yield from (Static(explanation, classes="explanation"), self._editor, self._reach)
        yield KeyBar()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "switch_reach" or self._has_project

    def action_switch_reach(self) -> None:
        self._project = not self._project
        self._reach.update(self._reach_line())

    def action_pin(self) -> None:
        text = self._editor.text.strip()
        if len(text) > MOST_TYPED // 2:
            self.notify(f"Cut it down to the rule: at most {MOST_TYPED // 2:,} characters.", severity="error")
        else:
            self.dismiss(NewPin(text, self._project) if text else None)

    def _reach_line(self) -> Content:
        reach = "every session of this project" if self._project else "this session"
        return Content.assemble("For ", (reach, f"bold {styles.ACCENT}"))


class ChangeDialog(ModalScreen[bool]):
    """Shows a change to one of the user's files as a diff. Returns whether to make it."""

    BINDINGS = [
        key("enter", "dismiss(True)", "make the change", show=True, priority=True),
        key("escape,q", "dismiss(False)", "cancel", show=True),
    ]

    def __init__(self, title: str, about: str, diff: str) -> None:
        super().__init__()
        self._title, self._about, self._diff = title, about, diff

    def compose(self) -> ComposeResult:
        colours = {"+": styles.GOOD, "-": styles.BAD}
        lines = (
            styles.styled(each, colours.get(each[:1], styles.MUTED)) for each in clean(self._diff).split("\n")
        )
        with Dialog(one_line(self._title)), VerticalScroll():
            yield Static(styles.line(self._about))
            yield Static(Content("\n").join(lines), classes="quoted")
        yield KeyBar()
