"""All that the model got in its first request after a compaction."""

from collections.abc import Callable
from functools import cached_property

from compactwatch.audit.quotation import Quoting
from compactwatch.events import Kind
from compactwatch.session.context import Cycle


class FirstRequest:
    """As much of it as the session shows so far. Texts are read when they are asked for."""

    def __init__(self, cycle: Cycle, text: Callable[[int], str]) -> None:
        assert cycle.opening
        self.cycle = cycle
        self.before = Cycle(cycle.session, cycle.number - 1)  # the cycle that was summed up
        self.session = cycle.session
        self.compaction = cycle.opening
        self.context = cycle.first_request()
        self.settled = cycle.first_reply() is not None  # it has been made
        self.last_step = cycle.session.entries.steps[self.context.span.stop - 1]
        self._text = text

    @cached_property
    def summary(self) -> Quoting:
        """Empty if there is none, or it can't be read."""
        return Quoting("" if self.compaction.summary is None else self._text(self.compaction.summary))

    @property
    def readable(self) -> bool:
        """Whether we know what the summary says, be it that there is none."""
        return bool(self.summary.text) or self.compaction.event.summaryless

    @property
    def is_known(self) -> bool:
        """Whether the session tells all that it holds, so that what isn't found in it is gone."""
        return self.readable and not self.compaction.event.keep_unknown

    @cached_property
    def carried(self) -> set[int]:
        """Entries from before the compaction."""
        return set(self.context.carried)

    @cached_property
    def retained(self) -> list[int]:
        """The copies that the compaction wrote of what it kept."""
        kinds, retained = self.session.entries.kinds, Kind.RETAINED
        return [at for at in self.session.sent(self.context.span) if kinds[at] == retained]

    @cached_property
    def _copies(self) -> set[int]:
        return {self.session.entries.fingerprints[at] for at in self.retained}

    def keeps(self, entry: int) -> bool:
        """Whether it has an earlier entry, or a copy of its text."""
        return entry in self.carried or self.session.entries.fingerprints[entry] in self._copies
