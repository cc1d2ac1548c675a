"""A summary's passages, with the look-ups that find a rule in them. Each is built on first use."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, chain, groupby
from typing import NamedTuple

from compactwatch.rules.language.patterns import pattern
from compactwatch.rules.language.spelling import respell, slips
from compactwatch.rules.language.words import word_set

from . import foreign
from .demand import Demand
from .languages import language
from .passages import passages
from .thresholds import COMMONNESS, FOR_DOUBT, FULL, MOST_PASSAGES, NEAR_THE_BEST, RELATED
from .tokens import chunk_keys

_CANDIDATES = 5
_MOST_COPIES = 20
_OPENING = 6  # passages, within which a summary states its goal
_OFTEN = 5
_FAVOUR = {"rules": 0.5, "messages": 0.3, "code": -100.0}
_LONG_WORD = pattern(r"(?<![\w`./-])[a-z]{5,30}(?![\w`/-]|\.\w)")
_CUE_WORDS = word_set("always never before without unless should instead")
_WORD = re.compile(r"\w+(?:\+\+|#)?|[<>≤≥](?==? ?\d)")
_SIGN_OF_WORD = re.compile("[+#<>≤≥]")
_WIDE_SIGN = pattern(r"[^\0-\x7f\w]")
_BLANKS = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))


@lru_cache(maxsize=MOST_PASSAGES)
def plain(text: str) -> str:
    """Words alone, so that case, wrapping and Markdown don't hide a copy."""
    text = text.lower().replace("'", "").replace("’", "")
    if _SIGN_OF_WORD.search(text):
        return " ".join(_WORD.findall(text))
    text = text if text.isascii() else _WIDE_SIGN.sub(" ", text)
    return b" ".join(text.encode().translate(_BLANKS).split()).decode()  # the same, in a third of the time


@lru_cache(maxsize=MOST_PASSAGES)
def _keys_in(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(chunk_keys, text.split())))


def long_words_in(rule: str) -> frozenset[str]:
    return frozenset(_LONG_WORD.findall(rule)) - _CUE_WORDS


@lru_cache(maxsize=20_000)
def _frame(word: str) -> str:
    """What no slip changes in a long word: its first letter, and which consonants it has how often."""
    single = [letter for letter, _ in groupby(word) if letter not in "aeiou"]
    return word[0] + "".join(sorted(single)) if _LONG_WORD.fullmatch(word) else ""


class Copy(NamedTuple):
    """The passages that hold a rule word for word, and their other words."""

    first: int
    last: int
    before: str
    after: str


class SummaryIndex:
    """A summary's passages, by their words and their keys."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.passages = passages(text)
        self.language = language(text)
        self.texts = [passage.text for passage in self.passages]
        words = [each + " " for each in map(plain, self.texts)]
        self.plain = " " + "".join(words)
        self.words = frozenset(self.plain.split())
        self._spelled_right = set(self.words)  # and each word of a rule that was found to be no slip
        self._starts = list(accumulate(map(len, words), initial=0))

    @cached_property
    def _keys(self) -> list[frozenset[str]]:
        return list(map(_keys_in, self.texts))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, keys in enumerate(self._keys):
            for key in keys:
                if key in places:
                    places[key].append(at)
                else:
                    places[key] = [at]
        return places

    @cached_property
    def _fragments(self) -> list[set[str]]:
        return [foreign.fragments(passage.text) for passage in self.passages]

    def span(self, first: int, last: int) -> str:
        return self.text[self.passages[first].start : self.passages[last].end]

    def copies(self, rule: str) -> Iterator[Copy]:
        needle = f" {plain(rule)} "
        found = -1
        for _ in range(_MOST_COPIES):
            found = self.plain.find(needle, found + 1)
            if found < 0:
                return
            end = found + len(needle)
            first, last = bisect_right(self._starts, found) - 1, bisect_right(self._starts, end - 2) - 1
            before, after = self.plain[self._starts[first] : found], self.plain[end : self._starts[last + 1]]
            yield Copy(first, last, before.strip(), after)

    def holding(self, keys: Iterable[str]) -> set[int]:
        return set(chain.from_iterable([self._places.get(key, ()) for key in keys]))

    def neighbours(self, at: int, keys: list[str]) -> list[int]:
        """The passages next to this one that hold any of the keys."""
        held = self._keys
        return [
            each for each in (at - 1, at + 1) if 0 <= each < len(held) and not held[each].isdisjoint(keys)
        ]

    def rarity(self, key: str) -> float:
        """1 for a word that one passage has, and less for one that is all over the summary."""
        return 1 / (1 + COMMONNESS * max(0, len(self._places.get(key, ())) - 1))

    def is_about(self, keys: list[str]) -> bool:
        """Whether these are the subject of the whole summary, which its sentences need not repeat."""
        places = [self._places.get(key, []) for key in keys]
        return all(len(found) >= _OFTEN and found[0] < _OPENING for found in places)

    def naming(self, rule: Demand) -> list[int]:
        """The passages that hold enough of the words of the rule's subject to be read."""
        places = self._places
        found: set[int] = set()
        for key in rule.telling:
            if key in places:
                found.update(places[key])
        shares: dict[int, float] = {}
        for key, part in rule.slight.items():
            for at in places.get(key, ()):
                shares[at] = share = shares.get(at, 0) + part
                if share >= FOR_DOUBT:
                    found.add(at)
        return sorted(found)

    def nearest(self, rule: Demand, among: Iterable[int]) -> list[int]:
        """The few passages most likely to state the rule, best first."""
        weights, keys = rule.weights, self._keys
        scores = {at: sum([part for key, part in weights.items() if key in keys[at]]) for at in among}
        least = max(RELATED * rule.weight, min(FULL, rule.weight), NEAR_THE_BEST * max(scores.values()))
        near = [at for at, score in scores.items() if score >= least]
        if len(near) > 1:
            near.sort(key=lambda at: scores[at] + _FAVOUR.get(self.passages[at].section, 0), reverse=True)
        return near[:_CANDIDATES]

    def respelled(self, rule: str, long_words: frozenset[str]) -> str:
        """The rule, with each word that is one slip from a word of the summary spelled as it is there."""
        if long_words <= self._spelled_right:
            return rule
        strange = long_words - self._spelled_right
        if not any(map(self._is_slip, strange)):
            self._spelled_right |= strange
            return rule
        known = sorted(filter(_LONG_WORD.fullmatch, self.words | _CUE_WORDS))
        return _LONG_WORD.sub(lambda word: respell(word[0], known) if word[0] in strange else word[0], rule)

    def _is_slip(self, word: str) -> bool:
        if (frame := _frame(word)) not in self._frames:
            return False
        alike = (each for each in self.words | _CUE_WORDS if _frame(each) == frame)
        return any(not slips(word).isdisjoint(slips(each)) for each in alike)

    @cached_property
    def _frames(self) -> set[str]:
        return set(map(_frame, self.words | _CUE_WORDS))

    def nearest_foreign(self, rule: str) -> tuple[str, float]:
        """The passage with most of the rule's fragments, and their share."""
        wanted = foreign.fragments(rule)
        at = max(range(len(self.passages)), key=lambda at: len(wanted & self._fragments[at]))
        return self.passages[at].text, len(wanted & self._fragments[at]) / (len(wanted) or 1)
