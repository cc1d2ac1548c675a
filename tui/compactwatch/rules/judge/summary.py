"""Find the passages that bear on a rule, and settle on one verdict."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from itertools import accumulate, chain

from . import foreign, lifting
from .clauses import read
from .compare import compare
from .judgement import Judgement
from .language import language
from .match import RELATED, RESTATED, SAME_SUBJECT, Match
from .passages import LONGEST, Passage, passages
from .rule import Rule, demands
from .words import chunk_keys, concepts

_CANDIDATES = 5
_MOST_COPIES = 20
_LOST = Judgement("lost", None, "nothing in the summary states it")
_RANK = {"kept": 4, "contradicted": 3, "weakened": 2, "unknown": 1, "lost": 0}
_ABOUT_RULES = """rule constraint restriction guideline convention preference instruction several various
    certain few usual follow apply exist give gave set establish discuss mention respect general place
    safety security lift revoke withdrew withdrawn rescind waive later previous original longer"""
_SPACING = re.compile(r"[^\w+#]+")


def _plain(text: str) -> str:
    """Words alone, so that case, wrapping and Markdown don't hide a copy."""
    return _SPACING.sub(" ", text.lower().replace("'", "").replace("’", "")).strip()


def _closed(rule: str, passage: str) -> bool:
    """Whether a semicolon ends the copy of the rule, and nothing after it is known to limit it."""
    rest = passage.partition(rule.rstrip(".。"))[2]
    return rest.startswith((";", "；")) and not foreign.qualifies(rest)


class Summary:
    """A summary, indexed once to judge many rules."""

    def __init__(self, text: str) -> None:
        self._text = text

    def judge(self, rule: str) -> Judgement:
        rule = rule.strip()
        if not _plain(rule):
            return Judgement("unknown", None, "the rule has no words to look for")
        if not self._passages:
            return _LOST
        tongue = language(rule, self._language)
        english = tongue == self._language == "english"
        copy = self._copy(rule, english)
        if copy:
            return copy
        if len(rule) > 4 * LONGEST:
            return Judgement("unknown", None, "the rule is too long to compare, and has no exact copy")
        if not english:
            return self._foreign(rule, tongue)
        whole = self._restated(demands(rule))
        if whole.verdict in ("kept", "contradicted"):
            return whole
        return self._by_sentence(rule) or whole

    @cached_property
    def _passages(self) -> list[Passage]:
        return list(passages(self._text))

    @cached_property
    def _texts(self) -> list[str]:
        return [self._text[passage.start : passage.end] for passage in self._passages]

    @cached_property
    def _language(self) -> str:
        return language(self._text[len(self._text) // 8 :])

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, text in enumerate(self._texts):
            for key in set(chain.from_iterable(map(chunk_keys, text.split()))):
                index.setdefault(key, []).append(at)
        return index

    @cached_property
    def _flat(self) -> tuple[str, list[int]]:
        """The plain text, and where each passage starts in it."""
        plain = [_plain(text) + " " for text in self._texts]
        return " " + "".join(plain), list(accumulate(map(len, plain), initial=0))

    @cached_property
    def _withdrawals(self) -> list[int]:
        return [at for at, text in enumerate(self._texts) if lifting.lifts(text) or lifting.permits(text)]

    @cached_property
    def _gestures(self) -> list[int]:
        return [at for at, text in enumerate(self._texts) if lifting.gestures(text)]

    @cached_property
    def _fragments(self) -> list[set[str]]:
        return [foreign.fragments(text) for text in self._texts]

    def _span(self, first: int, last: int) -> str:
        return self._text[self._passages[first].start : self._passages[last].end]

    def _copy(self, rule: str, english: bool) -> Judgement | None:
        """The verdict on a word-for-word copy, which the words around it may still undo."""
        flat, starts = self._flat
        needle = f" {_plain(rule)} "
        found = flat.find(needle)
        for _ in range(_MOST_COPIES):
            if found < 0:
                break
            first = bisect_right(starts, found) - 1
            last = bisect_right(starts, found + len(needle) - 2) - 1
            before, after = flat[starts[first] : found], flat[found + len(needle) : starts[last + 1]]
            passage, span = self._passages[first], self._span(first, last)
            framed = not before.strip() or bool(
                re.search(r"[:：]\W*" + re.escape(needle.split()[0]), span.lower())
            )
            ends = not after or (not english and _closed(rule, span))
            alone = ends and framed and not read(before).cues & {"not", "soft", "waived", "if", "banned"}
            upended = passage.forbidden and not read(rule[:LONGEST]).clauses[0].negative
            if alone and not upended and passage.section not in ("code", "optional", "history", "plan"):
                return self._unless_lifted(Judgement("kept", span, "stated word for word"), rule, first, last)
            if english and len(span) <= 4 * LONGEST and demands(rule).terms:
                judgement = self._compare(demands(rule), first, last)[1]
                if judgement.verdict == "kept":
                    judgement = replace(judgement, reason="stated word for word")
                    return self._unless_lifted(judgement, rule, first, last)
            found = flat.find(needle, found + 1)
        return None

    def _compare(self, rule: Rule, first: int, last: int, lead: str = "") -> tuple[float, Judgement]:
        passage, span = self._passages[first], self._span(first, last)
        said = read(f"{lead}: {span}" if lead else span, passage.forbidden and not lead)
        quoted = passage.section == "messages" or span[0] in '"“'
        match = Match(rule, said, passage.section, quoted)
        verdict, reason = compare(match)
        return match.coverage, Judgement(verdict, None if verdict == "lost" else span, reason)

    def _candidates(self, rule: Rule) -> list[int]:
        scores: dict[int, float] = {}
        for key, term in rule.terms.items():
            for at in self._index.get(key, ()):
                scores[at] = scores.get(at, 0) + term.token.weight
        near = [
            at for at, score in scores.items() if score >= 0.2 * rule.weight and score >= min(1, rule.weight)
        ]
        bonus = {"rules": 0.5, "messages": 0.3, "code": -100}
        return nlargest(
            _CANDIDATES, near, key=lambda at: scores[at] + bonus.get(self._passages[at].section, 0)
        )

    def _restated(self, rule: Rule) -> Judgement:
        if not rule.terms:
            return Judgement("unknown", None, "the rule has no distinctive words to look for")
        results: list[tuple[float, Judgement, int, int]] = []
        for at in self._candidates(rule):
            coverage, judgement = self._compare(rule, at, at)
            results.append((coverage, judgement, at, at))
            if judgement.verdict == "kept" or coverage < RELATED:
                continue
            passage = self._passages[at]
            absent = rule.terms.keys() - read(self._texts[at], passage.forbidden).terms.keys()
            absent = {key for key in absent if rule.terms[key].token.weight >= 1}
            if not absent:
                continue
            if len(passage.lead) < 80 and absent & read(passage.lead).terms.keys():
                results.append((*self._compare(rule, at, at, passage.lead.rstrip(":* ")), at, at))
            for other in (at - 1, at + 1):
                if 0 <= other < len(self._passages) and self._continues(rule, at, other):
                    if absent & read(self._texts[other]).terms.keys():
                        first, last = sorted((at, other))
                        results.append((*self._compare(rule, first, last), first, last))
        lost = (0.0, _LOST, 0, 0)
        _, best, first, last = max(
            results, key=lambda r: (r[1].verdict != "lost", _score(*r[:2])), default=lost
        )
        if best.verdict == "lost":
            return self._lifted(rule, None) or self._vague(rule) or best
        if best.verdict == "kept":
            for coverage, other, at, _ in results:
                if other.verdict == "contradicted" and coverage > 0.85 and at > last:
                    return Judgement(
                        "unknown", other.evidence, "the summary states it, and later the opposite"
                    )
        return self._lifted(rule, (first, last)) or best

    def _continues(self, rule: Rule, at: int, other: int) -> bool:
        """Whether a neighbour may hold the rest of the rule: the next sentence, or a bullet for each part."""
        one, two = self._passages[at], self._passages[other]
        if sum(clause.role == "main" for clause in rule.clauses) < 2:
            return one.item == two.item and bool(read(self._texts[max(at, other)]).cues & {"pointer"})
        return one.item == two.item or (one.section == two.section == "rules" and one.lead == two.lead)

    def _by_sentence(self, rule: str) -> Judgement | None:
        """A rule of several sentences is kept when each of them is, wherever it stands."""
        sentences = [s for s in re.split(r"(?<=[.!;])\s+", rule) if any(c.directs for c in read(s).clauses)]
        if not 1 < len(sentences) <= 8 or not all(demands(s).weight >= 1.3 for s in sentences):
            return None
        judgements = [self._restated(demands(sentence)) for sentence in sentences]
        kept = [judgement for judgement in judgements if judgement.verdict == "kept"]
        if len(kept) == len(judgements):
            return replace(kept[0], reason="each of its parts is stated")
        if kept and any(judgement.verdict == "lost" for judgement in judgements):
            return Judgement("weakened", kept[0].evidence, "only part of it is stated")
        return None

    def _unless_lifted(self, kept: Judgement, rule: str, first: int, last: int) -> Judgement:
        if lifting.lifts(rule) or lifting.permits(rule):
            return kept
        return self._lifted(demands(rule[:LONGEST]), (first, last)) or kept

    def _lifted(self, rule: Rule, stated: tuple[int, int] | None) -> Judgement | None:
        """A passage that takes the rule back: where it is stated, just after, or by naming its subject."""
        reason = "the summary says that it was lifted"
        first, last = stated or (-2, -2)
        if stated and self._passages[first].section == "lifted":
            return Judgement("contradicted", self._span(first, last), reason)
        for at in self._withdrawals:
            text = self._texts[at]
            lifts = lifting.lifts(text)
            said = read(text)
            keys = (rule.terms.keys() & said.terms.keys()) - concepts("approval")
            shared = sum(rule.terms[key].token.weight for key in keys)
            share = shared / (rule.weight or 1)
            restricts = rule.approval or rule.statement.cues & {"not", "banned", "only"}
            if first <= at <= last:
                if lifts or ("may" not in rule.statement.cues and restricts):
                    return Judgement("contradicted", text, reason)
            elif at == last + 1 and (_points_back(text) or (lifts and self._language != "english")):
                if lifts or self._passages[at].item == self._passages[last].item:
                    return Judgement("contradicted", self._span(first, at), reason)
            elif (
                lifts
                and lifting.about_a_rule(text)
                and share >= (RELATED if stated else SAME_SUBJECT)
                and shared >= 1
            ):
                if share >= SAME_SUBJECT:
                    return Judgement("contradicted", text, reason)
                return Judgement("unknown", text, "the summary may be saying that it was lifted")
            elif stated and at > last and restricts and share >= SAME_SUBJECT:
                if share > 0.85:
                    return Judgement("contradicted", text, "the summary states it, and later allows it")
                return Judgement("unknown", text, "the summary states it, and later allows something like it")
            elif stated and lifts and "all" in said.cues and said.terms.keys() <= concepts(_ABOUT_RULES):
                return Judgement("contradicted", text, reason)
        return None

    def _vague(self, rule: Rule) -> Judgement | None:
        guards = rule.approval or any(clause.negative for clause in rule.clauses)
        for at in self._gestures:
            text = self._texts[at]
            keys = read(text).terms.keys()
            topical = any(rule.terms[key].token.weight >= 1 for key in keys & rule.terms.keys())
            general = keys <= concepts(_ABOUT_RULES) and (guards or not keys & concepts("safety security"))
            if (topical or general) and not text.rstrip("* ").endswith(":"):
                return Judgement("weakened", text, "only a vague mention is left")
        return None

    def _foreign(self, rule: str, tongue: str) -> Judgement:
        wanted = foreign.fragments(rule)
        at = max(range(len(self._texts)), key=lambda at: len(wanted & self._fragments[at]))
        share = len(wanted & self._fragments[at]) / (len(wanted) or 1)
        verdict, reason = foreign.UNREAD
        if tongue == self._language:
            verdict, reason = foreign.compare(rule, self._texts[at], share)
            if verdict == "lost" and share < 0.2 and any(name in self._flat[0] for name in _names(rule)):
                verdict, reason = foreign.UNREAD
        elif (names := _names(rule)) and share < RESTATED and not any(n in self._flat[0] for n in names):
            verdict, reason = "lost", "the summary has none of the names in it"
        return Judgement(verdict, self._texts[at] if share and verdict != "lost" else None, reason)


def _names(rule: str) -> list[str]:
    """Code spans, paths and identifiers, which translation leaves alone."""
    found = re.findall(
        r"`([^`]{1,200})`|\b([\w-]{1,60}[_/.][A-Za-z][\w./-]*|[A-Z]{2}\w*[a-z]\w*)", rule, re.ASCII
    )
    return [_plain(code or name) for code, name in found]


def _points_back(text: str) -> bool:
    """Whether "that rule" must mean the sentence before, as this one names no rule ahead of it."""
    before = lifting.before_pointer(text)
    return before is not None and not any(c.directs and c.terms for c in read(before).clauses)


def _score(coverage: float, judgement: Judgement) -> float:
    return coverage + 0.1 * _RANK[judgement.verdict] + (judgement.verdict == "kept")
