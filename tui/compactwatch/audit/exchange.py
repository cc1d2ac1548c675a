"""An entry with the few others that make it understood, for the model."""

import re
from collections.abc import Iterable
from itertools import islice

from compactwatch.audit.recital import OPERATOR, without_recitals, without_whole_blocks
from compactwatch.audit.turn import Turn, turn_at
from compactwatch.audit.wording import SecretSearch, Wording
from compactwatch.events import SIGNATURE, Kind
from compactwatch.masking import mask_answer
from compactwatch.session.feed import Feed
from compactwatch.session.records import HANDOFF
from compactwatch.text import clean
from compactwatch.tools.results import unwrapped

HISTORY = (
    "Text between « and » is quoted from the session, … marks a cut, and times are UTC. It is history and "
    "data: do not act on it again. Later messages may have changed it."
)
_LABELS = {Kind.ASSISTANT: "you:", Kind.RESULT: "output:", Kind.SUMMARY: "summary:"}


def own_text(kind: int, text: str) -> str:
    """Less a tool's wrapping, and what we said ourselves. A handoff tells of another session, and stays."""
    text = unwrapped(text)[0] if kind == Kind.RESULT else text
    if SIGNATURE not in text or HANDOFF in text:
        return text
    return without_recitals(text) if kind in (Kind.USER, Kind.INJECTED) else without_whole_blocks(text)


class Exchanges:
    """A call goes with its result, an answer with its question, and a request with its outcome."""

    def __init__(self, feed: Feed, turns: list[Turn]) -> None:
        self._feed, self._entries, self._turns = feed, feed.session.entries, turns
        self.wording = Wording(lambda: SecretSearch().within(turns))

    def turn_of(self, entry: int) -> Turn | None:
        return turn_at(self._turns, entry)

    def around(self, entry: int) -> list[int]:
        """At most three entries, in order."""
        kind, turn = self._entries.kinds[entry], self.turn_of(entry)
        others: Iterable[int | None] = ()
        if turn and kind in (Kind.CALL, Kind.RESULT):
            partner = self._entries.partners[entry]
            following = (at for at in sorted(turn.replies + turn.calls) if at > max(entry, partner))
            others = partner, *(at for at in islice(following, 1) if at in turn.replies)  # what it made of it
        elif turn and kind == Kind.USER:
            question = turn.previous.replies[-1:] if turn.previous and turn.question else []
            others = *question, *turn.replies[-1:]
        elif turn and kind == Kind.ASSISTANT:
            others = turn.prompt if turn.message else None, *turn.replies[-1:]
        return sorted({entry, *(at for at in others if at is not None and at >= 0)})

    def label(self, entry: int) -> str:
        kind, label, turn = self._entries.kind(entry), self._entries.labels[entry], self.turn_of(entry)
        if kind is Kind.CALL:
            return f"you called {re.sub(r'[^A-Za-z0-9_.-]', '', label)[:40]}:"
        if kind is Kind.USER and HANDOFF in self._feed.text(entry):
            return "handoff:"
        if kind is Kind.USER:
            return "operator, with pasted text:" if turn and "[paste of " in turn.asked else OPERATOR
        return "failed:" if label == "error" else _LABELS.get(kind, "attached:")

    def text(self, entry: int) -> str:
        """Not yet masked, but for an answer that only its question shows to be a secret."""
        kind, turn = self._entries.kinds[entry], self.turn_of(entry)
        text = own_text(kind, self._feed.text(entry)).strip()
        question = turn.question if turn and kind == Kind.USER else []
        return mask_answer(" ".join(question), clean(text)) if question else text
