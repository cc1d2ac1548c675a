"""The notation of `patterns.toml`: a template becomes a regular expression and the words that it needs."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from compactwatch.rules.language.patterns import pattern

_UNSPACED = pattern(r"([\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af])")
_TOKEN = pattern(r"!\(|[()\[\]|]|[^\s()\[\]|]+")
# A template is matched against words written `word#t `, where the tag t is one character for its classes.
# A clause lies between `^` and `$`.
_TAG = "#. "
_WORD = pattern(rf"\w+{re.escape(_TAG)}")
_SIGNS = {
    "^": r"\^#. ",
    "$": r"\$#. ",
    ",": r"\$#. [^^]*\^#. ",
    "*": "[^$^][^ ]* ",
    "...": "(?:[^$^][^ ]* ){0,40}?",
}
_BRACKETS = {"[": "(?:{})?", "!(": "(?!{})"}

_MAX_WAYS = 200

_MAX_PAIRS = 40

Word = str | tuple[str, str]  # or a pair of adjacent words
Way = tuple[frozenset[Word], ...]
"""One way to match: the text has one from each of these sets."""


class Template(NamedTuple):
    """A regular expression, which can match only in one of these ways."""

    regex: str
    ways: tuple[Way, ...] = ((),)
    first: frozenset[str] = frozenset()
    """The words with which a match can start, if they are known."""
    last: frozenset[str] = frozenset()

    def then(self, other: "Template") -> "Template":
        """This followed by the other. Where the ways would be too many, it asks less of a text."""
        if not self.regex:
            return other
        ways = max(self.ways, other.ways, key=len)
        if len(self.ways) * len(other.ways) <= _MAX_WAYS:
            ways = tuple(a + b for a in self.ways for b in other.ways)
        if 0 < len(self.last) * len(other.first) <= _MAX_PAIRS:
            pairs: frozenset[Word] = frozenset(product(self.last, other.first))
            ways = tuple((pairs, *way) for way in ways)
        return Template(self.regex + other.regex, ways, self.first, other.last)


def _words(regex: str, words: frozenset[str]) -> Template:
    return Template(regex, ((words,),), words, words) if words else Template(regex)


def _all_known(sets: list[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets) if all(sets) else frozenset()


def _choices(branches: list[Template]) -> list[str]:
    """Single words share one ending, which is quicker to compile."""
    words = [each.regex.removesuffix(_TAG) for each in branches if _WORD.fullmatch(each.regex)]
    others = [each.regex for each in branches if not _WORD.fullmatch(each.regex)]
    return [_one_of(words) + _TAG, *others] if words else others


def _one_of(choices: list[str]) -> str:
    return f"(?:{'|'.join(choices)})" if len(choices) > 1 else choices[0]


def _either(branches: list[Template]) -> Template:
    if len(branches) == 1:
        return branches[0]
    regex = _one_of(_choices(branches))
    ways = [way for branch in branches for way in branch.ways]
    if not all(ways):
        return Template(regex)
    single = frozenset().union(*(way[0] for way in ways if len(way) == 1))
    ways = [way for way in ways if len(way) > 1] + ([(single,)] if single else [])
    first, last = (
        _all_known([each.first for each in branches]),
        _all_known([each.last for each in branches]),
    )
    return Template(regex, tuple(ways), first, last)


def spaced(text: str) -> str:
    """Chinese, Japanese and Korean are matched character by character."""
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", text)


class Parser:
    """Reads templates that may name these classes of words and these phrases."""

    def __init__(
        self,
        classes: Mapping[str, frozenset[str]],
        tags: Mapping[frozenset[str], str],
        phrases: Mapping[str, str],
    ) -> None:
        self._phrases = phrases
        self._named = {
            name: _words(f"[^#]*#[{''.join(tags[each] for each in tags if name in each)}] ", words)
            for name, words in classes.items()
        }

    def parse(self, source: str) -> Template:
        """The template that this text spells."""
        if source.count("(") != source.count(")") or source.count("[") != source.count("]"):
            raise ValueError(f"the brackets do not match in the pattern {source!r}")
        return _either(self._branches(iter(_TOKEN.findall(spaced(source)))))

    def _branches(self, tokens: Iterator[str]) -> list[Template]:
        branches = [Template("")]
        for token in tokens:
            if token in (")", "]"):
                break
            if token == "|":
                branches.append(Template(""))
            else:
                branches[-1] = branches[-1].then(self._part(token, tokens))
        return branches

    def _part(self, token: str, tokens: Iterator[str]) -> Template:
        if token == "(":
            return _either(self._branches(tokens))
        if token in _BRACKETS:
            return Template(_BRACKETS[token].format("|".join(_choices(self._branches(tokens)))))
        if token in _SIGNS:
            return Template(_SIGNS[token])
        if token.startswith("<"):
            name = token.strip("<>")
            if name not in self._named:
                self._named[name] = self.parse(self._phrases[name])
            return self._named[name]
        word = re.escape(token).replace(r"\*", "[^# ]+")
        is_exact = "*" not in token and token != "CODE"
        return _words(word + _TAG, frozenset([token] if is_exact else ()))
