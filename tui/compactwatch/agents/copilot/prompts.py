"""Which of the operator's prompts Copilot repeats beside a summary.

It repeats them all, through every compaction, until they pass a budget. Then it keeps the newest and the
start of the first. The file doesn't log the result, so only what is within the observed budget counts.
"""

from collections import deque

_BUDGET = 22_000  # characters
_FIRST = 5_000
_WRAPPING = 32  # characters around each prompt
_MOST_PER_TOKEN = 6  # characters


class Prompts:
    def __init__(self) -> None:
        self._first: tuple[str, int] | None = None
        self._newest: deque[tuple[str, int]] = deque()
        self._length = 0
        self.all_known = True

    def add(self, node: str, length: int) -> None:
        prompt = node, length + _WRAPPING
        self._first = self._first or prompt
        self._newest.append(prompt)
        self._length += prompt[1]
        while self._length > _BUDGET:
            self._length -= self._newest.popleft()[1]
            self.all_known = False

    def doubt(self) -> None:
        """Some were dropped, and the file doesn't say which."""
        self._first, self._length, self.all_known = ("", _BUDGET), 0, False
        self._newest.clear()

    def repeated(self, summary: str, tokens_left: int) -> tuple[str, ...]:
        """Their Nodes. None are vouched for if the conversation has become too small to hold them."""
        if self._length + len(summary) > _MOST_PER_TOKEN * tokens_left:
            self.doubt()
        first = [self._first] if self._first and self._first[1] <= _FIRST else []
        return tuple(node for node, _ in [*first, *self._newest])
