"""Checks for a passage that says otherwise: another value, the other polarity, the other order."""

from .judgement import TOPIC_ONLY, Finding
from .match import RESTATED, SAME_SUBJECT, Match, quote, weight
from .statement import Clause, Term
from .words import alternatives, concepts


def other_subject(match: Match) -> Finding | None:
    """A prohibition of the same shape about something else is another rule."""
    for term in match.missing:
        for rival in match.extra if term.clause.negative else ():
            names = term.token.exact and rival.token.exact and not (term.token.number or rival.token.number)
            opposed = names or rival.token.key in alternatives(term.token.key)
            if names and rival.token.key.startswith(term.token.key + "/"):
                return "weakened", f"the summary limits it to {quote([rival])}"
            if opposed and rival.clause.negative:
                return "lost", f"a similar rule covers {quote([rival])}, not {quote([term])}"
    return None


def _bound(clause: Clause) -> str:
    """Which way a number limits: "never over 5" is "at most 5"."""
    if "over" in clause.cues:
        return "most" if clause.negative else "least"
    if "most" in clause.cues:
        return "least" if clause.negative else "most"
    return "least" if "least" in clause.cues else ""


def _beside(term: Term) -> set[tuple[int, str]]:
    terms = term.clause.terms
    at = terms.index(term)
    return {(side, terms[at + side].token.key) for side in (-1, 1) if 0 <= at + side < len(terms)}


def changed_value(match: Match) -> Finding | None:
    if any(c.label and c.past and c.personal and "said" not in c.cues for c in match.reach):
        return None  # "I measured: 60%"
    if not (match.firm or match.section == "plan" or (match.binding and match.coverage > 0.6)):
        return None
    for term in match.missing:
        token = term.token
        rest = match.coverage + token.weight / match.rule.weight
        if rest < 0.65:
            continue
        for rival in match.new:
            if token.number:
                placed = bool(_beside(term) & _beside(rival)) or rest > 0.85
                differs = rival.token.number and placed
            else:
                renamed = token.exact and rival.token.exact and not rival.token.number and rest > 0.95
                renamed &= match.firm and _beside(term) & _beside(rival) != set()
                renamed &= sum(t.token.exact for t in match.new) == 1
                differs = renamed or rival.token.key in alternatives(token.key)
                differs &= not (term.clause.negative or rival.clause.negative or rival.clause.role == "aside")
            if differs:
                return "contradicted", f"the summary says {quote([rival])}, not {quote([term])}"
    for key, term in match.rule.terms.items():
        if term.token.number and key in match.said.terms and match.coverage > 0.65:
            bounds = {_bound(term.clause), _bound(match.said.terms[key][0].clause)}
            if bounds == {"most", "least"}:
                return "contradicted", f"the limit of {term.token.word} points the other way"
    return None


def _against(clause: Clause, other_side: dict[str, list[Term]]) -> bool:
    """Polarity, where a verb such as "skip" that the other side lacks counts as a negation."""
    skips = clause.skips and "skip" not in other_side
    return (clause.negative or "waived" in clause.cues) != skips


def _flipped(match: Match, clause: Clause) -> float:
    """The share of the clause to which the passage gives the other polarity; 0 when they agree."""
    if _bound(clause) and any(map(_bound, match.aligned)):
        return 0
    against = _against(clause, match.said.terms)
    agree: list[Term] = []
    differ: list[Term] = []
    inherits = False
    # In "use X instead of Y for Z", Z belongs to both halves.
    contrast = clause.opener == "not" and not clause.terms[0].preposition
    for term in {t.token.key: t for t in clause.terms if not (contrast and t.preposition)}.values():
        found = match.said.homes.get(term.token.key, [])
        found = [c for c in found if (c.role == "main" and not c.label and not c.past) or c.negative]
        same = [c for c in found if _against(c, match.own) == against]
        if same:
            agree.append(term)
            inherits |= term.token.weight >= 1 and same == found and any(c.elliptic for c in same)
        elif found and all(t.clause.negative == clause.negative for t in match.own[term.token.key]):
            differ.append(term)
    if inherits or (
        weight(differ) <= weight(agree) and (weight(differ) < 1 or weight(differ) * 1.5 <= weight(agree))
    ):
        return 0
    return weight(differ) / weight(clause.terms)


def reversed_polarity(match: Match) -> Finding | None:
    if {match.rule.approval, match.approval} == {"needed", "waived"} and match.coverage >= 0.45:
        asked = concepts("approval question")
        if any(
            t.token.weight >= 1 and t.token.key not in asked and t.clause in match.aligned
            for t in match.shared
        ):
            return "contradicted", "the summary reverses whether to ask first"
        return TOPIC_ONLY
    clauses = [*match.rule.clauses, *match.said.clauses]
    if match.gate_restated or not any(c.negative or c.skips or "waived" in c.cues for c in clauses):
        return None
    main = [clause for clause in match.rule.clauses if clause.role == "main" and not clause.label]
    flips = [_flipped(match, clause) for clause in main]
    flipped = max(flips, default=0)
    # In "never hardcode colours; use tokens", the subject belongs to both halves.
    two_sided = len({clause.negative for clause in main}) == 2 and 0 in flips
    if not flipped or (two_sided and flipped <= 0.5 and not _swaps_a_name(match)):
        return None
    request = match.quoted or "said" in match.cues  # "commit this" was for one occasion
    standing = match.cues & {"may", "waived", "must", "always"} or any(c.negative for c in match.aligned)
    if (request or "said" in match.said.cues) and not standing and match.section != "rules":
        return TOPIC_ONLY
    directs = any(
        (c.imperative and not request) or c.negative or c.cues & {"may", "waived", "must", "always"}
        for c in match.aligned
    )
    other_act = any(c.terms[0] in match.missing and c.terms[0].token.weight >= 1 for c in main)
    if (
        other_act
        and match.coverage < 0.75
        and not match.cues & {"may", "waived", "must", "always", "only", "not"}
    ):
        return TOPIC_ONLY
    if match.coverage < 0.45 or not (directs or match.section in ("rules", "plan")):
        return TOPIC_ONLY
    if flipped > 0.6 and "only" not in match.cues ^ match.rule.statement.cues and match.approval != "needed":
        plain = len(match.extra) <= 4 and len(match.aligned) < 3 and match.coverage >= 0.5
        verbs = [match.said.homes.get(c.terms[0].token.key, []) for c in main]
        recounted = any(homes and all(c.past for c in homes) for homes in verbs)
        if (
            "soft" not in match.cues
            and not recounted
            and not _other_verb(match, main)
            and (plain or match.coverage > 0.9)
        ):
            return "contradicted", "the summary says the opposite"
    if match.coverage < RESTATED and match.section != "rules" and not match.cues & {"must", "always", "only"}:
        return TOPIC_ONLY
    return "unknown", "a passage on the same subject may or may not agree with it"


def _other_verb(match: Match, main: list[Clause]) -> bool:
    """Whether the negation is of a verb that the other side lacks: "never leaves" agrees with "stays in"."""
    if match.cues & {"may", "waived"}:
        return False
    ours = [c.terms[0] for c in main if c.negative and c.terms[0] in match.missing]
    theirs = [
        t for c in match.aligned if c.negative for t in c.terms if t.follows == "not" and match.is_new(t)
    ]
    return any(term.token.key not in concepts("use run add") for term in ours + theirs)


def _swaps_a_name(match: Match) -> bool:
    for key, term in match.rule.terms.items():
        found = match.said.terms.get(key, ())
        named = term.token.exact or alternatives(key)
        if found and named and all(t.clause.negative != term.clause.negative for t in found):
            return True
    return False


def _steps(clauses: list[Clause]) -> tuple[set[str], set[str]]:
    """The keys of the earlier step and of the later one."""
    marked = next((c for c in clauses if c.opener in ("before", "after") and c.terms), None)
    if marked is None:
        return set(), set()
    inner = {t.token.key for t in marked.terms if t.token.weight >= 1}
    outer = {t.token.key for c in clauses if c is not marked for t in c.terms if t.token.weight >= 1}
    first, second = outer - inner, inner - outer
    return (first, second) if marked.opener == "before" else (second, first)


def reversed_order(match: Match) -> Finding | None:
    if not match.cues & {"before", "after"}:
        return None
    (first, second), (earlier, later) = _steps(match.rule.clauses), _steps(match.aligned)
    if match.coverage < SAME_SUBJECT or not (first & later and second & earlier):
        return None
    if first & earlier or second & later:
        return None
    if any(c.negative for c in match.rule.clauses) != any(c.negative for c in match.aligned):
        return None
    return "contradicted", "the summary puts the steps in the other order"


def swapped_roles(match: Match) -> Finding | None:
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
