"""Which messages Gemini CLI still holds, and what it means when it removes some."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from compactwatch.events import Branch, Event, Trim


class History:
    """The ids of the messages since the last compaction, in order."""

    def __init__(self) -> None:
        self.held: dict[str, int] = {}  # a mark of the text, if that may give rules; else 0
        self._shared: set[str] = set()  # whose record holds other messages too, or a compaction
        self._marks: Counter[int] = Counter()

    def add(self, id: str, words: str, alone: bool) -> None:
        self.held[id] = hash(words)
        if words:
            self._marks[hash(words)] += 1
        (self._shared.discard if alone else self._shared.add)(id)

    def holds(self, words: str) -> bool:
        return self._marks[hash(words)] > 0

    def rewind(self, id: str) -> Iterator[Event]:
        """Drop a message and all later ones."""
        later = takewhile(lambda each: each != id, reversed(self.held))
        return self.remove({id, *later} if id in self.held else set())

    def remove(self, ids: set[str]) -> Iterator[Event]:
        """Removing the newest messages is a rewind. Removing earlier ones is a trim."""
        ids = {id for id in ids if id in self.held}
        start = None
        while self.held and (id := next(reversed(self.held))) in ids and id not in self._shared:
            self._forget(start := id)
            ids.remove(id)
        if start is not None:
            yield Branch(start, before=True)
        gone = {id: self._forget(id) for id in sorted(ids)}
        # Gemini CLI also removes messages that it has just written again under new ids.
        if lost := {id for id, mark in gone.items() if mark and not self._marks[mark]}:
            nodes = tuple(id for id in gone if id not in self._shared)
            yield Trim("Old messages dropped", nodes=nodes, messages=bool(lost & self._shared))

    def _forget(self, id: str) -> int:
        mark = self.held.pop(id)
        self._marks[mark] -= 1
        return mark
