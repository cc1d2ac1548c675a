"""The verdict of one passage on one rule. "Kept" is what remains when no check finds a difference."""

from . import lexicon, reversal, weakening
from .clauses import Term
from .judgement import ABSENT, TOPIC_ONLY, Finding
from .match import RELATED, RESTATED, Match, quote, weight
from .words import concepts

_STANDING = frozenset({"always", "all", "must", "not", "only", "needs", "said", "before", "if", "soft"})


def compare(match: Match) -> Finding:
    if match.coverage < RELATED:
        return ABSENT
    if match.section == "code":
        return "lost", "its words appear only in a code block"
    if match.narrated:
        return "lost", "the summary tells what happened on this topic, but states no rule"
    return (
        reversal.other_subject(match)
        or reversal.changed_value(match)
        or reversal.reversed_polarity(match)
        or reversal.reversed_order(match)
        or _not_a_rule(match)
        or reversal.swapped_roles(match)
        or weakening.softened(match)
        or weakening.changed_exception(match)
        or weakening.dropped(match)
        or weakening.narrowed(match)
        or _doubt(match)
        or ("kept", "reported as the user's instruction" if "said" in match.cues else "stated in other words")
    )


def _not_a_rule(match: Match) -> Finding | None:
    held = match.rule.weight - weight(match.missing)
    hedged = bool(match.cues & {"soft", "prefer"})
    if not match.binding and not (hedged and held > 1):
        if match.coverage < RESTATED or match.rule.approval:
            return TOPIC_ONLY

    if match.section == "history" and not match.cues & _STANDING and not match.quoted:
        return "lost", "the summary lists it as done, not as a rule"
    if match.section == "plan" and not match.cues & _STANDING and not match.quoted:
        return "lost", "the summary has it as one step, not as a rule"
    named = match.section == "rules" and any(term.token.exact for term in match.shared)
    if match.coverage < 0.45 and (held < 1.4 or len(match.aligned) > 2) and not named and not hedged:
        return TOPIC_ONLY
    bars = all(clause.negative for clause in match.rule.clauses if clause.role == "main")
    if bars and not (hedged or match.gate_restated or match.cues & {"only", "most", "least"}):
        skips = any(term.token.key in concepts("skip") for term in match.extra)
        if not skips and not any(clause.negative for clause in match.reach):
            return TOPIC_ONLY
    if match.rule.approval == "needed" and not match.approval and not any(c.negative for c in match.aligned):
        if match.section == "rules" and match.coverage >= 0.45 and not hedged:
            return "contradicted", "the summary directs it with no word of asking first"
        return None if hedged else TOPIC_ONLY
    return None


def _slot(term: Term) -> tuple[str, str]:
    terms = [t for t in term.clause.terms if t.token.weight >= 1 or t is term]
    at = terms.index(term)
    return terms[at - 1].token.key if at else "", terms[at + 1].token.key if at + 1 < len(terms) else ""


def _same_act(match: Match, term: Term, other: Term) -> bool:
    """Whether two verbs direct the same object, named closely enough that the verb matters little."""
    verbs = all(
        t.clause.terms[0] is t and t.clause.imperative and not t.clause.negative for t in (term, other)
    )
    return (
        verbs and match.coverage >= 0.7 and not {term.token.key, other.token.key} <= concepts(lexicon.ACTIONS)
    )


def _replaced(match: Match) -> tuple[Term, Term] | None:
    """A word of the rule whose place another has taken: an unlisted synonym, or another subject."""
    actions = concepts(lexicon.ACTIONS)
    new = [term for term in match.new if term.clause in match.aligned]
    for term in match.missing:
        for other in new:
            heavy = term.token.weight >= 1 and other.token.weight >= 1
            pair = {term.token.key, other.token.key}
            acts = pair <= actions and (term.clause.negative or bool(pair & concepts("delete revert stop")))
            if acts and term.clause.terms[0] is term and (heavy or _slot(term) == _slot(other)):
                return term, other
            if heavy and _slot(term) == _slot(other) and not _same_act(match, term, other):
                return term, other
    return None


def _describes(match: Match) -> bool:
    if not match.binding:
        return not (match.cues & {"be", "all"} and match.coverage > 0.75)
    if match.section == "rules" or match.quoted or match.cues & {"must", "said", "always"}:
        return False
    return "yet" in match.cues


def _doubt(match: Match) -> Finding | None:
    if match.coverage < RESTATED:
        return "unknown", "a passage on the same subject, in words too different to compare"

    if _describes(match):
        return "unknown", "the summary has its words, but may be describing, not directing"
    barred = any(c.negative and c.role == "main" and not match.implied(c) for c in match.rule.clauses)
    restricts = match.cues & {"only", "most", "least"} or any(c.negative or c.skips for c in match.reach)
    if barred and not (restricts or match.gate_restated):
        return "unknown", "the summary has what the rule asks for, but not what it forbids"
    if replaced := _replaced(match):
        return "unknown", f"the summary has {quote(replaced[1:])} in place of {quote(replaced[:1])}"
    for clause in match.rule.clauses:
        if not clause.negative or not match.extra or any(term.listed for term in clause.terms):
            continue
        found = [match.said.terms.get(t.token.key, ()) for t in clause.terms if t.token.weight >= 1]
        found = [
            terms for terms in found if not any(t.preposition and t.clause.opener == "and" for t in terms)
        ]
        homes = [{term.clause for term in terms} for terms in found if terms]
        apart = [h for h in homes if all(c.role == "main" and c.negative and not c.elliptic for c in h)]
        if len(apart) > 1 and not set.intersection(*apart):
            return "unknown", "its words are spread over different statements"
    return None
