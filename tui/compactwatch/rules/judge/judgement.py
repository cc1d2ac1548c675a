"""The judge's answer."""

from typing import Literal, NamedTuple

InSummary = Literal["kept", "weakened", "contradicted", "lost", "unknown"]


class Judgement(NamedTuple):
    """`evidence` is an exact substring of the summary; `reason` is one line for a person."""

    verdict: InSummary
    evidence: str | None
    reason: str


Decision = tuple[InSummary, str]  # a verdict and its reason

ABSENT: Decision = "lost", "nothing in the summary states it"
TOPIC_ONLY: Decision = "lost", "the summary mentions the topic, but not the rule"
REWORDED = "a passage on the same subject, in words too different to compare"
MAY_DISAGREE = "a passage on the same subject may or may not agree with it"
