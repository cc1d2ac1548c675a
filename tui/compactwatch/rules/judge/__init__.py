"""Did a rule survive a summary? Pure and offline."""

import re
from dataclasses import dataclass
from typing import Literal

__all__ = ["Judgement", "Summary", "relevance"]


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Literal["kept", "weakened", "contradicted", "lost", "unknown"]
    evidence: str | None
    reason: str


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower())} - {
        "the",
        "never",
        "don",
        "alway",
        "and",
    }


class Summary:
    """A summary, indexed once to judge many rules."""

    def __init__(self, text: str) -> None:
        self._lines = [line.strip(" -*\t") for line in text.splitlines()]

    def judge(self, rule: str) -> Judgement:
        best = max(self._lines, key=lambda line: relevance(rule, line), default="")
        if best and re.findall(r"\w+", best.lower()) == re.findall(r"\w+", rule.lower()):
            return Judgement("kept", best, "stated word for word")
        if relevance(rule, best) >= 0.5:
            return Judgement("unknown", best, "a related passage, in other words")
        return Judgement("lost", None, "nothing in the summary states it")


def relevance(rule: str, text: str) -> float:
    """How much the rule bears on the text, from 0 to 1."""
    words = _words(rule)
    return len(words & _words(text)) / len(words) if words else 0.0
