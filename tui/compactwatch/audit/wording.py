"""One turn as a line for the model."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from compactwatch.audit.quotation import sentences_of
from compactwatch.audit.recital import CUT, OPERATOR, quoted, shortened
from compactwatch.audit.turn import Ending, Turn, outcome_length
from compactwatch.audit.verdicts import Rule
from compactwatch.masking import MASK, mask, mask_answer, secrets_in
from compactwatch.text import clean
from compactwatch.tools.tools import ActionKind, kind_of

MESSAGE, _STUB, _SENTENCE, _OUTCOME = 600, 72, 400, 240  # bytes
_SEARCHED_TURNS, _SEARCHED = 300, 20_000  # for secrets; characters of each
_CALLS, _START = 600, 1000  # the newest are searched too; characters of each
_ON_FILES = (ActionKind.SHELL, ActionKind.READ, ActionKind.EDIT, ActionKind.WRITE)
# To search every output would take longer than all else that a hook or a search does.
_SHOWS_SECRETS = re.compile(r"(?i)env\b|secret|credential|token|passw|rc\b|\.(?:ini|conf|properties)\b")
_SENTENCES = 500  # of a message, among which lists are looked for
_WRAPPED = re.compile(r"\n *(?=[a-zß-ÿа-я])")  # a line end within a sentence
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*•]|\d+[.)]) .*")
_ENDINGS = {
    Ending.ANSWERED: "",
    Ending.STOPPED: "(no final answer)",
    Ending.CONTINUED: "(went on after the next message)",
}


def lead_ins(sentences: list[str], text: str) -> dict[int, int]:
    """For each sentence in a list, the one that leads into the list, which may hold its "not"."""
    items, found, lead = "\n".join(_ITEM.findall(text.replace("**", ""))), dict[int, int](), -1
    for at, each in enumerate(sentences):
        is_item = each[:24] in items
        found |= {at: lead} if is_item and lead >= 0 else {}
        lead = lead if is_item and not each.endswith((":", "：")) else at
    return found


def _around(sentence: str, most: int, holding: list[str]) -> str:
    inside = [each for each in holding if each in sentence]
    if not inside or len(sentence.encode()) <= most + len("".join(inside).encode()):
        return sentence
    start, _, end = shortened(sentence, most // 2).partition(f" {CUT} ")
    return f" {CUT} ".join([start, *sorted(set(inside), key=sentence.find), end])


def _abridged(text: str, most: int, holding: list[str]) -> str:
    """Whole sentences from its ends, and those `holding` some words: half a sentence may say the opposite."""
    if len((whole := " ".join(text.split())).encode()) <= most:
        return whole
    said = [" ".join(each.split()) for each in sentences_of(_WRAPPED.sub(" ", text))]
    held = {each: at for at, each in enumerate(said) if any(part in each or each in part for part in holding)}
    said = [_around(each, most, holding) if each in held else shortened(each, most * 2 // 3) for each in said]
    kept = {0, len(said) - 1, *held.values()}
    for order, share in ((range(len(said)), 2 / 3), (range(len(said))[::-1], 1)):
        for at in order:
            if sum(len(said[each].encode()) + 1 for each in {*kept, at}) > most * share:
                break
            kept.add(at)
    kept |= {lead for at, lead in lead_ins(said[:_SENTENCES], text).items() if at in kept}
    return " ".join(said[at] if at - 1 in kept or not at else f"{CUT} {said[at]}" for at in sorted(kept))


class SecretSearch:
    """The secrets that a session's newest messages and calls name. A later search reads only what is new."""

    def __init__(self) -> None:
        self._starts: dict[int, str] = {}  # of the entries that the last search read
        self._in_text = lru_cache(_SEARCHED_TURNS + 2 * _CALLS)(secrets_in)

    def within(self, turns: list[Turn]) -> set[str]:
        newest = turns[-_SEARCHED_TURNS:]
        words = (each for each in newest if re.fullmatch(r"\S{6,99}", each.message))
        answers = {
            each.message for each in words if mask_answer(" ".join(each.question), each.message) == MASK
        }
        self._starts = dict(self._naming_secrets(turns))
        texts = {*(each.message[:_SEARCHED] for each in newest), *self._starts.values()}
        return answers.union(*map(self._in_text, texts))

    def _naming_secrets(self, turns: list[Turn]) -> Iterator[tuple[int, str]]:
        """The newest calls, and the outputs of those that are likely to show a secret, such as `cat .env`."""
        calls = ((turn.feed, at) for turn in reversed(turns) for at in reversed(turn.calls))
        on_files = ((feed, at) for feed, at in calls if kind_of(feed.session.entries.labels[at]) in _ON_FILES)
        for feed, at in islice(on_files, _CALLS):
            yield at, (text := self._starts.get(at) or feed.text(at)[:_START])
            if (result := feed.session.entries.partners[at]) >= 0 and _SHOWS_SECRETS.search(text[:200]):
                yield result, self._starts.get(result) or feed.text(result)[: 4 * _START]


class Wording:
    """A secret that one message, call or file of secrets names is masked in all that is quoted."""

    def __init__(self, find_secrets: Callable[[], set[str]], dismissed: Iterable[Rule] = ()) -> None:
        self._find_secrets = find_secrets
        self._dismissed = [each for each in dismissed if each.firm]

    @cached_property
    def secrets(self) -> set[str]:
        return self._find_secrets()

    def note_secrets(self, commands: Iterable[str]) -> None:
        self.secrets.update(*(secrets_in(each[:_SEARCHED]) for each in set(commands)))

    def masked(self, text: str) -> str:
        return mask(clean(text), self.secrets)

    def quote(self, text: str, most: int = _SENTENCE) -> str:
        return quoted(shortened(self.masked(text), most))

    def asked(self, turn: Turn, without: Iterable[Rule] = ()) -> str:
        """The operator's words, less the rules that they dismissed, and any secret."""
        text = turn.asked
        for rule in (*self._dismissed, *without):
            for quote in sorted(rule.quotes, key=len, reverse=True) if turn.prompt in rule.entries else ():
                text = text.replace(quote, CUT)
        return mask(mask_answer(" ".join(turn.question), clean(text)), self.secrets)

    def message(
        self, turn: Turn, holding: Iterable[str] = (), without: Iterable[Rule] = (), most: int = MESSAGE
    ) -> str:
        """After the question that it answers. A long one is cut to its ends and what it is `holding`."""
        held = [" ".join(self.masked(each).split()) for each in holding if each]
        cut = _abridged(self.asked(turn, without), most, held)
        question = f"after your {self.quote(' '.join(turn.question))}, " if turn.question else ""
        return f"{question}{OPERATOR} {quoted(cut)}"

    def stub(self, turn: Turn) -> str:
        """Enough of a message for the model to know it, with its end, where some languages negate."""
        text = " ".join(self.asked(turn).split())
        cut = shortened(text, _STUB if len(text.encode()) > _STUB else _STUB * 2 // 3)
        return f"{'' if cut == text else 'in fragments, '}{OPERATOR} {quoted(cut)}"

    def outcome(self, turn: Turn) -> list[str]:
        """The first sentences of the agent's last words."""
        said = turn.last_words
        return [shortened(each, _OUTCOME) for each in said[: outcome_length(said)]]

    def line(self, opening: str, said: str, turn: Turn) -> str:
        words = f"you: {quoted(said, self.secrets)}" if said else ""
        return " ".join(filter(None, (opening, words, "(open)" if turn.is_open else _ENDINGS[turn.ending])))
