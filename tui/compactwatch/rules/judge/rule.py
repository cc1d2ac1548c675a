"""What a rule demands, apart from the reasons and examples that come with it."""

from functools import lru_cache

from .clauses import approval, read
from .statement import Clause, Statement, Term

_SWEEPING = ("anything", "everything", "anyone", "anybody")


class Rule:
    def __init__(self, text: str, statement: Statement, clauses: list[Clause]) -> None:
        self.text = text
        self.statement = statement
        self.clauses = clauses
        self.terms: dict[str, Term] = {}
        for clause in clauses:
            for term in clause.terms:
                self.terms.setdefault(term.token.key, term)
        self.weight = sum(term.token.weight for term in self.terms.values())
        self.approval = approval(clauses)
        # Its object is "anything", so whatever a summary names in that place is less.
        self.sweeping = any(word in text.lower() for word in _SWEEPING) and self.weight < 2.5


def _explains(clause: Clause) -> bool:
    """Whether a later clause only describes, as in "don't start the server, I have one running"."""
    if clause.role != "main" or not clause.terms or clause.imperative:
        return False
    if clause.cues & {"must", "only", "may", "banned", "always", "most", "least"}:
        return False
    if clause.personal and (clause.asks or ("said" in clause.cues and clause.terms[0].preposition == "to")):
        return False  # "I want you to ask"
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
    return Rule(text, statement, clauses)
