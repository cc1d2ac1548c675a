"""What a session remembers besides its entries."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from compactwatch.events import SIGNATURE, Compaction, Instruction
from compactwatch.text import moment

HANDOFF = f"Handoff {SIGNATURE}."  # how one begins
_COMPACTION = r"""["'][^"' ]{0,30}(?i:compact|compress|summary|logicalParent|(?:compa?c?|summa?r?)$)"""
_TYPE = r"""["'](?:type|role)["']: ?["'](?!system)[^"']+["']"""


@dataclass(slots=True, eq=False)
class Reading:
    """The reported size of one model call."""

    step: int
    entry: int  # the first entry after the reply
    tokens: int
    output: int
    with_reply: bool
    ends_turn: bool = False


class Said(NamedTuple):
    """An entry that may give rules: a prompt, or else an instruction."""

    step: int
    entry: int
    instruction: Instruction | None


@dataclass(eq=False)
class IndexedCompaction:
    """A compaction, and where it lies in the session."""

    step: int
    entry: int
    event: Compaction
    model: str | None
    summary: int | None = None  # its entry
    line: int | None = None
    kept: list[range] = field(default_factory=list)  # entries before it that the model still gets
    kept_steps: range = range(0)  # from the first record that it names as kept to the last
    instructions: dict[str, tuple[int, Instruction]] = field(default_factory=dict)  # as they were before it
    system_from: int = 0  # system prompts from this entry on were carried over

    @cached_property
    def time(self) -> datetime | None:
        return moment(self.event.time)


@dataclass(eq=False)
class Gap:
    """A run of records that were skipped, and what they looked like."""

    step: int
    last_step: int
    line: int | None
    reason: str
    record_like: bool = False  # not, say, a title
    compaction_like: bool = False
    typed: bool = True  # each showed what kind of record it was
    rule_like: bool = False  # a prompt, an instruction or a header

    def extend(self, step: int, head: str) -> None:
        self.last_step = step
        if "{" in head or '":' in head:
            self.record_like = True
            self.compaction_like |= bool(re.search(_COMPACTION, head))
            self.typed &= bool(re.search(_TYPE, head))
            gives = re.search(r"""["'](?i:user|system|developer|session|instructions)["']""", head)
            self.rule_like |= bool(gives) and "tool_" not in head
