"""The judge's answer."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["kept", "weakened", "contradicted", "lost", "unknown"]


@dataclass(frozen=True, slots=True)
class Judgement:
    """`evidence` is an exact substring of the summary; `reason` is one line for a person."""

    verdict: Verdict
    evidence: str | None
    reason: str


Finding = tuple[Verdict, str]  # a verdict and its reason

ABSENT: Finding = "lost", "nothing in the summary states it"
TOPIC_ONLY: Finding = "lost", "the summary mentions the topic, but not the rule"
