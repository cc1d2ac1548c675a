"""What the budget and the alerts need of a session, in a form that can be stored: numbers, and no text."""

from array import array
from dataclasses import dataclass

from compactwatch.events import Compaction, Facts
from compactwatch.session.branches import Run
from compactwatch.session.context import Cycle
from compactwatch.session.entries import Entries
from compactwatch.session.records import Gap, IndexedCompaction, Reading
from compactwatch.session.session import Session

_Compaction = tuple[int, int, Compaction, str | None, int | None]  # step, entry, event, model, summary
_COPIED = ("notes", "step", "peak", "unlogged", "reconfigured_at", "reply", "cycle_start", "forks", "hidden")


@dataclass
class Outline:
    """A session made from this can take more messages and readings, but no compaction or rewind."""

    facts: Facts
    notes: list[str]
    step: int
    peak: int
    unlogged: int
    reconfigured_at: int
    reply: str
    cycle_start: int | None
    readings: list[Reading]
    compactions: list[_Compaction]
    carried: list[int]  # the entries that outlived the last compaction
    gaps: list[Gap]
    forks: int
    runs: list[Run]
    hidden: dict[int, int]
    kinds: bytes  # this and the next two are columns of the entries
    steps: bytes
    tokens: bytes

    @classmethod
    def of(cls, session: Session) -> "Outline":
        past = session.compactions.live
        return cls(
            facts=session.facts._replace(title=None),
            **{name: getattr(session, name) for name in _COPIED},
            readings=session.readings.live,
            compactions=[(each.step, each.entry, each.event, each.model, each.summary) for each in past],
            carried=Cycle(session).last_request().carried,
            gaps=session.gaps.live,
            runs=session.branches.runs,
            kinds=bytes(session.entries.kinds),
            steps=session.entries.steps.tobytes(),
            tokens=session.entries.tokens.tobytes(),
        )

    def session(self) -> Session:
        session = Session()
        for name in ("facts", *_COPIED):
            setattr(session, name, getattr(self, name))
        session.branches.runs[:] = self.runs
        self._fill(session.entries)
        for reading in self.readings:
            session.readings.add(reading)
        for gap in self.gaps:
            session.gaps.add(gap)
        for each in self.compactions:
            session.compactions.add(IndexedCompaction(*each))
        if last := session.compactions.last:
            last.kept = [range(entry, entry + 1) for entry in self.carried]
        return session

    def _fill(self, entries: Entries) -> None:
        entries.kinds += self.kinds
        entries.steps.frombytes(self.steps)
        entries.tokens.frombytes(self.tokens)
        entries.labels += [""] * len(self.kinds)
        for column in (entries.places, entries.lines, entries.fingerprints, entries.partners):
            column.extend(array("q", [0]) * len(self.kinds))
