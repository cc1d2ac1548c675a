"""Poll a session that an agent keeps in SQLite."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from compactwatch.agents.fields import Record
from compactwatch.agents.sources.base import Item, Source, Unreadable, stamp_of
from compactwatch.errors import InputError

_LOCK_WAIT = 0.5
_RECORD_BYTES = 500  # a low guess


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


def first_value(connection: sqlite3.Connection, query: str, *parameters: object) -> Any:
    """The first column of the query's first row, or None."""
    return next((row[0] for row in connection.execute(query, parameters)), None)


def columns(connection: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}


class Store(ABC):
    """How one agent lays out one session in its database."""

    other_files: tuple[Path, ...] = ()  # further databases that `keys` reads

    @abstractmethod
    def keys(self, connection: sqlite3.Connection) -> list[Any]:
        """A key for each record, in order. A record that changes must change its key.

        A key that is a dict is the record itself, and is not loaded.
        """

    @abstractmethod
    def load(self, connection: sqlite3.Connection, key: Any) -> Record | Unreadable:
        """The record under a key."""


class Database(Source):
    """Loads only new records while the list of keys merely grows."""

    def __init__(self, path: Path, store: Store) -> None:
        self.path = path
        self._store = store
        self._keys: list[Any] = []
        self._listed: list[Any] = []  # all that the store had at the last look
        self._listed_at: object = None
        self._stamp: object = None  # of the files, when all their records had been read

    def progress(self) -> float:
        return len(self._keys) / max(1, len(self._listed))

    def skip_to_tail(self, size: int) -> bool:
        start = len(self._listed) - size // _RECORD_BYTES
        if start <= len(self._keys):
            return False
        self._keys = self._listed[:start]
        return True

    def rewritten(self) -> bool:
        stamp = self._current_stamp()
        if self._keys and stamp != self._listed_at:
            with connected(self.path) as connection:
                self._listed, self._listed_at = self._store.keys(connection), stamp
        return stamp != self._stamp and self._listed[: len(self._keys)] != self._keys

    def read(self) -> Iterator[Item]:
        stamp = self._current_stamp()
        if stamp == self._stamp:
            return
        with connected(self.path) as connection:
            if stamp != self._listed_at:
                self._listed, self._listed_at = self._store.keys(connection), stamp
            keys = self._listed
            if keys[: len(self._keys)] != self._keys:
                return  # `rewritten` will tell
            for place in range(len(self._keys), len(keys)):
                record = self._load(connection, keys[place])
                self._keys.append(keys[place])
                yield place, 0, record
        self._stamp = stamp

    def fetch(self, place: int) -> list[Record]:
        try:
            with connected(self.path) as connection:
                record = self._load(connection, self._keys[place])
        except InputError:
            return []
        return [record] if isinstance(record, dict) else []

    def _load(self, connection: sqlite3.Connection, key: object) -> Record | Unreadable:
        return key if isinstance(key, dict) else self._store.load(connection, key)

    def _current_stamp(self) -> object:
        files = self.path, *self._store.other_files
        return [stamp_of(f"{each}{log}") for each in files for log in ("", "-wal")]
