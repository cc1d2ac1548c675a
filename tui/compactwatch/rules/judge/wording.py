"""Regular expressions that cost nothing until a text could match them."""

import re
from collections.abc import Iterator
from functools import cached_property


class Wording:
    """A pattern for lower-case text, and `hints`: every match contains one of them.

    Compiling all of the judge's patterns takes longer than judging a whole session, and most sessions
    need few of them.
    """

    def __init__(self, hints: str, pattern: str) -> None:
        self._hints = [hint.replace("+", " ") for hint in hints.split()]
        self._source = pattern

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)

    def matches(self, lower: str) -> Iterator[re.Match[str]]:
        if any(map(lower.__contains__, self._hints)):
            yield from self._pattern.finditer(lower)

    def search(self, lower: str) -> re.Match[str] | None:
        return next(self.matches(lower), None)
