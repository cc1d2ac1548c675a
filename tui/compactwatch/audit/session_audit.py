"""A session with its audit: what the screen and the headless commands share."""

from functools import partial

from compactwatch.agents.base import Located
from compactwatch.audit.message import OperatorMessage
from compactwatch.audit.pins import PinStore, session_key
from compactwatch.audit.recital import blocks_in, recited_rules, sizes_of_recap
from compactwatch.audit.rules.auditor import Auditor, Memo, Opinion
from compactwatch.audit.rules.calls import CallScan
from compactwatch.audit.rules.ledger import MAX_RULES
from compactwatch.audit.rules.outside_rules import OutsideRules
from compactwatch.audit.turn import Turn, Turns, turn_at
from compactwatch.audit.turns.collapse import collapsed
from compactwatch.audit.turns.history import TurnHistory
from compactwatch.audit.turns.messages import MessageHistory
from compactwatch.audit.turns.repeats import RepeatScan
from compactwatch.audit.verdicts import (
    NEVER,
    CompactionAudit,
    Finding,
    FlaggedCall,
    Given,
    MessageFinding,
    OpenTask,
    Repeat,
    harmed,
)
from compactwatch.audit.wording import SecretSearch
from compactwatch.audit.work import FailureScan
from compactwatch.audit.working_set import WorkingSet, documents
from compactwatch.config.settings import Settings
from compactwatch.events import Kind
from compactwatch.session.alerts import Alert, alerts, doubt
from compactwatch.session.budget import Budget
from compactwatch.session.context import Cycle, sizes
from compactwatch.session.feed import Feed
from compactwatch.text import one_line, plural, short

_CALL_ALERTS = 3
_REPEATED_WITHIN = 10  # compactions


class SessionAudit:
    """What the model has of one session. Only one thread may use it. Compactions are numbered from 0."""

    def __init__(self, feed: Feed, settings: Settings, opinion: Opinion | None = None) -> None:
        self.feed = feed
        self.settings = settings
        self.key = session_key(feed.located.path, feed.located.id)
        self._opinion = opinion
        self._memo = Memo()
        self._secrets = SecretSearch()
        self._start_over()

    @classmethod
    def read(cls, located: Located, settings: Settings, opinion: Opinion | None = None) -> "SessionAudit":
        """Read the whole session now."""
        return cls(Feed.read_all(located), settings, opinion)

    def _start_over(self) -> None:
        """Forget all that was worked out, but for the memo and the secrets."""
        feed, facts = self.feed, self.feed.session.facts
        store = PinStore.of_session(feed.agent.name, feed.located.path, feed.located.id, facts)
        self._basis = self._session_basis()
        self.outside = OutsideRules(self.settings, store, facts.cwd)
        self.auditor = Auditor(feed.session, feed.text, feed.time, self.outside, self._opinion, self._memo)
        self._messages = MessageHistory(feed, self.auditor.found_in, self.auditor.request)
        self._turns = Turns(feed)
        self._turn_history = TurnHistory(feed, self._turns, self.auditor.request, self._messages.after)
        self._working_set = WorkingSet(feed, self.auditor.request)
        # These are by cycle, and the first two hold what each was made from.
        self._compactions: dict[int, tuple[object, CompactionAudit]] = {}
        self._repeat_scans: dict[int, tuple[object, RepeatScan]] = {}
        self._scans: dict[int, CallScan] = {}
        self._failure_scans: dict[int, FailureScan] = {}

    def _session_basis(self) -> object:
        session = self.feed.session
        return (
            session.forks,
            self.feed.located.path,
            session.facts.id,
            session.facts.cwd,
            session.facts.subagent,
        )

    def is_current(self) -> bool:
        """False after a rewind, or a change of pins or of the config's rules, until the next question."""
        return self._basis == self._session_basis() and self.outside.is_current()

    def _refresh(self) -> None:
        """Every question begins with this."""
        if not self.is_current():
            self._start_over()

    @property
    def revision(self) -> object:
        """Changes when what was said of past compactions may no longer hold."""
        return self.auditor, self.auditor.revisions

    @property
    def pin_store(self) -> PinStore:
        self._refresh()
        return self.outside.store

    # Work that can be done in steps

    def catch_up(self, most: int = NEVER) -> bool:
        """Take in at `most` so many new messages. True if more are left."""
        self._refresh()
        session, ledger = self.feed.session, self.auditor.ledger
        said = session.said.live
        stop = min(len(said), ledger.done + most)
        while True:  # one by one, since the finder caches only its last few messages
            more = ledger.catch_up(min(1, stop - ledger.done))
            until = said[ledger.done].step if more else NEVER
            self._messages.take(until)
            if ledger.done == stop:
                break
        if more and (passed := session.compactions.index_from(until)) > 1:
            self._messages.after(passed - 2)
            self._working_set.take(passed - 1)
        return more

    def scan_last_cycle(self, most: int) -> bool:
        """Do ahead, for at `most` so many messages, what `now` and `repeats` need. True if more are left."""
        self.catch_up()
        if self._turn_history.advance():
            return True
        more = self.auditor.search_said(most)
        if count := len(self.feed.session.compactions.live):
            scan, unread = self._repeat_scan(count - 1)
            scan.take(unread[:most])
            more = more or len(unread) > most
        return more

    def reconsider(self) -> None:
        """Second opinions have come in."""
        self._start_over()

    # Now

    def now(self) -> list[Finding]:
        """Every standing rule, and whether the model has it. Suggestions come last."""
        self._refresh()
        return self.auditor.now()

    def at_risk(self, now: list[Finding]) -> list[Finding]:
        """The firm rules that the next compaction could take, gravest first."""
        return self.auditor.at_risk(now)

    def messages(self) -> list[MessageFinding]:
        """Each of the operator's messages, and whether the model has it, oldest first."""
        last = self._last_messages()
        return self._messages.now(last)

    def turns(self, span: range | None = None) -> list[Turn]:
        """All of them, or those among some entries, oldest first."""
        self._refresh()
        return self._turns.all() if span is None else self._turns.within(span)

    def secrets(self) -> set[str]:
        """To mask in all that is sent or shared, also where nothing names them."""
        return self._secrets.within(self.turns())

    def open_tasks(self) -> list[OpenTask]:
        """The last compaction's to-dos, unless the agent has touched its list since."""
        self._refresh()
        call, compactions = self.feed.session.todo_calls.last, self.feed.session.compactions.live
        is_known = not compactions or (call and call.step > compactions[-1].step)
        return [] if is_known else self._working_set.tasks(len(compactions) - 1)

    def _last_messages(self) -> list[MessageFinding]:
        self.catch_up()
        count = len(self.feed.session.compactions.live)
        return self._messages.after(count - 1) if count else []

    # One compaction, and the cycle after it

    def compaction(self, number: int) -> CompactionAudit:
        self.catch_up()
        session, rules = self.feed.session, self.auditor.audit(number)
        closed = number < len(session.compactions.live) - 1
        basis = rules, closed or (len(session.recitals.live), len(session.files.live))
        old_basis, audit = self._compactions.get(number, (None, None))
        if audit is None or old_basis != basis:
            turns = self._turn_history.after(number)
            request, messages = self.auditor.request(number), self._messages.after(number)
            audit = rules._replace(
                messages=messages,
                turns=turns,
                files=self._working_set.files(number),
                tasks=self._working_set.tasks(number),
                documents=documents(request, messages),
                collapsed=collapsed(request, messages, self.feed.agent.quotes_messages),
            )
        self._compactions[number] = basis, audit
        return audit

    def with_failures(self, number: int) -> CompactionAudit:
        """With the later calls that failed as before. That reads every result, so the JSON goes without."""
        audit = self.compaction(number)
        scan = self._failure_scans.setdefault(number, FailureScan(self.feed, self.settings))
        return audit._replace(failed_again=scan.take(Cycle(self.feed.session, number)))

    def summary(self, number: int) -> str | None:
        """None if there is none, or it can't be read."""
        request = self.auditor.request(number)
        return None if request.compaction.summary is None else request.summary.text

    def ready(self, number: int) -> CompactionAudit | None:
        """A compaction's audit, if it has been made and little is needed to bring it up to date."""
        made = number in self._compactions and self.is_current()
        return self.with_failures(number) if made and self.auditor.ready(number) else None

    def flagged(self, number: int) -> list[FlaggedCall]:
        """The calls that touch a firm rule, between a compaction (-1: the start) and the next."""
        self.catch_up()
        if number not in self._scans:
            self._scans[number] = CallScan(self.feed, self.settings)
        return self._scans[number].flagged(Cycle(self.feed.session, number), self.auditor)

    def repeats(self, number: int) -> list[Repeat]:
        """The messages after a compaction that say again what the model lacked."""
        if number < 0:
            return []
        scan, unread = self._repeat_scan(number)
        scan.take(unread)
        if number < len(self.feed.session.compactions.live) - 1:
            scan.close()
        return scan.found

    def _repeat_scan(self, number: int) -> tuple[RepeatScan, list[OperatorMessage]]:
        """With the messages that it has yet to take."""
        audit, span = self.compaction(number), Cycle(self.feed.session, number).span
        kept = {at for each in audit.findings if each.verdict == "kept" for at in each.rule.entries}
        basis = audit.messages, kept
        old_basis, scan = self._repeat_scans.get(number, (None, None))
        if scan is None or old_basis != basis:
            scan = RepeatScan(self._lacking(number, kept))
        self._repeat_scans[number] = basis, scan
        return scan, self._messages.within(range(max(scan.done, span.start), span.stop))

    def _lacking(self, last: int, kept: set[int]) -> list[MessageFinding]:
        """The messages that lately were dropped, but for the entries whose rule the summary has `kept`."""
        latest: dict[OperatorMessage, MessageFinding] = {}
        for number in range(max(0, last - _REPEATED_WITHIN), last + 1):
            latest |= {each.message: each for each in self._messages.after(number)}
        dropped = (
            each for each in latest.values() if each.state == "dropped" and each.message.entry not in kept
        )
        # Asking for the tests again is no sign of a loss, so a message that led to calls doesn't count.
        turns = self._turns.all()
        started = ((each, turn_at(turns, each.message.entry)) for each in dropped)
        return [each for each, turn in started if each.message.found or not (turn and turn.calls)]

    def given_back(self, number: int) -> list[Given]:
        """What we gave the model between a compaction (-1: the start) and the next."""
        session = self.feed.session
        given = (_given(self.feed, each.entry) for each in Cycle(session, number).of(session.recitals))
        return [each for each in given if each.rules or each.turns or each.work]

    # Warnings

    def alerts(self, budget: Budget) -> list[Alert]:
        session = self.feed.session
        found, number = alerts(session, budget), len(session.compactions.live) - 1
        if number < 0:
            return found
        audit = self.compaction(number)
        if audit.collapsed:
            found.append(_collapse_alert(self.feed, audit))
        calls = self.flagged(number) if harmed(audit.findings) else []
        unbound = [each for each in calls if each.lost and each.destructive and not each.refused]
        return [*found, *map(_call_alert, unbound[-_CALL_ALERTS:])]

    def doubts(self) -> list[str]:
        """Reasons why what we show may be incomplete."""
        overflowed = self.auditor.ledger.overflowed
        overflow = f"Only {MAX_RULES:,} rules are checked from each kind of source." if overflowed else None
        return [each for each in (doubt(self.feed.session), overflow, *self.outside.problems) if each]

    def caveats(self) -> list[str]:
        """Limits that are worth knowing, and no cause for alarm."""
        session, cut = self.feed.session, self.auditor.ledger.cut
        partly = f"{plural(cut, 'very long text')} had only a part searched for rules." if cut else None
        empty = [f"No rule was found in {name}." for name in self.outside.empty_files]
        dismissed = len(self.outside.pins.dismissed)
        unaudited = f"{plural(dismissed, 'rule')} dismissed, and not checked." if dismissed else None
        return [each for each in (session.facts.caveat, *session.notes, partly, unaudited, *empty) if each]


def _given(feed: Feed, entry: int) -> Given:
    text, entries = feed.text(entry), feed.session.entries
    rules = len(recited_rules(text))
    given = partial(Given, entry, rules, *sizes_of_recap(text), "Recap" in blocks_in(text))
    if entries.kinds[entry] == Kind.USER:
        return given("typed")
    return given("with the compact command" if "command" in entries.labels[entry] else "by the hook")


def _collapse_alert(feed: Feed, audit: CompactionAudit) -> Alert:
    before, summary = sizes(feed.session, audit.number)[0], audit.compaction.summary or 0
    what = f"it is about {short(feed.session.entries.tokens[summary])} tokens"
    what += f" for {short(before)}" if before else ""
    if feed.agent.quotes_messages:
        quoted = sum(each.quoted_by == audit.number for each in audit.messages)
        what += f", and quotes {quoted} of your {plural(len(audit.messages), 'message')}"
    return Alert(
        "collapsed",
        f"The last summary is far poorer than this agent's summaries are: {what}. "
        "Tell the agent where things stand, and send it a recap.",
    )


def _call_alert(call: FlaggedCall) -> Alert:
    finding, line = call.finding, f" (line {call.line})" if call.line else ""
    where = f" at {call.time.astimezone():%H:%M}" if call.time else line
    state = (
        f"was {finding.verdict} after compaction {call.compaction + 1}" if finding.told else "was not told"
    )
    return Alert(
        "unbound-action",
        f"The agent called `{one_line(call.what, 80)}`{where} while the rule "
        f'"{one_line(finding.rule.text, 120)}" {state}. Check what it did, and that it has the rule again.',
    )
