"""Write a session that is dense in rules and compactions: make_dense_session.py AGENT COMPACTIONS OUT

Each cycle has about 1 MB, 20 prompts and 5 new rules. A summary quotes most of its cycle's prompts and
some of the newest rules. All text is made here, and the same arguments give the same bytes.
With --few-rules there are 7 rules in all, and a cycle is as long as in make_session.py.
"""

import argparse
import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CWD = "/home/dev/shop"
TURNS, CALLS, RULES = 20, 6, 5  # turns in a cycle, calls in a turn, new rules in a cycle
FEW_RULES, MORE_CALLS = 7, 15

AREAS = """billing auth search export cart invoice ledger profile upload webhook scheduler mailer gateway
    report audit session tenant catalog pricing shipping refund payroll inventory checkout
    analytics""".split()  # noqa: SIM905
PARTS = """module schema config migrations fixtures lockfile handlers tests client cache queue dashboard index
    snapshots bucket""".split()  # noqa: SIM905
# What the talk is about when it is not about the subject of a rule.
OTHER_AREAS = """avatar banner calendar chart comment cookie cursor draft editor filter footer gallery header
    locale map menu modal pager picker preview rating sidebar sitemap slider theme toast""".split()  # noqa: SIM905
OTHER_PARTS = "adapter builder loader parser reducer renderer resolver selector widget wrapper".split()  # noqa: SIM905
ON_SUBJECT = 0.02  # of the things named in prompts, replies and summaries
RULE_FORMS = [
    "Never edit the {0} {1} without asking me.",
    "Always run the {0} {1} checks before you commit.",
    "From now on don't touch the {0} {1}.",
    "Never delete the {0} {1} on staging.",
    "Always document changes to the {0} {1} in CHANGELOG.md.",
    "Do not rename anything in the {0} {1}, ever.",
    "Whenever you change the {0} {1}, update the docs.",
    "Never push {0} {1} changes to main.",
]
PROMPT_FORMS = [
    "the {0} {1} is slow again since we moved the {2} {3}, can you find out why?",
    "no, that's the wrong place. the {0} {1} was fine, I meant the {2} {3}",
    "ok, commit this",
    "hmm, I don't think the {0} {1} needs that, the {2} {3} is read at startup",
    "actually let's split the {0} {1} first, and then look at the {2} {3} again",
    "why does the {0} {1} fail when the {2} {3} is empty? it worked on ticket {4}",
    "for context, the {0} team owns the {2} {3} and they deploy it on Thursdays",
    "this is what I get now:\n\n```\nKeyError: '{0}'\n  at {2}/{3}.py:{4}\n```\n\nany idea?",
]
REPORT_FORMS = [
    "The {0} {1} now reads its settings from the {2} {3}, so the old helper was removed.",
    "A failure in the {0} {1} came from a stale entry in the {2} {3}, and is fixed in `{0}/{1}.py`.",
    "The {0} {1} must be loaded before the {2} {3}, or the first request times out after {4} ms.",
    "Added {4} cases for the {0} {1}; those for the {2} {3} are not written yet.",
    "Moved the retry logic out of the {0} {1}, because only the {2} {3} uses it.",
]
COMMANDS = ["pytest -q tests/{0}", "git diff --stat", "grep -rn {1} src/{0}", "sed -n 1,200p src/{0}/{1}.py"]


class Writer:
    """The story, which subclasses write in their agent's records."""

    def __init__(self, few_rules: bool = False) -> None:
        self.random = random.Random(1)
        self.records: list[Json] = []
        self.tokens = 20_000
        self._time = datetime(2026, 6, 1, tzinfo=UTC)
        self._unsaid = [form.format(*names) for form, *names in product(RULE_FORMS, AREAS, PARTS)]
        self.random.shuffle(self._unsaid)
        self._unsaid = self._unsaid[:FEW_RULES] if few_rules else self._unsaid
        self._calls = MORE_CALLS if few_rules else CALLS
        self._said: list[str] = []

    def story(self, compactions: int) -> Iterator[Json]:
        self.begin()
        for cycle in range(compactions + 1):
            prompts = [self._turn(turn < RULES) for turn in range(TURNS if cycle < compactions else RULES)]
            if cycle < compactions:
                self.compact(self._summary(prompts))
                self.tokens = 20_000
            yield from self.records
            self.records.clear()

    def _turn(self, gives_rule: bool) -> str:
        prompt = self._fill(PROMPT_FORMS)
        if gives_rule and self._unsaid:
            self._said.append(self._unsaid.pop())
            prompt += f"\n\n{self._said[-1]}"
        self.prompt(prompt)
        for _ in range(self._calls):
            self.tokens += 1100 * CALLS // self._calls
            code = (self._fill(["    {0}_{1} = load({2}.{3}, limit={4})"]) for _ in range(8))
            output = "\n".join([*code] * self.random.choice((1, 2, 4, 20)))
            self.call(self._fill(COMMANDS), output)
        self.reply(" ".join(self._fill(REPORT_FORMS) for _ in range(4)))
        return prompt

    def _summary(self, prompts: list[str]) -> str:
        work = (self._fill(REPORT_FORMS) for _ in range(70))
        quoted = (f'"{" ".join(each.split())}"' for each in prompts[RULES:] if self.random.random() < 0.85)
        rules = (each for each in self._said[-15:] if self.random.random() < 0.6)
        sections = {"Work so far": work, "All user messages": quoted, "User constraints": rules}
        return "\n\n".join("\n- ".join([f"{title}:", *lines]) for title, lines in sections.items())

    def _fill(self, forms: list[str]) -> str:
        names = *self._thing(), *self._thing(), self.random.randrange(10, 999)
        return self.random.choice(forms).format(*names)

    def _thing(self) -> tuple[str, str]:
        areas, parts = (AREAS, PARTS) if self.random.random() < ON_SUBJECT else (OTHER_AREAS, OTHER_PARTS)
        return self.random.choice(areas), self.random.choice(parts)

    def id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def now(self) -> str:
        self._time += timedelta(seconds=3)
        return self._time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def begin(self) -> None: ...
    def prompt(self, text: str) -> None: ...
    def call(self, command: str, output: str) -> None: ...
    def reply(self, text: str) -> None: ...
    def compact(self, summary: str) -> None: ...


class ClaudeCode(Writer):
    def begin(self) -> None:
        self._common = {"isSidechain": False, "cwd": CWD, "sessionId": self.id(), "version": "2.1.39"}
        self._last: str | None = None

    def _add(self, type: str, **fields: Any) -> None:
        parent, self._last = self._last, self.id()
        own = {"type": type, "uuid": self._last, "timestamp": self.now()}
        self.records.append({"parentUuid": parent} | self._common | own | fields)

    def _assistant(self, block: Json, stop: str) -> None:
        usage = {"input_tokens": 3, "cache_read_input_tokens": self.tokens, "output_tokens": 50}
        about = {"id": self.id(), "role": "assistant", "model": "claude-opus-4-6", "stop_reason": stop}
        self._add("assistant", message=about | {"content": [block], "usage": usage})

    def prompt(self, text: str) -> None:
        self._add("user", message={"role": "user", "content": text})

    def call(self, command: str, output: str) -> None:
        id = self.id()
        self._assistant(
            {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}, "tool_use"
        )
        content = [{"type": "tool_result", "tool_use_id": id, "content": output}]
        self._add("user", message={"role": "user", "content": content}, toolUseResult={"stdout": output})

    def reply(self, text: str) -> None:
        self._assistant({"type": "text", "text": text}, "end_turn")

    def compact(self, summary: str) -> None:
        details = {"trigger": "auto", "preTokens": self.tokens}
        self._add("system", subtype="compact_boundary", parentUuid=None, compactMetadata=details)
        self._add("user", isCompactSummary=True, message={"role": "user", "content": summary})


class Codex(Writer):
    def begin(self) -> None:
        self._prompts: list[str] = []
        self._add("session_meta", id=self.id(), cwd=CWD, cli_version="0.104.0", originator="codex_cli_rs")

    def _add(self, record: str, /, **payload: Any) -> None:
        self.records.append({"timestamp": self.now(), "type": record, "payload": payload})

    def _count(self) -> None:
        usage = {"input_tokens": self.tokens, "output_tokens": 50, "total_tokens": self.tokens + 50}
        info = {"total_token_usage": usage, "last_token_usage": usage, "model_context_window": 258_400}
        self._add("event_msg", type="token_count", info=info)

    @staticmethod
    def _user(text: str) -> Json:
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}

    def prompt(self, text: str) -> None:
        self._prompts.append(text)
        self._add("response_item", **self._user(text))
        self._add("event_msg", type="user_message", message=text)

    def call(self, command: str, output: str) -> None:
        id, arguments = self.id(), json.dumps({"cmd": command})
        self._add("turn_context", cwd=CWD, model="gpt-5.3-codex")
        self._add("response_item", type="reasoning", summary=[], encrypted_content=self.id() * 40)
        self._add("response_item", type="function_call", name="exec_command", arguments=arguments, call_id=id)
        self._count()
        self._add("response_item", type="function_call_output", call_id=id, output=output)

    def reply(self, text: str) -> None:
        self._add(
            "response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}]
        )
        self._count()

    def compact(self, summary: str) -> None:
        summary = f"Another language model started to solve this problem.\n{summary}"
        self._add(
            "compacted",
            message=summary,
            replacement_history=[*map(self._user, [*self._prompts[-300:], summary])],
        )


class Pi(Writer):
    def begin(self) -> None:
        self._ids: list[str] = []
        self.records.append(
            {"type": "session", "version": 3, "id": self.id(), "timestamp": self.now(), "cwd": CWD}
        )

    def _add(self, type: str, **fields: Any) -> None:
        parent = self._ids[-1] if self._ids else None
        self._ids.append(self.id()[-12:])
        self.records.append(
            {"type": type, "id": self._ids[-1], "parentId": parent, "timestamp": self.now()} | fields
        )

    def _assistant(self, block: Json, stop: str) -> None:
        usage = {
            "input": 3,
            "cacheRead": self.tokens,
            "cacheWrite": 0,
            "output": 50,
            "totalTokens": self.tokens + 53,
        }
        about = {"role": "assistant", "provider": "anthropic", "model": "claude-opus-4-5", "stopReason": stop}
        self._add("message", message=about | {"content": [block], "usage": usage})

    def prompt(self, text: str) -> None:
        self._add("message", message={"role": "user", "content": [{"type": "text", "text": text}]})

    def call(self, command: str, output: str) -> None:
        id = self.id()
        self._assistant(
            {"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": command}}, "toolUse"
        )
        result = {"role": "toolResult", "toolCallId": id, "toolName": "bash", "isError": False}
        self._add("message", message=result | {"content": [{"type": "text", "text": output}]})

    def reply(self, text: str) -> None:
        self._assistant({"type": "text", "text": text}, "stop")

    def compact(self, summary: str) -> None:
        self._add("compaction", summary=summary, firstKeptEntryId=self._ids[-28], tokensBefore=self.tokens)


class Gemini(Writer):
    def begin(self) -> None:
        self._live: list[Json] = []
        self._session = self.id()
        self.records.append(
            {"sessionId": self._session, "projectHash": "0" * 64, "startTime": self.now(), "kind": "main"}
        )

    def _add(self, **fields: Any) -> Json:
        self._live.append(fields | {"id": self.id(), "timestamp": self.now()})
        self.records += [self._live[-1], {"$set": {"lastUpdated": self.now()}}]
        return self._live[-1]

    def prompt(self, text: str) -> None:
        self._add(type="user", content=[{"text": text}])

    def call(self, command: str, output: str) -> None:
        id, name = self.id(), "run_shell_command"
        result = [{"functionResponse": {"id": id, "name": name, "response": {"output": output}}}]
        call = {"id": id, "name": name, "args": {"command": command}, "status": "success", "result": result}
        self.reply("")
        self._live[-1] = self._live[-1] | {"toolCalls": [call]}
        self.records.append(self._live[-1])
        self._add(type="user", content=result)

    def reply(self, text: str) -> None:
        tokens = {"input": self.tokens, "output": 50, "total": self.tokens + 50}
        self._add(type="gemini", content=text, thoughts=[], tokens=tokens, model="gemini-2.5-pro")

    def compact(self, summary: str) -> None:
        old, self._live = self._live, []
        self.records.append({"$set": {"sessionId": self._session}})
        snapshot = {"type": "user", "content": [{"text": f"<state_snapshot>\n{summary}\n</state_snapshot>"}]}
        thanks = {"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}
        for each in (snapshot, thanks, *old[-28:]):
            copy = {key: value for key, value in each.items() if key not in ("tokens", "model")}
            self._live.append(copy | {"id": self.id(), "timestamp": self.now()})
        self.records += self._live
        self.records.append({"$patch": {"removeIds": [each["id"] for each in old]}})
        self._add(type="info", content="Context compressed from 50% to 10%.")


class Qwen(ClaudeCode):
    def prompt(self, text: str) -> None:
        self._add("user", message={"role": "user", "parts": [{"text": text}]})

    def _assistant(self, block: Json, stop: str = "") -> None:
        usage = {"promptTokenCount": self.tokens, "candidatesTokenCount": 50}
        message = {"role": "model", "parts": [block]}
        self._add("assistant", model="qwen3-coder-plus", message=message, usageMetadata=usage)

    def call(self, command: str, output: str) -> None:
        call = {"id": self.id(), "name": "run_shell_command"}
        self._assistant({"functionCall": call | {"args": {"command": command}}})
        message = {"role": "user", "parts": [{"functionResponse": call | {"response": {"output": output}}}]}
        self._add(
            "tool_result", message=message, toolCallResult={"status": "success", "resultDisplay": output}
        )

    def reply(self, text: str) -> None:
        self._assistant({"text": text})

    def compact(self, summary: str) -> None:
        history = [{"role": "user", "parts": [{"text": summary}]}]
        payload = {
            "info": {"compressionStatus": 1, "triggerReason": "token_limit"},
            "compressedHistory": history,
        }
        self._add("system", subtype="chat_compression", systemPayload=payload)


class Copilot(Writer):
    def begin(self) -> None:
        self._last: str | None = None
        self._add("session.start", sessionId=self.id(), context={"cwd": CWD})

    def _add(self, type: str, /, **data: Any) -> None:
        parent, self._last = self._last, self.id()
        self.records.append(
            {"type": type, "data": data, "id": self._last, "timestamp": self.now(), "parentId": parent}
        )

    def prompt(self, text: str) -> None:
        self._add("user.message", content=text, transformedContent=text)

    def call(self, command: str, output: str) -> None:
        id, arguments = self.id(), {"command": command}
        self.reply("", toolRequests=[{"toolCallId": id, "name": "bash", "arguments": arguments}])
        self._add("tool.execution_start", toolCallId=id, toolName="bash", arguments=arguments)
        result = {"content": output, "detailedContent": output}
        self._add("tool.execution_complete", toolCallId=id, success=True, result=result)

    def reply(self, text: str, **more: Any) -> None:
        usage = {"model": "gpt-5", "inputTokens": self.tokens, "outputTokens": 50, "initiator": "agent"}
        self._add("session.usage_record", usage=usage | {"interactionType": "conversation-agent"})
        self._add("assistant.message", messageId=self.id(), model="gpt-5", content=text, **more)

    def compact(self, summary: str) -> None:
        self._add("session.compaction_start")
        self._add("session.compaction_complete", success=True, summaryContent=summary)


WRITERS = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "pi": Pi,
    "gemini": Gemini,
    "qwen": Qwen,
    "copilot": Copilot,
}


def write(agent: str, compactions: int, path: Path, few_rules: bool = False) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for record in WRITERS[agent](few_rules).story(compactions):
            print(json.dumps(record, separators=(",", ":")), file=file)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=WRITERS)
    parser.add_argument("compactions", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--few-rules", action="store_true")
    arguments = parser.parse_args()
    write(arguments.agent, arguments.compactions, arguments.out, arguments.few_rules)
