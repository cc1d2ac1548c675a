"""The session's entries, with a marker at each compaction."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice

from textual import work
from textual.cache import LRUCache
from textual.content import Content

from compactwatch.events import Kind
from compactwatch.monitor.preferences import prefers_quiet, remember_quiet
from compactwatch.monitor.snapshot import ShownCompaction, Snapshot
from compactwatch.session.feed import Feed
from compactwatch.session.session import Session
from compactwatch.ui.keys import key
from compactwatch.ui.render import calls, entries, markdown, marker, remarks, styles
from compactwatch.ui.render.items import SPACER, Item, Row
from compactwatch.ui.widgets.folds import Folds
from compactwatch.ui.widgets.rows import Rows

_QUIET_ROWS = 12  # of one message
_ALL_QUIET = (
    "Nothing for the quiet view yet: it shows your messages, compactions and flagged calls. v shows all."
)


class Transcript(Rows):
    BINDINGS = [
        key("v", "quiet(True)", "quiet", "Only your messages, compactions and flagged calls", show=True),
        key("v", "quiet(False)", "show all", "Leave the quiet view", show=True),
        key("z", "fold", "fold", "Fold or unfold the run of calls at the cursor"),
        key(
            "e",
            "earlier",
            "earlier failure",
            "Go to the call that failed in the same way before a compaction",
        ),
    ]
    can_follow = True

    def __init__(self, say: Callable[[str, str], None]) -> None:
        super().__init__()
        self._say = say
        self.snapshot = Snapshot()
        self.markers: dict[int, ShownCompaction] = {}
        self.unread = 0  # items that came while it wasn't following
        self.quiet = prefers_quiet()
        self._folds = Folds(Session(), lambda _: False)
        self._carried: set[int] = set()
        self._drawn: LRUCache[Hashable, Item] = LRUCache(1000)  # kept across snapshots
        self._visited: int | None = None  # an entry that was jumped to, and shows in any view
        self._passage = styles.BLANK  # what a search found in that entry

    @property
    def place(self) -> int:
        """The cursor's entry or, while following, the place after the last entry."""
        return self.snapshot.count if self.following else self.cursor

    def show(self, snapshot: Snapshot) -> None:
        old, self.snapshot, feed = self.snapshot, snapshot, snapshot.feed
        self.markers = {each.compaction.entry: each for each in snapshot.markers}
        self._carried = set(snapshot.context.carried)
        if self.quiet and snapshot.count:
            self.empty = Content(_ALL_QUIET)
        if feed is old.feed:
            self._rebuild()
            news = islice(self.indexes_from(old.count, 1), 10_000)
            self.unread = 0 if self.following else self.unread + sum(1 for _ in news)
            return
        self._drawn.clear()
        self._visited, self.unread = None, 0
        if feed:
            self._folds = Folds(feed.session, lambda call: bool(calls.refusal(feed, call)))
            self.call_after_refresh(self._load_markdown)
        same = old.feed and feed and old.count and old.feed.located[:2] == feed.located[:2]
        place = old.feed.session.entries.places[self.cursor] if old.feed and same else None
        self._rebuild()
        if feed and place is not None and not self.following:
            self._go_near(feed.session.entries.at_place(place))  # the whole session has replaced its tail
        else:
            self.following = True

    def show_entry(self, entry: int, passage: Content = styles.BLANK) -> None:
        """Go to an entry, folded or not. `passage` is shown below it."""
        partner = self.snapshot.feed.session.entries.partners[entry] if self.snapshot.feed else -1
        self._visited, self._passage = partner if 0 <= partner < entry else entry, passage
        self._rebuild()
        self.go_to(self._visited)

    def clear_passage(self) -> None:
        self._passage = styles.BLANK
        self._rebuild()

    def is_seen(self, entry: int) -> bool:
        """Whether the model still gets the entry."""
        feed = self.snapshot.feed
        if feed is None or not (entry >= self.snapshot.context.span.start or entry in self._carried):
            return False
        session = feed.session
        call = feed.message(entry) if session.trimmed and session.entries.kinds[entry] == Kind.CALL else None
        return session.is_live(entry) and not (call and call.call in session.trimmed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "quiet" or parameters != (self.quiet,)

    def action_quiet(self, quiet: bool) -> None:
        self.quiet, self._visited = quiet, None
        self.empty = Content(_ALL_QUIET) if quiet and self.count else self.empty
        self._rebuild()
        self.refresh_bindings()
        if self.following:
            self.action_end()
        else:
            self._go_near(self.cursor)
        try:
            remember_quiet(quiet)
        except OSError as error:
            self._say(f"This view won't be remembered: {error}", styles.WARN)

    def action_fold(self) -> None:
        if self.count and not self.quiet:
            self._folds.toggle(self.cursor)
            self._visited, self.following = None, False
            self._rebuild()
            self.cursor = (self._folds.folded_with(self.cursor) or [self.cursor])[0]
            self.reveal_cursor()

    def action_earlier(self) -> None:
        """Go to the first failure of the call under the cursor, or else of the nearest call before that."""
        if calls := [at for at in self.snapshot.failed_again if at <= self.cursor]:
            self.show_entry(self.snapshot.failed_again[max(calls)].earlier)
        else:
            self._say("no call up to here failed as one did before a compaction", "")

    def action_choose(self) -> None:
        if self.count and self._folds.folded_with(self.cursor):
            self.action_fold()
        else:
            super().action_choose()

    def indexes_from(self, index: int, step: int) -> Iterable[int]:
        return self._folds.shown_from(index, step)

    def opens_on_click(self, index: int) -> bool:
        return index in self.markers or bool(self._folds.folded_with(index))

    def landmarks(self) -> Mapping[int, Content]:
        diamonds = {style: styles.styled("◆", style) for style in (styles.BAD, styles.ACCENT)}
        lost, touched = styles.styled("!", f"bold {styles.BAD}"), styles.styled("!", styles.WARN)
        flagged = self.snapshot.flagged
        return (
            {entry: touched for entry, each in flagged.items() if not each.lost}
            | {entry: diamonds[marker.colour(each)] for entry, each in self.markers.items()}
            | {entry: lost for entry, each in flagged.items() if each.lost}
        )

    def item(self, index: int, width: int) -> Item:
        snapshot, feed = self.snapshot, self.snapshot.feed
        assert feed
        kind = feed.session.entries.kinds[index]
        if index in self.markers:
            rows, text = marker.draw(self.markers[index], snapshot, width)
            return Item([SPACER, *rows] if index else rows, text)
        if kind == Kind.COMPACTION:
            return Item.of([styles.styled("┄┄ a compaction that was rewound", styles.MUTED)])
        folded = self._folds.folded_with(index)
        if folded and index != folded[0]:
            return Item([])
        rows, text = self._entry(feed, index, folded, width)
        rows = [*rows, *remarks.draw(index, snapshot, width)]
        if index == self._visited and self._passage:
            indent = Content(" " * entries.margin(width))
            rows.append(Row(styles.BLANK, styles.fit(indent + self._passage, width)))
        return Item([SPACER, *rows] if kind == Kind.USER and index else rows, text)

    def _entry(self, feed: Feed, index: int, folded: tuple[int, ...], width: int) -> Item:
        most = None if self._folds.ends_turn(index) else _QUIET_ROWS if self.quiet else entries.PROSE_ROWS
        is_faded = not self.quiet and not self.is_seen(index)  # the quiet view says in words what went
        state = remarks.state(index, self.snapshot)
        results = tuple(feed.session.entries.partners[at] for at in folded or [index])
        look = index, width, results, folded, most, is_faded, state.plain, markdown.is_loaded()
        if (item := self._drawn.get(look)) is None:
            if folded:
                item = entries.draw_fold(feed.session, folded, width)
            else:
                item = entries.draw(feed, index, width, most, state)
            item = self._drawn[look] = item.stylized(styles.FADED) if is_faded else item
        return item

    def _rebuild(self) -> None:
        snapshot = self.snapshot
        marked = [*self.markers, *snapshot.flagged, *snapshot.given, *snapshot.failed_again]
        visited = [] if self._visited is None else [self._visited]
        self._folds.update(snapshot.count, [*marked, *visited], self.quiet)
        self.reload(snapshot.count)

    def _go_near(self, entry: int) -> None:
        shown = (next(iter(self.indexes_from(entry, step)), None) for step in (-1, 1))
        self.go_to(next((each for each in shown if each is not None), 0))

    @work
    async def _load_markdown(self) -> None:
        """The parser is slow to import, so the first screen is drawn without it."""
        if not markdown.is_loaded():
            await asyncio.to_thread(markdown.parser)
            self._rebuild()
