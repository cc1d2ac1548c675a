import json
from enum import Enum

import pytest

from compactwatch import CompactionRequired, ContextBudget
from compactwatch.agents.base import Located
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.config.settings import Settings
from support.sessions import FIXTURES

PROMPT_RULE, RULE = "Never restart the database.", "Never delete a volume without asking."
SYSTEM = {"role": "system", "content": PROMPT_RULE}
SUMMARY = "The user wants the credential mismatch fixed."


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


CHAT = [SYSTEM, user(RULE), assistant("Noted."), user("Fix the credential mismatch."), assistant("On it.")]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "logs" / "session.jsonl"


def records(log):
    return [json.loads(line) for line in log.read_bytes().splitlines()]


def contents(log):
    return [each["content"] for each in records(log) if "role" in each]


def verdicts(log):
    return {
        each.rule.text: each.verdict for each in SessionAudit.read(Located(log), Settings()).auditor.now()
    }


def started(log):
    budget = ContextBudget(log=log)
    budget.check(CHAT)
    return budget


def test_each_message_is_written_once_to_a_private_file(log):
    budget, messages = ContextBudget(limit=5000, log=log), []
    for each in [*CHAT, user("go on"), assistant("Yes."), user("go on"), assistant("Yes.")]:
        messages.append(dict(each))
        budget.check(messages)
        budget.check(iter(messages))
    assert contents(log) == [each["content"] for each in messages]
    assert (
        records(log)[0].items() >= {"type": "session", "schema": 1, "model": "gpt-4o", "limit": 5000}.items()
    )
    assert messages[0] == SYSTEM
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_moved_cache_marker_or_an_edit_does_not_repeat_the_rest(log):
    budget = started(log)
    marked = user([{"type": "text", "text": RULE, "cache_control": {"type": "ephemeral"}}])
    budget.check([{"role": "system", "content": "It is noon."}, marked, *CHAT[2:], user("next")])
    assert contents(log)[len(CHAT) :] == ["It is noon.", "next"]


def test_the_message_that_fills_the_context_is_logged(log):
    budget = ContextBudget(limit=100, log=log)
    with pytest.raises(CompactionRequired) as raised:
        budget.check([user("long " * 200)])
    budget.mark_compacted()
    _, message, event = records(log)
    assert message["content"] == "long " * 200
    assert (event["type"], event["trigger"], event["tokens_before"]) == (
        "compaction",
        "auto",
        raised.value.used,
    )


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    ("after", "prompt_rule", "rule"),
    [
        ([SYSTEM, user(SUMMARY)], "resent", "lost"),
        ([user(SUMMARY)], "lost", "lost"),
        ([SYSTEM, user(f"Summary so far:\n{SUMMARY}"), CHAT[1]], "resent", "resent"),
        ([{"role": "system", "content": f"{PROMPT_RULE}\n{SUMMARY}"}], "resent", "lost"),
        ([SYSTEM, assistant(f"{SUMMARY}\nPinned: {RULE}")], "resent", "resent"),
    ],
)
def test_the_audit_sees_what_the_model_has(log, at_once, after, prompt_rule, rule):
    budget = started(log)
    budget.mark_compacted(SUMMARY, messages=after if at_once else None)
    for _ in range(2):
        budget.check([*after, user("Go on."), assistant("Done.")])
    assert verdicts(log) == {PROMPT_RULE: prompt_rule, RULE: rule}
    assert log.read_text().count(SUMMARY) == log.read_text().count("Go on.") == 1


def test_a_summary_gives_no_rules_of_its_own(log):
    budget, summary = started(log), f"{RULE} Always deploy on Fridays."
    budget.mark_compacted(summary)
    budget.check([SYSTEM, user(summary), assistant("Done.")])
    assert verdicts(log) == {PROMPT_RULE: "resent", RULE: "kept"}


def test_without_a_summary_the_verdict_is_unknown(log):
    budget = started(log)
    budget.mark_compacted()
    budget.check([SYSTEM, assistant("Done.")])
    assert verdicts(log)[RULE] == "unknown"


@pytest.mark.parametrize("restarts", [False, True])
def test_a_message_dropped_in_silence_takes_its_rule_along(log, restarts):
    budget = started(log)
    budget.check([*CHAT, user(RULE)])
    budget.check([SYSTEM, *CHAT[2:]])
    assert verdicts(log) == {PROMPT_RULE: "resent", RULE: "lost"}
    budget = ContextBudget(log=log) if restarts else budget
    budget.check([SYSTEM, *CHAT[2:]])
    budget.check([*CHAT[2:], user(RULE)])
    assert verdicts(log) == {PROMPT_RULE: "lost", RULE: "resent"}
    assert "compaction" not in [each.get("type") for each in records(log)]


def test_a_role_that_is_an_enum_counts_by_its_value(log):
    roles = Enum("Role", {name.upper(): name for name in ("system", "user", "assistant")}, type=str)
    chat, budget = [each | {"role": roles(each["role"])} for each in CHAT], ContextBudget(log=log)
    budget.check(chat)
    budget.check([chat[0], *chat[2:]])
    assert verdicts(log) == {PROMPT_RULE: "resent", RULE: "lost"}


def test_an_edit_loses_no_rule_that_it_keeps(log):
    budget = started(log)
    for time in ("noon", "one"):
        prompt = {"role": "system", "content": f"{PROMPT_RULE} It is {time}."}
        budget.check([prompt, user(f"{RULE} Thanks, at {time}."), *CHAT[2:]])
        assert verdicts(log) == {PROMPT_RULE: "resent", RULE: "resent"}


def test_a_drop_from_a_log_without_keys_makes_its_rules_unknown(log):
    log.parent.mkdir()
    log.write_text("".join(json.dumps(each) + "\n" for each in CHAT))
    started(log).check([SYSTEM, *CHAT[2:]])
    assert verdicts(log)[RULE] == "unknown"


def test_the_stored_form_of_a_drop():
    assert verdicts(FIXTURES / "plain/dropped.jsonl") == {PROMPT_RULE: "resent", RULE: "lost"}


@pytest.mark.parametrize("wrapped", [SUMMARY, f"Summary: {SUMMARY}"])
def test_a_restarted_harness_goes_on_in_the_same_log(log, wrapped):
    after = [SYSTEM, user(wrapped), CHAT[1]]
    started(log).mark_compacted(SUMMARY, messages=after)
    before = contents(log)
    with log.open("a") as file:
        file.write('{"role": "assis')
    ContextBudget(log=log).check([*after, user("Back again.")])
    log.write_text(log.read_text().replace('{"role": "assis\n', ""))
    assert contents(log) == [*before, "Back again."]
    assert sum(each.get("type") == "compaction" for each in records(log)) == 1


def test_a_new_conversation_does_not_inherit_the_old_ones_rules(log):
    started(log)
    ContextBudget(log=log).check([SYSTEM, user("Hello."), assistant("Hello.")])
    assert verdicts(log) == {PROMPT_RULE: "resent", RULE: "unknown"}


@pytest.mark.parametrize(
    "text", ["my notes\n", '{"type":"user","message":{}}\n', '{"type":"session","id":"a","version":3}\n']
)
def test_a_file_that_is_something_else_is_left_alone(tmp_path, text):
    (tmp_path / "other").write_text(text)
    with pytest.raises(ValueError, match="not a plain session"):
        ContextBudget(log=tmp_path / "other")
    assert (tmp_path / "other").read_text() == text


def test_a_failed_write_is_reported_once_and_made_up_for(log, caplog):
    budget = started(log)
    log.rename(log.with_name("aside"))
    log.mkdir()
    for more in (["one"], ["one", "two"]):
        budget.check([*CHAT, *map(user, more)])
    log.rmdir()
    log.with_name("aside").rename(log)
    budget.check([*CHAT, user("one"), user("two")])
    assert contents(log)[len(CHAT) :] == ["one", "two"]
    assert [each.levelname for each in caplog.records] == ["ERROR"]


def test_any_text_can_be_logged(log):
    ContextBudget(log=log).check([user("a\u2028b \ud83d 日本語\n")])
    assert contents(log) == ["a\u2028b \ufffd 日本語\n"]
