"""Follow each of the operator's messages across every compaction, by quotation."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from compactwatch.audit.message import MESSAGE_LENGTH, OperatorMessage
from compactwatch.audit.quotation import PASTE_MARK, Quoting, Run, State, runs_of, words_of
from compactwatch.audit.recital import is_recital, quotations, without_recitals
from compactwatch.audit.request import FirstRequest
from compactwatch.audit.rules.auditor import unsure_before
from compactwatch.audit.rules.found_rules import MessageRules
from compactwatch.audit.verdicts import MessageFinding, MessageState
from compactwatch.events import ANSWER, Kind
from compactwatch.inert import unescaped
from compactwatch.rules.find import own_words
from compactwatch.session.feed import Feed
from compactwatch.text import moment

Findings = dict[OperatorMessage, MessageFinding]

_FOLLOWED = 4000  # characters of a message; no summary quotes more
_MISSING = ("dropped", "unknown")
_WORK = (Kind.ASSISTANT, Kind.THINKING, Kind.CALL, Kind.RESULT)
_entry = attrgetter("entry")


class MessageHistory:
    """The live branch's messages. A compaction costs as much as the messages that the model had before it."""

    def __init__(
        self, feed: Feed, found_in: Callable[[int], MessageRules], request: Callable[[int], FirstRequest]
    ) -> None:
        self.messages: list[OperatorMessage] = []
        self._feed, self._session = feed, feed.session
        self._found_in, self._request = found_in, request
        self._taken = 0
        # These are about the compactions that another has followed, which can no longer change.
        self._closed: list[list[MessageFinding]] = []
        self._latest: Findings = {}
        self._unknown: set[OperatorMessage] = set()  # they wait for a compaction that tells
        self._missing: dict[Run, OperatorMessage] = {}  # by their first and last words, should they come back
        self._last: tuple[object, list[MessageFinding]] = None, []  # with what it was made from
        self._by_minute: dict[str, list[OperatorMessage]] = {}

    def take(self, until: int) -> None:
        """Take in the messages before a step."""
        prompts = self._session.prompts
        for said in prompts.live[self._taken : prompts.index_from(until)]:
            self._taken += 1
            if message := self._message(said.entry):
                self.messages.append(message)
                minute = f"{message.time:%Y-%m-%d %H:%M}" if message.time else ""
                self._by_minute.setdefault(minute, []).append(message)

    def after(self, number: int) -> list[MessageFinding]:
        """What became of each message that the model had before a compaction, oldest first."""
        compactions = self._session.compactions.live
        while len(self._closed) <= min(number, len(compactions) - 2):
            self._close(self._follow(self._request(len(self._closed))))
        if number < len(self._closed):
            return self._closed[number]
        last = self._request(number)
        version = number, last.last_step, last.settled, len(self._session.recitals.live)
        if self._last[0] != version:
            self._last = version, self._follow(last)
        return self._last[1]

    def now(self, last: list[MessageFinding]) -> list[MessageFinding]:
        """Every message, given what `after` said of the last compaction."""
        session, since = self._session, unsure_before(self._session)[0]
        latest = self._latest | {each.message: each for each in last}
        findings = [latest.get(each) or MessageFinding(each, "held") for each in self.messages]
        if since < 0 and not session.hidden:
            return findings
        for at, (message, state, *_) in enumerate(findings):
            if state == "held" and not session.is_live(message.entry):
                findings[at] = MessageFinding(message, "dropped")
            elif state != "dropped" and session.entries.steps[message.entry] < since:
                findings[at] = MessageFinding(message, "unknown")
        return findings

    def within(self, span: range) -> list[OperatorMessage]:
        """The messages among some entries."""
        start, stop = (bisect_left(self.messages, at, key=_entry) for at in (span.start, span.stop))
        return self.messages[start:stop]

    def _message(self, entry: int) -> OperatorMessage | None:
        prompt = self._feed.message(entry)
        if prompt is None:
            return None
        text = without_recitals(prompt.text)
        own, text = own_words(text), text.strip()
        own = text if own == text else own  # one copy
        own = own if own.replace(PASTE_MARK, "").strip(" .:\n") else ""
        if not own and (not text or is_recital(prompt.text)):
            return None
        words = own[:_FOLLOWED] or text[:MESSAGE_LENGTH]
        only_quotes = PASTE_MARK in own and text.count("\n") == own.count("\n") and "</" not in text
        return OperatorMessage(
            entry,
            self._session.entries.line(entry),
            moment(prompt.time) if prompt.time else None,
            (text if only_quotes else words)[:MESSAGE_LENGTH],
            words,
            bool(own),
            len(words) == len(own or text),
            len(text) - len(own),
            self._found_in(entry).found,
            str(prompt.arguments or "") if prompt.label == ANSWER else None,
        )

    def _close(self, findings: list[MessageFinding]) -> None:
        self._closed.append(findings)
        for each in findings:
            self._latest[each.message] = each
            (self._unknown.add if each.state == "unknown" else self._unknown.discard)(each.message)
            if each.state in _MISSING and (runs := runs_of(words_of(_ends(each.message.words)))):
                self._missing[runs[0]] = self._missing[runs[-1]] = each.message

    def _had_before(self, request: FirstRequest) -> set[OperatorMessage]:
        """Those that the model had, whose fate shows only now, or that the summary brings back."""
        number, summary = request.cycle.number, request.summary
        before = self._closed[-1] if number else []
        had = {each.message for each in before if each.state not in _MISSING}
        had.update(self.within(request.before.span))
        had.update(self._unknown if request.is_known else ())
        back = {self._missing[run] for run in summary.runs.keys() & self._missing.keys()} if number else ()
        return had | {each for each in back if summary.quotes(each.words)}

    def _follow(self, request: FirstRequest) -> list[MessageFinding]:
        had = self._had_before(request)
        kept = _Kept(request, self._feed.text, had)
        findings = {each: MessageFinding(each, "held") for each in kept.messages}
        others = list(had - kept.messages)
        texts = [each.words for each in others]
        copies: list[State] = kept.others.states_of(texts) if kept.others.text else ["dropped"] * len(texts)
        for message, state, copy in zip(others, request.summary.states_of(texts), copies, strict=True):
            findings[message] = self._finding(message, state, copy, request)
        for message, given in self._given_back(request, kept):
            old = findings.get(message) or self._latest.get(message)
            if old and (old.state in ("dropped", "unknown", "partly") or message not in had):
                findings[message] = old._replace(state=given, restored=True)
        return [findings[each] for each in sorted(findings, key=_entry)]

    def _finding(
        self, message: OperatorMessage, state: State, copy: State, request: FirstRequest
    ) -> MessageFinding:
        """`state` says how much of it the summary has, and `copy` how much the retained texts have."""
        number = request.cycle.number
        if state != "quoted" and copy != "dropped":
            return MessageFinding(message, "held" if copy == "quoted" and message.whole else "partly")
        if state != "dropped":
            return MessageFinding(message, state if message.whole else "partly", None, False, number)
        if not request.is_known:
            return MessageFinding(message, "unknown")
        return MessageFinding(message, "dropped", number)

    def _given_back(
        self, request: FirstRequest, kept: "_Kept"
    ) -> Iterator[tuple[OperatorMessage, MessageState]]:
        """The messages that we quoted in what the compaction kept, or after it, and how much of each."""
        recitals, span = self._session.recitals.live, request.cycle.span
        start = bisect_left(recitals, min(request.carried, default=span.start), key=_entry)
        entries = (each.entry for each in recitals[start : bisect_left(recitals, span.stop, key=_entry)])
        texts = [self._feed.text(at) for at in entries if at in span or at in request.carried]
        items = [
            each for text in (*texts, *kept.other_texts) for each in quotations(text) if each.kind != "rule"
        ]
        given = Quoting("\n".join(each.text for each in items))
        minutes = dict.fromkeys(each.when for each in items)
        earlier = [each for at in minutes for each in self._by_minute.get(at, ()) if each.entry < span.start]
        for message, state in zip(
            earlier, given.states_of([unescaped(each.masked) for each in earlier]), strict=True
        ):
            if state != "dropped":
                yield message, "held" if state == "quoted" and message.whole else "partly"


def _ends(text: str) -> str:
    return text if len(text) < 200 else f"{text[:100]} {text[-100:]}"


class _Kept:
    """The messages that a compaction kept, and the texts of those copies that are no message as it was."""

    def __init__(
        self, request: FirstRequest, text: Callable[[int], str], had: Iterable[OperatorMessage]
    ) -> None:
        self._request, self._text = request, text
        marks = request.session.entries.fingerprints
        self._spare = Counter(marks[at] for at in request.retained)
        self.messages = {each for each in had if each.entry in request.carried}
        for each in sorted(had, key=_entry, reverse=True) if self._spare else ():
            if self._spare[marks[each.entry]] > 0:  # one copy of "yes" stands for the newest alone
                self._spare[marks[each.entry]] -= 1
                self.messages.add(each)

    @cached_property
    def other_texts(self) -> list[str]:
        request, entries = self._request, self._request.session.entries
        spare = {mark for mark, count in self._spare.items() if count}
        for at in request.before.span if spare else ():
            if entries.kinds[at] in _WORK:
                spare.discard(entries.fingerprints[at])
        return [self._text(at) for at in request.retained if entries.fingerprints[at] in spare]

    @cached_property
    def others(self) -> Quoting:
        """An agent may cut a message that it keeps, or wrap it."""
        return Quoting("\n".join(map(without_recitals, self.other_texts)))
