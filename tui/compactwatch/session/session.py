"""A session, built up one record's events at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from compactwatch import events
from compactwatch.events import MID_TURN, SIGNATURE, Activity, Event, Facts, Instruction, Kind, Message
from compactwatch.session.branches import Branches, Track, overlap
from compactwatch.session.calls import Calls
from compactwatch.session.entries import Entries
from compactwatch.session.instructions import checked, of_dependency
from compactwatch.session.records import HANDOFF, Gap, IndexedCompaction, Reading, Said
from compactwatch.tools import failed

_REPLY = (Kind.ASSISTANT, Kind.THINKING, Kind.CALL)
_HANDED = (Kind.RESULT, Kind.USER, Kind.INJECTED, Kind.RETAINED)
_MOST_NOTES = 20
_UNSENT = (Kind.NOTICE, Kind.COMPACTION, Kind.TRIM)
_MOST_UNLOGGED = 60_000  # more than this is history that the file lacks, which a compaction frees


class Session:
    """Entries stay in file order, abandoned ones too; the tracks know what is on the live branch."""

    def __init__(self) -> None:
        self.facts = Facts()
        self.configured = Facts()  # what the agent's settings say today, which wins over `facts`
        self.entries = Entries()
        self.branches = branches = Branches()
        self.readings: Track[Reading] = Track(branches)
        self.said: Track[Said] = Track(branches)
        self.prompts: Track[Said] = Track(branches)  # those of `said` that the operator typed
        self.recitals: Track[Said] = Track(branches)  # prompts and hook output that hold our signature
        self.handoffs: Track[Said] = Track(branches)  # entries that hold one, however it came
        self.instructions: Track[Said] = Track(branches)
        self.compactions: Track[IndexedCompaction] = Track(branches)
        self.gaps: Track[Gap] = Track(branches)
        self._calls = Calls(self.entries, branches)
        self.files, self.todo_calls = self._calls.files, self._calls.todo_calls
        self.nodes: dict[str, int] = {}  # the step of each record's id
        self.notes: list[str] = []
        self.held: dict[int, Message] = {}  # entries that need not, or can't, be read again
        self.room = 4_000_000  # bytes left for holding short prompts and summaries, which the audit reads
        self.trimmed: set[str] = set()  # calls whose results were dropped
        self.hidden: dict[int, int] = {}  # other entries that were dropped, and the step that did it
        self.blind_trim = -1  # the last step that dropped messages without saying which
        self.reconfigured_at = -1  # a step
        self.ended_at = 0  # the first entry after the last end of a turn that a record states
        self.interrupted: set[int] = set()  # the agent's last words in each turn that the operator stopped
        self.activity: Activity | None = None  # as the records last told it, for agents whose records do
        self.failures: list[str] = []
        self.skipped_lines = 0
        self.peak = 0  # the largest request that the present model took
        self.unlogged = 0  # tokens in every request that the file doesn't show, such as tools
        self.forks = 0
        self.listener: Callable[[Message], None] | None = None  # gets each entry, while it has its text
        self.step = -1
        self._place = self._line = 0
        self._skipped_place = -1
        self._replayed: dict[str, int] = {}  # the steps of records that were written again after a compaction
        self._texts: dict[str, str] = {}  # one copy of each instruction, however often it is sent
        self.reply = ""  # the id of the last reading
        self.cycle_start: int | None = 0  # an entry, until the cycle has its first reading

    def sequel(self) -> "Session":
        """An empty session for a later part of the same file."""
        later = Session()
        later.facts, later.peak, later.cycle_start = self.facts, self.peak, None
        later.notes = self.notes
        instructions = self.newest_instructions().values()
        later.unlogged = self.unlogged + sum(self.entries.tokens[at] for at, _ in instructions)
        return later

    def add(self, place: int, line: int, recorded: Iterable[Event]) -> None:
        """Take in the events of one record."""
        self.step += 1
        self._place, self._line = place, line
        for event in recorded:
            _HANDLERS[type(event)](self, event)

    def skip(self, place: int, line: int, reason: str, head: str) -> None:
        """Take in a record that could not be read. `head` is how it began."""
        self.add(place, line, ())
        self.skipped_lines += place != self._skipped_place
        self._skipped_place = place
        last = self.gaps.last
        if last is None or last.last_step != self.step - 1:
            last = Gap(self.step, self.step, line or None, reason)
            self.gaps.add(last)
        was_record = last.record_like
        last.extend(self.step, head)
        if last.record_like and not was_record:
            self._hold(Message(Kind.NOTICE, f"Skipped a record: {reason}", "skipped"))

    def sent(self, span: range) -> Iterator[int]:
        """The entries in `span` that went to the model on the live branch."""
        kinds = self.entries.kinds
        sent = (at for at in span if kinds[at] not in _UNSENT)
        return filter(self.is_live, sent) if self.forks or self.hidden else sent

    def is_live(self, entry: int) -> bool:
        """Neither abandoned by a rewind nor dropped by a trim."""
        is_dropped = entry in self.hidden and self.branches.is_live(self.hidden[entry])
        return self.branches.is_live(self.entries.steps[entry]) and not is_dropped

    @property
    def mid_turn(self) -> bool:
        """Whether the file shows the agent at work. A screen, where we can read one, knows better."""
        last = self.readings.last
        start = max(last.entry if last else 0, self.compactions.last.entry if self.compactions.last else 0)
        if self.entries.kinds.rfind(Kind.USER, max(start, self.ended_at)) > self.entries.kinds.rfind(
            Kind.ASSISTANT, start
        ):
            return True
        return last is not None and last.entry == start and not last.ends_turn

    def newest_instructions(self) -> dict[str, tuple[int, Instruction]]:
        """By name, the entry and text of each instruction's newest version."""
        last = self.compactions.last
        known, since = last.instructions if last else {}, self.instructions.since(last.step if last else 0)
        news = {said.instruction.name: (said.entry, said.instruction) for said in since if said.instruction}
        return known | news if news else known

    def is_reply(self, entry: int) -> bool:
        return self.entries.kinds[entry] in _REPLY

    def _hold(self, message: Message, is_sent: bool = False) -> int:
        """Add an entry of our own making."""
        entry = len(self.entries)
        self.held[entry] = message
        self._message(message._replace(text=message.text if is_sent else ""))
        return entry

    def _message(self, message: Message) -> None:
        entry, kind, text = len(self.entries), message.kind, message.text
        is_failure = kind is Kind.RESULT and failed(message)
        label = "error" if is_failure else message.label
        self.entries.append(self.step, self._place, self._line, kind, label, text)
        if self.listener:
            self.listener(message)
        if kind in _HANDED and HANDOFF in text:
            self.handoffs.add(Said(self.step, entry, None))
        if message.held:
            self.held[entry] = message
        elif kind in (Kind.USER, Kind.SUMMARY) and len(text) < self.room // 1000:
            self.held[entry] = message
            self.room -= len(text) + 200
        if kind is Kind.CALL:
            self._calls.call(entry, message)
        elif kind is Kind.RESULT:
            self._calls.result(entry, message.call, label == "error", self.facts.cwd)
        elif kind is Kind.USER:
            self._prompt(entry, message)
        elif kind is Kind.INJECTED and SIGNATURE in text:
            self.recitals.add(Said(self.step, entry, None))
        elif kind is Kind.SUMMARY and self.compactions.last and text.strip():
            self.compactions.last.summary = entry

    def _prompt(self, entry: int, prompt: Message) -> None:
        said = Said(self.step, entry, None)
        self.said.add(said)
        self.prompts.add(said)
        if SIGNATURE in prompt.text:
            self.recitals.add(said)
        if prompt.label not in MID_TURN and (last := self.readings.last):
            last.ends_turn = True

    def _node(self, node: events.Node) -> None:
        self.nodes[node.id] = self.step

    def _attached(self, file: events.Attached) -> None:
        if file.path and self.entries.kinds:
            self._calls.use(self.step, len(self.entries) - 1, file.path, self.facts.cwd, False)

    def _instruction(self, instruction: Instruction) -> None:
        instruction = checked(instruction)
        if of_dependency(instruction, self.facts.cwd):
            instruction = instruction._replace(document=True)
        if instruction.problem:
            self._note(events.Note(f"{instruction.name} {instruction.problem}."))
        text = self._texts.setdefault(instruction.text, instruction.text)
        kind = Kind.SYSTEM if instruction.origin == "system" else Kind.FILE
        label = f"{instruction.name} (read from disk today)" if instruction.from_disk else instruction.name
        entry = self._hold(Message(kind, text, label), is_sent=True)
        said = Said(self.step, entry, instruction._replace(text=text))
        self.said.add(said)
        self.instructions.add(said)

    def _usage(self, usage: events.Usage) -> None:
        tokens, output, reply, with_reply = usage
        if tokens <= 0:
            return
        entry = len(self.entries.kinds)
        if self.cycle_start is not None:
            span, self.cycle_start = range(self.cycle_start, entry), None
            rest = tokens - sum(self.entries.tokens[at] for at in span if not self.is_reply(at))
            self.unlogged = rest if 0 < rest < _MOST_UNLOGGED else self.unlogged
        if reply and reply == self.reply and (last := self.readings.last):
            last.entry, last.tokens, last.output = entry, tokens, output
        else:
            self.readings.add(Reading(self.step, entry, tokens, output, with_reply))
        self.reply = reply
        self.peak = max(self.peak, tokens)

    def _compaction(self, event: events.Compaction) -> None:
        previous = self.compactions.last
        kept = self._kept(event, previous)
        entry = self._hold(Message(Kind.COMPACTION, "", time=event.time))
        compaction = IndexedCompaction(self.step, entry, event._replace(keep=()), self.facts.model)
        compaction.line, compaction.kept = self._line or None, kept
        if steps := self._steps_of([*event.keep, event.keep_from, event.keep_to]):
            compaction.kept_steps = range(steps[0], steps[-1] + 1)
        compaction.instructions = self.newest_instructions()
        compaction.system_from = (previous.system_from if previous else 0) if event.keep_system else entry
        self.compactions.add(compaction)
        self.reply, self.cycle_start = "", entry

    def _kept(self, event: events.Compaction, previous: IndexedCompaction | None) -> list[range]:
        """A compaction can't keep what the one before it dropped."""
        steps, count = set(self._steps_of(event.keep)), len(self.entries)
        firsts, lasts = ([each for each in sorted(steps) if each + side not in steps] for side in (-1, 1))
        named = [self.entries.of_steps(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]
        for first in self._steps_of([event.keep_from]):
            last = max(self._steps_of([event.keep_to]), default=self.step - 1)
            named.append(self.entries.of_steps(first, last + 1))
        had = [*previous.kept, range(previous.entry, count)] if previous else [range(count)]
        return [both for each in named for span in had if (both := overlap(each, span))]

    def _steps_of(self, ids: Iterable[str]) -> list[int]:
        return sorted({step for id in ids if id and (step := self.nodes.get(id)) is not None})

    def _cause(self, cause: events.Cause) -> None:
        if compaction := self.compactions.last:
            compaction.event = compaction.event._replace(trigger=cause.trigger, idle=cause.idle)

    def _summaryless(self, _: events.Summaryless) -> None:
        if compaction := self.compactions.last:
            compaction.event = compaction.event._replace(summaryless=True, no_summary="it wrote no summary")

    def _trim(self, trim: events.Trim) -> None:
        for step in self._steps_of(trim.nodes):
            self.hidden.update(dict.fromkeys(self.entries.of_steps(step, step + 1), self.step))
        self._hold(Message(Kind.TRIM, trim.text))
        self.trimmed.update(trim.calls)
        if trim.messages:
            self.blind_trim = self.step

    def _replay(self, replay: events.Replay) -> None:
        """What goes on from a record that was written again below a compaction stays below it."""
        last = self.compactions.last
        if last and (self.nodes.get(replay.id) or 0) < last.step:
            self._replayed[replay.id] = self.step

    def _branch(self, branch: events.Branch) -> None:
        id = branch.parent
        parent = -1 if id is None else self._replayed.get(id, self.nodes.get(id))
        if parent is None:
            return
        if branch.before and parent >= 0:
            parent -= 1
        parent, sparing = self._within_compaction(parent)
        last_prompt = self.prompts.last_at(self.branches.run_of(parent), parent)
        if branch.certain or last_prompt is not self.prompts.last:
            self.branches.fork(parent, self.step, sparing)
            self.forks += 1
            self.reply = ""

    def _within_compaction(self, parent: int) -> tuple[int, range]:
        """For a return to one of the messages that follow a summary: its step, and the steps that stay."""
        last, steps = self.compactions.last, self.entries.steps
        if not (last and last.event.outlasts_rewind and last.summary is not None and last.kept_steps):
            return parent, range(0)
        summary, start = steps[last.summary], last.kept_steps.start
        replied_since = self.readings.last and self.readings.last.step > summary
        is_just_before = parent < start and self._opens_with_prompt(parent + 1, start)
        if parent == summary and replied_since and self._opens_with_prompt(start, start):
            parent = start - 1
        elif parent not in last.kept_steps and not is_just_before:
            return parent, range(0)
        following = self.compactions.live[self.compactions.index_from(parent + 1)]
        return parent, range(following.step, summary + 1)

    def _opens_with_prompt(self, since: int, step: int) -> bool:
        """Whether the first record sent to the model from step `since` on is a prompt, at `step`."""
        entries = self.entries.of_steps(since, step + 1)
        first = next(self.sent(entries), None)
        is_at_step = first is not None and self.entries.steps[first] == step
        return is_at_step and Kind.USER in self.entries.kinds[first : entries.stop]

    def _turn_end(self, event: events.TurnEnd) -> None:
        if event.interrupted:
            self.interrupted.add(self.entries.kinds.rfind(Kind.ASSISTANT, self.ended_at))
        self.ended_at = len(self.entries)
        if last := self.readings.last:
            last.ends_turn = True

    def _reconfigured(self, _: events.Reconfigured) -> None:
        self.reconfigured_at = self.step

    def _activity(self, activity: Activity) -> None:
        self.activity = activity

    def _note(self, note: events.Note) -> None:
        if note.text not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(note.text)

    def _failure(self, failure: events.Failure) -> None:
        self.failures.append(failure.reason)
        self._hold(Message(Kind.NOTICE, f"Compaction failed: {failure.reason}", "error"))

    def learn(self, facts: Facts) -> None:
        if facts.model and facts.model != self.facts.model:
            self.peak = 0
        self.facts = self.facts.updated(facts)


_HANDLERS: dict[type, Any] = {
    Message: Session._message,
    events.Node: Session._node,
    events.Attached: Session._attached,
    events.Reconfigured: Session._reconfigured,
    Activity: Session._activity,
    events.Note: Session._note,
    Instruction: Session._instruction,
    events.Usage: Session._usage,
    events.Compaction: Session._compaction,
    events.Cause: Session._cause,
    events.Summaryless: Session._summaryless,
    events.Trim: Session._trim,
    events.Replay: Session._replay,
    events.Branch: Session._branch,
    events.TurnEnd: Session._turn_end,
    events.Failure: Session._failure,
    Facts: Session.learn,
}
