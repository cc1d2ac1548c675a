"""One item of the history that Codex sends the model."""

import re
from collections.abc import Iterator

from compactwatch.agents import chat
from compactwatch.agents.fields import decoded, items, mapping, string, strings, text_of
from compactwatch.events import Instruction, Kind, Message, Time
from compactwatch.sources.base import Record

RULES_FILE = "AGENTS.md"  # Codex joins all such files into one text
DEVELOPER = "developer instructions"
_SUMMARY_OPENING = "Another language model started"
_TAG = re.compile(r"\s*<([a-zA-Z][\w -]{0,60}?)(?: \w+=[^>]{0,300})?>")
_HARNESS_TAGS = re.compile(
    r"(?i)environment_context|user_shell_command|user_action|turn_aborted|subagent_notification|hook_prompt"
    r"|goal_context|recommended_plugins|agent_message_board_notification|(?:codex|external)_\w+"
)
_HARNESS_WARNINGS = (
    "Warning: The maximum number of unified exec processes",
    "Warning: apply_patch was requested via",
    "Warning: Your account was flagged",
)
_IMAGE_FRAME = re.compile(r"</?image(?: name=[^>]*)?>")
_FILE_NOTICE = re.compile(
    r"\A(?:These AGENTS\.md instructions replace|The previously provided AGENTS\.md instructions no longer).*"
)
_EDITOR_CONTEXT, _REQUEST = (
    ("# Context from my IDE setup", "# Files mentioned by"),
    "## My request for Codex:",
)


def read(item: Record, time: Time) -> Iterator[Message | Instruction]:
    kind = string(item.get("type"))
    if kind == "message":
        yield from _message(item, time)
    elif kind == "reasoning":
        if text := text_of(item.get("summary")) or text_of(item.get("content")):
            yield Message(Kind.THINKING, text, time=time)
    elif kind == "agent_message":
        yield Message(Kind.INJECTED, text_of(item.get("content")), "another agent", time=time)
    elif kind.endswith("_call"):
        arguments = decoded(item.get("arguments") or item.get("input") or item.get("action"))
        yield chat.call(item.get("name") or kind.removesuffix("_call"), item.get("call_id"), arguments, time)
    elif kind.endswith("_output"):
        output = item.get("output")
        text = text_of(output) or text_of([output]) or text_of(mapping(output).get("content"))
        yield chat.result(item.get("call_id"), text, time=time)


def base_instructions(text: str, provenance: object = None) -> Instruction:
    """Older releases don't say whether the operator replaced the vendor's prompt."""
    vendors = (
        provenance == "model"
        if provenance
        else text.startswith(("You are Codex", "You are GPT", "You are a coding agent"))
    )
    name = "built-in prompt" if vendors else "system prompt"
    return Instruction("system", name, text, "always", replaces=True, builtin=vendors)


def bare_summary(text: str) -> str:
    """The summary without the line before it, which holds instructions that nobody gave."""
    text = text.partition("\n")[2] if text.startswith(_SUMMARY_OPENING) else text
    return text.strip().removeprefix("(no summary available)")


def _message(item: Record, time: Time) -> Iterator[Message | Instruction]:
    role, content = item.get("role"), item.get("content")
    if role == "assistant":
        yield from chat.reply(text_of(content), time)
        return
    texts = [text_of([part]) for part in items(content)] or [text_of(content)]
    kinds = strings(mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
    if len(kinds) != len(texts):
        kinds = [""] * len(texts)
    typed = []
    for text, kind in zip(texts, kinds, strict=True):
        if not text.strip() or _IMAGE_FRAME.fullmatch(text):
            continue
        if role in ("developer", "system"):
            if kind != "model.base_instructions":  # the header has it
                yield _from_developer(text, kind, time)
        elif not kind.startswith("user.") and (event := _from_harness(text, kind, time)):
            yield event
        elif text.lstrip().startswith(_EDITOR_CONTEXT) and _REQUEST in text:
            context, _, request = text.rpartition(_REQUEST)
            yield Message(Kind.INJECTED, context.strip(), "editor", time=time)
            typed.append(request.strip())
        else:
            typed.append(text)
    if typed and role == "user":
        yield Message(Kind.USER, "\n".join(typed), time=time)


def _from_developer(text: str, kind: str, time: Time) -> Message | Instruction:
    if kind.endswith("developer_instructions"):
        return Instruction("system", DEVELOPER, text, "logged")
    if not kind.startswith("hook") and (tag := _TAG.match(text)):
        return Instruction("system", f"built-in {tag[1].replace('_', ' ')}", text, "logged", builtin=True)
    return Message(Kind.INJECTED, text, "hook" if kind.startswith("hook") else "note", time=time)


def _from_harness(text: str, kind: str, time: Time) -> Message | Instruction | None:
    """What Codex itself wrote in the user's name. Older releases give no `kind`."""
    tag = match[1] if (match := _TAG.match(text)) else ""
    if text.startswith("# AGENTS.md instructions") or tag == "user_instructions":
        body = _inside(text, tag or "INSTRUCTIONS") or text.partition("\n")[2]
        body = _FILE_NOTICE.sub("", body).replace("--- project-doc ---", "").strip()
        return Instruction("file", RULES_FILE, body, "logged", replaces=True)
    if tag == "skill":
        body = _inside(text, tag)
        return Instruction("file", f"skill {_inside(body, 'name')}", body.split("</path>", 1)[-1], "never")
    if kind == "compaction.summary" or text.startswith(_SUMMARY_OPENING):
        return Message(Kind.SUMMARY, bare_summary(text), time=time)
    if kind not in ("", "unknown") or _HARNESS_TAGS.fullmatch(tag) or text.startswith(_HARNESS_WARNINGS):
        return Message(Kind.INJECTED, text, tag.replace("_", " ") or "note", time=time)
    return None


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
