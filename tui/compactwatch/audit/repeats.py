"""Where the operator had to say again what a compaction had dropped."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from compactwatch.audit.message import MESSAGE_LENGTH, OperatorMessage, is_statement
from compactwatch.audit.quotation import sentences_of, subjects_of
from compactwatch.audit.verdicts import MessageFinding, Repeat

_SHARED = 3  # subject words
_OF_EARLIER, _OF_LATER = 0.75, 0.5  # shares of each sentence's subject words


@lru_cache(maxsize=512)
def _sentences(message: OperatorMessage) -> list[tuple[str, set[str]]]:
    sentences = sentences_of(message.words[:MESSAGE_LENGTH]) if message.typed else []
    return [(each, subjects) for each in sentences if len(subjects := subjects_of(each)) >= _SHARED]


def _tells(message: OperatorMessage, sentence: str) -> bool:
    """Asking again for the tests to be run is no sign of a loss, so orders and questions don't count."""
    return bool(message.found) or is_statement(sentence)


class RepeatScan:
    """Goes through the messages of one cycle, each once."""

    def __init__(self, dropped: list[MessageFinding]) -> None:
        self._dropped = dropped  # the messages that the model lacked
        self.found: list[Repeat] = []
        self.done = 0  # the entry to go on from
        self._said: set[OperatorMessage] = set()

    @cached_property
    def _by_subject(self) -> dict[str, list[tuple[str, set[str], MessageFinding]]]:
        index: dict[str, list[tuple[str, set[str], MessageFinding]]] = {}
        for earlier in self._dropped:
            for sentence, subjects in _sentences(earlier.message):
                for subject in subjects:
                    index.setdefault(subject, []).append((sentence, subjects, earlier))
        return index

    def take(self, messages: Iterable[OperatorMessage]) -> None:
        for message in messages:
            self.done = message.entry + 1
            if self._dropped and (repeated := self._repeated_by(message)):
                self._said.update(each.message for each in repeated)
                last = max(repeated, key=lambda each: each.message.entry)
                self.found = [*self.found, Repeat(message.entry, last.message, last.dropped_at or 0)]

    def _repeated_by(self, message: OperatorMessage) -> list[MessageFinding]:
        return [
            earlier
            for sentence, now in _sentences(message)
            for subject in now
            for said, then, earlier in self._by_subject.get(subject, ())
            if len(now & then) >= max(_SHARED, _OF_EARLIER * len(then), _OF_LATER * len(now))
            and earlier.message not in self._said
            and _tells(message, sentence)
            and _tells(earlier.message, said)
        ]
