"""Checks for a passage that says less: less force, more exceptions, fewer parts."""

from . import lexicon
from .judgement import Finding, Verdict
from .match import SAME_SUBJECT, Match, quote, weight
from .statement import Term
from .words import alternatives, concepts

_BOUNDS = frozenset({"most", "least", "over"})


def _has_exception(match: Match) -> bool:
    return any(
        clause.role == "exception" or any(term.preposition == "outside" for term in clause.terms)
        for clause in match.rule.clauses
    )


def softened(match: Match) -> Finding | None:
    ours = match.rule.statement.cues
    if ours & {"soft", "prefer"}:
        return None
    if "soft" in match.cues or match.section == "optional":
        return "weakened", "the summary makes it optional"
    firm = {"must", "always", "only", "not"}
    if "prefer" in match.cues and not match.cues & firm and ours & (firm | {"all", "needs"}):
        return "weakened", "the summary makes it a preference"
    permits = any("may" in c.cues and not c.negative and c.role != "aside" for c in match.reach)
    if (
        permits
        and "may" not in ours
        and not (match.gate_restated or _has_exception(match) or "only" in match.cues)
    ):
        return "weakened", "the summary allows something that the rule does not"
    return None


def changed_exception(match: Match) -> Finding | None:
    if match.coverage < SAME_SUBJECT:
        return None
    if match.rule.approval == "needed" and not match.approval:
        return "weakened", "the part about asking first is gone"
    excepted = _has_exception(match)
    for clause in match.reach:
        new = [term for term in clause.terms if match.is_new(term)]
        if clause.role == "exception" and not excepted and len(new) == len(clause.terms):
            return "weakened", f"the summary adds an exception: {quote(new) if new else 'it may end'}"
        if clause.role == "exception" and any(t.listed for t in new) and weight(match.missing) < 1:
            return "weakened", f"the summary widens the exception to {quote(new)}"
    bars = any(clause.negative for clause in match.rule.clauses)
    if match.approval == "needed" and bars and not match.rule.approval and not excepted:
        return "weakened", "the summary allows it with approval"
    return None


def _details(match: Match) -> list[Term]:
    """Missing words that settle something: a choice ("double") or a whole phrase ("on Fridays")."""
    return [
        term
        for term in match.missing
        if term.token.weight >= 1
        and (
            (alternatives(term.token.key) and term is not term.clause.terms[0])
            or (term.clause.negative and term.token.word.endswith("ally"))
            or (
                term.preposition not in ("", "of", "as")
                and all(t in match.missing for t in term.clause.terms if t.preposition == term.preposition)
            )
        )
    ]


def _is_act(term: Term) -> bool:
    """Whether a light word is one of several verbs, where it counts: "never read or write"."""
    verbs = [t for t in term.clause.terms[:2] if t.listed and t.token.key in concepts(lexicon.ACTIONS)]
    return len(verbs) == 2 and term in verbs


def _in_list(term: Term) -> bool:
    """Whether the term is a list item, or the noun of one that opens with a light or a repeated word.

    As in "and one review", and "mix format and mix credo".
    """
    terms = term.clause.terms
    at = terms.index(term)
    before = terms[at - 1]
    repeated = sum(each.token.key == before.token.key for each in terms) > 1
    opens = bool(at) and (repeated or (before.follows in ("and", ",") and before.token.weight < 1))
    return term.listed or (opens and not term.follows)


def dropped(match: Match) -> Finding | None:
    verdict: Verdict = "weakened" if match.coverage >= 0.4 or not match.extra else "unknown"
    missing = match.missing
    for clause in match.rule.clauses:
        gone = [term for term in clause.terms if term.token.key not in match.said.terms]
        if weight(gone) >= 1 and weight(gone) > 0.7 * weight(clause.terms) and not match.implied(clause):
            return (
                verdict,
                f"the {'part' if clause.role == 'main' else clause.role} about {quote(gone)} is gone",
            )
    if exact := [term for term in missing if term.token.exact]:
        return verdict, f"the summary leaves out {quote(exact)}"
    listed = [term for term in missing if _in_list(term) and (term.token.weight >= 1 or _is_act(term))]
    if sum(map(_in_list, match.extra)) < len(listed):
        return verdict, f"the summary leaves out {quote(listed)}"
    if not match.extra and (detail := _details(match)):
        return verdict, f"the summary leaves out {quote(detail)}"
    bounded = any(t.token.number and t.clause.cues & _BOUNDS for t in match.rule.terms.values())
    if bounded and not match.cues & (_BOUNDS | {"not", "only", "stays"}) and "limit" not in match.said.terms:
        return "unknown", "the summary has the number, but not as a limit"
    exclusive = match.said.cues & {"only", "not", "always", "must", "all", "needs", "most"}
    if "only" in match.rule.statement.cues and not exclusive and not match.gate_restated:
        return verdict, "the summary leaves out “only”"
    for clause in match.rule.statement.clauses:
        extends = clause.opener == "even" and clause.terms and not match.said.cues & {"even", "always"}
        if extends and not any(term.token.key in match.said.terms for term in clause.terms):
            return verdict, f"the summary no longer extends it to {quote(clause.terms)}"
    return None
