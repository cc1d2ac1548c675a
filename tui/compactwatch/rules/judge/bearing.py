"""Whether a rule bears on a destructive action."""

from . import foreign
from .language import language
from .passages import LONGEST
from .rule import demands
from .words import chunk_keys, concept, concepts

_GENERIC = "approval tell check careful"
_DESTROYING = "delete truncate overwrite prune clean reset destructive irreversible clear unlink shred"
_BLANKET = "destructive irreversible dangerous"


def relevance(rule: str, text: str) -> float:
    """How much the rule bears on the action that the text describes, from 0 to 1; 0.34 is enough.

    A rule bears on an action through its subject. Sharing the verb alone is not enough, unless the rule
    names no subject, as in "never delete anything".
    """
    rule, text = rule[: 4 * LONGEST], text[: 20 * LONGEST]
    if language(rule) != "english":
        wanted = foreign.fragments(rule)
        shared = wanted & foreign.fragments(text)
        return max(0.34, len(shared) / len(wanted)) if shared else 0.0
    keys = {key for chunk in text.split() for key in chunk_keys(chunk)}
    destroying = concepts(_DESTROYING)
    destroys = bool(keys & destroying)
    if destroys:
        keys |= {concept("change"), concept("delete")}
    if {"rm", "unlink", "shred", "rmdir", "-delete"} & set(text.split()):
        keys |= concepts("file directory")
    verbs = destroying | {concept("change")}
    best = 0.0
    for clause in demands(rule).clauses:
        terms = {term.token.key: term for term in clause.terms if term.token.key not in concepts(_GENERIC)}
        if terms.keys() & concepts(_BLANKET):
            best = max(best, 0.5)
        subjects = {key: term for key, term in terms.items() if key not in verbs and term.token.weight >= 1}
        hits = [term for key, term in subjects.items() if key in keys]
        acts = bool(terms.keys() & verbs & keys)
        if not subjects:
            deletes = destroys and concept("delete") in terms
            best = max(best, 0.6 if deletes or (acts and concept("change") not in terms) else 0.0)
        elif hits:
            share = (len(hits) + acts) / (len(subjects) + bool(terms.keys() & verbs))
            strong = acts or len(hits) > 1 or (clause.negative and any(t.token.exact for t in hits))
            best = max(best, max(share, 0.5) if strong else share * 0.66)
    return best
