"""Poll a session that an agent keeps in SQLite."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from compactwatch.errors import InputError
from compactwatch.sources.base import Item, Record, Source, Unreadable

_LOCK_WAIT = 0.5


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """A read-only view of the database at one moment, or an InputError that says why not."""
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True, timeout=_LOCK_WAIT)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"can't read the store {path}: {error}") from None


class Store(ABC):
    """How one agent lays out one session in its database."""

    @abstractmethod
    def keys(self, connection: sqlite3.Connection) -> list[Hashable]:
        """A key for each record, in order. A record that changes must change its key."""

    @abstractmethod
    def load(self, connection: sqlite3.Connection, key: Hashable) -> Record | Unreadable:
        """The record under a key."""


class Database(Source):
    """Loads only new records while the list of keys merely grows."""

    def __init__(self, path: Path, store: Store) -> None:
        self.path = path
        self._store = store
        self._keys: list[Hashable] = []
        self._total = 0
        self._stamp: object = None  # of the files, when all their records had been read

    def progress(self) -> float:
        return len(self._keys) / max(1, self._total)

    def rewritten(self) -> bool:
        if not self._keys or self._stamp == self._current_stamp():
            return False
        with connected(self.path) as connection:
            return self._store.keys(connection)[: len(self._keys)] != self._keys

    def read(self) -> Iterator[Item]:
        stamp = self._current_stamp()
        if stamp == self._stamp:
            return
        with connected(self.path) as connection:
            keys = self._store.keys(connection)
            if keys[: len(self._keys)] != self._keys:
                return  # `rewritten` will tell
            self._total = len(keys)
            for place in range(len(self._keys), len(keys)):
                record = self._store.load(connection, keys[place])
                self._keys.append(keys[place])
                yield place, 0, record
        self._stamp = stamp

    def fetch(self, place: int) -> list[Record]:
        try:
            with connected(self.path) as connection:
                record = self._store.load(connection, self._keys[place])
        except InputError:
            return []
        return [record] if isinstance(record, dict) else []

    def _current_stamp(self) -> object:
        stamps: list[object] = []
        for path in (self.path, Path(f"{self.path}-wal")):
            try:
                status = path.stat()
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
            except OSError:
                stamps.append(None)
        return stamps
