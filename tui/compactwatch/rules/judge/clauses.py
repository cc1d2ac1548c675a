"""Read a sentence as clauses, each with its polarity, its force and the part it plays."""

from functools import lru_cache
from itertools import pairwise
from typing import Literal

from . import lexicon
from .statement import Clause, Role, Statement, Term
from .words import Token, concept, concepts, parts, tokens

_PAST = frozenset(lexicon.IRREGULAR_PAST.split())
_FINITE = frozenset({"must", "be", "was", "aux", "has", "needs", "may", "banned", "stays"})
_ROLES: dict[str, Role] = {
    "unless": "exception",
    "if": "condition",
    "before": "condition",
    "after": "condition",
    "because": "aside",
    "example": "aside",
    "even": "aside",
}
_ASKING = frozenset({"instructed", "told", "says", "directed", "wants", "want", "specified"})
_ASKING |= {"request", "requests", "requested"}
_CEASING = frozenset({"stop", "quit", "cease", "rejected", "rejects", "refused", "vetoed"})
_FORBADE = frozenset({"forbade", "warned against", "objected to", "corrected me for"})
_OPENS_CLAUSE = frozenset({"not", "always", "must", "only", "person", "pointer", "waived", "said"})
_CARRIES_NOT = frozenset({"must", "be", "was", "aux", "has", "may", "said", "person", "soft", "pointer"})
_NONE = Token("")


def _is_past(token: Token) -> bool:
    word = token.word
    return not token.exact and (word in _PAST or (word.endswith("ed") and not word.endswith("eed")))


def _is_finding(token: Token) -> bool:
    """Whether "... that" reports a fact, as "verified that" does."""
    return token.key in concepts("check found notice saw approval test")


def _is_verb(token: Token) -> bool:
    """Whether the token can open an instruction."""
    return (
        token.key in concepts(lexicon.VERBS)
        and not token.exact
        and not _is_past(token)
        and (token.word.endswith("ss") or not token.word.endswith(("s", "ing", "ion")))
    )


class _Reader:
    def __init__(self, text: str, forbidden: bool) -> None:
        self.text = text
        self.tokens = tokens(text)
        self.clause = Clause(negative=forbidden and not any(t.cue == "not" for t in self.tokens[:3]))
        self.clauses = [self.clause]
        self.outer: Clause | None = None  # the clause that a parenthesis interrupts
        self.follows = self.preposition = ""
        self.determiner = ""

    def read(self) -> list[Clause]:
        for at, token in enumerate(self.tokens):
            if token.word in _ASKING and self._in_gate() and (self.follows == "person" or not token.key):
                self._implied("approval", at)
            elif token.key:
                self._term(token, at)
            elif token.word == "alone" and any(t.token.word in ("leave", "left") for t in self.clause.terms):
                self.clause.negative = True
                self._implied("change", at)
            elif self._is_switch(token, at):
                self._implied("enable" if token.word == "on" else "disable", at)
            elif token.word == "like" and self.follows == "person":
                self.clause.cues.add("said")
            else:
                self._cue(token, at)
                self.determiner = token.word
                if token.cue != "article":
                    self.follows = "be" if token.cue == "stays" else token.cue
                    self.preposition = token.word if token.cue == "place" else ""
        return self.clauses

    def _implied(self, meaning: str, at: int) -> None:
        self._term(Token(self.tokens[at].word, "", concept(meaning), 1.0), at)

    def _is_switch(self, token: Token, at: int) -> bool:
        """Whether "on" or "off" is the state of something, as in "flags stay off"."""
        if token.word not in ("on", "off") or self._at(at + 1).key or self._at(at + 1).cue == "article":
            return False
        kept = any(term.token.key == concept("keep") for term in self.clause.terms)
        return kept or self._at(at - 1).cue in ("be", "stays") or self._at(at - 1).word == "to"

    def _in_gate(self) -> bool:
        return self.clause.role == "exception" or (
            self.clause.role == "condition" and any("only" in c.cues for c in self.clauses[-2:])
        )

    def _open(self, role: Role = "main", opener: str = "", negative: bool = False) -> None:
        self.clause = Clause(role, opener, negative, elliptic=opener == "not")
        self.clauses.append(self.clause)

    def _term(self, token: Token, at: int) -> None:
        clause = self.clause
        if token.word == "turn" and not clause.terms:
            token = token._replace(key=concept("disable")) if " off" in self.text else token
        if token.word in _CEASING and self._at(at + 1).word.endswith("ing") and not clause.negative:
            if self.follows == "person":
                clause.cues.add("said")
            self._cue(Token(token.word, "not"), at)
            return
        reports = token.word in ("asked", "asks", "confirmed") and not self._in_gate()
        reports |= token.word == "ask" and self.follows == "person" and self._at(at + 1).word == "for"
        if reports and (not clause.terms or self.follows == "person" or self._at(at + 1).cue == "person"):
            clause.cues.add("said")
            self.follows = "said"
            return
        if not clause.terms and not clause.cues & {"be", "must", "not"}:
            clause.imperative = _is_verb(token) and not clause.cues & {"person", "article", "pointer"}
            clause.imperative |= self.preposition == "to" and _is_verb(token)
            clause.past |= _is_past(token) and ("article" not in clause.cues or self.follows == "person")
        elif _is_past(token) and clause.cues >= {"person", "not"} and not clause.cues & (_FINITE | {"said"}):
            clause.past |= not clause.terms  # "I never pushed"
        elif _is_past(token) and not clause.cues & (_FINITE | {"not"}) and not clause.imperative:
            wished = any(t.word in ("wants", "want", "expects") for t in self.tokens[max(0, at - 8) : at])
            adjective = bool(self._at(at + 1).key) and self.follows in ("", "and")
            clause.past |= not (adjective or wished) and self.follows in ("", "person", "and", "only")
        speaker = self._at(at + 1).word in ("says", "states")  # "the approval says that ..."
        clause.asks |= token.key == concept("approval") and not token.exact and not speaker
        clause.skips |= token.key == "skip" and not token.exact
        listed = self.follows in ("and", ",") and bool(clause.terms)
        if listed:
            clause.terms[-1].listed = True
        clause.terms.append(Term(token, clause, self.follows, self.preposition, listed, self.determiner))
        self.follows = ""

    def _at(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NONE

    def _fragment(self, at: int) -> list[Token]:
        """The tokens after `at`, up to the next punctuation or subordinate clause."""
        ahead = self.tokens[at + 1 : at + 12]
        ends = (n for n, t in enumerate(ahead) if t.cue in _ROLES or t.cue in (";", ",", ":", "(", ")"))
        return ahead[: next(ends, len(ahead))]

    def _starts_clause(self, at: int) -> bool:
        """Whether a comma or conjunction opens a new clause, or only goes on with a list."""
        ahead = self._fragment(at)
        comma = self.tokens[at].cue == ","
        if comma and ahead and ahead[0].cue == "and":
            return False
        if not ahead or self.tokens[at].word == "or":
            return False
        if ahead[0].word == "to" and ahead[1:] and _is_verb(ahead[1]):
            return True
        first, clause = ahead[0], self.clause
        if comma and clause.role == "condition":
            return True
        if first.word == "saying" or first.cue in _OPENS_CLAUSE:
            return True
        if comma and clause.terms and (first.word == "its" or ahead[-1].cue == "only"):
            return True
        complete = clause.imperative or clause.past or bool(clause.cues & (_FINITE | {"not"}))
        complete |= self._at(at - 1).cue == "," and "place" in clause.cues
        if complete and any(token.cue in _FINITE for token in ahead):
            return True
        if (_is_verb(first) or _is_past(first)) and (self.outer is None or complete):
            in_list = len(ahead) == 1 or (comma and ahead[1].word == "or") or len(clause.terms) < 2
            return not in_list
        return False

    def _runs_on(self, token: Token, at: int) -> bool:
        """Whether a subject starts a new sentence with no mark: "don't run it all it takes hours"."""
        clause, after = self.clause, self._at(at + 1)
        if (
            clause.role != "main"
            or not clause.terms
            or not clause.directs
            or self.follows not in ("", "only")
        ):
            return False
        if token.word in ("i", "we"):
            return after.word == "must" and self._at(at + 2).cue == "not"
        return token.word == "it" and len(clause.terms) > 1 and bool(after.key) and after.word.endswith("s")

    def _negate(self, token: Token, at: int) -> None:
        clause = self.clause
        attached = self.follows in _CARRIES_NOT
        contrasts = clause.imperative or (self.preposition != "to" and token.word != "never")
        if not clause.terms and not self._fragment(at) and len(self.clauses) > 1 and self.clauses[-2].label:
            self.clauses[-2].negative = True
        elif clause.terms and contrasts and not attached:
            self._open("main", "not", negative=True)
        else:
            clause.negative = True
            clause.past &= token.word != "never"
            clause.elliptic |= not clause.terms and len(self.clauses) > 1 and self._lacks_subject(at)

    def _lacks_subject(self, at: int) -> bool:
        """Whether the negation opens a contrast or a second predicate, and no instruction of its own."""
        ahead = self._fragment(at)
        if any(token.word in ("it", "them") for token in ahead) or (
            ahead and ahead[0].cue in ("place", "be", "stays")
        ):
            return True
        if self.clause.opener not in (",", "and") or self._at(at).word == "no":
            return False
        return "must" in self.clause.cues or not (ahead and _is_verb(ahead[0]))

    def _cue(self, token: Token, at: int) -> None:
        cue, clause = token.cue, self.clause
        if cue == "stays":
            clause.cues.add(cue)
            cue = "be"
        if cue == "not":
            self._negate(token, at)
            if token.word == "never":
                self.clause.cues.add("never")
            if token.word in _FORBADE:
                self.clause.cues.add("said")
        elif cue == "reluctant":
            clause.negative = True
            cue = "soft"
        elif cue == "banned":
            clause.negative = True
        elif cue == "instead" or (token.word == "over" and clause.cues & {"prefer"}):
            self._open("main", "not", negative=True)
            return
        elif cue == "without":
            barred = clause.negative or any(c.negative for c in self.clauses[-2:] if not clause.terms)
            self._open("exception" if barred else "main", "without", negative=not barred)
        elif cue in _ROLES:
            if not (cue == "if" and clause.role in ("aside", "exception") and not clause.terms):
                self._open(_ROLES[cue], cue)
        elif cue == "(":
            self.outer = clause
            self._open("main", "(")
        elif cue == ")":
            self.clause, self.outer = self.outer or clause, None
        elif cue == ":":
            if not (clause.negative and sum(term.token.weight for term in clause.terms) < 1):
                clause.label = True
                self._open("main", ":")
        elif (
            token.word in ("-", "—", "–")
            and len(self.clauses) == len(clause.terms) == 1
            and not clause.directs
        ):
            clause.label = True
            self._open("main", ":")
        elif cue in ("be", "must", "needs") and not clause.cues & {"was", "aux", "has"}:
            found_that = (
                "pointer" in clause.cues and bool(clause.terms) and _is_finding(clause.terms[0].token)
            )
            clause.past &= found_that and cue == "be"
        elif cue in (";", "but") or (cue in (",", "and") and self._starts_clause(at)):
            self._open("main", cue)
        elif cue in ("person", "pointer") or (token.word == "its" and clause.opener == ","):
            if self._runs_on(token, at):
                self._open("main", ",")
                clause = self.clause
            clause.personal |= not clause.terms and not clause.negative
        elif cue == "was":
            relative = "pointer" in clause.cues and not clause.personal
            clause.past |= not relative and not clause.imperative
        elif cue == "out":
            clause.negative |= any(term.token.key == concept("keep") for term in clause.terms)
        self.clause.cues.add(cue)


def approval(clauses: list[Clause]) -> Literal["needed", "waived", ""]:
    """What the clauses say about asking first."""
    asking = [
        clause
        for clause in clauses
        if clause.asks
        and clause.role != "aside"
        and not (clause.past and clause.role == "main" and "said" not in clause.cues)
    ]
    for clause in asking:
        refused = (
            clause.negative and clause.role == "main" and clause.terms[0].token.key == concept("approval")
        )
        if refused or "waived" in clause.cues:
            return "waived"
    return "needed" if asking else ""


def _resolve_pronoun(before: Clause, clause: Clause) -> None:
    """Gives "never start it" the object of the description before it."""
    bare = clause.negative and clause.elliptic and "pointer" in clause.cues and len(clause.terms) == 1
    if bare and before.personal and not before.directs:
        clause.terms += [
            Term(t.token, clause, t.follows, t.preposition, t.listed, "the") for t in before.terms[1:]
        ]


def _weigh_kinds(clause: Clause) -> None:
    """A noun counts little when it only says what a name is: "the `any` type"."""
    for name, noun in pairwise(clause.terms):
        named = name.token.exact and not (name.token.number or noun.token.exact or noun.follows)
        if named and noun.token.key in concepts(lexicon.KINDS):
            noun.token = noun.token._replace(weight=0.3)


def _weigh_object(clause: Clause) -> None:
    """A light word counts in full when it is all the object there is: "never delete branches"."""
    terms = clause.terms
    if (
        len(terms) == 2
        and terms[1].token.weight < 1
        and not terms[1].preposition
        and _is_verb(terms[0].token)
    ):
        terms[1].token = terms[1].token._replace(weight=1.0)


@lru_cache(maxsize=4096)
def read(text: str, forbidden: bool = False) -> Statement:
    """`forbidden` carries a heading such as "Never" onto the text."""
    clauses = _Reader(text, forbidden).read()
    terms: dict[str, list[Term]] = {}
    for before, clause in pairwise(clauses):
        _resolve_pronoun(before, clause)
    for clause in clauses:
        _weigh_object(clause)
        _weigh_kinds(clause)
        for term in clause.terms:
            terms.setdefault(term.token.key, []).append(term)
            if term.token.exact:
                for key in parts(term.token.word):
                    if key != term.token.key:
                        terms.setdefault(key, []).append(term)
    return Statement(clauses, terms)
