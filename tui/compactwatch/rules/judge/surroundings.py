"""Whether the heading over a rule, or a remark after it, may narrow the rule or take it back.

No list of verbs holds every way to say "scrapped", so this goes by grammar, and gives only a doubt.
"""

import re

from compactwatch.rules.judge.clauses import is_past, read
from compactwatch.rules.judge.cues import Cue
from compactwatch.rules.judge.demand import Demand
from compactwatch.rules.judge.index import SummaryIndex
from compactwatch.rules.judge.judgement import Judgement
from compactwatch.rules.judge.lexicon import AFFIRMING, NARROWING, RULE_WORDS, WHOLE
from compactwatch.rules.judge.statement import Clause, Term
from compactwatch.rules.judge.tokens import concepts
from compactwatch.rules.language.patterns import pattern

_FORMER = pattern(r"\b(?:originally|initially|previously|formerly|at first|used to|no longer|any ?more)\b")
_OLD_LABEL = pattern(r"\b(?:old|former|earlier) (?:rule|constraint|instruction)\W*:")
_TURN = pattern(r"\b(?:but|however|though|although|later|since then|ha(?:s|ve) since|no longer|any ?more)\b")
_POINTS_BACK = pattern(
    r"^\W*(?:that|this)\b|\b(?:that|this)\W*$|\b(?:that|this|the) (?:rule|constraint|instruction|ban)\b"
)
_UNSURE = "idea suggestion proposal option"
_PLACES = ("for", "in", "on", "inside", "outside")
_TITLE_WORDS = 8
_REMARK_WORDS = 3


def doubt(index: SummaryIndex, rule: Demand, first: int, last: int) -> Judgement | None:
    """The verdict "unknown", if what surrounds these passages leaves the rule in them uncertain."""
    span, passage = index.span(first, last), index.passages[last]
    clauses, heading = read(span).clauses, index.passages[first].lead
    stating = [term for each in clauses for term in each.terms if term.token.key in rule.terms]
    if not stating:
        return None
    fullest = max(clauses, key=lambda each: sum(term in stating for term in each.terms))
    before, after = clauses[: clauses.index(fullest)], clauses[clauses.index(stating[-1].clause) :]
    titles = read(heading).clauses if len(heading.split()) <= _TITLE_WORDS else read(heading).clauses[-1:]
    if any(_sets_scope(rule, each) for each in (*titles, *before)):
        return Judgement("unknown", span, "the summary has it under words that may limit it")
    reason, lower = "the summary states it, but may be going back on it", span.lower()
    opening, closing = (
        re.split(rf"\b{re.escape(stating[at].token.word.lower())}\b", lower) for at in (0, -1)
    )
    signs = [*_FORMER.findall(f"{heading.lower()} {opening[0]}"), *_TURN.findall(closing[-1])]
    signs += _OLD_LABEL.findall(lower)  # "old" may be a word of the rule too, and so no news
    if any(sign not in rule.text.lower() for sign in signs) or any(_is_remark(rule, c) for c in after[1:2]):
        return Judgement("unknown", span, reason)
    for following in index.passages[last + 1 : last + 2]:
        is_child = bool(following.lead) and passage.text.endswith(following.lead)
        if (is_child or following.item == passage.item) and _goes_back(rule, following.text):
            return Judgement("unknown", index.span(first, last + 1), reason)
    return None


def _news(rule: Demand, clause: Clause) -> list[Term]:
    """The words that are neither the rule's nor mere emphasis."""
    known = concepts(f"{AFFIRMING} {WHOLE} {RULE_WORDS}")
    return [
        term
        for term in clause.terms
        if term.heavy and term.token.key not in rule.statement.terms and term.token.key not in known
    ]


def _sets_scope(rule: Demand, clause: Clause) -> bool:
    """As "On hotfix branches,", "Frontend only:" and "Scrapped rules:" do, ahead of a rule."""
    news = _news(rule, clause)
    if clause.label and any(term.token.key in concepts(f"{NARROWING} {_UNSURE}") for term in news):
        return True
    if not news or Cue.PERSON in clause.cues or (clause.directs and not clause.label):
        return False
    if clause.role == "condition":
        return not clause.past
    is_placed = any(term.preposition in _PLACES for term in (news if clause.label else clause.terms[:1]))
    is_former = clause.label and is_past(news[0].token) and len(news) == 1
    return is_placed or is_former or Cue.ONLY in clause.cues


def _is_remark(rule: Demand, clause: Clause) -> bool:
    """Whether a clause after the rule tells what became of it: "(moot)", "which the user scrapped"."""
    if clause.cues & {Cue.SOFT, Cue.MEANWHILE} - rule.statement.cues:
        return True
    news = [term for term in _news(rule, clause) if not term.token.exact]
    if not 0 < len(news) <= _REMARK_WORDS or clause.role == "condition":
        return False
    if clause.imperative or clause.negative or Cue.MUST in clause.cues:
        return False  # another rule
    is_fragment = clause.role == "main" and len(clause.terms) <= 2 and Cue.PERSON not in clause.cues
    points_back = Cue.POINTER in clause.cues or clause.role == "aside"
    return is_fragment or (points_back and clause.past) or {Cue.POINTER, Cue.BE} <= clause.cues


def _goes_back(rule: Demand, text: str) -> bool:
    """Whether the next sentence of a bullet or paragraph turns against the rule, or tells of its fate."""
    said = read(text)
    clause = next((each for each in said.clauses if each.terms and not each.label), None)
    is_terse = len(text.split()) <= _REMARK_WORDS
    if _TURN.match(text.lower()) or (is_terse and _TURN.search(text.lower())):
        return True
    if not clause or clause.role == "aside" or (clause.negative and clause.past):
        return False
    if is_terse and clause.past and len(clause.terms) == 1:
        return True
    points_back = bool(_POINTS_BACK.search(text.lower()))
    tells = clause.past or Cue.BE in clause.cues or Cue.ONLY in clause.cues
    return points_back and tells and bool(_news(rule, clause))
