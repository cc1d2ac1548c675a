"""Message parts as the Gemini API spells them. Qwen Code keeps the same."""

import re
from collections.abc import Iterator

from compactwatch.agents import chat
from compactwatch.agents.fields import call_text, items, mapping, string
from compactwatch.events import Kind, Message, Time
from compactwatch.sources.base import Record

_ATTACHMENTS = "--- Content from referenced files ---"
_NOT_TYPED = re.compile(
    r"\s*(?:<(hook_context|system-reminder|task-notification|qwen:[\w-]+)>|Please continue\.\Z"
    r"|System: (?:Please continue|Potential loop)|I ran the following shell command:"
    r"|Here is (?:a summary of changes in )?the user's (?:current )?editor context)"
)


def of(content: object) -> list[Record]:
    """Content is a string, a part, or a list of either."""
    found = items(content) or [content]
    return [{"text": each} if type(each) is str else each for each in found if type(each) in (str, dict)]


def text(parts: list[Record]) -> str:
    return "".join(string(part.get("text")) for part in parts if not part.get("thought"))


def replies(parts: list[Record], time: Time) -> Iterator[Message]:
    if thought := "".join(string(part.get("text")) for part in parts if part.get("thought")):
        yield Message(Kind.THINKING, thought, time=time)
    yield from chat.reply(text(parts), time)
    for part in parts:
        if call := mapping(part.get("functionCall")):
            yield chat.call(call.get("name"), call.get("id"), call.get("args"), time)


def results(parts: list[Record], time: Time) -> Iterator[Message]:
    for part in parts:
        if result := mapping(part.get("functionResponse")):
            response = mapping(result.get("response"))
            error = response.get("error")
            output = call_text(error or response.get("output", response))
            own, tag, added = output.rpartition("\n\n<hook_context>")
            hooked = tag and added.endswith("</hook_context>")  # a hook's words go at the very end
            yield chat.result(result.get("id"), own if hooked else output, error, time)
            if hooked:
                yield Message(Kind.INJECTED, added.removesuffix("</hook_context>"), "hook", time=time)


def prompt(parts: list[Record], shown: str, time: Time) -> Iterator[Message]:
    """What the operator typed, apart from what was sent with it. `shown` is the prompt on screen."""
    typed, added, attached = [], [], False
    for part in parts:
        words = string(part.get("text"))
        attached |= words.strip().startswith(_ATTACHMENTS)
        if attached or _NOT_TYPED.match(words):
            added.append(words)
        elif words.strip():
            typed.append(words)
    if shown.startswith("/") and shown.strip() != "".join(typed).strip():  # a command, which expanded
        yield Message(Kind.INJECTED, "\n".join(typed), "command", time=time)
    elif typed:
        yield Message(Kind.USER, "\n".join(typed), time=time)
    if added:
        yield Message(Kind.INJECTED, "\n".join(added).strip(), "attached" if attached else "note", time=time)


def retained(parts: list[Record], role: str, time: Time) -> Iterator[Message]:
    """A message that a compaction kept."""
    for each in (*replies(parts, time), *results(parts, time)):
        if each.kind is not Kind.THINKING:
            yield Message(
                Kind.RETAINED,
                each.text,
                "result" if each.kind is Kind.RESULT else each.label or role,
                time=time,
            )


def is_snapshot(words: str) -> bool:
    return "<state_snapshot>" in words and "</state_snapshot>" in words
