"""The search box of the transcript."""

import asyncio
from collections.abc import Iterator
from itertools import chain

from textual import work
from textual.content import Content
from textual.widgets import Input

from compactwatch.session.feed import Feed
from compactwatch.text import lowered, one_line
from compactwatch.ui.keys import key
from compactwatch.ui.render import styles
from compactwatch.ui.widgets.status import StatusLine
from compactwatch.ui.widgets.transcript import Transcript

_NARROWED = "only what the model lacks"
_PROGRESS_EVERY = 500  # entries
_AROUND = 12, 200  # characters shown before and after a match


class Search(Input):
    BINDINGS = [key("tab", "narrow", "only what the model lacks, or all", show=True)]
    DEFAULT_CSS = "Search { display: none; padding: 0 1; }"

    def __init__(self, transcript: Transcript, status: StatusLine) -> None:
        super().__init__(placeholder="search the transcript", compact=True)
        self._transcript, self._status = transcript, status
        self._words = ""
        self._narrowed = False

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)
        self._tell(_NARROWED if self._narrowed else "")

    def action_narrow(self) -> None:
        self._narrowed = not self._narrowed
        self.open()

    def close(self) -> bool:
        """True if there was anything to close."""
        was_open = self.display or bool(self._status.search)
        self.display = False
        self.workers.cancel_node(self)
        self.screen.set_focus(self._transcript)
        self._transcript.clear_passage()
        self._tell("")
        return was_open

    def on_input_submitted(self) -> None:
        self.close()
        self._words, transcript = self.value.strip(), self._transcript
        if self._words:
            self._scan(*((transcript.count - 1, -1) if transcript.following else (transcript.cursor, 1)))

    def again(self, step: int) -> None:
        if self._words:
            self._scan(self._transcript.cursor + step, step)
        else:
            self.open()

    def _tell(self, state: str) -> None:
        words = "" if self.display or not state else f"/{self._words}  "
        self._status.search = styles.line(words + state, styles.ACCENT)

    @work(exclusive=True)
    async def _scan(self, start: int, step: int) -> None:
        if not (feed := self._transcript.snapshot.feed):
            return
        steps = self._search(feed, start, step)
        while isinstance(found := await asyncio.to_thread(next, steps, None), float):
            self._tell(f"searching {found:.0%} · esc stops")
        if found and feed is self._transcript.snapshot.feed:
            self._transcript.show_entry(*found)
        missing = "not found" if feed.whole else "not in the part read so far"
        state = "n next · N previous" if found else missing
        self._tell(f"{state}{' · R restores' * bool(found)} · {_NARROWED}" if self._narrowed else state)

    def _search(self, feed: Feed, start: int, step: int) -> Iterator[tuple[int, Content] | float]:
        """Once round the entries: each that has the words, and now and then the share that is done."""
        words, count, partners = lowered(self._words), self._transcript.count, feed.session.entries.partners
        forwards = chain(range(start, count), range(start))
        backwards = chain(range(start, -1, -1), range(count - 1, start, -1))
        for done, entry in enumerate(forwards if step > 0 else backwards, 1):
            if done % _PROGRESS_EVERY == 0:
                yield done / count
            partner = partners[entry]  # a result is searched with its call
            if 0 <= partner < entry or (self._narrowed and self._transcript.is_seen(entry)):
                continue
            for text in map(feed.text, (entry, partner) if partner >= 0 else (entry,)):
                if (at := lowered(text).find(words)) >= 0:
                    yield entry, _passage(text, at, len(words))


def _passage(text: str, at: int, length: int) -> Content:
    before, after = text[max(0, at - _AROUND[0]) : at], text[at + length : at + length + _AROUND[1]]
    return Content.assemble(
        styles.styled(f"↳ …{one_line(before + '.')[:-1]}", styles.ACCENT),
        styles.line(text[at : at + length], "reverse"),
        styles.styled(one_line("." + after)[1:], styles.ACCENT),
    )
