"""The rules of a recap. One from chat comes in its message, with the later messages on its subject."""

import math
import re
from bisect import bisect_right
from collections import defaultdict, deque
from functools import cached_property

from compactwatch.audit.quotation import UNSPACED, sentences_of, subjects_of
from compactwatch.audit.recap.parts import Draft, Line, Part, Room, rules_block
from compactwatch.audit.recital import AS_RULE, OPERATOR, STANDING, quoted
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.turn import Turn
from compactwatch.audit.verdicts import Finding, Rule
from compactwatch.audit.wording import MESSAGE, Wording

_READ = 4000  # characters at each end of a message, for its subject
_DISTINCTIVE = 3  # later messages; a word that no more of them use is enough to tell the subject
_RETORT = 4  # words; so short a next message has no subject of its own, and may take the rule back
_MISSES = 10  # rules that don't fit, from each end of the list, after which the room counts as full
_LATER_MESSAGE = 300  # bytes
_UNSPACED = f"[{UNSPACED}]+"
_HIRAGANA = re.compile("[\u3040-\u309f]")  # it spells the grammar of Japanese
_LATER = "Later,"


class ChatRules:
    """Where each rule was said, and what the operator said on its subject afterwards."""

    def __init__(self, audit: SessionAudit | None) -> None:
        turns = audit.turns() if audit else []
        ledger, dismissed = (audit.auditor.ledger, audit.auditor.dismissed) if audit else (None, set())
        self._given_by = ledger.given_by if ledger else {}
        self._dismissed = {rule for key in dismissed if ledger and (rule := ledger.rules.get(key))}
        self.wording = Wording(audit.secrets if audit else set, self._dismissed)
        self._turns = [each for each in turns if each.prompt is not None]
        self._places = {each.prompt: at for at, each in enumerate(self._turns)}

    @cached_property
    def _by_subject(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, turn in enumerate(self._turns):
            for subject in _subjects(f"{turn.message[:_READ]} {turn.message[_READ:][-_READ:]}"):
                index.setdefault(subject, []).append(at)
        return index

    def said_in(self, rule: Rule) -> Turn | None:
        """The last turn that gave it. None for a rule that stands by a pin, a config or a file."""
        places = [self._places[each] for each in rule.entries if each in self._places]
        return self._turns[max(places)] if places and not (rule.standing or rule.instructions) else None

    def later(self, rule: Rule, said: Turn, *, retort: bool = True) -> list[Turn]:
        """Those with a rare word of the rule, or half of its words by count or by rarity, in any language."""
        start, subjects = self._places[said.prompt], _subjects(rule.text)
        users = {each: places for each in subjects if (places := self._after(each, start))}
        rarity = {each: math.log(1 + len(self._turns) / len(places)) for each, places in users.items()}
        distinctive = {each for each, places in users.items() if len(places) <= _DISTINCTIVE}
        least, half = min(2, len(subjects) / 2), sum(rarity.values()) / 2

        def is_enough(shared: set[str]) -> bool:
            is_half = len(shared) >= least and sum(map(rarity.__getitem__, shared)) >= half
            return is_half or 2 * len(shared) > len(subjects) or bool(shared & distinctive)

        shares = defaultdict[int, set[str]](set)
        for subject, places in users.items():
            for at in places:
                shares[at].add(subject)
        likely = (self._turns[at] for at in sorted(shares) if is_enough(shares[at]))
        typed = [each for each in likely if is_enough(users.keys() & _subjects(each.asked[: 2 * _READ]))]
        short = [
            each
            for each in self._turns[start + 1 : start + 1 + retort]
            if 0 < _length(each.message) <= _RETORT
        ]
        latest = {each.message.casefold(): each for each in (*short, *typed)}
        return sorted(latest.values(), key=lambda each: each.start)

    def part(self, finding: Finding, room: Room, *, bare: bool) -> Part | None:
        """None if it plainly can't fit. If `bare`, no message is quoted."""
        rule, said = finding.rule, self.said_in(finding.rule)
        part = Part("rule", rule, rule.text, finding.verdict if finding.told else "not told", [])
        if said is None:
            part.lines = [Line(f"{STANDING} {quoted(rule.text)}")]
            return part
        # The message's other rules are quoted with it, so they bring their later words too.
        later = set() if bare else {turn for each in self._rules_in(said) for turn in self.later(each, said)}
        others = (each for each in self._turns[self._places[said.prompt] + 1 :] if each not in later)
        part.unquoted = any(each.message for each in others)
        if bare:
            part.lines = [Line(f"{OPERATOR} {quoted(rule.text)}", said.start, said.time, AS_RULE)]
            return part
        if len(later) * len(f"{_LATER} 2027-01-02 09:10 {OPERATOR} «go on» you: «Done.»") > room.most:
            return None
        for turn in (said, *later):
            part.lines.append(self._line(turn, rule))
            room = room.less(room.size([part.lines[-1].text]))
            if room.most < 0:
                return None
        return part

    def later_lines(self, said: Turn) -> list[Line]:
        """On any firm rule of a message, whether or not that still stands."""
        rules = (each for each in self._given_by.get(said.start, ()) if each.firm)
        later = {turn: each for each in rules for turn in self.later(each, said)}
        return sorted((self._line(*each) for each in later.items()), key=lambda each: each.entry)

    def _rules_in(self, turn: Turn) -> list[Rule]:
        """The firm ones that stand."""
        given = self._given_by.get(turn.start, ())
        return [each for each in given if each.firm and each.stands and each not in self._dismissed]

    def _line(self, turn: Turn, subject: Rule) -> Line:
        """A long message keeps its rules or, if it has none, its sentence on the `subject`."""
        rules = self._rules_in(turn)
        holding = [quote for each in rules for quote in each.quotes if quote in turn.message]
        if not rules:
            subjects, sentences = _subjects(subject.text), sentences_of(turn.asked[: 2 * _READ])
            holding = [max(sentences, key=lambda each: len(subjects & _subjects(each)), default="")[:300]]
        withdrawn = [each for each in self._given_by.get(turn.start, ()) if rules and not each.stands]
        wording = self.wording
        message = wording.message(turn, holding, withdrawn, MESSAGE if rules else _LATER_MESSAGE)
        text = wording.line(message, " ".join(wording.outcome(turn)), turn)
        return Line(text, turn.start, turn.time, AS_RULE if rules else _LATER)

    def _after(self, subject: str, start: int) -> list[int]:
        places = self._by_subject.get(subject, [])
        return places[bisect_right(places, start) :]


def _subjects(text: str) -> set[str]:
    """Two letters are a word of grammar in most languages. Without spaces, pairs stand for words."""
    spaced = subjects_of(re.sub(_UNSPACED, " ", text.replace("/", " ")))
    pairs = (run[at : at + 2] for run in re.findall(_UNSPACED, text) for at in range(len(run) - 1))
    return {each for each in spaced if len(each) > 2} | {each for each in pairs if not _HIRAGANA.search(each)}


def _length(text: str) -> int:
    return max(len(text[:200].split()), len(text.encode()) // 12)


def draft_rules(
    findings: list[Finding], chat: ChatRules, room: Room, *, bare: bool = False, request: str = ""
) -> Draft:
    """As many whole rules as fit. Give the gravest first."""
    draft, misses = Draft(room, request=request), 0
    draft.left_out = [
        (each.rule.text, "from a project's config") for each in findings if not each.rule.sendable
    ]
    waiting, quoted_turns = deque(each for each in findings if each.rule.sendable), set[Turn | None]()
    while waiting:
        # After some misses the newest are tried, since they have the fewest later messages.
        finding = waiting.popleft() if misses < _MISSES else waiting.pop()
        said = chat.said_in(finding.rule)
        part = (
            chat.part(finding, room, bare=bare)
            if misses < 2 * _MISSES or (said and said in quoted_turns)
            else None
        )
        if part and room.size(rules_block([*draft.parts, part], len(findings), request)) <= room.most:
            draft.parts.append(part)
            quoted_turns.add(said)
        else:
            draft.left_out.append((finding.rule.text, "did not fit"))
            draft.unfitted, misses = draft.unfitted + 1, misses + 1
    return draft
