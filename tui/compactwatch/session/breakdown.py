"""What fills the window now. All of it is estimated from length."""

from heapq import nlargest
from typing import NamedTuple

from compactwatch.events import Kind
from compactwatch.session.context import Cycle
from compactwatch.session.fold import Session

_GROUPS = {
    Kind.SYSTEM: "system prompt",
    Kind.FILE: "rule files",
    Kind.SUMMARY: "summary",
    Kind.USER: "user",
    Kind.RETAINED: "retained",
    Kind.INJECTED: "hooks and notes",
    Kind.ASSISTANT: "assistant",
    Kind.THINKING: "assistant",
    Kind.CALL: "tool calls",
    Kind.RESULT: "tool results",
}
_LARGEST = 10


class Breakdown(NamedTuple):
    groups: dict[str, int]
    largest: list[tuple[int, int]]  # entry and tokens


def breakdown(session: Session) -> Breakdown:
    entries, tokens = Cycle(session).last_request().entries(session), session.entries.tokens
    groups = dict.fromkeys(_GROUPS.values(), 0)
    for entry in entries:
        groups[_GROUPS[session.entries.kind(entry)]] += tokens[entry]
    largest = nlargest(_LARGEST, entries, key=tokens.__getitem__)
    return Breakdown(
        {name: size for name, size in groups.items() if size}, [(at, tokens[at]) for at in largest]
    )
