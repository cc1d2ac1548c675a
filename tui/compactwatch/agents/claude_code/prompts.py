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
_REFUSAL = "To tell you how to proceed, the user said:\n"
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_SUMMARY_CLOSINGS = (
    "If you need specific details from before compaction",
    "The messages after this summary are",
    "Please continue the conversation from where",
    "Continue the conversation from where",
)
_CLOSING_LENGTH = 1500


def from_user(record: Record, text: str, time: Time) -> Iterator[Event]:
    """The events of one text block of a user record."""
    if text.startswith(instructions.SKILL_OPENING):
        yield instructions.skill(text)
    elif text.startswith(("<command-name>", "<command-message>")):
        command = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
        yield Message(Kind.INJECTED, command, "command", time=time)
    elif text.startswith("<local-command-stderr>") and "compact" in text.lower():
        yield Failure(tagged(text, "local-command-stderr"))
    elif wrapper := re.match(_NOT_TYPED, text):
        tag = wrapper[1] or ""
        if tag != "local-command-caveat":
            inner, closed, rest = text.partition(f"</{tag}>")
            typed = rest.strip() if closed and tag.startswith(("system-", "ide_")) else ""
            shown = (inner if typed else text).strip().removeprefix(f"<{tag}>").removesuffix(f"</{tag}>")
            yield Message(Kind.INJECTED, shown.strip(), tag.replace("-", " ") or "note", time=time)
            if typed and not re.match(_NOT_TYPED, typed):
                yield from from_user(record, typed, time)
    elif record.get("isMeta") or not by_human(record):
        yield Message(Kind.INJECTED, text, "note", time=time)
    elif text.strip():
        yield Message(Kind.USER, unpasted(text), time=time)


def by_human(record: Record) -> bool:
    return mapping(record.get("origin")).get("kind") in (None, "human")


def is_prompt(text: str) -> bool:
    return bool(text.strip()) and not text.startswith(("/", "<", "{")) and not re.match(_NOT_TYPED, text)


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
    tail = max(0, len(text) - _CLOSING_LENGTH)
    ends = [at for closing in _SUMMARY_CLOSINGS if (at := text.find(closing, tail)) >= 0]
    text = text[: min(ends, default=len(text))].strip()
    if text.startswith("<system-reminder>"):
        text = text.partition("</system-reminder>")[2].strip()
    return text.removeprefix("Summary:").strip()
