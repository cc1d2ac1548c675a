"""The store.db of the CLI and the SDK, and the IDE's state.vscdb.

The IDE's database also holds login tokens. Only its `composerData:`, `bubbleId:` and `agentKv:blob:` keys are
read, and of the CLI's settings row only the fields named here ever leave this module.
"""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from compactwatch.agents.base import Located
from compactwatch.agents.cursor import blobs, ide_chats, prompts
from compactwatch.agents.cursor.history import History, Size, StoredMessage, Summarized
from compactwatch.agents.fields import Record, count, json_object, mapping, mappings, nested, string
from compactwatch.agents.sources.base import Unreadable, last_written
from compactwatch.agents.sources.database import Store, columns, connected, first_value
from compactwatch.errors import InputError


class _Bubble(NamedTuple):
    key: str
    size: int | None


def sessions_in(path: Path, connection: Connection, id: str | None) -> list[Located] | None:
    written = last_written(path)
    if in_ide(connection):
        return ide_chats.named(path, connection, id) or ide_chats.listed(path, connection)
    if columns(connection, "blobs") >= {"id", "data"} and columns(connection, "meta") >= {"key", "value"}:
        meta = _meta(connection)
        return [Located(path, string(meta.get("agentId")) or path.parent.name, written)] if meta else []
    return None


class SessionStore(Store):
    """One chat, in either database."""

    def __init__(self, located: Located) -> None:
        self._id = located.id or ""
        if (path := located.path.absolute()).match("agents/agent-*/store.db"):
            self.other_files = (path.parents[2] / "index.db",)
        self._in_ide = False
        self._history = History()
        self._scanned = 0  # the last row of the CLI's blobs that was tried as a root

    def keys(self, connection: Connection) -> list[object]:
        self._in_ide = in_ide(connection)
        try:
            return self._ide_keys(connection) if self._in_ide else self._cli_keys(connection)
        except ValueError as error:
            raise InputError(
                f"Cursor's chat {self._id} is half-written or in a new format ({error})"
            ) from None

    def load(self, connection: Connection, key: object) -> Record | Unreadable:
        if isinstance(key, Size):
            return {"stored": "size", **key._asdict()}
        if isinstance(key, Summarized):
            return self._summary(connection, key)
        if isinstance(key, _Bubble):
            body = json_object(_value(connection, key.key))
            record: Record = {"stored": "bubble", "body": body}
        else:
            assert isinstance(key, StoredMessage)
            body = json_object(self._blob(connection, key.id))
            record = {"stored": "message", "body": body, "copy": key.copy}
        return record if body else Unreadable("a message is missing, encrypted or not JSON", "{")

    def _cli_keys(self, connection: Connection) -> list[object]:
        meta = _meta(connection)
        indexed, title = self._in_index()
        newest = bytes.fromhex(indexed or string(meta.get("latestRootBlobId")))
        data = self._blob(connection, newest) if newest else b""
        self._scan(connection)
        if data is None or not meta or (self._scanned and not newest):
            raise ValueError("its newest state is missing")
        root = blobs.root(data)
        title, model = title or string(meta.get("name")), string(meta.get("lastUsedModel"))
        return [self._header(title, model, root.cwd, meta), *self._keys(connection, root)]

    def _header(self, title: str, model: str, cwd: str | None, settings: Record) -> Record:
        named = {"id": self._id, "title": title, "model": model, "cwd": cwd}
        return {"stored": "header", **named, "subagent": bool(settings.get("subagentInfo"))}

    def _in_index(self) -> tuple[str, str]:
        """The SDK names a chat's newest state, and its title, in an index of its own."""
        query = "SELECT CAST(latest_checkpoint_ref_json AS BLOB), name FROM agents WHERE agent_id = ?"
        for path in filter(Path.is_file, self.other_files):
            with connected(path) as index:
                for state, title in index.execute(query, (self._id,)):
                    return string(json_object(state).get("blobId")), string(title)
        return "", ""

    def _scan(self, connection: Connection) -> None:
        """Earlier roots stay among the blobs, with nothing pointing at them."""
        query = "SELECT rowid, data FROM blobs WHERE rowid > ? AND substr(data, 1, 2) = ? ORDER BY rowid"
        for row, data in connection.execute(query, (self._scanned, blobs.MESSAGE_TAG)):
            self._scanned = row
            with suppress(ValueError):
                if (root := blobs.root(data)).window:
                    self._history.note(root)

    def _ide_keys(self, connection: Connection) -> list[object]:
        composer = json_object(_value(connection, ide_chats.PREFIX + self._id))
        if not composer:
            raise ValueError("its record is missing or not JSON")
        state = string(composer.get("conversationState"))
        root = blobs.root(b64decode(state[1:]) if state.startswith("~") else bytes.fromhex(state))
        if not root.used:
            used, window = count(composer.get("contextTokensUsed")), count(composer.get("contextTokenLimit"))
            root = replace(root, used=used, window=window)
        cwd = string(nested(composer, "workspaceIdentifier", "uri", "fsPath"))
        model = string(nested(composer, "modelConfig", "modelName"))
        header = self._header(string(composer.get("name")), model, cwd or root.cwd, composer)
        if root.length:
            return [header, *self._keys(connection, root)]
        bubbles = self._bubbles(connection, composer)
        return [header | {"bubbles": True}, *bubbles, Size(root.used, root.window)]

    def _keys(self, connection: Connection, root: blobs.Root) -> Iterator[object]:
        blob = partial(self._blob, connection)
        return self._history.keys(root, blob, lambda id: prompts.is_preamble(json_object(blob(id))))

    def _bubbles(self, connection: Connection, composer: Record) -> Iterator[object]:
        """Older chats have only what the IDE shows, and their newest summary."""
        summary = mapping(nested(composer, "latestConversationSummary", "summary"))
        due = [{"stored": "summary", "text": summary.get("summary")}] if summary else []
        for header in mappings(composer.get("fullConversationHeadersOnly")):
            key = f"bubbleId:{self._id}:{string(header.get('bubbleId'))}"
            yield _Bubble(
                key, first_value(connection, "SELECT length(value) FROM cursorDiskKV WHERE key = ?", key)
            )
            if due and header.get("bubbleId") == summary.get("truncationLastBubbleIdInclusive"):
                yield due.pop()
        yield from due

    def _summary(self, connection: Connection, key: Summarized) -> Record:
        record: Record = {"stored": "summary", "watched": key.watched, "missing": not key.stored}
        with suppress(ValueError):
            archive = blobs.archive(self._blob(connection, key.archive) or b"")
            record |= {"text": archive.summary, "body": json_object(self._blob(connection, archive.message))}
        return record

    def _blob(self, connection: Connection, id: bytes) -> Any:
        if self._in_ide:
            return _value(connection, f"agentKv:blob:{id.hex()}")
        return first_value(connection, "SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", id.hex())


def in_ide(connection: Connection) -> bool:
    return columns(connection, "cursorDiskKV") >= {"key", "value"}


def _value(connection: Connection, key: str) -> Any:
    return first_value(connection, "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?", key)


def _meta(connection: Connection) -> Record:
    hexadecimal = first_value(connection, "SELECT CAST(value AS TEXT) FROM meta WHERE key = '0'")
    try:
        return json_object(bytes.fromhex(string(hexadecimal)))
    except ValueError:
        return {}
