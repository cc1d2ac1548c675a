"""Which messages Gemini CLI still holds, and what it means when it removes some."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from compactwatch.events import Branch, Event, Trim


class _Held(NamedTuple):
    mark: int  # of its text, if that may give rules; else 0
    alone: bool  # its record can be abandoned with it: that holds no other message, and no compaction


class History:
    """The ids of the messages since the last compaction, in order."""

    def __init__(self) -> None:
        self._held: dict[str, _Held] = {}
        self._marks: Counter[int] = Counter()

    def __contains__(self, id: str) -> bool:
        return id in self._held

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def add(self, id: str, words: str, alone: bool) -> None:
        self._held[id] = held = _Held(hash(words), alone)
        self._marks[held.mark] += 1

    def holds(self, words: str) -> bool:
        return self._marks[hash(words)] > 0

    def clear(self) -> None:
        self._held.clear()
        self._marks.clear()

    def rewind(self, id: str) -> Iterator[Event]:
        """Drop a message and all later ones."""
        later = set()
        for each in reversed(self._held) if id in self._held else ():
            later.add(each)
            if each == id:
                break
        return self.remove(later)

    def remove(self, ids: set[str]) -> Iterator[Event]:
        """Removing the newest messages is a rewind. Removing earlier ones is a trim."""
        ids = {id for id in ids if id in self._held}
        start = None
        while self._held and (id := next(reversed(self._held))) in ids and self._held[id].alone:
            self._forget(start := id)
            ids.remove(id)
        if start is not None:
            yield Branch(start, before=True)
        gone = {id: self._forget(id) for id in sorted(ids)}
        # Gemini CLI also removes messages that it has just written again under new ids.
        if lost := [held for held in gone.values() if held.mark and not self._marks[held.mark]]:
            nodes = tuple(id for id, held in gone.items() if held.alone)
            yield Trim("Old messages dropped", nodes=nodes, messages=not all(held.alone for held in lost))

    def _forget(self, id: str) -> _Held:
        held = self._held.pop(id)
        self._marks[held.mark] -= 1
        return held
