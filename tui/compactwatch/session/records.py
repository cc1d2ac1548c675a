"""What a session remembers besides its entries."""

from typing import NamedTuple

from compactwatch.events import Compaction, Instruction
from compactwatch.text import moment


class Reading:
    """The reported size of one model call."""

    __slots__ = ("ends_turn", "entry", "output", "step", "tokens", "with_reply")

    def __init__(self, step: int, entry: int, tokens: int, output: int, with_reply: bool) -> None:
        self.step = step
        self.entry = entry  # the first entry after the reply
        self.tokens = tokens
        self.output = output
        self.with_reply = with_reply
        self.ends_turn = False


class Said(NamedTuple):
    """An entry that may give rules: a prompt, or else an instruction."""

    step: int
    entry: int
    instruction: Instruction | None


class Boundary:
    """A compaction, and where it lies in the session."""

    def __init__(self, step: int, entry: int, line: int | None, event: Compaction, kept: list[range]) -> None:
        self.step = step
        self.entry = entry
        self.line = line
        self.event = event
        self.time = moment(event.time)
        self.kept = kept  # entries before it that the model still gets
        self.summary: int | None = None  # its entry
        self.model: str | None = None


class Gap(NamedTuple):
    """A record that was skipped."""

    step: int
    entry: int  # the first entry after it
    line: int | None
    reason: str
    record_like: bool  # not, say, a title
    compaction_like: bool
