"""`compactwatch hook AGENT`: the agent's JSON on stdin, our reply on stdout.

This runs on every tool call. A harmless call never opens the session, and the imports that would do so
wait until they are needed.
"""

import json
import re
import sys
from typing import TYPE_CHECKING

from compactwatch import agents
from compactwatch.agents.dialect import Dialect, Json, Role
from compactwatch.config.lookup import config_texts
from compactwatch.destructive import Danger, classify
from compactwatch.hooks.memory import DUE, Memory

if TYPE_CHECKING:
    from compactwatch.hooks.hook_run import HookRun

_FAULT = 1  # the agents take 2 for a refusal


def main(agent: str) -> int:
    dialect = agents.dialect_of(agent)
    if dialect is None:
        print(f"compactwatch: {agents.no_hooks_for(agent)}", file=sys.stderr)
        return _FAULT
    payload: Json = {}
    try:
        payload = _received()
        dialect = (borrower := dialect.borrower(payload)) or dialect
        reply = _reply(dialect, payload)
        if not borrower and dialect.role(payload):  # only a hook that did its work earns the tick
            Memory(dialect, payload).note_run()
    except Exception as error:  # no fault of ours may stop the agent
        from compactwatch.hooks.faults import after_fault

        reply = after_fault(dialect, payload, error)
    text = (reply if isinstance(reply, str) else json.dumps(reply)) if reply else dialect.silence
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return 0


def _received() -> Json:
    payload = json.loads(sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    return payload


def _reply(dialect: Dialect, payload: Json) -> Json | str | None:
    role = dialect.role(payload)
    if role is None:
        return None
    if role is Role.PROMPTED:
        from compactwatch.session import given_file

        given_file.write(given_file.record_path(dialect.name, dialect.session_id(payload)))
        return None
    if role is Role.CALL and (reply := _check_call(dialect, payload)) is not None:
        return reply
    if role not in (Role.CALL, Role.MAYBE_COMPACTED, Role.RESULT):
        return _remind(dialect, payload, role)
    if role is Role.CALL and not dialect.writes_summary_late:
        return None
    if role is not Role.RESULT and _is_due(dialect, payload):
        return _remind(dialect, payload, Role.MAYBE_COMPACTED)
    output = dialect.failure(payload)
    has_failed = output and (dialect.tells_failure or Memory(dialect, payload).knows_error_in(output))
    return _remind(dialect, payload, Role.RESULT) if has_failed else None


def _is_due(dialect: Dialect, payload: Json) -> bool:
    """Whether a compaction may have left something to say."""
    memory = Memory(dialect, payload)
    if dialect.summary_mark:
        return memory.session_gained(dialect.summary_mark)
    return not payload.get("agent_id") and memory.take(DUE) is not None


def _check_call(dialect: Dialect, payload: Json) -> Json | None:
    """None for a harmless call."""
    if not (danger := _danger_of(*dialect.call(payload), dialect.cwd(payload))):
        return None
    from compactwatch.hooks.guard import decide
    from compactwatch.hooks.hook_run import HookRun

    run = HookRun(dialect, payload)
    return _with_problems(run, decide(run, danger))


def _danger_of(tool: str, arguments: object, cwd: str) -> Danger | None:
    """None for a harmless call. Exemptions are left to the guard, since a rule may override them."""
    candidates = [each for text in config_texts(cwd) for each in _possible_patterns(text)]
    danger = classify(tool, arguments, cwd=cwd, patterns=candidates)
    if not (danger and candidates):
        return danger
    from compactwatch.hooks.settings import settings_for  # takes as long as three Python starts

    return classify(tool, arguments, cwd=cwd, patterns=settings_for(cwd).guard_patterns)


def _possible_patterns(config: str) -> list[str]:
    """Every pattern of a config file, and more: whatever stands between two quotes after the key."""
    rest = config.replace("\0", "").lower().partition("patterns")[2]  # NULs: UTF-16
    if "\\" in rest or "\ufffd" in rest:
        return ["*"]  # only the parser can tell what these stand for
    return [each for quote in "\"'" for each in rest.split(quote)[1:-1] if re.search(r"[\w*]", each)]


def _remind(dialect: Dialect, payload: Json, role: Role) -> Json | str:
    from compactwatch.hooks import reminders
    from compactwatch.hooks.hook_run import HookRun
    from compactwatch.inert import inert

    run = HookRun(dialect, payload)
    words = inert(reminders.words_for(run, role))
    reply = _with_problems(run, dialect.tell_model(payload["hook_event_name"], words) if words else {})
    return words if role is Role.COMPACTING and dialect.steers_in_plain_text else reply


def _with_problems(run: "HookRun", reply: Json) -> Json:
    if not (problems := run.problems()):
        return reply
    print(problems, file=sys.stderr)
    return run.dialect.tell_user(problems) | reply
