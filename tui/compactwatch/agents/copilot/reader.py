"""Copilot CLI's events as ours."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from compactwatch import events
from compactwatch.agents import chat
from compactwatch.agents.base import Reader
from compactwatch.agents.copilot.prompts import RepeatedPrompts
from compactwatch.agents.disk import instruction_on_disk
from compactwatch.agents.fields import (
    Record,
    count,
    decoded,
    mapping,
    mappings,
    nested,
    string,
    strings,
    text_of,
    when,
)
from compactwatch.events import (
    FEEDBACK,
    QUEUED,
    Activity,
    Event,
    Facts,
    Instruction,
    Kind,
    Message,
    Time,
    Trigger,
)
from compactwatch.text import plural

_TRIGGERS: dict[str, Trigger] = {"manual": "manual", "threshold": "auto", "context_limit_retry": "overflow"}
_CONVERSATION = ("", "conversation-agent", "conversation-user")
_SIZE_PARTS = ("systemTokens", "conversationTokens", "toolDefinitionsTokens")
_OPENING, _CLOSING = "<custom_instruction>\n", "</custom_instruction>"
_NO_USAGE = "This session logs no usage: the size is an estimate, and may leave out Copilot's tools."
_STARTED = "compaction started"
_REFUSED, _HUMAN = "denied-interactively-by-user", "human_response"
_ASKING = ("ask_user", "exit_plan_mode")
_FLEETING = ("sessionStart", "postToolUseFailure")  # a resumed session lacks what these said
_GUIDANCE = r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from postToolUse hooks:\n'
_ACTIVITIES = {
    "user.message": Activity.WORKING,
    "abort": Activity.IDLE,
    "session.error": Activity.IDLE,
    "session.resume": Activity.IDLE,
    "session.task_complete": Activity.IDLE,
    "session.shutdown": Activity.ENDED,
}


class CopilotReader(Reader):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path)
        self._root: Path | None = None
        self._usage: events.Usage | None = None  # logged before the reply that it belongs to
        self._logs_usage: bool | None = None
        self._started: Record | None = None  # the compaction under way
        self._prompts = RepeatedPrompts()
        self._count = 0
        self._built_in: Instruction | None = None
        self._custom: Instruction | None = None
        self._requests: set[str] = set()  # that wait for the operator
        self._fleeting: list[str] = []  # Nodes of hook output since the last compaction

    def read(self, record: Record) -> list[Event]:
        kind, data, id = string(record.get("type")), mapping(record.get("data")), string(record.get("id"))
        recorded: list[Event] = []
        if kind in ("permission.requested", "permission.completed"):  # a subagent's wait for the operator too
            recorded += self._waiting(data.get("requestId"), kind == "permission.requested")
        if not (record.get("agentId") or data.get("parentToolCallId")):  # a subagent has its own context
            if kind in _ACTIVITIES:
                self._requests.clear()
                recorded.append(_ACTIVITIES[kind])
            recorded += self._event(kind, data, when(record.get("timestamp")))
        return (
            [*recorded, events.Node(id)] if id and (recorded or kind == "session.usage_record") else recorded
        )

    def _event(self, kind: str, data: Record, time: Time) -> Iterable[Event]:
        if kind == "assistant.message":
            return self._reply(data, time)
        if kind == "tool.execution_complete":
            return self._result(data, time)
        if kind == "session.usage_record":
            return self._usage_record(mapping(data.get("usage")))
        if kind == "tool.execution_start" and data.get("toolName") in _ASKING:
            return self._waiting(data.get("toolCallId"), True)
        if kind.startswith(("assistant.", "tool.")):
            return ()
        if kind.startswith("session."):
            return self._session(kind.removeprefix("session."), data, time)
        return self._input(kind, data, time)

    def _input(self, kind: str, data: Record, time: Time) -> Iterator[Event]:
        if kind == "user.message":
            yield from self._prompt(data, time)
        elif kind == "abort":
            yield events.TurnEnd(interrupted=True)
        elif kind == "system.message":
            yield from self._system_message(data)
        elif kind == "system.notification":
            yield from self._notification(data, time)
        elif kind == "hook.end" and (added := string(nested(data, "output", "additionalContext"))):
            if data.get("hookType") in _FLEETING:
                self._fleeting.append(node := f"hook {string(data.get('hookInvocationId'))}")
                yield events.Node(node)
            if data.get("hookType") in (*_FLEETING, "userPromptSubmitted", "postToolUse"):
                yield Message(Kind.INJECTED, added, "hook", time=time)
        elif kind == "skill.invoked":
            yield chat.skill(data.get("name"), string(data.get("content")), "unsure")
        elif kind == "permission.completed" and nested(data, "result", "kind") == _REFUSED:
            if data.get("decisionSource") in (None, _HUMAN):
                yield from _feedback(nested(data, "result", "feedback"), time)
        elif kind == "human_response.recorded" and data.get("actor") == _HUMAN:
            yield from _answers(mapping(data.get("response")), time)

    def _waiting(self, request: object, opened: bool) -> list[Event]:
        (self._requests.add if opened else self._requests.discard)(string(request))
        return [Activity.NEEDS_YOU if self._requests else Activity.WORKING]

    def _result(self, data: Record, time: Time) -> list[Event]:
        text = text_of(nested(data, "result", "content")) or string(nested(data, "error", "message"))
        text = re.split(_GUIDANCE, text)[0]  # the hook's own record has the rest
        result = chat.result(data.get("toolCallId"), text, data.get("success") is False, time)
        return [result, *self._waiting(result.call, False)] if self._requests else [result]

    def _session(self, kind: str, data: Record, time: Time) -> Iterator[Event]:
        if kind == "start":
            id, version = string(data.get("sessionId")), string(data.get("copilotVersion"))
            yield Facts(id=id or None, version=version or None)
            yield self._moved(mapping(data.get("context")))
            yield from self._learn(data.get("selectedModel"))
        elif kind in ("resume", "context_changed"):
            yield self._moved(mapping(data.get("context", data)))
            if kind == "resume" and self._fleeting:
                yield events.Trim("Hook output was dropped on resuming", nodes=tuple(self._fleeting))
                self._fleeting.clear()
        elif kind in ("model_change", "auto_mode_resolved"):
            model = string(data.get("newModel") or data.get("chosenModel"))
            if model and model != self._told.model:  # the window that was stated was the earlier model's
                yield from self.if_new(Facts(model=model, limit=0))
        elif kind == "compaction_start":
            self._started = data
            yield events.Node(_STARTED)
            yield from self._learn(limit=data.get("tokenLimit"))
        elif kind == "compaction_complete":
            yield from self._learn(limit=data.get("tokenLimit"))
            yield from self._compaction(data, time)
        elif kind == "truncation" and (removed := count(data.get("messagesRemovedDuringTruncation"))):
            self._prompts.forget()
            yield events.Trim(f"{plural(removed, 'old message')} dropped with no summary", messages=True)
        elif kind == "context_cleared":
            self._prompts = RepeatedPrompts()
            yield events.Branch(None)
            yield from filter(None, (self._built_in, self._custom))
        elif kind == "error":
            yield Message(Kind.NOTICE, string(data.get("message")), "error", time=time)

    def _moved(self, context: Record) -> Facts:
        cwd = string(context.get("cwd"))
        self._root = Path(root) if (root := string(context.get("gitRoot")) or cwd) else self._root
        return Facts(cwd=cwd or None, branch=string(context.get("branch")) or None)

    def _learn(self, model: object = None, limit: object = None) -> list[Event]:
        return self.if_new(Facts(model=string(model) or None, limit=count(limit) or None))

    def _prompt(self, data: Record, time: Time) -> Iterator[Event]:
        text, source = string(data.get("content")), string(data.get("source"))
        self._count += 1
        self._prompts.add(node := f"prompt {self._count}", len(text))
        if data.get("isAutopilotContinuation") or source not in ("", "user"):
            yield Message(Kind.INJECTED, text, source or "autopilot", time=time)
        elif text.strip():
            yield events.Node(node)
            yield from chat.prompt(text, time, QUEUED if data.get("delivery") == "steering" else "")

    def _usage_record(self, usage: Record) -> Iterator[Event]:
        if string(usage.get("interactionType")) not in _CONVERSATION or usage.get("parentToolCallId"):
            return
        yield from self._learn(usage.get("model"), usage.get("maxPromptTokens"))
        if tokens := count(usage.get("inputTokens")):
            if self._logs_usage is False:
                yield Facts(caveat="")
            self._logs_usage = True
            self._usage = events.Usage(tokens, count(usage.get("outputTokens")))

    def _reply(self, data: Record, time: Time) -> Iterator[Event]:
        yield from self._learn(data.get("model"))
        if thinking := string(data.get("reasoningText")):
            yield Message(Kind.THINKING, thinking, time=time)
        yield from chat.reply(data.get("content"), time)
        calls = mappings(data.get("toolRequests"))
        for call in calls:
            yield chat.call(call.get("name"), call.get("toolCallId"), decoded(call.get("arguments")), time)
        yield Activity.WORKING if calls else Activity.IDLE
        if self._usage:
            yield self._usage
            self._usage = None
            if not calls:
                yield events.TurnEnd()
        elif self._logs_usage is None:
            self._logs_usage = False
            yield Facts(caveat=_NO_USAGE)

    def _compaction(self, data: Record, time: Time) -> Iterator[Event]:
        started, self._started = self._started, None
        if data.get("success") is not True or data.get("outcome") not in (None, "applied"):
            names = ("error", "failureReason", "outcomeReason", "outcome")
            yield events.Failure(
                next(filter(None, (string(data.get(name)) for name in names)), "no reason was given")
            )
            return
        self._fleeting.clear()
        cause = string(data.get("trigger") or mapping(started).get("trigger"))
        summary = string(data.get("summaryContent"))
        whole = data.get("tokenAccountingBasis") == "local_full_context_estimate"  # else the conversation's
        before = count(data.get("preCompactionTokens")) if whole else _size(mapping(started))
        left = count(data.get("conversationTokens")) or count(data.get("postCompactionTokens"))
        keep, all_kept = self._prompts.repeated(summary, left)
        yield events.Compaction(
            time,
            _TRIGGERS.get(cause, "unknown"),
            before or None,
            None if self._logs_usage else _size(data) or None,
            keep,
            keep_from="" if started is None else _STARTED,  # the agent works on while the summary is written
            keep_unknown=not all_kept,
        )
        yield Message(Kind.SUMMARY, summary, time=time)

    def _system_message(self, data: Record) -> Iterator[Event]:
        """Every request has the system prompt, which is logged again whenever any of it changes."""
        text = string(data.get("content"))
        if data.get("role") == "developer":
            yield Instruction("system", "developer message", text, "unsure")
            return
        before, _, rest = text.partition(_OPENING)
        custom, _, after = rest.rpartition(_CLOSING)
        custom = custom.replace(_OPENING, "").replace(_CLOSING, "")
        if self._built_in is None:
            self._built_in = Instruction("system", "built-in prompt", before + after, "always", builtin=True)
            yield self._built_in
        if custom != (self._custom.text if self._custom else ""):
            self._custom = Instruction("file", "custom instructions", custom, "always", replaces=True)
            yield self._custom

    def _notification(self, data: Record, time: Time) -> Iterator[Event]:
        details = mapping(data.get("kind"))
        yield Message(Kind.INJECTED, string(data.get("content")), "notification", time=time)
        if details.get("type") == "instruction_discovered" and self.path and self._root:
            file = self._root / string(details.get("sourcePath"))
            if file.suffix == ".md" and (found := instruction_on_disk(file, "never")):
                yield found


def _feedback(text: object, time: Time) -> list[Message]:
    return [Message(Kind.USER, typed, FEEDBACK, time=time)] if (typed := string(text).strip()) else []


def _answers(response: Record, time: Time) -> Iterator[Message]:
    """A response is to a plan, to one question, or to a form."""
    yield from _feedback(response.get("feedback"), time)
    yield from chat.answers(response.get("question"), response.get("answer"), response.get("choices"), time)
    for name, given in mapping(response.get("content")).items():
        field = mapping(nested(response, "requestedSchema", "properties", name))
        choices = mapping(field.get("items")) or field
        titled = mappings(choices.get("oneOf") or choices.get("anyOf"))
        offered = [*strings(choices.get("enum")), *(each.get("const") for each in titled)]
        yield from chat.answers(response.get("message"), given, [*offered, field.get("default")], time)


def _size(data: Record) -> int:
    """Copilot's own estimate of the whole context."""
    parts = [count(data.get(name)) for name in _SIZE_PARTS]
    return count(data.get("currentTokens")) or (sum(parts) if parts[0] else 0)


READER = CopilotReader
