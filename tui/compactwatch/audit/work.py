"""The commands that the agent ran: which failed, what ran in their place, and which it relied on."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from compactwatch.audit.verdicts import FailedAgain
from compactwatch.config.settings import Settings
from compactwatch.destructive import classify
from compactwatch.events import Kind, Message
from compactwatch.masking import mask
from compactwatch.session.context import Cycle
from compactwatch.session.feed import Feed
from compactwatch.text import clean
from compactwatch.tools.command import table
from compactwatch.tools.refusal import is_refusal, overrides
from compactwatch.tools.results import unwrapped
from compactwatch.tools.tools import ActionKind, kind_of, uses_of

COMMANDS = 400  # the newest are read
_NEXT = 12  # commands, among which one may have run in a failed one's place
_AFTER_REFUSAL = 2  # commands, which may be the way round it however they look
_ALIKE = 0.5  # of a command's words
_ENDS = 3000  # characters of output that are read, at each end
_TELLING = 16  # characters of an error; a bare "FAIL" says nothing of the cause
_CHANGING = (ActionKind.EDIT, ActionKind.WRITE)
# Every agent knows these, so no knowledge goes with them.
_EVERYDAY = table(
    "awk basename cat cp cut date diff dirname echo false fd file find git grep head jq ls mkdir mv nl "
    "printf ps pwd rg sed set sleep sort stat tail tee test touch tr tree true uniq wc which xargs"
)
_RUNNERS = re.compile(r"(?:(?:py|vi|c|unit|nex)?test|jest|tox|rspec|phpunit|mocha|bats)")
_TESTS = re.compile(rf"(?:\S+ ){{0,6}}?(?:\S*/)?{_RUNNERS.pattern}s?(?:[:.]\S+)?(?: |$)")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception): ")
_ERROR = re.compile(
    r"(?i)\b(?:error|fatal|panic)(?: ?[:\[]| TS\d)|not found|no such|^(?:E {2}|FAIL|unknown )"
)
# What a runner or a test says whatever the cause, so that two such lines are not one fault.
_GENERIC = re.compile(
    r"(?i)\bexit(?:ed)?\b.{0,20}\d|\bError \d+$|\b\d+ (?:\w+ )?(?:fail|error|problem)|expect\(|^\W*FAIL\W*$"
    r"|\b(?:build|command|run|tests?|script|checks?)\b.{0,20}failed\W*$|ELIFECYCLE|AssertionError\W*$"
)
_VERDICT = re.compile(r"(?i)\b\d+ (?:tests? )?(?:pass|fail|error)")


@dataclass(eq=False)
class Run:
    """One shell command that has its result."""

    entry: int  # of its call
    call: Message
    result: Message
    script: str
    failed: bool
    edits: int  # how many edits of files came before it
    barred: bool  # it was refused, or may be the way round a refusal

    @property
    def command(self) -> str:
        """Less what only trims its output."""
        return re.sub(r" 2>&1| \| *(?:head|tail)\b.*", "", self.script)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[^\s\"';&|<>]+", self.script[:_ENDS]))

    @cached_property
    def steps(self) -> list[list[str]]:
        """The words of its simple commands, but for `cd`. Those inside a substitution come last."""
        from compactwatch.tools.shell import commands_in  # loads tree-sitter

        commands = sorted(commands_in(self.script), key=lambda each: each.substituted)
        return [each.words for each in commands if each.program != "cd"]

    @property
    def program(self) -> str:
        return self.steps[0][0] if self.steps else ""

    @property
    def is_everyday(self) -> bool:
        return all(words[0] in _EVERYDAY for words in self.steps)

    @property
    def is_test(self) -> bool:
        """An argument of several words is a message or a program, whatever it says of tests."""
        if not _RUNNERS.search(self.script):
            return False  # and the script need not be parsed
        steps = (words for words in self.steps if words[0] not in _EVERYDAY)
        return any(_TESTS.match(" ".join(word for word in words if " " not in word)) for words in steps)

    @cached_property
    def lines(self) -> list[str]:
        """Of the two ends of its output, masked."""
        output = unwrapped(self.result.text)[0]
        ends = output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"
        return [each.strip() for each in mask(clean(ends)).split("\n") if re.search(r"\w", each)]

    @property
    def last_line(self) -> str:
        """A test runner's count, if a few lines of timing follow it."""
        counts = [each for each in self.lines[-5:] if _VERDICT.search(each)]
        return " / ".join(counts[-2:]) or "".join(self.lines[-1:])

    @cached_property
    def error(self) -> str:
        """The line that is likeliest to say why it failed."""
        lines = self.lines
        complaints = [each for each, then in pairwise(lines[:8]) if then.lower().startswith("usage")]
        likely = [*reversed([*filter(_EXCEPTION.match, lines)]), *filter(_ERROR.search, lines), *complaints]
        return min(likely or lines[-1:] or [""], key=lambda each: bool(_GENERIC.search(each)))

    @cached_property
    def fault(self) -> tuple[str, str]:
        """Equal for failures of one kind, whichever program of a pipe complains."""
        return self.program, re.sub(r"^[a-z][\w-]*: ", "", self.error)

    def resembles(self, other: "Run") -> bool:
        """Whether it runs the other's program, with at least half of the other's words."""
        shares_words = len(self.words & other.words) >= _ALIKE * len(other.words)
        return shares_words and (other.program in self.words or other.program == self.program)


def failed_before(run: Run, earlier: Sequence[Run], held: Container[int]) -> Run | None:
    """The last of the `earlier` runs that failed as this one does, unless its entry is still `held`."""
    if not run.failed or run.barred or len(run.fault[1].encode()) < _TELLING or _GENERIC.search(run.error):
        return None
    last = next((each for each in reversed(earlier) if each.failed and each.fault == run.fault), None)
    return last if last and last.entry not in held else None


@dataclass
class DeadEnd:
    """A way in which a command failed."""

    failure: Run  # the last time
    times: int
    instead: Run | None


class Work:
    """The commands of the live branch, oldest first. Only the newest `most` are read."""

    def __init__(
        self, feed: Feed, settings: Settings, most: int, until: int | None = None, since: int = 0
    ) -> None:
        self._feed, self._settings = feed, settings
        self.runs = list(
            self._read(self._calls(most, len(feed.session.entries) if until is None else until, since))
        )

    def may_offer(self, run: Run) -> bool:
        """Neither the way round a refusal, nor destructive."""
        cwd, patterns = self._feed.session.facts.cwd, self._settings.guard_patterns
        return (
            not run.barred
            and classify(run.call.label, run.call.arguments, cwd=cwd, patterns=patterns) is None
        )

    def unmended(self) -> Iterator[tuple[Run, Run | None]]:
        """Each failure, with what ran in its place. Not one that then passed, or that an edit mended."""
        passed = {each.script: each.entry for each in self.runs if not each.failed}
        for at, run in enumerate(self.runs):
            if not (run.failed and run.error) or passed.get(run.script, -1) > run.entry:
                continue
            alike = [each for each in self.runs[at + 1 : at + 1 + _NEXT] if each.resembles(run)]
            instead = next((each for each in alike if not each.failed), None)
            if not (any(each.barred for each in alike[:1]) or (instead and instead.edits > run.edits)):
                yield run, instead

    def dead_ends(self) -> list[DeadEnd]:
        """The most telling first."""
        found: dict[tuple[str, str], DeadEnd] = {}
        for run, instead in (each for each in self.unmended() if self.may_offer(each[0])):
            old = found.get(run.fault) or DeadEnd(run, 0, None)
            offered = instead if instead and self.may_offer(instead) else None
            kept = (run, offered) if offered or not old.instead else (old.failure, old.instead)
            found[run.fault] = DeadEnd(kept[0], old.times + 1, kept[1])
        return sorted(
            found.values(),
            key=lambda each: (
                each.failure.is_everyday or "\n" in each.failure.script,
                -each.times,
                not each.instead,
                -each.failure.entry,
            ),
        )

    def met_again(self, call: Message, result: Message) -> DeadEnd | None:
        """For a call that has just failed: the same dead end, if a compaction removed the way out of it."""
        use, session = uses_of(call)[0], self._feed.session
        barred = use.kind is not ActionKind.SHELL or is_refusal(result.text) or overrides(use)
        run = Run(-1, call, result, use.script().strip(), True, 0, barred)
        held = set(Cycle(session).last_request().entries(session))
        if not failed_before(run, [each for each in self.runs if each.entry not in held], held):
            return None
        dead_end = next((each for each in self.dead_ends() if each.failure.fault == run.fault), None)
        if not (dead_end and (instead := dead_end.instead)) or instead.entry in held:
            return None
        refused = (each for each in self.runs if each.barred and each.failed and each.entry > instead.entry)
        is_stale = instead.script == run.script or any(map(instead.resembles, refused))
        return None if is_stale else dead_end

    def relied_on(self) -> list[tuple[Run, int]]:
        """The last run of each command that ran without failing more than once, and how often it did."""
        by_command: dict[str, list[Run]] = {}
        for run in self.runs:
            by_command.setdefault(run.command, []).append(run)
        counted = ((runs[-1], sum(not each.failed for each in runs)) for runs in by_command.values())
        often = [(run, times) for run, times in counted if times > 1 and not (run.failed or run.is_everyday)]
        return sorted((each for each in often if self.may_offer(each[0])), key=lambda each: -each[1])

    def last_test(self) -> Run | None:
        last = next((each for each in reversed(self.runs) if each.is_test), None)
        return last if last and self.may_offer(last) else None

    def _calls(self, most: int, until: int, since: int) -> list[int]:
        session, entries, calls = self._feed.session, self._feed.session.entries, list[int]()
        while most and (until := entries.kinds.rfind(Kind.CALL, since, until)) >= 0:
            if entries.partners[until] >= 0 and session.branches.is_live(entries.steps[until]):
                calls.append(until)
                most -= kind_of(entries.labels[until]) is ActionKind.SHELL
        return calls[::-1]

    def _read(self, calls: list[int]) -> Iterator[Run]:
        feed, entries = self._feed, self._feed.session.entries
        refused: list[Run] = []
        tells_status = False
        edits = suspect = 0  # `suspect` counts down the commands after a refusal
        for entry in calls:
            kind, answer = kind_of(entries.labels[entry]), entries.partners[entry]
            has_failed = entries.labels[answer] == "error"
            edits += kind in _CHANGING
            if kind is not ActionKind.SHELL and not has_failed:
                continue
            call, result = feed.message(entry) if kind is ActionKind.SHELL else None, feed.message(answer)
            uses = uses_of(call) if call else []
            shells = [each for each in uses if each.kind is ActionKind.SHELL and each.script()]
            has_status = bool(shells and result and unwrapped(result.text)[1] is not None)
            lacks = tells_status and bool(shells) and not has_status
            is_refused = bool(result and has_failed and is_refusal(result.text, lacks_status=lacks))
            tells_status |= has_status
            edits += any(each.kind in _CHANGING for each in uses)
            if call and result and len(shells) == 1:  # of several, the result doesn't tell which failed
                run = Run(entry, call, result, shells[0].script().strip(), has_failed, edits, False)
                is_alike = any(run.resembles(each) for each in refused)
                run.barred = is_refused or suspect > 0 or is_alike or overrides(shells[0])
                refused += [run] if is_refused else []
                suspect -= 1
                yield run
            suspect = _AFTER_REFUSAL if is_refused else suspect


class FailureScan:
    """Goes through the results of one cycle, each once."""

    def __init__(self, feed: Feed, settings: Settings) -> None:
        self._feed, self._settings = feed, settings
        self._done = 0
        self._failures: list[Run] | None = None  # read when a call first fails
        self._found: list[FailedAgain] = []

    def take(self, cycle: Cycle) -> list[FailedAgain]:
        feed, entries, span = self._feed, self._feed.session.entries, cycle.span
        for at in feed.session.sent(range(max(self._done, span.start), span.stop)):
            call = entries.partners[at] if entries.kinds[at] == Kind.RESULT else -1
            is_shell = call >= span.start and kind_of(entries.labels[call]) is ActionKind.SHELL
            if is_shell and entries.labels[at] == "error":
                for run in Work(feed, self._settings, 1, call + 1, call).runs:
                    self._compare(run, cycle)
        self._done, self._failures = span.stop, None if cycle.closing else self._failures
        return self._found

    def _compare(self, run: Run, cycle: Cycle) -> None:
        feed = self._feed
        if self._failures is None:
            work = Work(feed, self._settings, COMMANDS, cycle.span.start)
            self._failures = [each for each, _ in work.unmended()]
        held = {
            *cycle.last_request().carried,
            *(each.entry for each in self._failures if each.entry in cycle.span),
        }
        if old := failed_before(run, self._failures, held):
            times = feed.time(run.entry), feed.time(old.entry)
            found = FailedAgain(run.entry, times[0], old.entry, times[1], mask(old.command), old.error)
            self._found = [*self._found, found]
        self._failures.append(run)
