"""Open any agent's session."""

from textual.content import Content

from compactwatch.monitor.catalog import Card, Catalog
from compactwatch.monitor.snapshot import project_name
from compactwatch.monitor.watched import WatchedSession
from compactwatch.reports import phrases
from compactwatch.text import plural, span
from compactwatch.ui.keys import key
from compactwatch.ui.render import styles
from compactwatch.ui.render.items import Item
from compactwatch.ui.screens.base import Page, SessionWanted
from compactwatch.ui.widgets.filter import Filter
from compactwatch.ui.widgets.lists import ListOf
from compactwatch.ui.widgets.rows import Rows

_REFRESH = 0.1


def card_title(card: Card) -> Content:
    located = card.listing.located
    project = project_name(located.cwd) if located.cwd else located.path.parent.name[-24:]
    title = ("subagent: " if card.listing.subagent else "") + (located.title or located.path.stem)
    return styles.joined([styles.line(project, "bold", 24), styles.line(title)])


class PickerScreen(Page):
    BINDINGS = [
        key("enter", "choose", "open", priority=True, show=True),
        key("escape", "back", "back", show=True),
    ]

    def __init__(self, session: WatchedSession) -> None:
        super().__init__(session)
        self.cards: ListOf[Card] = ListOf(self._card)
        self._filter = Filter(self.cards, "type to filter by project, title or agent")
        self._catalog = Catalog(session.settings)
        self.body = [self._filter, self.cards]

    def on_mount(self) -> None:
        self.cards.can_focus = False
        self.set_interval(_REFRESH, self._fill)

    def on_unmount(self) -> None:
        self._catalog.stop()

    def on_input_changed(self) -> None:
        self._fill(anyway=True)
        self.cards.action_top()

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        self.post_message(SessionWanted(located=self.cards.things[chosen.index].listing.located))

    def on_rows_moved(self) -> None:
        self._catalog.want(self.cards.things[at] for at in self.cards.in_view())

    def action_choose(self) -> None:
        self.cards.action_choose()

    def _fill(self, anyway: bool = False) -> None:
        changed, cards = self._catalog.has_changed(), self._catalog.cards
        if not (changed or anyway) or cards is None:
            return
        none_found = f"No sessions were found. Looked in {', '.join(self._catalog.looked_in)}."
        self.cards.empty = styles.line("Nothing matches." if cards else none_found)
        self.cards.show([card for card in cards if self._filter.matches(words_of(card))])
        self.head.redraw()
        if any(self.cards.things[at].markers is None for at in self.cards.in_view()):
            self.on_rows_moved()

    def heading(self, width: int) -> list[Content]:
        cards = self._catalog.cards
        left = sum(not card.described for card in cards or ())
        count = plural(self.cards.count, "session") + (f" · reading {left}" if left else "")
        return [styles.title("Open a session", "looking…" if cards is None else count, width)]

    def _card(self, card: Card, width: int) -> Item:
        listing = card.listing
        age = span(self.session.clock() - listing.updated)
        facts = [styles.styled(f"{listing.agent.title} · {age} ago", styles.MUTED)]
        if listing.problem:
            facts.append(styles.line(listing.problem.replace(f"{listing.located.path} ", ""), styles.WARN))
        elif card.budget and card.markers is not None:
            facts.append(styles.styled(phrases.fill(card.budget), styles.LEVELS[card.budget.level]))
            if count := len(card.markers):
                words = plural(count, "compaction") if width >= styles.NARROW else f"◆{count}"
                facts.append(styles.styled(words, styles.ACCENT))
        return Item.of([styles.fit(card_title(card), width), Content("  ") + styles.joined(facts)])


def words_of(card: Card) -> str:
    """What a filter searches."""
    agent, located = card.listing.agent, card.listing.located
    about = agent.name, agent.title, located.cwd or located.path.parent.name, located.path.name, located.title
    return " ".join(filter(None, about))
