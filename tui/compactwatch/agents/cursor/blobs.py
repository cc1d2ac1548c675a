"""The two protobuf messages that give a chat its shape. Parsers raise ValueError on anything else.

Cursor publishes no schema to generate code from, so this reads the wire format.
"""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from compactwatch.agents.fields import count

ID = 32  # bytes in a blob's SHA-256
MESSAGE_TAG = b"\x0a\x20"  # field 1, holding an id
_ENTRY = len(MESSAGE_TAG) + ID
_LEADING_IDS = re.compile(rb"(?>\x0a\x20.{32})*+", re.DOTALL)
_FIXED = {1: 8, 5: 4}  # bytes, by wire type

Fields = dict[int, list[int | bytes]]


@dataclass(frozen=True)
class Root:
    """A chat at one moment."""

    packed: bytes  # the messages that the model is sent, as `ids` reads them
    archives: tuple[bytes, ...]  # one for each summarization
    used: int
    window: int
    cwd: str | None
    length_when_summarized: int

    @property
    def length(self) -> int:
        return len(self.packed) // _ENTRY

    @property
    def last(self) -> bytes:
        return self.packed[-ID:]


@dataclass(frozen=True)
class Archive:
    """One summarization."""

    replaced: list[bytes]
    summary: str
    message: bytes  # the message that carries the summary to the model


def ids(packed: bytes) -> list[bytes]:
    return [packed[end - ID : end] for end in range(_ENTRY, len(packed) + 1, _ENTRY)]


def root(data: bytes) -> Root:
    packed, fields = _message(data)
    sizes = _fields(_bytes(fields, 5))
    workspace = re.fullmatch(r"file://(/[^\0]*)", unquote(_bytes(fields, 9)))
    return Root(
        packed,
        tuple(_ids(fields, 13) or _ids(fields, 11)),
        _number(sizes, 1),
        _number(sizes, 2),
        workspace[1] if workspace else None,
        _number(fields, 37),
    )


def archive(data: bytes) -> Archive:
    packed, fields = _message(data)
    return Archive(ids(packed), _bytes(fields, 2).decode(errors="replace"), _bytes(fields, 4))


def _message(data: bytes) -> tuple[bytes, Fields]:
    """Field 1 and the rest. A store holds thousands of roots, so a run of ids is taken in one step."""
    run = _LEADING_IDS.match(data)
    end = run.end() if run else 0
    fields = _fields(data[end:])
    return data[:end] + b"".join(MESSAGE_TAG + each for each in _ids(fields, 1)), fields


def _ids(fields: Fields, number: int) -> list[bytes]:
    found = [each for each in fields.get(number, ()) if isinstance(each, bytes) and len(each) == ID]
    if len(found) != len(fields.get(number, ())):
        raise ValueError(f"field {number} holds something other than ids")
    return found


def _bytes(fields: Fields, number: int) -> bytes:
    value = fields.get(number, [b""])[-1]
    return value if isinstance(value, bytes) else b""


def _number(fields: Fields, number: int) -> int:
    return count(fields.get(number, [0])[-1])


def _fields(data: bytes) -> Fields:
    fields: Fields = {}
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        number, wire = divmod(tag, 8)
        if not number or wire not in (0, 2, *_FIXED):
            raise ValueError("not protobuf")
        value, at = (_FIXED[wire], at) if wire in _FIXED else _varint(data, at)
        end = at if wire == 0 else at + value  # any other value is a length
        if end > len(data):
            raise ValueError("cut short")
        fields.setdefault(number, []).append(value if wire == 0 else data[at:end])
        at = end
    return fields


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("cut short")
