"""Gemini CLI's change log as events.

A message is written again whenever it changes, and a compaction has no record of its own: the chat restarts,
and the summary and the kept messages are written as if they were new.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from compactwatch import events
from compactwatch.agents.base import Reader
from compactwatch.agents.disk import on_disk, project_folders, with_imports
from compactwatch.agents.fields import Record, mapping, mappings, string, strings, when
from compactwatch.agents.gemini import instructions, parts, settings
from compactwatch.agents.gemini.history import History
from compactwatch.agents.gemini.reply import Reply
from compactwatch.events import QUEUED, Activity, Event, Facts, Instruction, Kind, Message, Time

_CAVEAT = "Gemini CLI doesn't log its system prompt; the global GEMINI.md, if shown, was read from disk."
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_STEERING = "User steering update:\n<user_input>"
_MASKED = "<tool_output_masked>"
_AUTOMATIC = "Context compressed from"  # after /compress the notice is empty
_CANCELLED = "Request cancelled"
_FAILURES = ("Failed to compress", "Nothing to compress")


class GeminiReader(Reader):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path)
        self._fresh = True
        self._subagent = False
        self._threshold = 0.0
        self._history = History()
        self._context: dict[str, Instruction] = {}
        self._restarted = False  # and no message has come since
        self._first: tuple[str, str] | None = None  # id and text of a prompt that may yet prove a summary
        self._copying = False  # the messages that a compaction kept
        self._awaits_cause = False
        self._reply = Reply()

    def needs_history(self, record: Record) -> bool:
        removes = mapping(record.get("$patch")).get("removeIds") or "messages" in mapping(record.get("$set"))
        return bool(removes) or "$rewindTo" in record

    def read(self, record: Record) -> Iterable[Event]:
        if self._fresh:
            self._fresh = False
            if self.path is None:
                return [*self.read(record), *_other_readings(record)]
        if "$set" in record:
            changes = mapping(record["$set"])
            found = list(self._set(changes)) if "summary" in changes or "messages" in changes else []
            self._restarted, self._copying = "sessionId" in changes, False
            return found
        if "$patch" in record:
            return self._patch(mapping(record["$patch"]))
        if "$rewindTo" in record:
            self._restarted = self._copying = False
            return [*self._history.rewind(string(record["$rewindTo"])), Activity.IDLE]
        return self._header(record) if "sessionId" in record else self._message(record)

    def _header(self, header: Record) -> Iterator[Event]:
        self._restarted, self._subagent = True, header.get("kind") == "subagent"
        cwd = settings.project_of(self.path) if self.path else None
        id, title = string(header.get("sessionId")) or None, string(header.get("summary")) or None
        yield Facts(id=id, cwd=cwd, title=title, subagent=self._subagent, caveat=_CAVEAT)
        if here := project_folders(cwd):
            homes = here[-1] / ".gemini", settings.folder()
            self._threshold = settings.share(settings.setting(homes, "model", "compressionThreshold"))
            names = settings.file_names(settings.setting(homes, "context", "fileName"))
            yield from on_disk(with_imports(settings.folder() / name for name in [*names, "GEMINI.md"]))
        if "messages" in header:
            yield from self._set({"messages": header["messages"]})
            self._restarted = self._copying = False

    def _set(self, changes: Record) -> Iterator[Event]:
        if title := string(changes.get("summary")):
            yield Facts(title=title)
        if type(changes.get("messages")) is list:
            messages = mappings(changes["messages"])
            known = set(self._history.held)
            for message in messages:
                if (id := string(message.get("id"))) not in known or _is_context(message):
                    yield from self._message(message, alone=False)
                known.discard(id)
            yield from self._history.remove(known)

    def _patch(self, patch: Record) -> Iterator[Event]:
        masked = []
        for update in mappings(patch.get("updates")):
            content = parts.of(update.get("content"))
            if _is_context(update):
                yield from self._session_context(parts.text(content))
            masked += [each.call for each in parts.results(content, None) if _MASKED in each.text[:100]]
        yield from self._history.remove(set(strings(patch.get("removeIds"))))
        if masked:
            yield events.Trim("Old tool output masked", tuple(masked))
        self._restarted = self._copying = False

    def _session_context(self, text: str) -> Iterator[Event]:
        if not self._context and not (self.path and settings.project_of(self.path)):
            yield Facts(cwd=instructions.workspace(text))
        now = {each.name: each for each in instructions.in_session_context(text)}
        yield from (each._replace(text="") for name, each in self._context.items() if name not in now)
        yield from (each for name, each in now.items() if each != self._context.get(name))
        self._context = now

    def _message(self, message: Record, alone: bool = True) -> list[Event]:
        kind, id, time = message.get("type"), string(message.get("id")), when(message.get("timestamp"))
        if kind == "gemini" and id == self._reply.id and id in self._history.held:
            return self._replied(message, time)
        content = parts.of(message.get("content"))
        words = parts.text(content)
        if kind in ("info", "error", "warning"):
            return list(self._notice(words, kind == "error", time))
        if kind == "user" and words.startswith(instructions.SESSION_CONTEXT):
            return list(self._session_context(words))
        if kind not in ("user", "gemini") or id in self._history.held:
            return []
        found = self._new(message, id, content, words, time)
        if id:
            compacts = bool(words) and events.Compaction in map(type, found)
            typed = kind == "user" and words and any(map(_may_give_rules, found))
            self._history.add(id, words if typed or compacts else "", alone and not compacts)
            found.append(events.Node(id))
        return found

    def _new(self, message: Record, id: str, content: list[Record], words: str, time: Time) -> list[Event]:
        restarted, self._restarted = self._restarted, False
        first, self._first = self._first, None
        by_user = message.get("type") == "user"
        if by_user and not words and not (restarted or self._copying):  # the commonest, by far
            return self._reply.results(content, time)
        if by_user and restarted and parts.is_snapshot(words):
            return self._compaction(Message(Kind.SUMMARY, words, time=time))
        if first and words == _ACKNOWLEDGEMENT and "model" not in message:  # it was a summary after all
            summary = Message(Kind.SUMMARY, first[1], time=time, held=True)
            return [events.Branch(first[0], before=True), *self._compaction(summary)]
        if self._copying and not message.get("tokens"):
            return [*_copies(message)]
        if by_user:
            unannounced = parts.is_snapshot(words) and not self._history.holds(words)
            self._first = (id, words) if restarted or unannounced else None
            found = self._reply.results(content, time)
            return [*found, *self._from_user(message, content, time)] if words else found
        if "model" not in message and "tokens" not in message:  # not a reply: Gemini CLI wrote it
            return [*_copies(message)]
        self._reply = Reply(id)
        self._copying = self._awaits_cause = False
        return self._replied(message, time)

    def _compaction(self, summary: Message) -> list[Event]:
        self._history = History()
        self._copying = self._awaits_cause = True
        self._reply = Reply()
        return [events.Compaction(summary.time), summary]

    def _from_user(self, message: Record, content: list[Record], time: Time) -> Iterator[Event]:
        for each in _prompt(message, content, time):
            if isinstance(each, Message) and each.kind is Kind.USER:
                self._awaits_cause = False
                summary_again = parts.is_snapshot(each.text) and self._history.holds(each.text)
                if self._subagent or summary_again:
                    each = _untyped(each)
                else:
                    yield Activity.WORKING
            yield each

    def _replied(self, message: Record, time: Time) -> list[Event]:
        model = string(message.get("model"))
        facts = Facts(model=model, auto_compact_at=int(self._threshold * settings.window(model)) or None)
        return (self.if_new(facts) if model else []) + self._reply.news(message, time)

    def _notice(self, words: str, failed: bool, time: Time) -> Iterator[Event]:
        if failed or words.startswith(_CANCELLED):
            yield from (Activity.IDLE,) if failed else (events.TurnEnd(interrupted=True), Activity.IDLE)
        if self._awaits_cause and not failed and (not words or words.startswith(_AUTOMATIC)):
            self._awaits_cause = False
            yield events.Cause("auto" if words else "manual")
        elif words.startswith(_FAILURES):
            yield events.Failure(words)
        elif words.strip():
            yield Message(Kind.NOTICE, words, "error" if failed else "", time=time)


def _is_context(message: Record) -> bool:
    return parts.text(parts.of(message.get("content"))[:1]).startswith(instructions.SESSION_CONTEXT)


def _may_give_rules(event: Event) -> bool:
    kinds = Kind.USER, Kind.RETAINED, Kind.SUMMARY
    return isinstance(event, Message) and event.kind in kinds and event.label != "result"


def _prompt(message: Record, content: list[Record], time: Time) -> Iterator[Message | events.Attached]:
    rest = []
    for part in content:
        words = string(part.get("text"))
        if words.startswith(_STEERING):
            hint = words.removeprefix(_STEERING).rpartition("</user_input>")[0].strip()
            yield Message(Kind.USER, hint, QUEUED, time=time)
        else:
            rest.append(part)
    for each in parts.prompt(rest, parts.text(parts.of(message.get("displayContent"))), time):
        with_result = any("functionResponse" in part for part in rest)
        yield _untyped(each) if isinstance(each, Message) and each.kind is Kind.USER and with_result else each


def _untyped(prompt: Message) -> Message:
    return prompt._replace(kind=Kind.INJECTED, label="note")


def _copies(message: Record) -> Iterator[Message]:
    role = "user" if message.get("type") == "user" else "assistant"
    return parts.retained(parts.of(message.get("content")), role, when(message.get("timestamp")))


def _other_readings(record: Record) -> Iterator[Message]:
    """A message doesn't say whether it is a prompt, a summary or a copy; to read it again, we offer each."""
    listed = mappings(mapping(record.get("$set")).get("messages") or record.get("messages"))
    for message in listed or [record]:
        content, time = parts.of(message.get("content")), when(message.get("timestamp"))
        yield from _copies(message)
        if message.get("type") == "user":
            yield Message(Kind.SUMMARY, parts.text(content), time=time)
            for each in _prompt(message, content, time):
                if isinstance(each, Message):
                    yield from (each, _untyped(each))


READER = GeminiReader
