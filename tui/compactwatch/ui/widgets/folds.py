"""Which entries the transcript shows: long runs fold, and the quiet view leaves most out.

Only the index around the entry in question is read, so the session's length doesn't matter.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from compactwatch.events import Kind
from compactwatch.session.session import Session
from compactwatch.ui.render.calls import edits_among

_CONTEXT = bytes([Kind.SYSTEM, Kind.FILE, Kind.RETAINED, Kind.INJECTED])
_FOLDING = _CONTEXT + bytes([Kind.CALL, Kind.RESULT, Kind.THINKING])
_SPEECH = bytes([Kind.ASSISTANT, Kind.THINKING, Kind.NOTICE])
_QUIET = (Kind.USER, Kind.TRIM)
_BLOCK = 512  # entries; no run crosses from one block to the next
_FEWEST_FOLDED = 3  # among calls; thinking always folds
_EDITS_SHOWN = 4


class Run(NamedTuple):
    """Entries in a row that may fold together: the agent's work, or what was put in its context."""

    span: range
    rows: tuple[int, ...]  # all but results, which are drawn with their calls
    folded: tuple[int, ...]  # one row stands for these, in the place of the first
    shown: tuple[int, ...]  # while it is folded


class Folds:
    def __init__(self, session: Session, stands_out: Callable[[int], bool]) -> None:
        """`stands_out` tells of a call whether to keep it out of folds."""
        self._stands_out = stands_out
        self._quiet = False
        self._session, self._entries = session, session.entries
        self._count = 0
        self._marked: list[int] = []
        self._opened: set[int] = set()  # runs, by their first entry
        self._folded = lru_cache(200)(self._fold)

    def update(self, count: int, marked: Iterable[int], quiet: bool) -> None:
        """Marked entries always show."""
        self._count, self._marked = count, sorted(each for each in set(marked) if each < count)
        self._quiet = quiet

    def shown_from(self, entry: int, step: int) -> Iterator[int]:
        entry = max(entry, 0) if step > 0 else min(entry, self._count - 1)
        while 0 <= entry < self._count:
            if self._quiet:
                if (entry := self._next_quiet(entry, step)) >= 0:
                    yield entry
                    entry += step
                continue
            run = self._run(entry)
            rows = run.rows if run.span.start in self._opened else run.shown
            later, earlier = rows[bisect_left(rows, entry) :], rows[: bisect_right(rows, entry)]
            yield from later if step > 0 else reversed(earlier)
            entry = run.span.stop if step > 0 else run.span.start - 1

    def folded_with(self, entry: int) -> tuple[int, ...]:
        """The entries of the fold that hides this one, if one does."""
        run = self._run(entry)
        return () if self._quiet or run.span.start in self._opened or entry not in run.folded else run.folded

    def ends_turn(self, entry: int) -> bool:
        """Whether an entry is the agent's answer, as opposed to a remark on the way to a call."""
        kinds = self._entries.kinds
        if kinds[entry] != Kind.ASSISTANT:
            return False
        following = kinds[entry : min(self._count, entry + _BLOCK)].lstrip(_SPEECH)
        return not following or following[0] not in (Kind.CALL, Kind.RESULT)

    def toggle(self, entry: int) -> None:
        """Fold or unfold the run around an entry."""
        self._opened ^= {self._run(entry).span.start}

    def _next_quiet(self, entry: int, step: int) -> int:
        """The nearest entry of the quiet view from this one on, or -1."""
        kinds, marked = self._entries.kinds, self._marked
        if step < 0:
            at = bisect_right(marked, entry)
            return max(*(kinds.rfind(kind, 0, entry + 1) for kind in _QUIET), marked[at - 1] if at else -1)
        at = bisect_left(marked, entry)
        found = [*(kinds.find(kind, entry, self._count) for kind in _QUIET), *marked[at : at + 1]]
        return min((each for each in found if each >= 0), default=-1)

    def _run(self, entry: int) -> Run:
        kinds, block = self._entries.kinds, entry - entry % _BLOCK
        if kinds[entry] not in _FOLDING:
            return Run(range(entry, entry + 1), (entry,), (), (entry,))
        end = min(self._count, block + _BLOCK)
        start = block + len(kinds[block:entry].rstrip(_FOLDING))
        stop = end - len(kinds[entry:end].lstrip(_FOLDING))
        work = stop - len(kinds[start:stop].lstrip(_CONTEXT))
        span = range(start, work) if entry < work else range(work, stop)
        marked = self._marked[bisect_left(self._marked, span.start) : bisect_left(self._marked, span.stop)]
        return self._folded(span, tuple(marked))

    def _fold(self, span: range, marked: tuple[int, ...]) -> Run:
        """The latest edits and the last call stay in view, since they tell what came of the work."""
        kinds, partners, label = self._entries.kinds, self._entries.partners, self._entries.label
        rows = tuple(at for at in span if kinds[at] != Kind.RESULT or partners[at] < 0)
        calls = [at for at in rows if kinds[at] == Kind.CALL]
        edits = edits_among(self._session, calls)
        commands = [at for at in rows if kinds[at] == Kind.INJECTED and label(at) == "command"]
        kept = {*marked, *edits[-_EDITS_SHOWN:], *calls[-1:], *commands, *filter(self._stands_out, calls)}
        folded = tuple(at for at in rows if at not in kept)
        if len(folded) < (_FEWEST_FOLDED if calls else 2):
            folded = tuple(at for at in folded if kinds[at] == Kind.THINKING)
        hidden = set(folded[1:])
        return Run(span, rows, folded, tuple(at for at in rows if at not in hidden))
