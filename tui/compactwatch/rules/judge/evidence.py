"""What a passage must show for a rule to be kept: the rule's words, force and polarity, and no new limit."""

from collections.abc import Iterator
from itertools import combinations, pairwise, takewhile

from compactwatch.rules.judge import lexicon
from compactwatch.rules.judge.cues import Cue
from compactwatch.rules.judge.judgement import MAY_DISAGREE, REWORDED
from compactwatch.rules.judge.match import Match, quote
from compactwatch.rules.judge.statement import Clause, Term
from compactwatch.rules.judge.thresholds import NEAR_COPY, RESTATED
from compactwatch.rules.judge.tokens import concepts
from compactwatch.rules.language.stems import stem

_BOUNDS = frozenset({Cue.MOST, Cue.LEAST, Cue.OVER})
_LIMITING = frozenset({Cue.ONLY, Cue.IF, Cue.UNLESS, Cue.MEANWHILE, Cue.BEFORE, Cue.AFTER})
_EMPTY = "use make keep put go add write run"


def doubt(match: Match) -> str | None:
    """Why the passage may not state the rule, or None if the passage shows all that is needed."""
    if match.coverage < RESTATED:
        return REWORDED
    if lacking := _lacking(match):
        return f"the summary comes close, but lacks {quote(lacking)}"
    if not _directs(match):
        return "the summary has its words, but may be describing, not directing"
    is_doubled = Cue.TWICE in match.cues - match.rule.statement.cues
    if is_doubled or not all(_has_polarity(match, clause) for clause in match.rule.clauses):
        return MAY_DISAGREE
    if moved := _moved(match):
        return f"the summary gives {quote(moved)} another part"
    if added := [*_added(match)]:
        return f"the summary adds {quote(added)}, which may limit it"
    return _changed_limit(match)


def _lacking(match: Match) -> list[Term]:
    """The rule's words that are absent. A light word may go, unless the rule says little without it."""
    acts = concepts(lexicon.ACTIONS)
    new_acts = [t for t in match.new if t.clause in match.aligned and t.token.key in acts]
    lacking = [
        term
        for term in match.missing
        if _is_telling(term)
        or (term.token.key in acts and term.clause.negative and new_acts)
        or (match.rule.is_thin and term.token.key not in concepts(_EMPTY))
    ]
    return lacking or [term for term in match.rule.terms.values() if _is_misnamed(match, term)]


def _is_telling(term: Term) -> bool:
    return term.heavy or term.token.key in concepts(lexicon.PICKING)


def _is_misnamed(match: Match, term: Term) -> bool:
    """Whether only a synonym answers to a name: "old code" is not `legacy/`."""
    found, name = match.said.terms.get(term.token.key), stem(term.token.word.lower().strip("/"))
    if not (found and term.token.exact and name.isalpha()) or term.token.number:
        return False
    return not any(each.token.exact or stem(each.token.word) == name for each in found)


def _directs(match: Match) -> bool:
    """Whether the passage lays the rule down. A custom stated as a fact must repeat nearly all of it."""
    if not match.binding:
        return Cue.BE in match.cues and match.coverage > NEAR_COPY
    if match.section == "rules" or match.quoted or match.cues & {Cue.MUST, Cue.SAID, Cue.ALWAYS}:
        return True
    return not any(map(_denies_of_one_thing, match.aligned))


def _denies_of_one_thing(clause: Clause) -> bool:
    """As "the new test does not sleep" does."""
    plain = clause.negative and clause.cues & {Cue.HAS, Cue.BE} and not clause.cues & {Cue.BANNED, Cue.NEVER}
    return bool(plain and clause.terms and clause.terms[0].definite and not clause.terms[0].follows)


def _is_against(clause: Clause) -> bool:
    return clause.negative or Cue.WAIVED in clause.cues


def _has_polarity(match: Match, ours: Clause) -> bool:
    """Whether the passage forbids the words that this clause of the rule forbids, and no others."""
    keys = {term.token.key for term in ours.terms if term.heavy} & match.said.terms.keys()
    keys = keys or {term.token.key for term in ours.terms} & match.said.terms.keys()
    if match.implied(ours) or ours.label:
        return True
    homes = {key: [c for c in match.said.homes[key] if c in match.reach] for key in keys}
    if not all(homes.values()) or all(c.label and not c.negative for each in homes.values() for c in each):
        return False
    if ours.role != "main":
        return all(any(_has_role(ours, each) for each in found) for found in homes.values())
    if _is_bound(ours) and any(each.cues & _BOUNDS for each in match.aligned):
        return True  # "never over 5" is "at most 5"; `changed_value` has compared the directions
    opposed = [
        {term.token.key for term in each.terms}
        for each in match.said.clauses
        if each.role == "main" and not each.past and not each.label and _is_against(each) != _is_against(ours)
    ]
    is_two_sided = any(c.role == "main" and _is_against(c) != _is_against(ours) for c in match.rule.clauses)
    if not keys or (not is_two_sided and any(keys <= each for each in opposed)):
        return False
    return all(any(_agrees(match, ours, each, key) for each in homes[key]) for key in keys)


def _is_bound(clause: Clause) -> bool:
    return bool(clause.cues & _BOUNDS) and any(term.token.number for term in clause.terms)


def _has_role(ours: Clause, theirs: Clause) -> bool:
    """Whether a condition or an exception is still one."""
    is_turned = {ours.opener, theirs.opener} == {Cue.BEFORE, Cue.AFTER}
    return (ours.role, ours.negative) == (theirs.role, theirs.negative) and not is_turned


def _agrees(match: Match, ours: Clause, theirs: Clause, key: str) -> bool:
    """Whether a word of the rule has its polarity in this clause of the passage."""
    verb, echo = ours.terms[0], theirs.terms[0]
    if theirs.label:
        return True
    if theirs.role != "main":  # the object of "back up a file before you edit it" may stand in either part
        return key != verb.token.key and any(each.opener == theirs.opener for each in match.rule.clauses)
    if verb.token.word == echo.token.word and verb.negated and not echo.negated and Cue.NOT in theirs.cues:
        return False  # in "format the code that you don't change", the negation is not of the verb
    if _is_against(ours) == _is_against(theirs):
        return True
    # In "use X, not Y" the halves share their verb and their place, which may stand in either.
    rejected = {c.terms[0].token.key for c in (*match.rule.clauses, *match.reach) if c.elliptic and c.terms}
    has_half = any(_is_against(each) == _is_against(ours) for each in match.aligned)
    return bool(rejected) and key not in rejected and has_half


def _moved(match: Match) -> list[Term]:
    """Words that have changed places: "replace A with B" turned round, or "outside" for "in"."""
    pairs = [
        (term, found[0])
        for key, term in match.rule.terms.items()
        if key not in concepts(_EMPTY) and len(found := match.said.terms.get(key, [])) == 1
    ]
    for ours, theirs in pairs:
        places = {ours.preposition, theirs.preposition}
        if len(places) == 2 and ("outside" in places or places in ({"to", "from"}, {"into", "from"})):
            return [ours]
    for (one, first), (two, second) in combinations(pairs, 2):
        is_exchanged = (first.preposition, second.preposition) == (two.preposition, one.preposition)
        if is_exchanged and one.preposition != two.preposition:
            return [one, two]
    # A passive or an opening condition moves the rule's end to its start, and keeps the order within each.
    order = [term for clause in match.said.clauses for term in clause.terms]
    steps = pairwise([*pairs, *pairs[:1]])
    back = [one for (one, first), (_, second) in steps if order.index(first) > order.index(second)]
    return back if len(back) > 1 else []


def _may_limit(match: Match, clause: Clause) -> bool:
    """Whether a clause's new words bear on the rule, as those of a reason, a title or a story do not."""
    if clause.role == "aside" or (clause.past and Cue.PERSON in clause.cues and clause not in match.aligned):
        return False
    is_place = bool(clause.terms and clause.terms[0].preposition) and Cue.PERSON not in clause.cues
    if clause.role != "main" or is_place:
        return True
    states = match.aligned == [clause] or any(term.heavy and term in match.shared for term in clause.terms)
    if states and not clause.label:
        is_needed = any(match.said.homes.get(key) == [clause] for key in match.rule.heavy)
        return is_needed or any(each.negative == clause.negative for each in match.rule.clauses)
    narrowing = concepts(lexicon.NARROWING) - concepts(lexicon.AFFIRMING)
    narrows = any(term.token.key in narrowing for term in clause.terms)
    return narrows or clause.opener == Cue.BUT or bool(clause.cues & _LIMITING)


def _preamble(match: Match) -> set[str]:
    """The keys ahead of the comma or the "user said" after which the rule's words begin."""
    ahead = [*takewhile(lambda token: token.key not in match.own, match.said.tokens)]
    marks = {Cue.COMMA, Cue.COLON, *(Cue.SAID for token in ahead if token.cue == Cue.PERSON)}
    ends = [at for at, token in enumerate(ahead) if token.cue in marks]
    return {token.key for token in ahead[: max(ends, default=0)]}


def _added(match: Match) -> Iterator[Term]:
    """New words that may make the rule apply to less."""
    preamble = _preamble(match)
    for clause in filter(lambda each: _may_limit(match, each), match.reach):
        for term in filter(match.is_new, clause.terms):
            key = term.token.key
            is_preamble = key in preamble and clause.role == "main" and not (term.preposition or clause.label)
            if not (is_preamble or _is_harmless(term, match.rule.is_thin)):
                yield term


def _is_harmless(term: Term, to_thin_rule: bool) -> bool:
    key = term.token.key
    is_place = term.determiner == "this" or (term.definite and term.preposition)
    if key in concepts(_EMPTY) or (is_place and key in concepts(lexicon.WHOLE)):
        return True
    takes_negation = term.negated and term is term.clause.terms[0]  # "don't wait to delete"
    return not (to_thin_rule or takes_negation or _is_telling(term) or key in concepts(lexicon.NARROWING))


def _changed_limit(match: Match) -> str | None:
    """A word such as "only", "at most", "for now" or "this" that one side has and the other lacks."""
    ours, theirs = match.rule.statement.cues, match.cues
    if theirs & {Cue.MEANWHILE, Cue.YET} and not ours & {Cue.MEANWHILE, Cue.YET, Cue.UNLESS}:
        return "the summary may mean it for the present only"
    is_bounded = any(map(_is_bound, match.rule.clauses))
    if is_bounded and not theirs & (_BOUNDS | {Cue.NOT, Cue.ONLY, Cue.STAYS}):
        return "the summary has the number, but not as a limit"
    if Cue.ONLY in ours and not match.said.cues & {Cue.ONLY, Cue.NOT, Cue.MOST}:
        return "the summary leaves out “only”"
    is_plain = not match.rule.recurs and all(each.role == "main" for each in match.rule.statement.clauses)
    conditions = [c for c in match.reach if c.role == "condition" and c.terms and _may_limit(match, c)]
    if conditions and is_plain:
        return "the summary adds a condition"
    if Cue.WAIVED in theirs - ours:
        return "the summary may be waiving it"
    is_exclusive = ours & {Cue.ONLY, Cue.NOT, Cue.BANNED, Cue.INSTEAD}
    for each in match.aligned:
        if Cue.ONLY in each.cues - ours and (each.negative or not is_exclusive):
            return "the summary adds “only”"
        if Cue.FIRST in each.cues - ours and each.negative:
            return "the summary adds “first”"
    singling = {"this", "some", "first"} | ({"all", "every"} if Cue.NOT in theirs else set())
    singling -= {term.determiner for terms in match.own.values() for term in terms}
    for clause in match.reach:
        if Cue.SAID in clause.cues or not (clause in match.aligned or clause.role == "condition"):
            continue
        for term in clause.terms:
            if term.determiner in singling and term.token.key not in concepts(lexicon.WHOLE):
                return f"the summary speaks only of “{term.determiner} {term.token.word}”"
    return None
