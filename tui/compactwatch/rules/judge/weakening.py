"""Checks for a passage that says less: less force, more exceptions, fewer parts, a smaller scope."""

from . import lexicon
from .clauses import Term
from .judgement import Finding, Verdict
from .match import RESTATED, SAME_SUBJECT, Match, quote, weight
from .words import alternatives, concepts

_PURPOSE = ("ing", "ment", "ity", "ency", "ence", "context")  # "for logging" says why, not where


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
            or (
                term.preposition not in ("", "of", "as")
                and all(t in match.missing for t in term.clause.terms if t.preposition == term.preposition)
            )
        )
    ]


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
    listed = [term for term in missing if term.listed and term.token.weight >= 1]
    if sum(term.listed for term in match.extra) < len(listed):
        return verdict, f"the summary leaves out {quote(listed)}"
    if not match.extra and (detail := _details(match)):
        return verdict, f"the summary leaves out {quote(detail)}"
    exclusive = match.said.cues & {"only", "not", "always", "must", "all", "needs", "most"}
    if "only" in match.rule.statement.cues and not exclusive and not match.gate_restated:
        return verdict, "the summary leaves out “only”"
    for clause in match.rule.statement.clauses:
        extends = clause.opener == "even" and clause.terms and not match.said.cues & {"even", "always"}
        if extends and not any(term.token.key in match.said.terms for term in clause.terms):
            return verdict, f"the summary no longer extends it to {quote(clause.terms)}"
    return None


def _limit(match: Match, term: Term, replaces: bool) -> Finding | None:
    """Whether a word that the rule lacks shrinks its reach. `replaces`: it may stand for a missing word."""
    terms = term.clause.terms
    at = terms.index(term)
    head = next((t for t in terms[at + 1 : at + 2] if t in match.shared and not t.follows), None)
    limited: Finding = "weakened", f"the summary limits it to {quote(terms[at : at + 2])}"
    if term.token.key in concepts(lexicon.NARROWING) and (head or (term.preposition and not replaces)):
        return limited
    if replaces or term.listed or "all" in term.clause.cues:
        return None
    universal = head and any(t.follows == "all" for t in match.own.get(head.token.key, ()))
    if universal and (at or "needs" in term.clause.cues or not term.clause.imperative):
        return limited
    if match.shared.isdisjoint(terms[:at]) or any(t.listed and match.is_new(t) for t in terms[:at]):
        return None
    if not match.gate_restated and all(c.negative != term.clause.negative for c in match.rule.clauses):
        return None
    if match.rule.sweeping:
        return limited
    phrase = [t for t in terms if t.preposition == term.preposition]
    if term.preposition == "for" and phrase[-1].token.word.endswith(_PURPOSE):
        return None
    if term.preposition in ("in", "on", "for", "inside", "outside", "to", "from") and match.shared.isdisjoint(
        phrase
    ):
        return "unknown", f"the summary adds “{term.preposition} {term.token.word}”, which may limit it"
    return None


def narrowed(match: Match) -> Finding | None:
    if match.coverage < RESTATED:
        return None
    replaces = weight(match.missing) >= 1
    for term in match.extra:
        if not term.clause.label and term.clause.role != "aside" and (limit := _limit(match, term, replaces)):
            return limit
    return None if replaces else _new_condition(match)


def _new_condition(match: Match) -> Finding | None:
    openers = {clause.opener for clause in match.rule.clauses if clause.role != "main"}
    for clause in match.reach:
        if clause.role != "condition" or clause.label or clause.past:
            continue
        dates_report = clause is not match.reach[-1] and "said" in match.cues and "said" not in clause.cues
        if dates_report and match.reach.index(clause) < match.reach.index(match.aligned[0]):
            continue
        if weight(clause.terms) >= 1 and all(map(match.is_new, clause.terms)):
            if clause.opener == "if" and openers <= {"before", "after"}:
                return "weakened", f"the summary adds a condition: {quote(clause.terms)}"
            if not openers and any(c.negative for c in match.rule.clauses) and "said" not in clause.cues:
                return "weakened", f"the summary bars it only {clause.opener} {quote(clause.terms)}"
    return None
