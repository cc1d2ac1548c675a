"""Tell what the operator typed from the other things that Claude Code writes as the user."""

import re
from collections.abc import Iterator

from compactwatch.agents.claude_code import instructions
from compactwatch.agents.fields import mapping
from compactwatch.events import Event, Failure, Kind, Message, Time
from compactwatch.sources.base import Record

_NOT_TYPED = (
    r"\s*(?:<(system-reminder|task-notification|teammate-message|local-command-\w+|bash-\w+|ide_\w+"
    r"|user-prompt-submit-hook)[ >]|\[Request interrupted|Caveat: The messages below)"
)
_OWN_COMMANDS = (
    "compact",
    "autocompact",
    "clear",
    "model",
    "rename",
    "resume",
    "export",
    "add-dir",
    "btw",
    "effort",
)
_REFUSAL = "To tell you how to proceed, the user said:\n"
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_SUMMARY_CLOSINGS = (
    "If you need specific details from before compaction",
    "The messages after this summary are",
    "Please continue the conversation from where",
    "Continue the conversation from where",
    "Recent messages are preserved verbatim",
)


def from_user(record: Record, text: str, time: Time) -> Iterator[Event]:
    """The events of one text block of a user record."""
    if text.startswith(instructions.SKILL_OPENING):
        yield instructions.skill(text)
    elif text.startswith(("<command-name>", "<command-message>")):
        name, words = tagged(text, "command-name"), tagged(text, "command-args")
        prompts_model = words and name.lstrip("/") not in _OWN_COMMANDS
        yield Message(
            Kind.USER if prompts_model else Kind.INJECTED, f"{name} {words}".strip(), "command", time=time
        )
    elif text.startswith("<local-command-stderr>") and "compact" in text.lower():
        yield Failure(tagged(text, "local-command-stderr"))
    elif wrapper := re.match(_NOT_TYPED, text):
        tag = wrapper[1] or ""
        if tag != "local-command-caveat":
            inner, closed, rest = text.partition(f"</{tag}>")
            typed = rest.strip() if closed and tag.startswith(("system-", "ide_")) else ""
            shown = (inner if typed else text).strip().removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")
            yield Message(Kind.INJECTED, shown.strip(), tag.replace("-", " ") or "note", time=time)
            if typed:
                yield from from_user(record, typed, time)
    elif record.get("isMeta") or not by_human(record):
        yield Message(Kind.INJECTED, text, "note", time=time)
    elif text.strip():
        yield Message(Kind.USER, unpasted(text), time=time)


def by_human(record: Record) -> bool:
    return mapping(record.get("origin")).get("kind") in (None, "human")


def is_prompt(text: str) -> bool:
    return bool(text.strip()) and not re.match(rf"/[\w:-]+(?:\s|$)|\{{|{_NOT_TYPED}", text)


def is_input(event: Event) -> bool:
    """Whether the operator entered it: a prompt, a slash command or a shell command."""
    return isinstance(event, Message) and (
        event.kind is Kind.USER or event.label in ("command", "bash input")
    )


def unpasted(text: str) -> str:
    if "<pasted_content" not in text:
        return text
    return re.sub(r'</?pasted_content id="\w*">', "", text).strip()


def said_on_refusing(result: str) -> str:
    """What the operator typed when turning a call down."""
    if not result.startswith("The user doesn't want to proceed"):
        return ""
    return result.partition(_REFUSAL)[2].partition("\n\nNote: The user's next message")[0].strip()


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def bare_summary(text: str) -> str:
    """The summary without the fixed text around it, which holds instructions that nobody gave."""
    if text.startswith(_SUMMARY_OPENING):
        text = re.sub(r"\A[^.]*\.(?: The (?:summary below|conversation is)[^.:]*[.:])?", "", text, count=1)
    text = text.strip()
    while (parts := text.rpartition("\n"))[2].startswith(_SUMMARY_CLOSINGS):
        text = parts[0].rstrip()
    if text.startswith("<system-reminder>"):
        text = text.partition("</system-reminder>")[2].strip()
    return text.removeprefix("Summary:").strip()
