"""Lay a chat out in order. Cursor stores states, not a log: the newest root, and an archive per summary."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from compactwatch.agents.cursor import blobs
from compactwatch.agents.cursor.blobs import Archive, Root

_NO_ARCHIVE = Archive([], "", b"")
_OPENING = 3  # messages: the system prompt, the rules and the last prompt


class StoredMessage(NamedTuple):
    id: bytes
    copy: bool  # a summarization kept it
    stored: bool  # a blob that arrives late changes the key


class Size(NamedTuple):
    used: int
    window: int


class Summarized(NamedTuple):
    archive: bytes
    stored: bool
    watched: bool  # the states around it are known, so the next size is the one right after it


class _PastRoot(NamedTuple):
    """What is remembered of an earlier root."""

    length: int
    last: bytes
    size: Size
    fresh: bool  # its size was counted since the last summarization


class History:
    """Earlier roots, where there are any, add the past sizes and what each summarization kept."""

    def __init__(self) -> None:
        self._past: dict[tuple[bytes, ...], dict[_PastRoot, None]] = {}  # by the archives of their cycle
        self._newest: dict[tuple[bytes, ...], Root] = {}
        self._archives: dict[bytes, Archive] = {}
        self._stored: set[bytes] = set()

    def note(self, root: Root, live: bool = False) -> None:
        if root.length:
            self._past.setdefault(root.archives, {})[_past_root(root)] = None
            if live or root.length >= self._newest.get(root.archives, root).length:
                self._newest[root.archives] = root

    def keys(
        self, live: Root, blob: Callable[[bytes], bytes | None], is_preamble: Callable[[bytes], bool]
    ) -> Iterator[StoredMessage | Size | Summarized]:
        self.note(live, live=True)
        archives = [self._archive(id, blob) for id in live.archives]
        preamble = [id for id in blobs.ids(live.packed)[:2] if is_preamble(id)]
        earlier: list[bytes] = []  # the messages of the cycle before
        size, watched = None, False
        for number, closing in enumerate([*archives, None]):
            cycle, summary = live.archives[:number], archives[number - 1].message if number else None
            if number:
                yield Summarized(cycle[-1], cycle[-1] in self._archives, watched)
            messages = self._known(cycle, closing) if closing else blobs.ids(live.packed)
            watched = messages is not None
            if messages is None:
                replaced = (closing or _NO_ARCHIVE).replaced
                messages = replaced if replaced and is_preamble(replaced[0]) else [*preamble, *replaced]
            sizes = self._sizes(cycle, messages, size, live if closing is None else None)
            kept = _kept(earlier, archives[number - 1], messages) if number else Counter()
            for length, id in enumerate(messages, 1):
                if id != summary:
                    yield StoredMessage(id, kept[id] > 0, self._is_stored(id, blob))
                    kept[id] -= 1
                for size in sizes.get(length, ()):
                    yield size
            earlier = messages

    def _known(self, cycle: tuple[bytes, ...], closing: Archive) -> list[bytes] | None:
        """The messages of a finished cycle, if a root shows all that its summarization replaced."""
        messages = blobs.ids(self._newest[cycle].packed) if cycle in self._newest else []
        return messages if messages and set(closing.replaced) <= set(messages) else None

    def _sizes(
        self, cycle: tuple[bytes, ...], messages: list[bytes], before: Size | None, live: Root | None
    ) -> dict[int, list[Size]]:
        """By the number of messages at the time. Cursor carries the old size over a summarization."""
        roots = [*self._past.get(cycle, ()), *([_past_root(live)] if live else [])]
        sizes: dict[int, list[Size]] = {}
        for length, last, size, fresh in sorted(roots, key=lambda each: each.length):
            on_this_branch = messages[length - 1 : length] == [last]
            if on_this_branch and fresh and size != before:
                sizes.setdefault(length, []).append(size)
                before = size
        return sizes

    def _archive(self, id: bytes, blob: Callable[[bytes], bytes | None]) -> Archive:
        if id not in self._archives and (data := blob(id)) is not None:
            with suppress(ValueError):
                self._archives[id] = blobs.archive(data)
        return self._archives.get(id, _NO_ARCHIVE)

    def _is_stored(self, id: bytes, blob: Callable[[bytes], bytes | None]) -> bool:
        if id not in self._stored and blob(id) is not None:
            self._stored.add(id)
        return id in self._stored


def _kept(earlier: list[bytes], archive: Archive, messages: list[bytes]) -> Counter[bytes]:
    """What was not archived, and the last prompt: that is archived, and also stays, ahead of the summary."""
    opening = messages[: messages.index(archive.message) if archive.message in messages else _OPENING]
    return (Counter(earlier) - Counter(archive.replaced)) | (Counter(opening) & Counter(earlier))


def _past_root(root: Root) -> _PastRoot:
    fresh = not root.archives or root.length != root.length_when_summarized
    return _PastRoot(root.length, root.last, Size(root.used, root.window), fresh)
