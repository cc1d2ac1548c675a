"""Transcripts in an agent's database: one row for what used to be a line."""

import sqlite3
from pathlib import Path

from compactwatch.agents.base import Located
from compactwatch.agents.fields import Record, string
from compactwatch.agents.sources.base import Unreadable
from compactwatch.agents.sources.database import Store, columns, first_value
from compactwatch.agents.sources.decode import MAX_LINE, decode


def sessions_in(path: Path, connection: sqlite3.Connection, id: str | None) -> list[Located] | None:
    """Current transcripts go by their key, which follows a reset, and earlier ones by their id."""
    if not (columns(connection, "session_nodes") and columns(connection, "transcript_events")):
        return None
    query = "SELECT session_key, session_key, updated_at, current_session_id AS id FROM session_nodes"
    if columns(connection, "session_windows"):
        query += """ UNION ALL SELECT session_id, session_key, updated_at, session_id FROM session_windows
            WHERE session_id NOT IN (SELECT current_session_id FROM session_nodes)"""
    rows = connection.execute(
        f"""SELECT * FROM ({query}) WHERE EXISTS (SELECT 1 FROM transcript_events WHERE session_id = id)
        ORDER BY updated_at DESC"""
    )
    return [
        Located(path, str(name), updated / 1000 if type(updated) is int else None, title=string(key) or None)
        for name, key, updated, _ in rows
    ]


class SessionStore(Store):
    """One transcript, named by its key or its id."""

    def __init__(self, located: Located) -> None:
        self._name = located.id

    def keys(self, connection: sqlite3.Connection) -> list[tuple[object, ...]]:
        query = "SELECT current_session_id FROM session_nodes WHERE session_key = ?"
        id = first_value(connection, query, self._name) or self._name
        generation = None  # changes when rows are rewritten
        if columns(connection, "transcript_rewrite_watermarks"):
            query = "SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = ?"
            generation = first_value(connection, query, id)
        rows = connection.execute(
            "SELECT seq FROM transcript_events WHERE session_id = ? ORDER BY seq", (id,)
        )
        return [(id, seq, generation) for (seq,) in rows]

    def load(self, connection: sqlite3.Connection, key: tuple[object, ...]) -> Record | Unreadable:
        id, seq, _ = key
        cursor = connection.execute(
            "SELECT * FROM transcript_events WHERE session_id = ? AND seq = ?", (id, seq)
        )
        row = dict(zip((column[0] for column in cursor.description), cursor.fetchone() or (), strict=False))
        text, packed = row.get("event_json"), row.get("event_zstd")
        data = _unpacked(packed) if text is None and type(packed) is bytes else string(text).encode()
        records = decode(data)
        return records[0] if records else Unreadable("an empty or damaged row", "{")


def _unpacked(frame: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(frame).read(MAX_LINE)
    except zstandard.ZstdError:
        return b""
