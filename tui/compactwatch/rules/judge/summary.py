"""Find the passages that bear on a rule, and settle on one verdict."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from compactwatch.rules.judge import foreign, lexicon, lifting, retraction, subject, surroundings
from compactwatch.rules.judge.clauses import read
from compactwatch.rules.judge.compare import compare
from compactwatch.rules.judge.cues import Cue
from compactwatch.rules.judge.demand import Demand, demands
from compactwatch.rules.judge.index import Copy, SummaryIndex, long_words_in, plain
from compactwatch.rules.judge.judgement import ABSENT, MAY_DISAGREE, REWORDED, TOPIC_ONLY, Decision, Judgement
from compactwatch.rules.judge.languages import language
from compactwatch.rules.judge.match import Match
from compactwatch.rules.judge.passages import LONGEST, Section, forbids
from compactwatch.rules.judge.thresholds import FOR_DOUBT, FULL, MOST_RULES, NEAR_COPY, RELATED, RESTATED
from compactwatch.rules.judge.tokens import concepts

LONGEST_RULE = 4 * LONGEST

_MOST_SENTENCES = 8
_QUALIFIES = {Cue.NOT, Cue.SOFT, Cue.WAIVED, Cue.IF, Cue.BANNED, Cue.UNLESS, Cue.BEFORE, Cue.AFTER}
_LOST = Judgement(ABSENT[0], None, ABSENT[1])
_RANK = {"kept": 3.0, "contradicted": 1.3, "weakened": 1.2, "unknown": 1.1, "lost": 0.0}


class _Result(NamedTuple):
    judgement: Judgement
    coverage: float = 0
    first: int = 0
    last: int = 0


_NO_READING = _Result(_LOST)


def _rank(result: _Result) -> float:
    return result.coverage + _RANK[result.judgement.verdict]


@lru_cache(maxsize=8192)
def _decide(rule: Demand, text: str, section: Section, forbidden: bool) -> tuple[float, Decision]:
    """Cached, since each summary of a session repeats much of the one before."""
    match = Match(rule, read(text, forbidden), section, quoted=section == "messages" or text[0] in '"“')
    decision = compare(match)
    if decision[0] not in ("kept", "lost") and not subject.is_same(match):
        decision = TOPIC_ONLY
    elif decision[0] == "weakened" and subject.may_differ(match):
        decision = "unknown", REWORDED
    return match.coverage, decision


@lru_cache(maxsize=MOST_RULES)
def _prepared(rule: str, expected: str) -> tuple[str, frozenset[str], frozenset[str], str]:
    """A rule's text, its words, those long enough to be mistyped, and its language."""
    rule = rule.strip()
    words = frozenset(plain(rule).split())
    return rule, words, long_words_in(rule), language(rule, expected)


@lru_cache(maxsize=MOST_RULES)
def _directives(rule: str) -> list[Demand]:
    """The sentences of a rule that each direct something, when there are several."""
    sentences = re.split(r"(?<=[.!;])\s+", rule)
    if not 1 < len(sentences) <= _MOST_SENTENCES:
        return []
    parts = [demands(sentence) for sentence in sentences if any(c.directs for c in read(sentence).clauses)]
    return parts if len(parts) > 1 and all(part.weight >= FULL for part in parts) else []


class Summary:
    """A summary, indexed once to judge many rules."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _index(self) -> SummaryIndex:
        return SummaryIndex(self._text)

    def judge(self, rule: str) -> Judgement:
        index = self._index
        rule, words, long_words, written_in = _prepared(rule, index.language)
        if not words:
            return Judgement("unknown", None, "the rule has no words to look for")
        if not index.passages:
            return _LOST
        english = written_in == index.language == "english"
        for copy in index.copies(rule) if words <= index.words else ():
            if not copy.before and "?" not in rule and index.span(copy.first, copy.last).endswith("?"):
                continue
            if self._stands_alone(rule, copy, english) or (english and self._holds(rule, copy)):
                kept = Judgement("kept", index.span(copy.first, copy.last), "stated word for word")
                return self._undone(rule, copy.first, copy.last) or kept
        if len(rule) > LONGEST_RULE:
            return Judgement("unknown", None, "the rule is too long to compare, and has no exact copy")
        if not english:
            return self._foreign(rule, written_in)
        whole = self._restated(demands(index.respelled(rule, long_words)))
        if whole.verdict in ("kept", "contradicted") or not (parts := _directives(rule)):
            return whole
        return self._by_sentence(parts) or whole

    def _stands_alone(self, rule: str, copy: Copy, english: bool) -> bool:
        """Whether nothing but a label shares the sentence with a copy of the rule."""
        passage, span = self._index.passages[copy.first], self._index.span(copy.first, copy.last)
        if passage.section in ("code", "optional", "history", "plan"):
            return False
        if forbids(passage.lead) and not read(rule[:LONGEST]).clauses[0].negative:
            return False
        if not english and not foreign.is_neutral(passage.lead, rule):
            return False
        if copy.after and (english or not foreign.ends_clause(rule, span)):
            return False
        if not copy.before:
            return True
        label = re.split("[:：]", span, maxsplit=1)[0]
        if plain(label) != copy.before:
            return False
        if english:
            return read(label).cues.isdisjoint(_QUALIFIES)
        return foreign.is_neutral(label, rule)

    def _holds(self, rule: str, copy: Copy) -> bool:
        """Whether a copy inside a longer sentence is still the rule."""
        if len(rule) > LONGEST_RULE or not demands(rule).terms:
            return False
        return self._compare(demands(rule), copy.first, copy.last).judgement.verdict == "kept"

    def _undone(self, rule: str, first: int, last: int) -> Judgement | None:
        if lifting.lifts(rule) or lifting.permits(rule) or lifting.is_disputed(rule):
            return None
        parsed = demands(rule[:LONGEST_RULE])
        in_place = retraction.undone_in_place(self._index, parsed, first, last)
        naming = self._index.naming(parsed)
        near = self._index.holding(concepts(lexicon.RULE_WORDS)).union(naming)
        undone = in_place or retraction.lifted_elsewhere(self._index, parsed, near, last)
        is_english = self._index.language == "english"
        if undone or not is_english:
            return undone
        later = (at for at in naming if at > last)
        return surroundings.doubt(self._index, parsed, first, last) or self._opposed_later(parsed, later)

    def _opposed_later(self, rule: Demand, later: Iterable[int]) -> Judgement | None:
        named = self._on_subject(rule, later)
        for other, coverage, *_ in self._readings(rule, named) if named else ():
            if other.verdict == "contradicted" and coverage > NEAR_COPY:
                return Judgement("unknown", other.evidence, "the summary states it, and later the opposite")
            if other.reason == MAY_DISAGREE and coverage > NEAR_COPY:
                return other
        return None

    def _compare(self, rule: Demand, first: int, last: int) -> _Result:
        passage, span = self._index.passages[first], self._index.span(first, last)
        coverage, (verdict, reason) = _decide(rule, span, passage.section, forbids(passage.lead))
        judgement = Judgement(verdict, None if verdict == "lost" else span, reason)
        return _Result(judgement, coverage, first, last)

    def _in_context(self, rule: Demand, alone: _Result) -> _Result:
        """A passage that lacks some of the rule's words does no harm if its neighbours have them."""
        at = alone.first
        here = self._index.passages[at]
        absent = [key for key in rule.heavy if key not in read(here.text).terms]
        if absent and alone.judgement.verdict == "weakened" and self._index.is_near(at, absent):
            reason = "the summary has its parts in different sentences"
            return alone._replace(judgement=Judgement("unknown", here.text, reason))
        return alone

    def _on_subject(self, rule: Demand, among: Iterable[int]) -> dict[int, dict[str, float]]:
        """The passages that name enough of the rule's subject, with what each names of it."""
        named, texts = {}, self._index.texts
        for at in among:
            if shared := subject.named(rule, texts[at]):
                named[at] = shared
        return named

    def _readings(self, rule: Demand, among: Iterable[int]) -> list[_Result]:
        results = [self._compare(rule, at, at) for at in self._index.nearest(rule, among)]
        return [self._in_context(rule, each) if RELATED <= each.coverage < 1 else each for each in results]

    def _in_doubt(self, rule: Demand, named: dict[int, dict[str, float]]) -> Judgement | None:
        """The passage that says most about the rule's subject, if it may be the rule."""
        index = self._index
        best, most = None, FOR_DOUBT
        for at, shared in named.items():
            share = sum(shared.values()) * max(map(index.rarity, shared))
            if share > most and subject.may_restate(rule, index.passages[at], shared):
                best, most = index.passages[at].text, share
        return Judgement("unknown", best, REWORDED) if best else None

    def _restated(self, rule: Demand) -> Judgement:
        if not rule.terms:
            return Judgement("unknown", None, "the rule has no distinctive words to look for")
        named = self._on_subject(rule, self._index.naming(rule))
        if not named:
            return _LOST
        best = max(self._readings(rule, named), key=_rank, default=_NO_READING)
        if best.judgement.verdict == "kept":
            return self._unless_undone(rule, best)
        if lifted := retraction.lifted_elsewhere(self._index, rule, named, None):
            return lifted
        judgement = best.judgement
        if judgement.verdict == "lost":
            judgement = self._in_doubt(rule, named) or judgement
        elif best.coverage >= RESTATED:
            undone = self._undone(rule.text, best.first, best.last)
            judgement = undone if undone and undone.verdict == "contradicted" else judgement
        if judgement.verdict == "unknown" and lifting.is_vague(judgement.evidence or ""):
            return judgement._replace(verdict="weakened", reason="only a vague mention is left")
        return judgement

    def _unless_undone(self, rule: Demand, best: _Result) -> Judgement:
        """A restatement stands unless it is only a question, or the summary goes back on it."""
        if (best.judgement.evidence or "").rstrip('"”').endswith("?") and "?" not in rule.text:
            return best.judgement._replace(verdict="unknown", reason="the summary has it only as a question")
        return self._undone(rule.text, best.first, best.last) or best.judgement

    def _by_sentence(self, parts: list[Demand]) -> Judgement | None:
        """A rule of several sentences is kept when each of them is, wherever it stands."""
        judgements = [self._restated(part) for part in parts]
        kept = [judgement for judgement in judgements if judgement.verdict == "kept"]
        if kept and len(kept) == len(judgements):
            return kept[0]._replace(reason="each of its parts is stated")
        if kept and any(judgement.verdict == "lost" for judgement in judgements):
            return Judgement("weakened", kept[0].evidence, "only part of it is stated")
        return None

    def _foreign(self, rule: str, written_in: str) -> Judgement:
        passage, share = self._index.nearest_foreign(rule)
        names = [plain(name) for name in foreign.names(rule)]
        named = any(name in self._index.plain for name in names)
        verdict, reason = foreign.UNREAD
        if written_in == self._index.language and not (named and share < foreign.RELATED_SHARE):
            verdict, reason = foreign.compare(rule, passage, share)
        elif names and not named and share < RESTATED:
            verdict, reason = "lost", "the summary has none of the names in it"
        return Judgement(verdict, passage if share and verdict != "lost" else None, reason)
