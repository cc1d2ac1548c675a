"""What a rule demands, apart from the reasons and examples that come with it."""

from dataclasses import dataclass
from functools import lru_cache

from .clauses import Clause, Statement, Term, approval, read


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    text: str
    statement: Statement
    clauses: list[Clause]
    terms: dict[str, Term]
    weight: float
    approval: str
    sweeping: bool  # its object is "anything"


def _explains(clause: Clause) -> bool:
    """Whether a later clause only describes, as in "don't start the server, I have one running"."""
    if clause.role != "main" or clause.cues & {"must", "only", "may", "banned", "always", "most", "least"}:
        return False
    if not clause.terms or clause.imperative:
        return False
    if clause.opener == "(" and not clause.negative and not any(term.token.exact for term in clause.terms):
        return True
    if clause.personal:
        return True
    described = bool(clause.cues & {"be", "was", "aux", "has"}) or (
        "article" in clause.cues and clause.opener == ","
    )
    return described and not clause.negative and "needs" not in clause.cues


@lru_cache(maxsize=2048)
def demands(text: str) -> Rule:
    statement = read(text)
    spoken = [clause for clause in statement.clauses if clause.terms]
    clauses: list[Clause] = []
    directed = explaining = False
    for clause in spoken:
        if clause.role == "main":
            explaining = directed and _explains(clause)
        elif clause.role == "exception":
            explaining = False
        elif clause.role == "aside":
            explaining = clause.opener == "because"
        if clause.role != "aside" and not explaining:
            clauses.append(clause)
            directed |= clause.role == "main" and clause.directs
    if sum(term.token.weight for clause in clauses for term in clause.terms) < 1:
        clauses = spoken
    terms = {term.token.key: term for clause in reversed(clauses) for term in reversed(clause.terms)}
    terms = dict(reversed(terms.items()))
    weight = sum(term.token.weight for term in terms.values())
    sweeping = any(word in text.lower() for word in ("anything", "everything")) and weight < 2.5
    return Rule(text, statement, clauses, terms, weight, approval(clauses), sweeping)
