"""What a rule demands, apart from the reasons and examples that come with it."""

from dataclasses import dataclass
from functools import lru_cache

from .clauses import Clause, Statement, Term, read


@dataclass(frozen=True, slots=True)
class Rule:
    statement: Statement
    clauses: list[Clause]
    terms: dict[str, Term]
    weight: float


def _explains(clause: Clause) -> bool:
    """Whether a later clause only describes, as in "don't start the server, I have one running"."""
    if clause.role != "main" or clause.cues & {"must", "only", "may", "banned", "always", "most", "least"}:
        return False
    if not clause.terms or clause.imperative:
        return False
    if clause.cues & {"person", "pointer"} and clause.terms[0].follows != "not":
        return True
    described = bool(clause.cues & {"be", "was", "aux"}) or (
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
        elif clause.role == "aside":
            explaining = clause.opener == "because"
        if clause.role != "aside" and not explaining:
            clauses.append(clause)
            directed |= clause.role == "main" and clause.directs
    clauses = clauses or spoken
    terms = {term.token.key: term for clause in reversed(clauses) for term in reversed(clause.terms)}
    terms = dict(reversed(terms.items()))
    return Rule(statement, clauses, terms, sum(term.token.weight for term in terms.values()))
