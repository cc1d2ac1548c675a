"""Every key of the screen that it was opened from, and what the signs mean."""

from collections.abc import Iterator

from textual.content import Content
from textual.screen import Screen

from compactwatch.monitor.watched import WatchedSession
from compactwatch.ui.keys import BACK, REMIND, key, keys_of, spelled
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.screens.base import Page
from compactwatch.ui.widgets.lists import ListOf

_WORDS = {
    "compaction": "the agent replaces its context with a summary",
    "turn": "your message, with the agent's work and answer",
    "rule": "a lasting order, such as “never push to main”",
    "pin": "any text that you have made a rule",
    "recap": "what a compaction lost, sent back to the agent",
    "handoff": "what a fresh session needs to carry on",
    "hooks": "make the agent fetch the recap by itself",
    "guard": "repeats your rules before a destructive call",
}
_SIGNS = [
    ("✗", styles.BAD, "lost: the model no longer has it"),
    ("≠", styles.BAD, "contradicted: the summary says otherwise"),
    ("≈", styles.WARN, "a rule weakened; a turn retold in other words"),
    ("?", styles.ACCENT, "unknown: the session doesn't tell"),
    ("✓", styles.GOOD, "kept: the model still has it; done"),
    ("↻", styles.GOOD, "re-sent by the agent, or restored by a recap"),
    ("○", styles.WARN, "a rule that the agent was never told"),
    ("↺", styles.WARN, "said or done again after a compaction"),
    ("marked", f"underline {styles.BAD}", "gone: a detail that the model no longer has"),
    ("!", styles.BAD, "an alert, or a call that touches a rule"),
    ("◆ ━", styles.ACCENT, "a compaction"),
    ("┄", "", "output cut with no summary; a rewind"),
    ("faded", styles.FADED, "the model no longer sees it"),
    ("~", "", "an estimate"),
    ("█ ░", "", "the context: used, and free"),
    ("╎ ▲", styles.WARN, "the warn level, and past it; a large entry"),
    ("│ ■", styles.BAD, "the hard level, and past it; a stopped call"),
    ("┃", "", "where the agent compacts by itself"),
    ("▁▂▃▄▅▆▇", styles.ACCENT, "the context's size over the session"),
    ("● ○ ◐", "", "working, idle, being read; ● also the agent's words"),
    ("→", "", "became; sent; news of another agent"),
    ("▸ ▾", "", "folded, and open"),
    ("↵ ⋯", "", "a line break, or more to open; lines left out"),
    ("↳", "", "which session; what a search found"),
    ("+ −", "", "lines added and removed"),
    ("☑ ☐", "", "ticked, and not"),
]
_MOVING = {
    "j k ↓ ↑": "move",
    "space pgup": "page",
    "g G": "top, end",
    "enter": "open",
    "ctrl+p": "all commands",
}
_KEY = 11  # columns


class HelpScreen(Page):
    BINDINGS = [BACK, key("question_mark", "back", "back")]

    def __init__(self, session: WatchedSession, below: Screen[object]) -> None:
        super().__init__(session)
        keys = [each for _, each in keys_of(below)]
        worth_knowing = REMIND in type(below).BINDINGS and REMIND not in keys
        self._keys = [*keys, REMIND] if worth_knowing else keys
        self._legend: ListOf[tuple[Content, Content]] = ListOf(
            lambda pair, width: Item.wrapped(pair[1], width, pair[0]), has_cursor=False
        )
        self.body = [self._legend]

    def on_mount(self) -> None:
        self._legend.show(list(self._lines()))

    def _lines(self) -> Iterator[tuple[Content, Content]]:
        def pair(sign: str, text: str, style: str = f"bold {styles.ACCENT}") -> tuple[Content, Content]:
            return styles.fit(styles.styled(sign, style), _KEY), Content(text)

        yield styles.BLANK, styles.styled("Keys", "bold")
        for each in self._keys:
            yield pair(spelled(self, each), each.tooltip or each.description.capitalize())
        yield from (pair(keys, text.capitalize()) for keys, text in _MOVING.items())
        yield styles.BLANK, styles.styled("\nWords", "bold")
        yield from (pair(word, text, "bold") for word, text in _WORDS.items())
        yield styles.BLANK, styles.styled("\nSigns", "bold")
        yield from (pair(sign, text, style) for sign, style, text in _SIGNS)
