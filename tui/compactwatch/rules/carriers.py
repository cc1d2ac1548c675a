"""Whether a rule's own words are in a request."""

import re
from collections.abc import Callable, Iterable

from compactwatch.events import Kind
from compactwatch.rules.find import rule_key
from compactwatch.rules.ledger import Rule, found_in_file
from compactwatch.session.fold import Session
from compactwatch.text import clean

_INSTRUCTIONS = (Kind.SYSTEM, Kind.FILE)
_GIVING = (*_INSTRUCTIONS, Kind.USER, Kind.INJECTED, Kind.RETAINED)
_NEGATED = re.compile(r"(?:\bnot|n't|\bdont|\bnever|\bno longer|\bstop|\bavoid)(?: ever| to)? [\"']?$")
_QUALIFIED = re.compile(
    r"[\"']?,? (?:unless|except|but only|only (?:if|when)|no longer|is (?:lifted|dropped))\b"
)
_PLAIN = str.maketrans({"*": None, "`": None, "’": "'", "“": '"', "”": '"'})


def _normal(text: str) -> str:
    return " ".join(text.translate(_PLAIN).casefold().split())


def _states(text: str, words: str) -> bool:
    """Containment isn't enough: "use tabs" is in "never use tabs"."""
    at = text.find(words)
    while at >= 0:
        end = at + len(words)
        before, after = text[max(0, at - 20) : at], text[end : end + 30]
        cut = (before[-1:].isalnum() and words[0].isascii()) or (after[:1].isalnum() and words[-1].isascii())
        if not cut and not _NEGATED.search(before) and not _QUALIFIED.match(after):
            return True
        at = text.find(words, end)
    return False


class Carriers:
    """Some entries, read once to look for many rules. Those that give rules come before echoes."""

    def __init__(self, session: Session, text: Callable[[int], str], entries: Iterable[int] = ()) -> None:
        self._session = session
        self._read = text
        self._texts: list[tuple[int, str]] = []
        self._keys: dict[str, int] = {}
        self._searched: dict[Rule, tuple[int, int | None]] = {}
        kinds = session.entries.kinds
        self.add(sorted(entries, key=lambda entry: kinds[entry] not in _GIVING))

    def add(self, entries: Iterable[int]) -> None:
        for entry in entries:
            kind = self._session.entries.kinds[entry]
            if kind in (Kind.SUMMARY, Kind.THINKING):
                continue
            text = self._read(entry)
            if kind in _INSTRUCTIONS:
                self._keys.update((rule_key(each.text), entry) for each in found_in_file(text))
            self._texts.append((entry, _normal(text)))

    def holding(self, rule: Rule) -> int | None:
        """An entry that holds the rule's words."""
        start, found = self._searched.get(rule, (0, None))
        if found is None and self._keys:
            found = self._keys.get(rule_key(rule.text))
        if found is None and start < len(self._texts):
            spellings = {_normal(clean(quote)).rstrip(".!;,") for quote in rule.quotes} - {""}
            texts = self._texts[start:]
            found = next((at for at, text in texts for words in spellings if _states(text, words)), None)
        self._searched[rule] = len(self._texts), found
        return found


def gives_rules(session: Session, entry: int) -> bool:
    return session.entries.kinds[entry] in _GIVING
