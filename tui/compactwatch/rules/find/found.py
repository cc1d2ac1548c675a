"""A rule that was found, and the normal form that merges its repeats."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Found:
    """One rule in a text."""

    text: str
    quote: str
    line: int


def rule_key(text: str) -> str:
    """A normal form that is equal for repeats of one rule."""
    words = re.findall(r"\w+", re.sub(r"\bdon['’]?t\b", "do not", text.casefold()))
    return " ".join(word for word in words if word != "please")
