"""Whether a rule's own words are in a request, and still stand there as that rule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from compactwatch.audit.recital import quotations, recites, without_recitals
from compactwatch.audit.rules.found_rules import key_of, rules_in_file
from compactwatch.audit.rules.ledger import Ledger
from compactwatch.audit.verdicts import NEVER, Rule
from compactwatch.events import Kind
from compactwatch.inert import for_agent, unescaped
from compactwatch.rules.find import find_in_chat, literals, withdrawn
from compactwatch.rules.judge import Summary
from compactwatch.session.session import Session
from compactwatch.text import clean

_INSTRUCTIONS = (Kind.SYSTEM, Kind.FILE)
_RECURRING = (*_INSTRUCTIONS, Kind.RETAINED)  # the same few are searched after every compaction
_GIVING = (*_INSTRUCTIONS, Kind.USER, Kind.INJECTED, Kind.RETAINED)
_NEVER_CARRY = (Kind.SUMMARY, Kind.THINKING, Kind.CALL)
_EDGE = 250_000  # characters searched at each end of a longer text
_PLAIN = (("*", ""), ("`", ""), ("’", "'"), ("“", '"'), ("”", '"'))


def _plain_words(text: str) -> list[str]:
    """Letter case, spacing and emphasis don't make a rule another."""
    text = unescaped(text)
    for sign, plain in _PLAIN:
        text = text.replace(sign, plain)
    return text.casefold().split()


@lru_cache(maxsize=16_384)
def _spelling_of(quote: str) -> tuple[str, str]:
    """What to look for among a text's plain words, and one that it must then have: the longest inner one."""
    spelling = " ".join(_plain_words(clean(quote))).rstrip(".!;,")
    return spelling, max(spelling.split()[1:-1], key=len, default="")


class _Text:
    """One entry's text, and what has been worked out about it."""

    def __init__(self, text: str, is_instruction: bool) -> None:
        self._whole = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n\n{text[-_EDGE:]}"
        self._text, self._recited = without_recitals(self._whole), quotations(self._whole)
        self._is_instruction = is_instruction
        self._states: dict[str, bool] = {}

    @cached_property
    def _keys(self) -> set[str]:
        found = rules_in_file(self._text) if self._is_instruction else find_in_chat(self._text)
        return {key_of(each.text) for each in found}

    @cached_property
    def _as_summary(self) -> Summary:
        return Summary(self._text)

    def states(self, rule: Rule) -> bool:
        """Holding its words isn't enough: they may be negated, narrowed, lifted or asked about."""
        if not rule.firm and self._recited:
            return True  # a suggestion is back when its message is
        if rule.text not in self._states:
            self._states[rule.text] = (
                recites(self._recited, rule.spellings)
                or rule.key in self._keys
                or key_of(for_agent(rule.text)) in self._keys
                or self._restates(rule.text)
            )
        return self._states[rule.text]

    def _restates(self, rule: str) -> bool:
        judged = self._as_summary.judge(rule)
        evidence = judged.evidence or ""
        return (
            judged.verdict == "kept"
            and set(literals(rule)) <= set(literals(evidence))
            and ("?" in rule or not evidence.endswith("?"))
            and not withdrawn(self._text, [rule])
        )

    def words(self) -> list[str]:
        return _plain_words(self._whole)


_recurring = lru_cache(maxsize=2048)(_Text)


@dataclass
class _Search:
    plain: str  # a text's plain words
    rules: list[Rule]  # whose words it holds
    searched: int  # how many spellings were looked for


class Spellings:
    """A ledger's rules by their words, so that a text is searched once however many rules there are."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self._version = 0
        self._by_word: dict[str, dict[tuple[str, Rule], None]] = {}
        self._in_order: list[tuple[str, Rule]] = []
        self._in_recurring = lru_cache(maxsize=2048)(self._search)

    @property
    def version(self) -> int:
        """Changes when there is more to look for."""
        if new := self.ledger.spellings[self._version :]:
            self._version += len(new)
            for rule, quote in new:
                spelling, word = _spelling_of(quote)
                if spelling:
                    self._by_word.setdefault(word, {})[spelling, rule] = None
                    self._in_order.append((spelling, rule))
        return self._version

    def candidates(self, text: str, kind: int) -> tuple[_Text, list[Rule]]:
        """The rules whose words a text holds."""
        if kind in _RECURRING:
            held = _recurring(text, kind in _INSTRUCTIONS)
            seen = self._in_recurring(held)
            for spelling, rule in self._in_order[seen.searched :]:
                if spelling in seen.plain:
                    seen.rules.append(rule)
            seen.searched = len(self._in_order)
            return held, seen.rules
        held = _Text(text, is_instruction=False)
        return held, self._search(held).rules

    def _search(self, text: _Text) -> _Search:
        words, by_word = ["", *text.words(), ""], self._by_word
        plain, shared = " ".join(words), by_word.keys() & words
        rules = [rule for word in shared for spelling, rule in by_word[word] if spelling in plain]
        return _Search(plain, rules, len(self._in_order))


class VerbatimSearch:
    """Some entries, read once to look for many rules. Those that give rules come before echoes."""

    def __init__(
        self, session: Session, text: Callable[[int], str], spellings: Spellings, entries: Iterable[int] = ()
    ) -> None:
        self._kinds, self._marks = session.entries.kinds, session.entries.fingerprints
        self._read = text
        self._spellings = spellings
        self._order: list[int] = []
        self._searched = 0
        self._version = -1
        self._candidates: dict[Rule, list[tuple[int, _Text | None]]] = {}  # None: it gave the rule
        self.add(sorted(entries, key=lambda entry: self._kinds[entry] not in _GIVING))

    def add(self, entries: Iterable[int]) -> None:
        self._order += [entry for entry in entries if self._kinds[entry] not in _NEVER_CARRY]

    def holding(self, rule: Rule) -> int | None:
        """An entry that holds the rule."""
        if self._searched < len(self._order) or self._version != len(self._spellings.ledger.spellings):
            self.search()
        for entry, text in self._candidates.get(rule, ()):
            if text is None or text.states(rule):
                return entry
        return None

    def search(self, most: int = NEVER) -> bool:
        """Read at `most` so many entries ahead of `holding`. True if more are left."""
        if self._version != self._spellings.version:
            self._version, self._searched, self._candidates = self._spellings.version, 0, {}
        entries = self._order[self._searched : self._searched + most]
        marks_of = cache(lambda rule: {self._marks[at] for at in rule.entries})
        for entry in entries:
            for rule in self._spellings.ledger.given_by.get(entry, ()):
                self._candidates.setdefault(rule, []).append((entry, None))
            text, rules = self._spellings.candidates(self._read(entry), self._kinds[entry])
            for rule in rules:
                is_copy = self._kinds[entry] == Kind.RETAINED and self._marks[entry] in marks_of(rule)
                self._candidates.setdefault(rule, []).append((entry, None if is_copy else text))
        self._searched += len(entries)
        return self._searched < len(self._order)


def gives_rules(session: Session, entry: int) -> bool:
    return session.entries.kinds[entry] in _GIVING
