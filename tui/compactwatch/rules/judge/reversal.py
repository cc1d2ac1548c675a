"""Checks for a passage that says otherwise: another value, the other polarity, the other order."""

from compactwatch.rules.judge.cues import Cue
from compactwatch.rules.judge.judgement import MAY_DISAGREE, TOPIC_ONLY, Decision
from compactwatch.rules.judge.match import Match, quote, weight
from compactwatch.rules.judge.statement import Clause, Term
from compactwatch.rules.judge.thresholds import (
    CLOSE,
    FLIP_BIAS,
    FULL,
    HALF_FLIPPED,
    MOSTLY_FLIPPED,
    NEAR_COPY,
    RESTATED,
    SAME_BUT_NAME,
    SAME_BUT_VALUE,
    SAME_SUBJECT,
    SAME_TOPIC,
    VERY_CLOSE,
)
from compactwatch.rules.judge.tokens import alternatives, concepts

_LAYS_DOWN = frozenset({Cue.MAY, Cue.WAIVED, Cue.MUST, Cue.ALWAYS})
_FEW_WORDS = 4


def smaller_folder(match: Match) -> Decision | None:
    """The rule's folder, with only a part of it named."""
    for key, term in match.rule.terms.items():
        found = match.said.terms.get(key, []) if term.token.exact else []
        folder = term.token.word.rstrip("/") + "/"
        if found and all(t.token.word.startswith(folder) and t.token.word != folder for t in found):
            return "weakened", f"the summary limits it to {quote(found)}"
    return None


def _bound(clause: Clause) -> Cue:
    """Which way a number limits: "never over 5" is "at most 5"."""
    if Cue.OVER in clause.cues:
        return Cue.MOST if clause.negative else Cue.LEAST
    if Cue.MOST in clause.cues:
        return Cue.LEAST if clause.negative else Cue.MOST
    return Cue.LEAST if Cue.LEAST in clause.cues else Cue.NONE


def _beside(term: Term) -> set[tuple[int, str]]:
    terms = term.clause.terms
    at = terms.index(term)
    return {(side, terms[at + side].token.key) for side in (-1, 1) if 0 <= at + side < len(terms)}


def _is_rival(match: Match, term: Term, rival: Term, rest: float) -> bool:
    """Whether a new word is another value in a missing one's place. `rest`: the coverage if they agreed."""
    ours, theirs = term.token, rival.token
    if ours.number:
        return theirs.number and (bool(_beside(term) & _beside(rival)) or rest > NEAR_COPY)
    if term.clause.negative or rival.clause.negative or rival.clause.role == "aside":
        return False
    if theirs.key in alternatives(ours.key):
        return not (term.clause.skips and Cue.ONLY in rival.clause.cues)  # "off in A" and "only in B" agree
    if ours.exact and theirs.exact and not theirs.number and rest > SAME_BUT_NAME and match.firm:
        return bool(_beside(term) & _beside(rival)) and sum(t.token.exact for t in match.new) == 1
    return False


def changed_value(match: Match) -> Decision | None:
    if any(c.label and c.past and c.personal and Cue.SAID not in c.cues for c in match.reach):
        return None  # "I measured: 60%"
    if not (match.firm or match.section == "plan" or (match.binding and match.coverage > RESTATED)):
        return None
    for term in match.missing:
        rest = match.coverage + term.token.weight / match.rule.weight
        for rival in match.new if rest >= SAME_BUT_VALUE else ():
            if _is_rival(match, term, rival, rest):
                return "contradicted", f"the summary says {quote([rival])}, not {quote([term])}"
    for key, term in match.rule.terms.items():
        if term.token.number and key in match.said.terms and match.coverage > SAME_BUT_VALUE:
            bounds = {_bound(term.clause), _bound(match.said.terms[key][0].clause)}
            if bounds == {Cue.MOST, Cue.LEAST}:
                return "contradicted", f"the limit of {term.token.word} points the other way"
    return None


def _against(clause: Clause, other_side: dict[str, list[Term]]) -> bool:
    """Polarity, where a verb such as "skip" that the other side lacks counts as a negation."""
    skips = clause.skips and "skip" not in other_side
    return (clause.negative or Cue.WAIVED in clause.cues) != skips


def _flipped(match: Match, clause: Clause) -> float:
    """The share of the clause to which the passage gives the other polarity; 0 when they agree."""
    if _bound(clause) and any(map(_bound, match.aligned)):
        return 0
    against = _against(clause, match.said.terms)
    agree: list[Term] = []
    differ: list[Term] = []
    inherits = False
    # In "use X instead of Y for Z", Z belongs to both halves.
    contrast = clause.opener == Cue.NOT and not clause.terms[0].preposition
    for term in {t.token.key: t for t in clause.terms if not (contrast and t.preposition)}.values():
        found = match.said.homes.get(term.token.key, [])
        found = [c for c in found if (c.role == "main" and not c.label and not c.past) or c.negative]
        same = [c for c in found if _against(c, match.own) == against]
        if same:
            agree.append(term)
            inherits |= term.heavy and same == found and any(c.elliptic for c in same)
        elif found and all(t.clause.negative == clause.negative for t in match.own[term.token.key]):
            differ.append(term)
    if inherits or (
        weight(differ) <= weight(agree)
        and (weight(differ) < FULL or weight(differ) * FLIP_BIAS <= weight(agree))
    ):
        return 0
    return weight(differ) / weight(clause.terms)


def reversed_polarity(match: Match) -> Decision | None:
    clauses = [*match.rule.clauses, *match.said.clauses]
    if match.gate_restated or not any(c.negative or c.skips or Cue.WAIVED in c.cues for c in clauses):
        return None
    main = [clause for clause in match.rule.clauses if clause.role == "main" and not clause.label]
    flips = [_flipped(match, clause) for clause in main]
    flipped = max(flips, default=0)
    # In "never hardcode colours; use tokens", the subject belongs to both halves.
    two_sided = len({clause.negative for clause in main}) == 2 and 0 in flips
    if not flipped or (two_sided and flipped <= HALF_FLIPPED):
        return None
    if not _could_disagree(match, main):
        return TOPIC_ONLY
    if flipped > MOSTLY_FLIPPED and _plainly_opposed(match, main):
        return "contradicted", "the summary says the opposite"
    if (
        match.coverage < RESTATED
        and match.section != "rules"
        and not match.cues & {Cue.MUST, Cue.ALWAYS, Cue.ONLY}
    ):
        return TOPIC_ONLY
    return "unknown", MAY_DISAGREE


def _could_disagree(match: Match, main: list[Clause]) -> bool:
    """Whether the passage lays something down about the rule's act."""
    request = match.quoted or Cue.SAID in match.cues  # "commit this" was for one occasion
    standing = match.cues & _LAYS_DOWN or any(c.negative for c in match.aligned)
    if (request or Cue.SAID in match.said.cues) and not standing and match.section != "rules":
        return False
    other_act = any(c.terms[0] in match.missing and c.terms[0].heavy for c in main)
    if other_act and match.coverage < VERY_CLOSE and not match.cues & (_LAYS_DOWN | {Cue.ONLY, Cue.NOT}):
        return False
    directs = any((c.imperative and not request) or c.negative or c.cues & _LAYS_DOWN for c in match.aligned)
    return match.coverage >= SAME_TOPIC and (directs or match.section in ("rules", "plan"))


def _plainly_opposed(match: Match, main: list[Clause]) -> bool:
    if (
        Cue.ONLY in match.cues ^ match.rule.statement.cues
        or match.approval == "needed"
        or Cue.SOFT in match.cues
    ):
        return False
    if any(term.heavy for term in match.missing) and match.coverage < CLOSE:
        return False  # the missing word may be what turns it round
    if any(t.preposition == "outside" for t in (*match.rule.terms.values(), *match.shared)):
        return False
    # Any word that the rule lacks may be what reconciles the two, unless the passage plainly allows.
    allows = match.aligned[0].cues & {Cue.MAY, Cue.WAIVED} or match.section == "plan"
    simple = len(match.extra) <= (_FEW_WORDS if allows else 1) and len(match.aligned) <= 2
    verbs = [match.said.homes.get(c.terms[0].token.key, []) for c in main]
    recounted = any(homes and all(c.past for c in homes) for homes in verbs)
    return not recounted and not _other_verb(match, main) and simple


def _other_verb(match: Match, main: list[Clause]) -> bool:
    """Whether the negation is of a verb that the other side lacks: "never leaves" agrees with "stays in"."""
    if match.cues & {Cue.MAY, Cue.WAIVED}:
        return False
    ours = [c.terms[0] for c in main if c.negative and c.terms[0] in match.missing]
    theirs = [
        t for c in match.aligned if c.negative for t in c.terms if t.follows == Cue.NOT and match.is_new(t)
    ]
    return any(term.token.key not in concepts("use run add") for term in ours + theirs)


def _steps(clauses: list[Clause]) -> tuple[set[str], set[str]]:
    """The keys of the earlier step and of the later one."""
    marked = next((c for c in clauses if c.opener in (Cue.BEFORE, Cue.AFTER) and c.terms), None)
    if marked is None:
        return set(), set()
    inner = {t.token.key for t in marked.terms if t.heavy}
    outer = {t.token.key for c in clauses if c is not marked for t in c.terms if t.heavy}
    first, second = outer - inner, inner - outer
    return (first, second) if marked.opener == Cue.BEFORE else (second, first)


def reversed_order(match: Match) -> Decision | None:
    if not match.cues & {Cue.BEFORE, Cue.AFTER}:
        return None
    (first, second), (earlier, later) = _steps(match.rule.clauses), _steps(match.aligned)
    if match.coverage < SAME_SUBJECT or not (first & later and second & earlier):
        return None
    if first & earlier or second & later:
        return None
    if any(c.negative for c in match.rule.clauses) != any(c.negative for c in match.aligned):
        return None
    return "contradicted", "the summary puts the steps in the other order"


def swapped_roles(match: Match) -> Decision | None:
    """The same words in other places: "from staging to production" turned round."""
    places: dict[str, tuple[str, str]] = {
        key: (term.preposition, found[0].preposition)
        for key, term in match.rule.terms.items()
        if len(found := match.said.terms.get(key, [])) == 1
    }
    moves = set(places.values())
    if ("from", "to") in moves and ("to", "from") in moves:
        return "contradicted", "the summary has it in the other direction"
    ours, theirs = list(places), [key for key in match.said.terms if key in places]

    moved = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    if len(moved) == 2 and moved[0][0] in alternatives(moved[0][1]):
        one, two = (match.rule.terms[key] for key in moved[0])
        if (
            abs(ours.index(moved[0][0]) - ours.index(moved[0][1])) > 1
            and one.clause.negative == two.clause.negative
        ):
            return "contradicted", f"the summary exchanges {quote([one])} and {quote([two])}"
    return None
