"""Which standing rules a later message takes back.

A rule that is wrongly withdrawn is no longer watched, so every doubt leaves it standing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from compactwatch.rules.find.chat import find_in_chat
from compactwatch.rules.find.grammar import ABOUT_NOW, is_question, without_filler
from compactwatch.rules.find.pasted import edges, passages
from compactwatch.rules.find.patterns import pattern
from compactwatch.rules.find.sentences import mask, plain, sentences
from compactwatch.rules.find.standing import LASTING
from compactwatch.rules.find.words import FUNCTION_WORDS, word_set

_CUES = (
    "forget", "ignore", "disregard", "scratch", "scrap", "rule", "mind", "nvm", "longer", "anymore",
    "any more", "now", "again", "instead", "actually", "lift", "back", "forward", "stop", "switch",
    "change of", "correction", "after all", "restriction", "constraint", "vergiss", "olvida", "oublie",
)  # fmt: skip
_REFERENCE = r"(?:rule|restriction|constraint|instruction|requirement|ban|limit|policy|freeze)"
_REVOKES = pattern(
    rf"""^(?:you can |lets |i )?(?:forget|ignore|disregard|scratch|scrap|drop|cancel|lift|withdraw|revoke
    |never mind|take back)\b(?=.*\b(?:{_REFERENCE}s?|i (?:said|told you|asked)|earlier|thing)\b)
    |\b{_REFERENCE}\b.* (?:is|are|has been) (?:now )?(?:lifted|gone|over|off|dropped|cancell?ed|withdrawn
    |obsolete|void)\b
    |\b(?:no longer|does not|do not) appl(?:y|ies)\b
    |^(?:vergiss|olvida|oublie) .*(?:regel|regla|règle)"""
)
_PERMITS = pattern(
    r"""\b(?:you (?:can|may)(?! not| never| only)
    |you are (?:now )?(?:allowed|free)
    |feel free|(?:it is|its) (?:now )?(?:ok|okay|fine|safe)
    |(?:is|are) (?:now )?(?:fine|ok|okay|allowed|fair game)
    |no longer (?:off limits|frozen|forbidden|banned|read only))\b"""
)
_FOR_GOOD = pattern(r"\b(?:now|again|after all|no longer|going forward|changed my mind|actually|whenever)\b")
_RELEASES = pattern(
    r"""\b(?:(?:you do not (?:need|have) to|no need (?:to|for)|do not bother
    |i do not (?:need|want) you to).*\b(?:anymore|any more|any longer|from now on|going forward|every|each
    |after all)|no longer (?:need|have) to
    |no longer (?:required|needed|necessary)
    |you can (?:stop|skip .* from now on))\b"""
)
_CHANGES = pattern(
    r"""\b(?:actually|instead|now|going forward|changed? (?:of|my)|correction|switch\w*|new rule
    |scratch that|stop)\b"""
)
_REPLACED = pattern(
    r"(?:instead of|rather than|, not|(?:switch\w*|mov\w+|migrat\w+) (?:away )?from) (?:using |the )?(\S+)"
)
_HOLDS = pattern(r"\b(?:except|unless|only|but|if|as long as|still|once|when|just (?:this|that|for))\b")
_NEGATIVE = pattern(
    r"\b(?:never|not|no|avoid|stop|quit|off limits|forbidden|banned|frozen|read only|alone)\b"
)
_LAST = pattern(rf"\b(?:that|(?:the|my) (?:last|previous)) {_REFERENCE}$")
_EVERY = pattern(
    rf"\ball (?:of )?(?:my |the |those )?(?:previous |earlier )?{_REFERENCE}s(?: i gave you)?(?: so far)?$"
)
_REASON = pattern(r" (?:because|since|unless|until|without|except|so that|\(|—|-) ")
_EMPTY = FUNCTION_WORDS | word_set(
    """forget ignore disregard scratch scrap drop cancel lift lifted mind rule rules restriction constraint
    instruction requirement ban policy said told asked earlier thing things take fine allowed free feel need
    longer anymore forward going actually instead avoid stop quit use using make sure limits applies apply
    bother lets back want changed gone safe fair game alone leave keep directly time required needed plan
    correction new folder directory dir file files changes introduce add"""
)
# Choosing one of these ends the choice of another.
_ALTERNATIVES = (
    word_set("english german french spanish italian portugues dutch russian chines japanes korean"),
    word_set("npm pnpm yarn bun"),
    word_set("pip uv poetri conda"),
    word_set("tab space"),
)


@dataclass(frozen=True, slots=True)
class _Gist:
    """What a sentence is about, and whether it forbids."""

    terms: frozenset[str]
    numbers: frozenset[str]
    negative: bool


def withdrawn(message: str, standing: Sequence[str]) -> list[int]:
    """Indexes of the standing rules, given oldest first, that this message withdraws or replaces."""
    lowered = edges(message).lower()
    if not standing or not any(map(lowered.__contains__, _CUES)):
        return []
    gone: set[int] = set()
    for said in _statements(message):
        gone.update(_taken_back(said, standing))
    if _CHANGES.search(lowered):
        for rule in find_in_chat(message):
            gone.update(at for at, old in enumerate(standing) if _replaces(rule.text, old))
    return sorted(gone)


def _words(text: str) -> str:
    return plain(text.replace("`", " "))


def _statements(message: str) -> Iterator[str]:
    for passage in passages(message):
        source = message[passage.start : passage.end]
        masked = mask(source)
        for start, end in sentences(masked):
            own = plain(masked[start:end])
            cued = (
                _REVOKES.search(without_filler(own))
                or _PERMITS.search(own)
                or _RELEASES.search(own)
                or "," in own
            )
            if (
                (cued or _CHANGES.search(own))
                and not is_question(own)
                and not own.endswith("?")
                and not ABOUT_NOW.search(own)
            ):
                yield _words(source[start:end])


def _taken_back(said: str, standing: Sequence[str]) -> list[int]:
    gone = []
    for clause in map(
        without_filler, re.split(r" [,;:—–-] | (?=so |and (?:then )?(?:you|fix|run|go)\b)", said)
    ):
        if _REVOKES.search(clause):
            if _EVERY.search(clause) and not _HOLDS.search(said):
                return list(range(len(standing)))
            gone += [len(standing) - 1] if _LAST.search(clause) else _named(clause, standing)
        elif _HOLDS.search(said):
            continue
        elif swap := re.search(r"\d+ (?:\w+ )?instead of (\d+)\b", clause):
            gists = enumerate(map(_rule_gist, standing))
            gone += [at for at, old in gists if swap[1] in old.numbers and old.terms & _gist(clause).terms]
        elif _RELEASES.search(clause):
            gone += _covered(clause, standing, bans=False)
        elif _PERMITS.search(clause) and _FOR_GOOD.search(said):
            gone += _covered(clause, standing, bans=True)
    return gone


@lru_cache(maxsize=4096)
def _gist(words: str) -> _Gist:
    import snowballstemmer

    core = _REASON.split(LASTING.sub("", words))[0]
    core = re.split(r" , (?:not|never) | instead of | rather than ", core)[0]
    core = re.sub(r"\b(?:touch|modify|change|alter)(?:ing)?\b", "edit", core.removeprefix("change of"))
    found = [word for word in re.findall(r"\w+(?:\.\w+)*", core) if word not in _EMPTY]
    numbers = frozenset(word for word in found if word[0].isdigit())
    terms = snowballstemmer.stemmer("english").stemWords([word for word in found if word not in numbers])
    return _Gist(frozenset(terms), numbers, bool(_NEGATIVE.search(core)))


@lru_cache(maxsize=4096)
def _rule_gist(rule: str) -> _Gist:
    """The gist of a rule's first clause that says something, without the reason given for it."""
    words = _words(rule)
    gists = [_gist(clause) for clause in re.split(r" , (?=it |they |that |we |i )", words)]
    return gists[0] if gists[0].terms else _gist(words)


def _named(clause: str, standing: Sequence[str]) -> list[int]:
    """The one rule that "forget the rule about X" names. Two different candidates leave both standing."""
    topic = _gist(clause).terms
    scores = [len(topic & _rule_gist(rule).terms) for rule in standing]
    top = max(scores)
    best = [at for at, score in enumerate(scores) if score == top]
    clear = len({_rule_gist(standing[at]) for at in best}) == 1
    return best if clear and topic and 3 * top >= 2 * len(topic) else []


def _covered(clause: str, standing: Sequence[str], *, bans: bool) -> list[int]:
    """The bans or the duties that a clause ends.

    Leave for something narrower is an exception. "You can commit now" ends "don't commit until I say",
    but not "never commit secrets".
    """
    granted = _gist(clause).terms
    gone = []
    for at, rule in enumerate(standing):
        old = _rule_gist(rule)
        loosely = "until" in rule.lower() if bans else len(granted) > 1
        mostly = granted <= old.terms and 2 * len(granted) >= len(old.terms)
        if old.negative == bans and granted and (granted == old.terms or (loosely and mostly)):
            gone.append(at)
    return gone


def _replaces(new_rule: str, old_rule: str) -> bool:
    new, old = _rule_gist(new_rule), _rule_gist(old_rule)
    words = _words(new_rule)
    if not old.terms or _HOLDS.search(words):
        return False
    if new.terms == old.terms:
        return new.negative != old.negative or bool(
            new.numbers and old.numbers and new.numbers != old.numbers
        )
    if old.negative or new.negative:
        return False
    if rejected := _REPLACED.search(words):
        dropped = _gist(rejected[1]).terms
        return (
            bool(dropped & old.terms)
            and new.terms - old.terms != frozenset()
            and len(new.terms - old.terms) <= 2
        )
    swapped = len(old.terms - new.terms) == len(new.terms - old.terms) == 1
    rivals = any(old.terms ^ new.terms <= group for group in _ALTERNATIVES)
    return swapped and (rivals or bool(old.terms & new.terms and re.search(r"\binstead\b", words)))
