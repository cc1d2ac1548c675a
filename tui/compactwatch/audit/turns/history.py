"""Follow each turn across every compaction: what the summary tells of it, and which details are gone."""

from collections.abc import Callable, Iterator
from functools import cached_property

from compactwatch.audit.quotation import words_of
from compactwatch.audit.request import FirstRequest
from compactwatch.audit.turn import PASTE, REPLIES, Turn, Turns, outcome_of, sentences_in
from compactwatch.audit.turns.details import Known, details_of
from compactwatch.audit.turns.pairing import QUOTED, Subject, opening_of, pair, passages_of, terms_of
from compactwatch.audit.verdicts import MessageFinding, TurnFinding, TurnState
from compactwatch.events import Kind
from compactwatch.session.feed import Feed

SHOWN = 2  # passages on one turn
_READ = 12_000  # characters of a message or a reply
_RECAPPED = 300  # turns; no recap reaches further back
_BRIEF = 6  # terms or tokens
_BARE = 2  # terms of an answer that its message lacks


class After:
    """All that the model got in its first request after a compaction, and in that cycle's recaps."""

    def __init__(self, feed: Feed, request: FirstRequest) -> None:
        self._feed, self._request, session = feed, request, feed.session
        self.number, self.summary = request.cycle.number, request.summary
        self.entry, self.cycle_start = request.compaction.entry, request.before.span.start
        self.is_readable, self.is_sure = request.readable, request.is_known
        self._recitals = [each.entry for each in request.cycle.of(session.recitals)]

    @cached_property
    def passages(self) -> list[str]:
        return passages_of(self.summary.text)

    @cached_property
    def known(self) -> Known:
        return self._known({*self._request.context.entries(self._feed.session), *self._recitals})

    @cached_property
    def left(self) -> Known:
        """What the compaction left, without what we gave back."""
        entries = set(self._request.context.entries(self._feed.session))
        return self._known(entries.difference(self._recitals)) if self._recitals else self.known

    def _known(self, entries: set[int]) -> Known:
        messages = filter(None, map(self._feed.message, sorted(entries)))
        return Known(
            f"{each.label} {each.text} {each.arguments if each.kind == Kind.CALL else ''}"
            for each in messages
        )

    @cached_property
    def recap(self) -> str:
        return " ".join(word for at in self._recitals for word in words_of(self._feed.text(at)))

    def holds(self, entry: int, *, however_short: bool = False) -> bool:
        """A copy of a text as short as "Done." may be any turn's."""
        is_telling = however_short or self._feed.session.entries.tokens[entry] > _BRIEF
        return self._request.keeps(entry) if is_telling else entry in self._request.carried

    def recaps(self, found: TurnFinding) -> bool:
        """A recap gives each turn's outcome after its message, so a short outcome is known by both."""
        if not self.recap:
            return False
        outcome, asked = opening_of(found.outcome, 6), opening_of(found.asked, 3)
        is_named = outcome.count(" ") > 2 or (bool(asked) and f"operator {asked}" in self.recap)
        return is_named and (not outcome or f"you {outcome}" in self.recap)

    def gone(self, details: list[str]) -> list[str] | None:
        return [each for each in details if each not in self.known] if self.is_sure else None


class TurnHistory:
    """The live branch's turns. Compactions are taken in order, since each hands on what it told."""

    def __init__(
        self,
        feed: Feed,
        turns: Turns,
        request: Callable[[int], FirstRequest],
        messages: Callable[[int], list[MessageFinding]],
    ) -> None:
        self._feed, self._turns, self._request, self._messages = feed, turns, request, messages
        self._closed: list[list[TurnFinding]] = []  # of the compactions that another has followed
        self._latest: dict[int, TurnFinding] = {}  # by entry, in order
        self._before: After | None = None  # of the last of them
        self._last: tuple[object, list[TurnFinding]] = None, []  # with what it was made from

    def advance(self) -> bool:
        """Take one more compaction, other than the last. False if there was none."""
        if len(self._closed) >= len(self._feed.session.compactions.live) - 1:
            return False
        after = After(self._feed, self._request(len(self._closed)))
        self._closed.append(self._follow(after))
        self._latest |= {each.entry: each for each in self._closed[-1]}
        self._before = after
        return True

    def after(self, number: int) -> list[TurnFinding]:
        """What became of each turn that the model had before a compaction, oldest first."""
        while len(self._closed) <= number and self.advance():
            pass
        if number < len(self._closed):
            return self._closed[number]
        last = self._request(number)
        version = number, last.last_step, last.settled, len(self._feed.session.recitals.live)
        if self._last[0] != version:
            self._last = version, self._follow(After(self._feed, last))
        return self._last[1]

    def _follow(self, after: After) -> list[TurnFinding]:
        span = range(after.cycle_start, after.entry)
        messages = {each.message.entry: each for each in self._messages(after.number)}
        turns = {each.entry: each.turn for each in self._told_before()}
        turns |= {each.start: each for each in self._turns.within(span) if _is_turn(each)}
        read = [self._read(turn, span) for _, turn in sorted(turns.items()) if turn]
        paired = pair([subject for _, subject in read], after.passages)
        return [
            _judged(found, subject, passages, after, span, messages.get(found.entry))
            for (found, subject), passages in zip(read, paired, strict=True)
        ]

    def _told_before(self) -> Iterator[TurnFinding]:
        if before := self._before:
            yield from (each for each in self._closed[-1] if each.passages or each.state == "kept")
            yield from filter(before.recaps, [*self._latest.values()][-_RECAPPED:] if before.recap else ())

    def _read(self, turn: Turn, span: range) -> tuple[TurnFinding, Subject]:
        """What the model had of a turn. Of one from an earlier cycle, that is what was left of it."""
        old, before = self._latest.get(turn.start), self._before
        replies = [self._feed.text(at)[:_READ] for at in turn.replies[-REPLIES:] if at in span]
        said, asked = "\n".join(reversed(replies)), turn.asked[:_READ]
        outcome = outcome_of(replies[-1]) if replies else old.outcome if old else ""
        earlier, details = list[str](), details_of(f"{'' if old else PASTE.sub('', asked)}\n{said}")
        if old and before:
            earlier = (old.passages or []) if old.number == before.number else []
            details += [each for each in old.details if each not in details and each in before.known]
        is_old = bool(old and not (replies or old.recapped or old.state == "kept"))
        lead = terms_of(" ".join(earlier[:SHOWN] if is_old else [asked, outcome, *earlier[:SHOWN]]))
        subject = Subject(opening_of(asked), lead, lead | terms_of(said) if said else lead, is_old)
        return TurnFinding(turn.start, turn, asked, outcome, earlier, details), subject


def _is_turn(turn: Turn) -> bool:
    """Our own recap, typed and acknowledged, is none."""
    return bool(turn.prompt is None or turn.message or turn.calls)


def _judged(
    found: TurnFinding,
    subject: Subject,
    passages: list[str],
    after: After,
    span: range,
    message: MessageFinding | None,
) -> TurnFinding:
    """Only the words themselves make a turn kept. A summary that has its message alone has lost it.

    A recap restores a lost turn only if the model then has the whole message, and makes none kept or retold.
    """
    turn, gone, recapped = found.turn, after.gone(found.details), after.recaps(found)
    assert turn
    reply = next((at for at in reversed(turn.replies) if at < span.stop), None)
    is_whole = bool(message and message.state in ("held", "quoted")) or after.holds(found.entry)
    has_message = is_whole and not (message and message.restored)
    is_held = bool(message and has_message and message.state == "held")
    has_details = not gone and (gone is None or all(each in after.left for each in found.details))
    may_be_kept = has_details and (has_message or not found.asked)
    is_retold = passages and _tells_answer(found, subject, passages)
    has_answer = (
        reply is not None
        and (
            after.holds(reply, however_short=is_held)
            or (
                (may_be_kept or not is_retold)  # else the reply need not be read again
                and any(found.outcome[:20] in each for each in passages)
                and after.summary.quotes(" ".join(sentences_in(turn.feed.text(reply))))
            )
        )
    )
    state: TurnState = "retold" if is_retold or has_answer else "lost" if after.is_sure else "unknown"
    if may_be_kept and (has_answer or (has_message and reply is None)):
        state = "kept"
    elif recapped and state != "retold" and (is_whole or not found.asked):
        state = "restored"
    return found._replace(
        number=after.number,
        state=state,
        passages=passages if after.is_readable else None,
        gone=gone,
        held=is_held,
        recapped=recapped,
    )


def _tells_answer(found: TurnFinding, subject: Subject, passages: list[str]) -> bool:
    """A "Done" goes with its order, unlike "No" to a question. Of a brief report, one word will do."""
    outcome = terms_of(found.outcome)
    answer = (subject.terms | outcome) - terms_of(found.asked)
    is_question = bool(found.outcome) and any(sign in found.asked for sign in "?？؟")
    if len(answer) <= _BARE and not is_question:
        return True
    if len(terms_of(" ".join(passages)) & answer) >= max(1, min(_BARE, len(answer))):
        return True
    is_brief = bool(found.turn and found.turn.calls) and len(outcome) <= _BRIEF
    return is_brief and any(
        outcome & terms_of(QUOTED.sub("", each)) for each in passages if QUOTED.search(each)
    )


def points(previous: str, turns: list[TurnFinding], after: After) -> Iterator[TurnFinding]:
    """What became of the previous summary's passages that told of no turn, or that lost a detail."""
    claimed = {passage for each in turns for passage in each.earlier}
    texts = [each for each in passages_of(previous) if each not in claimed or after.gone(details_of(each))]
    subjects = [Subject("", terms, terms, len(terms) > _BRIEF) for terms in map(terms_of, texts)]
    for text, passages in zip(texts, pair(subjects, after.passages), strict=True):
        gone = after.gone(details_of(text))
        state: TurnState = "retold" if passages else "lost" if after.is_sure else "unknown"
        state = "kept" if text in after.summary.text or (after.is_sure and text in after.known) else state
        yield TurnFinding(-1, None, "", "", [text], [], after.number, state, passages, gone)
