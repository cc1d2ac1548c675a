"""The sessions in opencode.db. The same file holds credentials, so only the tables named here are read.

OpenCode 2 copies each session of 1.x into tables of its own and leaves the old ones in place.
"""

from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from compactwatch.agents.base import Located
from compactwatch.agents.fields import Record, json_object, mappings, nested, string
from compactwatch.agents.opencode.settings import is_v1
from compactwatch.agents.sources.base import Unreadable
from compactwatch.agents.sources.database import Store, columns, first_value
from compactwatch.errors import InputError

_SESSION = {"id", "parent_id", "directory", "title", "version", "revert", "time_updated"}
_MESSAGE = {"id", "session_id", "time_created", "time_updated", "data"}
_V1, _V2 = "session", "session_v2"
_LAYOUTS = {
    _V1: {_V1: _SESSION, "message": _MESSAGE, "part": {"id", "message_id", "time_updated", "data"}},
    _V2: {_V2: _SESSION, "session_message": _MESSAGE | {"type", "seq"}},
}
_V1_MESSAGES = """
    SELECT message.id, NULL, message.time_updated, count(part.id), max(part.time_updated)
    FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? GROUP BY message.id ORDER BY message.time_created, message.id
"""
_V2_MESSAGES = "SELECT id, type, time_updated FROM session_message WHERE session_id = ? ORDER BY seq"
_V2_INSTRUCTIONS = """
    SELECT value FROM instruction_blob, instruction_state
    WHERE session_id = ? AND CASE WHEN json_valid(current_values)
        THEN hash = json_extract(current_values, '$."core/instructions"') END
"""


class _Row(NamedTuple):
    """A message, with all that changes when it is written again."""

    layout: str
    id: str
    type: str | None  # in 2.x
    written: object
    parts: int = 0  # in 1.x
    parts_written: object = None


class _Progress(NamedTuple):
    written: object
    reply: bool
    complete: bool
    asks: bool = False


def sessions_in(path: Path, connection: Connection, id: str | None) -> list[Located] | None:
    """The operator's sessions come before subagents', so that a subagent's is never the default."""
    select = "SELECT id, time_updated, directory, title, parent_id FROM {}"
    if not (every := " UNION ALL ".join(map(select.format, _layouts(connection)))):
        return None
    rows = connection.execute(
        f"SELECT id, max(CAST(time_updated AS REAL)) / 1000 AS time, directory, title FROM ({every})"
        " GROUP BY id ORDER BY parent_id IS NOT NULL, time DESC"
    )
    return [
        Located(path, string(id), time, string(cwd) or None, string(title) or None)
        for id, time, cwd, title in rows
    ]


class SessionStore(Store):
    """A header, then each message. A reply is rewritten as it streams, so it waits for its end."""

    def __init__(self, located: Located) -> None:
        self._session = located.id
        self._progress: dict[tuple[str, str], _Progress] = {}

    def keys(self, connection: Connection) -> list[object]:
        layout, header, undone = self._header(connection)
        keys: list[object] = [header]
        streaming = None  # where the newest reply stands among the keys, if it is unfinished
        query = _V2_MESSAGES if layout == _V2 else _V1_MESSAGES
        for row in connection.execute(query, (self._session,)).fetchall():
            key = _Row(layout, *row)
            if key.id == undone:  # /undo deletes nothing until the next prompt
                break
            progress = self._progress.get((layout, key.id))
            if progress is None or progress.written != key.written or not progress.complete:
                progress = self._progress[layout, key.id] = _progress(connection, key)
            if progress.reply:
                if progress.asks:  # told ahead of the reply, which is held back until it ends
                    keys.append({"type": "question", "reply": key.id})
                streaming = None if progress.complete else len(keys)
                keys.append(key)
            elif layout == _V2 or key.parts:  # a prompt's row changes with each edited file
                keys.append(key._replace(written=None))
        return keys[:streaming]

    def load(self, connection: Connection, key: _Row) -> Record | Unreadable:
        return _v1_record(connection, key.id) if key.layout == _V1 else _v2_record(connection, key)

    def _header(self, connection: Connection) -> tuple[str, Record, object]:
        """The layout that has the session's newer copy, its header, and its first undone message."""
        select = (
            "SELECT coalesce(CAST(time_updated AS REAL), 0), ?, parent_id, directory, title, version, revert"
        )
        copies = [
            row
            for each in _layouts(connection)
            for row in connection.execute(f"{select} FROM {each} WHERE id = ?", (each, self._session))
        ]
        if not copies:
            raise InputError(f"OpenCode's session {self._session} has been deleted")
        _, layout, parent, directory, title, version, revert = max(copies, key=lambda row: row[:2])
        header = {"type": "session", "parent": parent, "directory": directory, "title": title}
        if layout == _V1 or not is_v1(version):  # else it names the release that began the session
            header["version"] = version
        if layout == _V2 and columns(connection, "instruction_state"):  # the root files as last sent, in JSON
            header["instructions"] = first_value(connection, _V2_INSTRUCTIONS, self._session)
        return layout, header, json_object(revert).get("messageID")


def _progress(connection: Connection, key: _Row) -> _Progress:
    if key.layout == _V1:
        info = _info(connection, "message", key.id)
        reply = info.get("role") != "user"
        tools = 'SELECT 1 FROM part WHERE message_id = ? AND instr(data, \'"tool":"question"\')'
        asks = reply and bool(connection.execute(tools, (key.id,)).fetchone())
    else:
        reply = key.type in ("assistant", "compaction")
        info = _v2_info(connection, key.id) if reply else {}
        asks = any(each.get("name") == "question" for each in mappings(info.get("content")))
    ended = nested(info, "time", "completed") or info.get("error") or info.get("status") == "completed"
    return _Progress(key.written, reply, bool(ended or not info or not reply), asks)


def _v1_record(connection: Connection, id: str) -> Record | Unreadable:
    info, parts = _info(connection, "message", id), _parts(connection, id)
    if not info or not all(parts):
        might_compact = not info or info.get("summary") is True
        return Unreadable("not a JSON object", '{"summary"' if might_compact else "{")
    record: Record = {"type": "message", "id": id, "info": info, "parts": parts}
    if info.get("summary") is True:
        asked = _parts(connection, string(info.get("parentID")))
        if not all(asked):
            return Unreadable("its request is not a JSON object", '{"summary"')
        record["request"] = next((part for part in asked if part.get("type") == "compaction"), None)
    return record


def _v2_record(connection: Connection, key: _Row) -> Record | Unreadable:
    info = _v2_info(connection, key.id)
    if not info:
        return Unreadable("not a JSON object", f'{{"{key.type}"')
    return {"type": key.type, "id": key.id, "info": info}


def _v2_info(connection: Connection, id: str) -> Record:
    """A reply's parts may have a table of their own, and then that counts."""
    info = _info(connection, "session_message", id)
    if "content" in info and columns(connection, "session_part"):
        rows = connection.execute(
            "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal", (id,)
        )
        info["content"] = [json_object(data) for (data,) in rows] or info["content"]
    return info


def _layouts(connection: Connection) -> list[str]:
    return [
        name
        for name, tables in _LAYOUTS.items()
        if all(needed <= columns(connection, table) for table, needed in tables.items())
    ]


def _info(connection: Connection, table: str, id: str) -> Record:
    return json_object(first_value(connection, f"SELECT data FROM {table} WHERE id = ?", id))


def _parts(connection: Connection, message: str) -> list[Record]:
    rows = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
    return [json_object(data) for (data,) in rows]
