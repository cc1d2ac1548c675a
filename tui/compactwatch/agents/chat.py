"""Chat messages and usage as the OpenAI and Anthropic APIs spell them."""

from compactwatch.agents.fields import call_text, count, decoded, mapping, mappings, string, text_of
from compactwatch.events import Kind, Message, Time
from compactwatch.sources.base import Record


def call(name: object, id: object, arguments: object, time: Time = None) -> Message:
    return Message(Kind.CALL, call_text(arguments), string(name), string(id), arguments, time)


def result(id: object, text: str, failed: object = False, time: Time = None) -> Message:
    return Message(Kind.RESULT, text, "error" if failed else "", string(id), None, time)


def reply(content: object, time: Time) -> list[Message]:
    """An assistant message's text, thinking and Anthropic tool calls."""
    if type(content) is str:
        return [Message(Kind.ASSISTANT, content, time=time)] if content.strip() else []
    messages = []
    for block in mappings(content):
        if block.get("type") in ("tool_use", "server_tool_use"):
            messages.append(call(block.get("name"), block.get("id"), block.get("input"), time))
        elif (text := string(block.get("text"))) and not text.isspace():
            messages.append(Message(Kind.ASSISTANT, text, "", "", None, time))
        elif text := string(block.get("thinking")):
            messages.append(Message(Kind.THINKING, text, "", "", None, time))
    return messages


def function_calls(message: Record, time: Time) -> list[Message]:
    """An assistant message's OpenAI tool calls."""
    functions = [
        (each.get("id"), mapping(each.get("function"))) for each in mappings(message.get("tool_calls"))
    ]
    return [call(each.get("name"), id, decoded(each.get("arguments")), time) for id, each in functions]


def results(content: object, time: Time) -> list[Message]:
    """The Anthropic tool results in a user message."""
    return [
        result(block.get("tool_use_id"), text_of(block.get("content")), block.get("is_error"), time)
        for block in mappings(content)
        if block.get("type") == "tool_result"
    ]


def input_tokens(usage: Record) -> int:
    """OpenAI's count includes cached tokens; Anthropic's lists them apart."""
    return count(usage.get("prompt_tokens")) or (
        count(usage.get("input_tokens"))
        + count(usage.get("cache_creation_input_tokens"))
        + count(usage.get("cache_read_input_tokens"))
    )


def output_tokens(usage: Record) -> int:
    return count(usage.get("output_tokens")) or count(usage.get("completion_tokens"))
