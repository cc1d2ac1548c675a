"""Typing errors in a rule, which a summary silently corrects."""

import re
from functools import lru_cache
from itertools import groupby

_WORD = re.compile(r"(?<![\w`./-])[a-z]{5,30}(?![\w`/-]|\.\w)")
_CUES = "always never before without unless should instead"


@lru_cache(maxsize=20_000)
def _shapes(word: str) -> frozenset[str]:
    """What a word shares with its slips: a doubled letter, two letters swapped, a long word's vowel."""
    single = "".join(letter for letter, _ in groupby(word))
    swaps = (single[:n] + single[n + 1] + single[n] + single[n + 2 :] for n in range(1, len(single) - 1))
    vowels = (word[:n] + "?" + word[n + 1 :] for n in range(3, len(word) - 1) if word[n] in "aeiou")
    return frozenset({single, *(swaps if len(word) > 5 else ()), *(vowels if len(word) > 7 else ())})


def _slipped(word: str, right: str) -> bool:
    return word[0] == right[0] and not _shapes(word).isdisjoint(_shapes(right))


@lru_cache(maxsize=4096)
def respelled(rule: str, passage: str) -> str:
    """The rule, with each word that is one slip from a word of the passage spelled as it is there."""
    known = dict.fromkeys(_WORD.findall(f"{passage.lower()} {_CUES}"))

    def mend(match: re.Match[str]) -> str:
        word = match[0]
        return word if word in known else next((right for right in known if _slipped(word, right)), word)

    return _WORD.sub(mend, rule)
