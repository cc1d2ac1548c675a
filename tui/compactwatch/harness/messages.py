"""A harness's messages, reduced to what the model is sent, and their tokens."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from compactwatch.session.tokens import Tokenizer, estimate

MEDIA = "\0media"  # stands for an image, a sound or a file, whose bytes say nothing of its tokens
_MEDIA_TYPES = ("image", "image_url", "input_image", "input_audio", "file", "input_file")
_UNSENT = (
    "usage", "model", "timestamp", "retained", "key", "stop_reason", "stop_sequence", "id", "tool_call_id",
)  # fmt: skip
_UNREAD = (*_UNSENT, "type", "tool_use_id", "call_id", "cache_control", "signature", "encrypted_content")
_PER_MESSAGE = _PER_REQUEST = 3  # the framing of OpenAI's chat format
_PER_MEDIA = 1000
_SPARE = 2_000_000  # tokens' worth of texts that are remembered beyond the conversation at hand


@dataclass(frozen=True)
class ChatMessage:
    """One message. Two with the same `texts` are the same to the model."""

    record: dict[str, Any]
    texts: tuple[str, ...]

    @classmethod
    def of(cls, record: dict[str, Any]) -> "ChatMessage":
        return cls(record, tuple(_texts(record)))

    @property
    def role(self) -> str:
        return str(self.record.get("role")).lower()


def chats(messages: Iterable[object]) -> list[ChatMessage]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise TypeError(f"messages must be a list of chat messages, not {type(messages).__name__}")
    found = []
    for number, message in enumerate(map(_plain, messages)):
        if not isinstance(message, dict):
            raise TypeError(f"messages[{number}] must be a dict, not {type(message).__name__}")
        found.append(ChatMessage.of(message))
    return found


def _plain(value: object) -> object:
    """As JSON would hold it. The vendors' SDKs return pydantic models."""
    if isinstance(value, Enum):
        return _plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if dump := getattr(value, "model_dump", None):
        return _plain(dump(exclude_none=True))
    return _plain(vars(value)) if getattr(value, "__dict__", None) else str(value)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        source = value.get("source")
        if value.get("type") in _MEDIA_TYPES or (isinstance(source, dict) and source.get("type") == "base64"):
            yield MEDIA
            return
        for key in sorted(value.keys() - _UNREAD):
            if key in ("input", "arguments") and isinstance(value[key], dict):
                yield json.dumps(value[key], ensure_ascii=False)
            else:
                yield from _texts(value[key])
    elif value is not None and value != "":
        yield str(value)


class TokenCounter:
    """Encodes each text once."""

    def __init__(self, model: str, download: bool) -> None:
        self._tokenizer = Tokenizer.for_model(model)
        self._tokenizer.load(download=download)
        self.exact = self._tokenizer.exact  # as of the last count: a download may finish at any time
        self._known: dict[str, int] = {}
        self._held = 0

    @property
    def method(self) -> str:
        return f"counted with {self._tokenizer.method}" if self.exact else "estimated from length"

    def count(self, chats: list[ChatMessage]) -> int:
        self.exact = self._tokenizer.exact
        texts = [text for chat in chats for text in chat.texts]
        tokens = sum(map(self._tokens, texts))
        if self._held > tokens + _SPARE:
            self._known = {text: self._known[text] for text in texts if text in self._known}
            self._held = sum(self._known.values())
        return tokens + _PER_MESSAGE * len(chats) + _PER_REQUEST if chats else 0

    def _tokens(self, text: str) -> int:
        if text is MEDIA:
            return _PER_MEDIA
        if not self.exact:
            return estimate(text)
        if text not in self._known:
            self._known[text] = self._tokenizer.count(text)
            self._held += self._known[text]
        return self._known[text]
