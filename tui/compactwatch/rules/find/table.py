"""Load `patterns.toml` and match its patterns. Each is compiled when a text first has the words it needs."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property, lru_cache
from itertools import chain, combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast

from compactwatch.rules.find.templates import Parser, Way, Word, spaced
from compactwatch.rules.language.patterns import pattern
from compactwatch.rules.language.words import plain, word_set

_CACHED = 2000  # characters; a longer text may be one huge word
_FORMS = ("plural", "number", "bare")  # of a content word
_FIRST_TAG = 128  # past the signs that patterns look for
_INFLECTED = pattern(r"(?:[^e]ed|[aeiouy]\w*ing|[^su]s|\w{3}ly)$")
_PLURAL = pattern(r"\w[^su]s$")


TABLE = Path(__file__).with_name("patterns.toml")

parsed: dict[str, Any] = {}  # the table and its patterns, as plain data that a hook keeps between its runs


def table() -> dict[str, Any]:
    """The file as written."""
    if "" not in parsed:
        import tomllib

        parsed[""] = tomllib.loads(TABLE.read_text(encoding="utf-8"))
    return cast("dict[str, Any]", parsed[""])


@cache
def classes() -> dict[str, frozenset[str]]:
    """The classes of words. Those that are told by a word's form have no list."""
    listed = {name: word_set(words) for name, words in table()["words"].items()}
    listed["verb"] |= listed["manner"]
    closed = ("determiner", "preposition", "conjunction", "pronoun", "auxiliary", "particle")
    listed["function"] = frozenset().union(*(listed[name] for name in closed))
    return listed | dict.fromkeys(("content", *_FORMS), frozenset())


@cache
def _parser() -> Parser:
    return Parser(classes(), _tags(), table()["phrases"])


@cache
def _filler() -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{'|'.join(table()['fillers'])}|[,;:()—–]|--?)(?: |$))*")


def _classes_of(word: str) -> frozenset[str]:
    names = [name for name, words in classes().items() if word in words]
    if "function" not in names and "finite" not in names and word[0].isalnum():
        names.append("content")
        if _PLURAL.search(word):
            names.append("plural")
        if word[0].isdigit():
            names.append("number")
        is_verb = "verb" in names or "noun_verb" in names
        if is_verb or (word[0].isalpha() and not _INFLECTED.search(word) and "not_verb" not in names):
            names.append("bare")
    return frozenset(names)


@cache
def _tags() -> dict[frozenset[str], str]:
    """A character for each set of classes that a word can be in. It is the same in every run."""
    listed = map(_classes_of, frozenset().union(*classes().values()))
    unlisted = (frozenset(["content", *each]) for count in range(4) for each in combinations(_FORMS, count))
    sets = sorted({frozenset(), *listed, *unlisted}, key=sorted)
    return {each: chr(code) for code, each in enumerate(sets, _FIRST_TAG)}


@lru_cache(maxsize=8192)
def _tagged(word: str) -> str:
    return f"{word}#{_tags()[_classes_of(word)]} "


@lru_cache(maxsize=16384)
def _words(chunk: str) -> list[str]:
    return spaced(plain(chunk)).split()


def plain_words(masked: str) -> Iterator[str]:
    """The words and signs of a text, as the patterns spell them."""
    return chain.from_iterable(map(_words if len(masked) <= _CACHED else _words.__wrapped__, masked.split()))


@lru_cache(maxsize=8)  # several groups are asked about one text in turn
def vocabulary(text: str) -> Set[Word]:
    """The words and the pairs of adjacent words, which is all that the quick test needs."""
    return _with_pairs(["^", *plain_words(text)])


def _with_pairs(words: list[str]) -> set[Word]:
    return {*words, *pairwise(words)}


def without_filler(words: str) -> str:
    """Plain words, from the first that carries meaning."""
    filler = _filler().match(words)
    return words[filler.end() :] if filler else words


class Wording(NamedTuple):
    """Clauses in the form that patterns are matched against."""

    tagged: str
    words: Set[Word]


def wording(clauses: Iterable[str]) -> Wording:
    """From the plain words of each clause. Its `^` comes after any joining sign and filler."""
    words: list[str] = []
    for clause in clauses:
        body = without_filler(clause)
        words += [*clause[: len(clause) - len(body)].split(), "^", *body.split(), "$"]
    return Wording("".join([" ", *map(_tagged, words)]), _with_pairs(words))


class Pattern:
    """One row of the table."""

    def __init__(self, source: str) -> None:
        if source not in parsed:
            parsed[source] = _parser().parse(source)[:2]
        self._regex: str = parsed[source][0]
        self.ways: tuple[Way, ...] = parsed[source][1]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(f" {self._regex.removesuffix(' ')}")


_pattern = cache(Pattern)


@cache
def _frequency(words: frozenset[Word]) -> int:
    """A rough rank of how often a text has one of these."""
    return 0 if tuple in set(map(type, words)) else len(words) + 20 * len(words & classes()["function"])


class Patterns:
    """The rows that share a name in the table, indexed by the rarest words that each needs."""

    def __init__(self, *names: str) -> None:
        self._names = names

    @cached_property
    def _rows(self) -> list[Pattern]:
        return [_pattern(row["pattern"]) for name in self._names for row in table()[name]]

    @cached_property
    def _by_word(self) -> dict[Word, list[tuple[Way, Pattern]]]:
        index: dict[Word, list[tuple[Way, Pattern]]] = {}
        for row in self._rows:
            for way in row.ways:
                rarest, *others = sorted(way or [frozenset("^")], key=_frequency)
                for word in rarest:
                    index.setdefault(word, []).append((tuple(others), row))
        return index

    @cached_property
    def _indexed(self) -> frozenset[Word]:
        return frozenset(self._by_word)

    def _candidates(self, words: Set[Word]) -> Iterator[Pattern]:
        """A row, for each of its ways that these words allow."""
        for word in self._indexed & words:
            for others, row in self._by_word[word]:
                for needed in others:
                    if words.isdisjoint(needed):
                        break
                else:
                    yield row

    def _rows_for(self, text: Wording) -> Iterable[Pattern]:
        """A few rows are tried sooner than looked up."""
        return self._rows if len(self._rows) <= 2 else set(self._candidates(text.words))

    def may_match(self, words: Set[Word]) -> bool:
        """False only if no pattern can match a text that has these words."""
        return any(self._candidates(words))

    def match(self, text: Wording) -> bool:
        """Whether any pattern matches."""
        return any(row.regex.search(text.tagged) for row in self._rows_for(text))

    def clauses(self, text: Wording) -> set[int]:
        """The clauses, counted from 0, in which a match starts."""
        return {
            text.tagged.count("$", 0, match.start() + 2)
            for row in self._rows_for(text)
            for match in row.regex.finditer(text.tagged)
        }
