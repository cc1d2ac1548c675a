"""Read a whole session for a report. A large one is audited on one core while a second reads it."""

from collections.abc import Callable
from contextlib import suppress

from compactwatch.audit.session_audit import SessionAudit
from compactwatch.reading.ahead import ReaderLost, is_worth_it, read_ahead

_ROOM = 100_000_000  # for prompts and summaries, which the report has a copy of anyway
_MOST_WASTED = 3  # times that a rewind or a trim undoes the work


def read_whole(new_audit: Callable[[], SessionAudit]) -> SessionAudit:
    """`new_audit` gives one whose feed has read nothing yet."""
    audit = new_audit()
    audit.feed.session.room = _ROOM
    if is_worth_it(audit.feed):
        with suppress(ReaderLost, OSError):
            return _audited_meanwhile(audit)
        audit = new_audit()
    audit.feed.read_to_end()
    audit.refresh_pins()
    return audit


def _audited_meanwhile(audit: SessionAudit) -> SessionAudit:
    session, done, wasted = audit.feed.session, 0, 0
    branch, step = session.branches.spans, -1  # when the audit last looked
    with read_ahead(audit.feed) as steps:
        for _ in steps:
            if session.hidden or wasted > _MOST_WASTED:
                continue
            if not _goes_on(audit, branch, step):
                done, wasted = 0, wasted + 1
            audit.refresh_pins()
            audit.catch_up()
            closed = max(0, len(session.boundaries.live) - 1)
            for number in range(done, closed):
                audit.compaction(number)
            branch, step, done = session.branches.spans, session.step, closed
    _goes_on(audit, branch, step)
    audit.refresh_pins()
    return audit


def _goes_on(audit: SessionAudit, branch: list[range], step: int) -> bool:
    """Whether what was audited, on that branch and up to that step, still holds. If not, it is forgotten."""
    session = audit.feed.session
    holds = not session.hidden and _until(branch, step) == _until(session.branches.spans, step)
    audit.after_rewinds(start_over=not holds)
    return holds


def _until(branch: list[range], step: int) -> list[range]:
    return [range(each.start, min(each.stop, step + 1)) for each in branch if each.start <= step]
