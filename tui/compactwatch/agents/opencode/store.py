"""One session in opencode.db. The same file holds credentials, so only three tables are ever read."""

import json
from collections.abc import Hashable
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from compactwatch.agents.base import Located
from compactwatch.agents.fields import mapping, string
from compactwatch.errors import InputError
from compactwatch.sources.base import Record, Unreadable
from compactwatch.sources.database import Store

_LAYOUT = {
    "session": {"id", "parent_id", "directory", "title", "version", "revert", "time_updated"},
    "message": {"id", "session_id", "time_created", "time_updated", "data"},
    "part": {"id", "message_id", "time_updated", "data"},
}
_MESSAGES = """
    SELECT message.id, message.time_updated, count(part.id), max(part.time_updated)
    FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? GROUP BY message.id ORDER BY message.time_created, message.id
"""


def sessions_in(path: Path, connection: Connection) -> list[Located] | None:
    """The operator's sessions come before subagents', so that a subagent's is never the default."""
    for table, columns in _LAYOUT.items():
        if not columns <= {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}:
            return None
    rows = connection.execute(
        "SELECT id, CAST(time_updated AS REAL) / 1000, directory, title FROM session"
        " ORDER BY parent_id IS NOT NULL, time_updated DESC"
    )
    return [
        Located(path, string(id), time, string(cwd) or None, string(title) or None)
        for id, time, cwd, title in rows
    ]


class _Header(NamedTuple):
    id: str
    parent: object
    directory: object
    title: object
    version: object


class _Version(NamedTuple):
    id: str
    written: object
    parts: int
    parts_written: object


class _Progress(NamedTuple):
    written: object
    reply: bool
    complete: bool


class Messages(Store):
    """A header, then each message with its parts. A reply is rewritten as it streams, so it waits its end."""

    def __init__(self, session: str) -> None:
        self._session = session
        self._progress: dict[str, _Progress] = {}

    def keys(self, connection: Connection) -> list[Hashable]:
        row = connection.execute(
            "SELECT id, parent_id, directory, title, version, revert FROM session WHERE id = ?",
            (self._session,),
        ).fetchone()
        if row is None:
            raise InputError(f"OpenCode's session {self._session} has been deleted")
        undone = _parsed(row[-1]).get("messageID")  # /undo deletes nothing until the next prompt
        keys: list[Hashable] = [_Header(*row[:-1])]
        streaming = None  # where the newest reply stands among the keys, if it is unfinished
        for id, written, parts, parts_written in connection.execute(_MESSAGES, (self._session,)).fetchall():
            if id == undone:
                break
            progress = self._progress_of(connection, id, written)
            if progress.reply:
                streaming = None if progress.complete else len(keys)
                keys.append(_Version(id, written, parts, parts_written))
            elif parts:  # a prompt's own row is rewritten with each file that the turn changes
                keys.append(_Version(id, None, parts, parts_written))
        return keys[:streaming]

    def load(self, connection: Connection, key: Hashable) -> Record | Unreadable:
        if isinstance(key, _Header):
            return {"type": "session", **key._asdict()}
        assert isinstance(key, _Version)
        info, parts = _info(connection, key.id), _parts(connection, key.id)
        if not info or not all(parts):
            might_compact = not info or info.get("summary") is True
            return Unreadable("not a JSON object", '{"summary"' if might_compact else "{")
        record: Record = {"type": "message", "id": key.id, "info": info, "parts": parts}
        if info.get("summary") is True:
            asked = _parts(connection, string(info.get("parentID")))
            if not all(asked):
                return Unreadable("its request is not a JSON object", '{"summary"')
            record["request"] = next((part for part in asked if part.get("type") == "compaction"), None)
        return record

    def _progress_of(self, connection: Connection, id: str, written: object) -> _Progress:
        known = self._progress.get(id)
        if known is None or known.written != written or (known.reply and not known.complete):
            info = _info(connection, id)
            complete = bool(mapping(info.get("time")).get("completed") or info.get("error"))
            known = self._progress[id] = _Progress(written, info.get("role") != "user", complete or not info)
        return known


def _info(connection: Connection, message: str) -> Record:
    row = connection.execute("SELECT data FROM message WHERE id = ?", (message,)).fetchone()
    return _parsed(row[0]) if row else {}


def _parts(connection: Connection, message: str) -> list[Record]:
    rows = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
    return [_parsed(data) for (data,) in rows]


def _parsed(data: str | bytes | None) -> Record:
    try:
        return mapping(json.loads(data or "{}"))
    except (ValueError, TypeError, RecursionError):
        return {}
