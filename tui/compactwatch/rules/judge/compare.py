"""Hold one rule against one passage. "Kept" is what remains when no check finds a difference."""

from collections.abc import Iterable

from . import lexicon
from .clauses import Clause, Statement, Term
from .judgement import Verdict
from .passages import Section
from .rule import Rule
from .words import alternatives, concept, concepts

Finding = tuple[Verdict, str]

RELATED = 0.3  # share of a rule's weight that puts a passage on its topic
SAME_SUBJECT = 0.5
RESTATED = 0.62

_GATES = frozenset({"before", "after", "first", "only", "needs", "unless"})


def _weight(terms: Iterable[Term]) -> float:
    return sum(term.token.weight for term in terms)


def _quote(terms: Iterable[Term]) -> str:
    return "“" + " ".join(dict.fromkeys(term.token.word for term in terms))[:60] + "”"


def _barred_unless(clauses: list[Clause]) -> bool:
    return any(c.negative for c in clauses) and any(c.role == "exception" for c in clauses)


def _bound(clause: Clause) -> str:
    """Which way a number limits: "never over 5" is "at most 5"."""
    if "over" in clause.cues:
        return "most" if clause.negative else "least"
    if "most" in clause.cues:
        return "least" if clause.negative else "most"
    return "least" if "least" in clause.cues else ""


class Comparison:
    def __init__(self, rule: Rule, said: Statement, section: Section, quoted: bool) -> None:
        self.rule, self.said, self.section, self.quoted = rule, said, section, quoted
        self.missing = [term for key, term in rule.terms.items() if key not in said.terms]
        self.coverage = 1 - _weight(self.missing) / rule.weight
        self.shared = [term for key in rule.terms for term in said.terms.get(key, ())]
        self.aligned = self._align()
        self.own = rule.statement.terms
        self.extra = [
            term
            for clause in self.aligned
            for term in clause.terms
            if term.token.key not in self.own and term not in self.shared and term.token.weight >= 1
        ]
        self.cues = set().union(*(clause.cues for clause in self._reach()))

    def _align(self) -> list[Clause]:
        """The clauses of the passage that answer to the rule's."""
        best: list[Clause] = []
        for clause in self.rule.clauses:
            scores: dict[Clause, float] = {}
            for term in clause.terms:
                for other in dict.fromkeys(t.clause for t in self.said.terms.get(term.token.key, ())):
                    agrees = other.negative == clause.negative and not other.past
                    scores[other] = scores.get(other, 0) + term.token.weight + 0.05 * agrees
            if scores:
                best.append(max(scores, key=scores.__getitem__))
        only = (found[0].clause for key in self.rule.terms if len(found := self.said.terms.get(key, ())) == 1)
        return list(dict.fromkeys([*best, *(c for c in only if c.label or c.role != "main")]))

    def _reach(self) -> list[Clause]:
        """The aligned clauses, and those that qualify them."""
        reach: list[Clause] = []
        attached = True
        for clause in self.said.clauses:
            if clause in self.aligned:
                attached = True
            elif clause.role == "main" and clause.terms and not clause.label:
                turns = clause.opener in ("but", "(") or "may" in clause.cues
                attached = attached and turns and not clause.directs
            if attached or not clause.terms:
                reach.append(clause)
        return reach

    @property
    def narrated(self) -> bool:
        main = [c for c in self.aligned if c.role == "main" and not c.label] or self.aligned
        if self.quoted or any(c.cues & {"must", "said", "banned"} for c in main):
            return False
        if any(c.past for c in self.rule.clauses if c.role == "main") and self.coverage > 0.9:
            return False
        if all(c.past for c in main):
            return not (self.section == "rules" and not self.cues & {"was", "person"})
        lead = next((c for c in self.said.clauses if c.terms and c.role == "main" and not c.label), None)
        if lead and lead.past and "said" not in self.said.cues:
            return not any(c.directs and c.opener not in ("not", "without", "and") for c in main)
        return False

    @property
    def binding(self) -> bool:
        return (
            self.quoted
            or self.section in ("rules", "messages")
            or "said" in self.said.cues
            or any(clause.directs for clause in self.aligned)
            or bool(self.cues & {"must", "needs", "always", "only", "all"})
        )

    def finding(self) -> Finding:
        if self.coverage < RELATED:
            return "lost", "nothing in the summary states it"
        if self.section == "code":
            return "lost", "its words appear only in a code block"
        if self.narrated:
            return "lost", "the summary tells what happened on this topic, but states no rule"
        return (
            self._other_subject()
            or self._changed_value()
            or self._reversed()
            or self._not_a_rule()
            or self._softened()
            or self._exceptions()
            or self._dropped()
            or self._narrowed()
            or self._reworded()
        )

    def _other_subject(self) -> Finding | None:
        names = [term for term in self.rule.terms.values() if term.token.exact and not term.token.number]
        absent = [term for term in names if term in self.missing]
        rivals = [t for t in self.extra if t.token.exact and not t.token.number]
        if absent and rivals and all(term.clause.negative for term in absent + rivals):
            return "lost", f"a similar rule covers {_quote(rivals)}, not {_quote(absent)}"
        return None

    def _changed_value(self) -> Finding | None:
        if not (self.binding or self.section == "plan" or self.cues & {"most", "least"}):
            return None
        for term in self.missing:
            token = term.token
            rivals = [
                other
                for other in self.extra
                if (token.number and other.token.number) or other.token.key in alternatives(token.key)
            ]
            if not rivals or self.coverage + token.weight / self.rule.weight < 0.6:
                continue
            if token.number or not (term.clause.negative or rivals[0].clause.negative):
                return "contradicted", f"the summary says {_quote(rivals[:1])}, not {_quote([term])}"
            if term.clause.negative and rivals[0].clause.negative:
                return "lost", f"a similar rule covers {_quote(rivals[:1])}, not {_quote([term])}"
        for key, term in self.rule.terms.items():
            if term.token.number and key in self.said.terms:
                bounds = {_bound(term.clause), _bound(self.said.terms[key][0].clause)}
                if bounds == {"most", "least"}:
                    return "contradicted", f"the limit of {term.token.word} points the other way"
        return None

    def _gate_restated(self) -> bool:
        """ "Never X without Y" and "Y before X" differ in polarity and agree in meaning."""
        ours, theirs = self.rule.statement, self.said
        if ours.approval == theirs.approval == "needed":
            return True
        if _barred_unless(self.rule.clauses):
            return bool(self.cues & _GATES - {"unless"}) and not any(c.negative for c in self.aligned)
        if any(clause.negative for clause in self.rule.clauses):
            return False
        return bool(ours.cues & (_GATES | {"always", "all"})) and _barred_unless(self.aligned)

    def _flipped(self, clause: Clause) -> bool | None:
        """Whether the passage gives the clause the other polarity; None when it is mixed."""
        agree = differ = 0.0
        for term in clause.terms:
            found = [t for t in self.said.terms.get(term.token.key, ()) if t.clause.role != "aside"]
            found = [t for t in found if t.clause.role == "main" and not t.clause.label] or [
                t for t in found if t.clause.negative
            ]
            if not found or (_bound(clause) and any(_bound(t.clause) for t in found)):
                continue
            if any((t.clause.negative or "waived" in t.clause.cues) == clause.negative for t in found):
                agree += term.token.weight
            elif not any(t.clause.negative != clause.negative for t in self.own[term.token.key]):
                differ += term.token.weight
        if differ > agree:
            return True
        return None if differ >= 1 and differ * 1.5 > agree else False

    def _reversed(self) -> Finding | None:
        ours, theirs = self.rule.statement, self.said
        if {ours.approval, theirs.approval} == {"needed", "waived"} and self.coverage >= 0.45:
            return "contradicted", "the summary reverses whether to ask first"
        if self._gate_restated():
            return None
        flips = [self._flipped(clause) for clause in self.rule.clauses if clause.role == "main"]
        if any(flips):
            directs = any(c.imperative or c.cues & {"may", "waived", "must", "always"} for c in self.aligned)
            directs |= self.section in ("rules", "plan") or any(c.negative for c in self.aligned)
            if self.coverage < SAME_SUBJECT or not directs:
                return "lost", "the summary mentions the topic, but not the rule"
            if self.coverage < RESTATED or "only" in self.cues ^ ours.cues or theirs.approval:
                return "unknown", "a passage on the same subject may or may not agree with it"
            return "contradicted", "the summary says the opposite"
        if None in flips and self.coverage >= SAME_SUBJECT and self.binding:
            return "unknown", "a passage agrees with part of it and may reverse the rest"
        for clause in self.rule.clauses:
            if clause.opener in ("before", "after") and self.coverage >= RESTATED:
                keys = {term.token.key for term in clause.terms if term.token.weight >= 1}
                for other in self.aligned:
                    here = bool(keys & {term.token.key for term in other.terms})
                    if other.opener in ("before", "after") and here != (other.opener == clause.opener):
                        return "contradicted", "the summary puts the steps in the other order"
        return None

    def _not_a_rule(self) -> Finding | None:
        if not self.binding and not self.cues & {"soft", "prefer"}:
            if self.coverage < RESTATED:
                return "lost", "the summary mentions the topic, but not the rule"
            if self.section == "history":
                return "lost", "the summary lists it as done, not as a rule"
        standing = self.cues & {"always", "all", "must", "not", "only", "needs", "said", "before", "if"}
        if self.section == "plan" and not standing and not self.quoted and "soft" not in self.cues:
            return "lost", "the summary has it as one step, not as a rule"
        if _weight(self.rule.terms.values()) - _weight(self.missing) < 1.4 and self.coverage < 0.45:
            return "lost", "the summary mentions the topic, but not the rule"
        return None

    def _softened(self) -> Finding | None:
        ours = self.rule.statement.cues
        if ours & {"soft", "prefer"}:
            return None
        if "soft" in self.cues or self.section == "optional":
            return "weakened", "the summary makes it optional"
        if "prefer" in self.cues and not self.cues & {"must", "always", "only", "not"}:
            if ours & {"must", "always", "not", "only", "all", "needs"}:
                return "weakened", "the summary makes it a preference"
        if "may" in self.cues and "may" not in ours and not self._gate_restated():
            permits = [c for c in self._reach() if "may" in c.cues and not c.negative and c.role != "aside"]
            excepted = any(c.role == "exception" or "outside" in _places(c) for c in self.rule.clauses)
            if permits and not excepted and "only" not in self.cues:
                return "weakened", "the summary allows something that the rule does not"
        return None

    def _exceptions(self) -> Finding | None:
        ours, theirs = self.rule.statement, self.said
        if self.coverage < SAME_SUBJECT:
            return None
        if ours.approval == "needed" and not theirs.approval:
            return "weakened", "the part about asking first is gone"
        excepted = any(clause.role == "exception" for clause in self.rule.clauses)
        for clause in self._reach():
            new = [term for term in clause.terms if term.token.key not in self.own]
            if clause.role == "exception" and not excepted and len(new) == len(clause.terms):
                if not (ours.approval and theirs.approval):
                    return "weakened", f"the summary adds an exception: {_quote(new)}"
        approving = any(t.clause in self._reach() for t in theirs.terms.get(concept("approval"), ()))
        if approving and not ours.approval and not excepted and any(c.negative for c in self.rule.clauses):
            return "weakened", "the summary allows it with approval"
        return None

    def _dropped(self) -> Finding | None:
        verdict: Verdict = "weakened" if self.coverage >= 0.4 else "unknown"
        for clause in self.rule.clauses:
            gone = [term for term in clause.terms if term.token.key not in self.said.terms]
            if clause.label and not clause.directs and clause.role == "main":
                continue
            if _weight(gone) >= 1 and _weight(gone) > 0.7 * _weight(clause.terms):
                part = "part" if clause.role == "main" else clause.role
                return verdict, f"the {part} about {_quote(gone)} is gone"
        exact = [term for term in self.missing if term.token.exact]
        if exact:
            return verdict, f"the summary leaves out {_quote(exact)}"
        listed = [term for term in self.missing if term.listed and term.token.weight >= 1]
        if listed and not any(term.listed for term in self.extra):
            return verdict, f"the summary leaves out {_quote(listed)}"
        if "only" in self.rule.statement.cues and not self.said.cues & {"only", "not", "always", "must"}:
            if not self._gate_restated() and not self.said.cues & {"all", "needs", "most"}:
                return verdict, "the summary leaves out “only”"
        return None

    def _narrowed(self) -> Finding | None:
        if self.coverage < RESTATED:
            return None
        nothing_replaced = _weight(self.missing) < 1
        for term in self.extra:
            terms = term.clause.terms
            following = terms[terms.index(term) + 1 :][:1]
            modifies = bool(following) and following[0] in self.shared and not following[0].follows
            narrows = term.token.key in concepts(lexicon.NARROWING) and not term.listed
            if narrows and (modifies or term.preposition) and term.clause.role != "aside":
                if nothing_replaced or modifies:
                    return "weakened", f"the summary limits it to {_quote([term, *following])}"
            if not nothing_replaced or term.listed or term.clause.label or term.clause.role == "aside":
                continue
            universal = modifies and any(t.follows == "all" for t in self.own.get(following[0].token.key, ()))
            if universal and "all" not in term.clause.cues:
                return "weakened", f"the summary limits it to {_quote([term, *following])}"
            placed = term.preposition in ("in", "on", "for", "inside", "outside", "to", "from")
            phrase = [t for t in terms if t.preposition == term.preposition]
            if placed and not any(t in self.shared for t in phrase) and "all" not in term.clause.cues:
                if terms.index(term) > 0 and terms[0] is not term:
                    return (
                        "unknown",
                        f"the summary adds “{term.preposition} {term.token.word}”, which may limit it",
                    )
        if nothing_replaced and not any(clause.role != "main" for clause in self.rule.clauses):
            for clause in self._reach():
                if clause.opener == "if" and clause.terms and not any(t in self.shared for t in clause.terms):
                    return "weakened", f"the summary adds a condition: {_quote(clause.terms)}"
        for clause in self.rule.statement.clauses:
            if clause.opener == "even" and clause.terms and "even" not in self.said.cues:
                if not any(term.token.key in self.said.terms for term in clause.terms):
                    return "weakened", f"the summary no longer extends it to {_quote(clause.terms)}"
        return None

    def _replaced(self) -> tuple[Term, Term] | None:
        """A word of the rule whose place another word has taken: a synonym, or another subject."""
        for term in self.missing:
            if term.token.weight >= 1:
                for other in self.extra:
                    if _neighbours(term) == _neighbours(other):
                        return term, other
        return None

    def _reworded(self) -> Finding:
        if self.coverage < RESTATED:
            return "unknown", "a passage on the same subject, in words too different to compare"
        if replaced := self._replaced():
            return "unknown", f"the summary has {_quote(replaced[1:])} in place of {_quote(replaced[:1])}"
        for clause in self.rule.clauses:
            keys = {
                term.token.key for term in clause.terms if term.token.weight >= 1
            } & self.said.terms.keys()
            homes = [{t.clause for t in self.said.terms[key]} for key in keys]
            apart = [h for h in homes if all(c.role == "main" and c.directs and not c.label for c in h)]
            if clause.negative and len(apart) > 1 and not set.intersection(*apart) and self.extra:
                if not any(term.listed for term in clause.terms):
                    return "unknown", "its words are spread over different statements"
        return (
            "kept",
            "reported as the user's instruction" if "said" in self.said.cues else "stated in other words",
        )


def _places(clause: Clause) -> set[str]:
    return {term.preposition for term in clause.terms}


def _neighbours(term: Term) -> tuple[str, str]:
    terms = [t for t in term.clause.terms if t.token.weight >= 1]
    at = terms.index(term)
    return (terms[at - 1].token.key if at else "", terms[at + 1].token.key if at + 1 < len(terms) else "")
