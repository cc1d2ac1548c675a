"""One open session: show its tail, index it, audit it and follow it, a small piece of work at a time."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

from compactwatch.agents.base import Located, Process
from compactwatch.audit.verdicts import HARMED, EarlierRule, Finding, FlaggedCall, Given, Repeat
from compactwatch.config.settings import Settings
from compactwatch.events import Kind
from compactwatch.monitor.news import NewsDetector
from compactwatch.monitor.snapshot import ShownCompaction, Snapshot, Stake, sawtooth
from compactwatch.session.alerts import alerts, hidden_compaction
from compactwatch.session.breakdown import relief
from compactwatch.session.context import Cycle, sizes
from compactwatch.session.feed import Feed
from compactwatch.session.records import IndexedCompaction
from compactwatch.session.tokens import Tokenizer
from compactwatch.text import one_line

if TYPE_CHECKING:  # the audit is slow to import, so it is loaded after the first screen
    from compactwatch.audit.rules.auditor import Opinion
    from compactwatch.audit.session_audit import SessionAudit
_RECORDS = 400  # in one piece of work
_TAIL_EVERY = 0.05  # seconds between looks at the tail while the whole is indexed
_MESSAGES = 20  # searched for rules in one piece of work
_SCANNED = 200  # entries
_SCANNED_AT_ONCE = 2000  # entries; more than a usual cycle, since no verdict shows during a scan
_TITLE = 24  # characters
_NEW_FOR = 10  # messages, after which a session is no longer offered the last one's rules


class _CycleRemarks(NamedTuple):
    """What the transcript points out in one cycle."""

    flagged: list[FlaggedCall]
    repeats: list[Repeat]
    given: list[Given]


class Tracker:
    """Raises InputError when the session can't be read."""

    def __init__(
        self, located: Located, process: Process | None, settings: Settings, opinion: Opinion | None
    ) -> None:
        self.feed = Feed.glance(located, process)
        self.audit: SessionAudit | None = None  # once the whole session has been read
        self.work = "reading"
        self.audited = False  # the rules are found, and the last compaction is judged
        self.detector = NewsDetector()
        self._settings, self._opinion = settings, opinion
        self._indexing = self.feed if self.feed.whole else Feed(self.feed.located, process)
        self._markers: dict[IndexedCompaction, ShownCompaction] = {}
        self._remarks: dict[int, _CycleRemarks] = {}  # of the cycles that are over
        self._offer: list[EarlierRule] = []
        self._earlier: Located | None = None
        self._thorough = True
        self._revision: object = None  # of the audit that those markers and remarks are from
        self._unread = True  # more records are waiting
        self._gave_way = False  # the last step only took in new lines
        self._tail_due = 0.0
        self._prepared_after = -1  # compactions

    @property
    def is_new(self) -> bool:
        session = self.feed.session
        return not session.compactions.live and session.entries.kinds.count(Kind.USER) <= _NEW_FOR

    @property
    def shows_end(self) -> bool:
        """Whether the feed has the newest lines, even if work is left."""
        return not (self.feed.whole and self._unread)

    def step(self, process: Process | None, *, thorough: bool) -> bool:
        """Do a piece of work. True if the snapshot may have changed; `work` says if more is left.

        Without `thorough`, only the last compaction is judged.
        """
        for feed in (self.feed, self._indexing):
            feed.process = process
        if self.audit is None:
            self._index()
            return True
        if not self.audit.is_current() or self._revision != self.audit.revision:
            self.work = self.work or "checking"
        had_work, self._thorough = bool(self.work) or thorough > self._thorough, thorough
        before = self.feed.session.step
        changed = self.feed.advance(_RECORDS)
        # A new line is shown before the audit goes on, but not twice in a row, or the audit might starve.
        self._gave_way = changed and bool(self.work) and not (self._gave_way or self._unread)
        self._unread = self.feed.session.step - before == _RECORDS
        if self._unread:
            self.work = "reading"
        elif self._gave_way:
            if self.audited and not self._caught_up(self.audit):
                self.work = "finding rules"
        elif changed or had_work:
            self.work = self._audit(self.audit)
        return changed or had_work

    def prepare(self) -> None:
        """Search for secrets ahead of `d`, `r` and `s`, once in each cycle: that is their slowest part."""
        compactions = len(self.feed.session.compactions.live)
        if self.audit and compactions != self._prepared_after:
            self._prepared_after = compactions
            self.audit.secrets()

    def reconsider(self) -> None:
        if self.audit:
            self.audit.reconsider()
            self._rejudge()

    def offer(self, earlier: Located, rules: list[EarlierRule]) -> None:
        self._earlier, self._offer, self.work = earlier, rules, self.work or "checking"

    def snapshot(self, tokenizer: Tokenizer) -> Snapshot:
        feed, session = self.feed, self.feed.session
        audit, last = self.audit if self.audited else None, len(session.compactions.live) - 1
        budget = feed.budget(self._settings, tokenizer)
        now = audit.now() if audit else None
        found = audit.alerts(budget) if audit else alerts(session, budget)
        remarks = [*self._remarks.values(), _remarks(audit, last)] if audit and self._thorough else []
        markers = [self._marker(number, each) for number, each in enumerate(session.compactions.live)]
        return Snapshot(
            feed,
            len(session.entries),
            budget,
            Cycle(session).last_request(),
            sawtooth(session),
            markers,
            now,
            flagged={each.entry: each for some in remarks for each in some.flagged},
            repeats={each.entry: each for some in remarks for each in some.repeats},
            failed_again={
                each.entry: each for one in markers if one.audit for each in one.audit.failed_again
            },
            given={each.entry: each for some in remarks for each in some.given},
            stake=_stake(audit, now) if audit and now is not None and self._thorough else Stake(),
            offer=self._still_offered(now or []),
            earlier=self._earlier if self._earlier and self.is_new and not session.handoffs.live else None,
            alerts=found,
            doubts=audit.doubts() if audit else [],
            hidden_compaction=bool(hidden_compaction(session)),
            title=self._title(),
            work=self.work,
            counted_by=tokenizer.method,
        )

    def _title(self) -> str:
        session = self.feed.session
        first = session.entries.kinds.find(Kind.USER) if self.feed.whole else -1
        prompt = session.held.get(first)
        return one_line(session.facts.title or (prompt.text[:200] if prompt else ""), _TITLE)

    def _still_offered(self, now: list[Finding]) -> tuple[EarlierRule, ...]:
        if not (self._offer and self.audit and self.is_new):
            return ()
        from compactwatch.rules.find import rule_key

        settled = {each.rule.key for each in now if each.rule.firm}
        settled.update(map(rule_key, self.audit.outside.pins.dismissed))
        return tuple(each for each in self._offer if rule_key(each.text) not in settled)

    def _index(self) -> None:
        whole = self._indexing
        before = whole.session.step
        whole.advance(_RECORDS)
        if whole.session.step - before == _RECORDS:
            if time.monotonic() > self._tail_due:
                self.feed.advance(_RECORDS)
                self._tail_due = time.monotonic() + _TAIL_EVERY
            self.work = f"reading {whole.source.progress():.0%}"
        else:
            from compactwatch.audit.session_audit import SessionAudit

            self.audit = SessionAudit(whole, self._settings, self._opinion)
            self.feed, self.work, self._unread = whole, "finding rules", False
            self._markers.clear()

    def _caught_up(self, audit: SessionAudit) -> bool:
        """Take in some new messages. True if none is left."""
        most = _SCANNED_AT_ONCE if self.audited else _SCANNED
        self.audited = not (audit.catch_up(_MESSAGES) or audit.scan_last_cycle(most))
        if self._revision != audit.revision:
            self._revision = audit.revision
            self._rejudge()
        return self.audited

    def _audit(self, audit: SessionAudit) -> str:
        """Newest compaction first. Returns what is left to do."""
        if not self._caught_up(audit):
            return "finding rules"
        compactions = self.feed.session.compactions.live
        count = len(compactions) if self._thorough else 0
        for number in reversed(range(count - 1)):  # the last is judged with each snapshot
            if compactions[number] not in self._markers:
                audit.compaction(number)
                self._markers[compactions[number]] = self._marker(number, compactions[number])
                return f"checking {count - number}/{count}"
        for number in reversed(range(-1, count - 1)):
            if number not in self._remarks:
                self._remarks[number] = _remarks(audit, number)
                return f"checking calls {count - number}/{count + 1}"
        return ""

    def _rejudge(self) -> None:
        self._markers.clear()
        self._remarks.clear()
        self.work = "checking"

    def _marker(self, number: int, compaction: IndexedCompaction) -> ShownCompaction:
        if marker := self._markers.get(compaction):
            return marker
        session, audit = self.feed.session, self.audit if self.audited else None
        is_last = number == len(session.compactions.live) - 1
        judged = (audit.with_failures(number) if is_last else audit.ready(number)) if audit else None
        known_number = number if self.feed.whole else None
        return ShownCompaction(known_number, compaction, sizes(session, number), judged)


def _remarks(audit: SessionAudit, number: int) -> _CycleRemarks:
    return _CycleRemarks(audit.flagged(number), audit.repeats(number), audit.given_back(number))


def _stake(audit: SessionAudit, now: list[Finding]) -> Stake:
    session = audit.feed.session
    rules = sum(each.verdict not in HARMED for each in audit.at_risk(now))
    return Stake(relief(session), rules, len(audit.turns(Cycle(session).span)))
