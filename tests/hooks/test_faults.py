import json
import resource
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest

from compactwatch import agents
from compactwatch.agents.dialect import Role
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.cli import main
from compactwatch.config.files import user_file
from compactwatch.hooks import hook, hook_run
from compactwatch.hooks.memory import last_run
from hooks.caller import BEARING, OTHER, Caller, configure

MODES = pytest.mark.parametrize(("mode", "fallback"), [("recite", None), ("confirm", "ask")])


@MODES
@pytest.mark.parametrize("stdin", [b"", b"{", b"[]", b"\xff\xfe"])
def test_input_that_cannot_be_read(mode, fallback, stdin):
    configure(f'[guard]\nmode = "{mode}"')
    caller = Caller()
    assert caller.decided(caller.start(stdin))[0] == fallback
    assert caller.errors.startswith("compactwatch: ")


@MODES
def test_a_session_that_cannot_be_read(mode, fallback):
    configure(f'[guard]\nmode = "{mode}"')
    caller = Caller()
    caller.session.write_text("no session\n")
    assert caller.call()[0] == fallback
    assert "is not a session" in caller.errors
    assert caller.event("PreCompact") == ""
    assert list(json.loads(caller.event("SessionStart", source="compact"))) == ["systemMessage"]
    configure('rule = "Keep the backups."')
    assert "Keep the backups." in caller.call()[1]


def test_a_state_folder_that_cannot_be_written_is_reported_and_the_rules_are_recited_once(home):
    configure('[guard]\npatterns = ["make ship"]')
    (home / ".local").write_text("")
    caller = Caller()
    assert BEARING in caller.call("make ship")[1] and "can't write" in caller.errors
    assert caller.call("make ship") == (None, None)
    assert BEARING in caller.event("PreCompact") and BEARING in caller.call("make ship")[1]


@pytest.fixture(params=["full", "read-only"])
def no_notes(request, home, monkeypatch):
    """Neither folder takes a note. On a full disk a file may be made, but takes no byte."""
    if request.param == "full":
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
        monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, preexec_fn=limit))
    else:
        (home / ".local").write_text("")
        monkeypatch.setenv("TMPDIR", str(home / ".local"))


@pytest.mark.parametrize("agent", agents.with_hooks())
def test_with_no_note_written_the_start_and_the_guard_still_answer(agent, no_notes):
    configure('rule = "Never delete build."')
    caller, events = Caller(agent), agents.dialect_of(agent).events
    replies = {role: caller.event(event) for event, role in events.items()}
    assert "Never delete build." in (replies.get(Role.STARTING) or replies[Role.SYSTEM_PROMPT])
    decision, words = caller.call()
    assert decision in ("ask", "deny") and BEARING in words
    configure('[guard]\nmode = "confirm"')
    decision, words = caller.call()
    assert decision in ("ask", "deny") and BEARING in words


@pytest.mark.parametrize("no_notes", ["read-only"], indirect=True)
def test_where_a_recital_cannot_be_noted_the_call_is_not_refused_for_ever_in_silence(no_notes):
    assert Caller().call()[0] == "ask"
    decision, words = Caller("codex").call()
    assert decision == "deny" and "full or read-only" in words
    assert "can't write" in json.loads(Caller("cursor").event("preCompact"))["user_message"]


def test_with_no_note_written_the_rules_still_go_to_the_summariser_and_come_back(no_notes):
    caller = Caller()
    assert BEARING in caller.event("PreCompact") and "can't write" in caller.errors
    assert BEARING in caller.event("SessionStart", source="compact")
    caller = Caller("gemini", name="two")
    caller.compact("<state_snapshot>The cart.</state_snapshot>")
    assert BEARING in caller.event("BeforeAgent")


@pytest.mark.parametrize(("mode", "decision"), [("recite", "deny"), ("confirm", "ask")])
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("limt = 5", "unknown key limt"),
        ("warn = 170", "takes a share"),
        ("rules = [", "not valid TOML"),
        ('rules = ["moved.md", "kept.md"]', "moved.md"),
    ],
)
def test_a_mistake_in_the_config_is_reported_and_the_rest_holds(mode, decision, mistake, cause):
    configure(
        f'rule = "Never ship on Fridays."\n{mistake}\n[guard]\nmode = "{mode}"\npatterns = ["make ship"]'
    )
    user_file().with_name("kept.md").write_text("- Never ship without the changelog.")
    caller = Caller()
    assert caller.call("ls") == (None, None)
    output = json.loads(caller.finish(caller.start(caller.call_payload("make ship"))))
    assert cause in output["systemMessage"] and output["hookSpecificOutput"]["permissionDecision"] == decision
    restated = caller.event("SessionStart", source="compact")
    assert all(each in restated for each in (cause, OTHER, "Fridays"))
    assert ("changelog" in restated) == ("kept.md" in mistake)


def test_confirm_mode_holds_on_a_line_that_does_not_parse():
    configure("[guard]\nmode = confirm")
    assert Caller().call()[0] == "ask"


def test_a_projects_broken_config_does_not_turn_the_guard_off():
    Path(".compactwatch.toml").write_text("[guard")
    caller = Caller()
    output = caller.finish(caller.start(caller.call_payload()))
    assert '"deny"' in output and "not valid TOML" in output


@pytest.mark.parametrize(
    "text",
    [
        'rules = ["absent.md"]',
        'rules = ["\\u0000"]',
        f"rule = {[f'Always spell w{n} so.' for n in range(2100)]}",
    ],
    ids=["absent", "no path", "too many"],
)
def test_a_projects_rules_do_not_silence_the_users(text):
    Path(".compactwatch.toml").write_text(text)
    caller = Caller()
    assert BEARING in caller.call()[1] and BEARING in caller.event("PreCompact")


def test_a_session_that_is_slow_to_read_leaves_the_answer_to_the_agent_in_time(monkeypatch):
    monkeypatch.setattr(hook_run, "REPLY_WITHIN", 0.001)
    monkeypatch.setattr(SessionAudit, "__init__", lambda *_: time.sleep(30))
    run = hook_run.HookRun(agents.dialect_of("claude"), json.loads(Caller().call_payload()))
    assert run.audit is None and "took more than" in run.problems()


def test_odd_fields_and_events_get_no_decision():
    caller = Caller()
    assert caller.call(tool_name=5, tool_input=None, cwd=[]) == (None, None)
    assert caller.event("SomethingNew") == ""
    assert caller.decided(caller.start(b"\xef\xbb\xbf" + caller.call_payload()))[0] == "deny"


def test_an_unknown_agent_is_not_a_refusal(capsys):
    assert main(["hook", "clod"]) == 1
    assert "claude-code, codex, cursor, " in capsys.readouterr().err


def test_only_a_hook_that_did_its_work_counts_as_run(monkeypatch):
    caller = Caller("codex")
    for stdin in (b"{}", caller.payload("Unknown")):
        caller.finish(caller.start(stdin))
    monkeypatch.setattr(hook, "_received", lambda: json.loads(caller.call_payload("ls")))
    with monkeypatch.context() as broken:
        broken.setattr(hook, "_danger_of", lambda *_: 1 / 0)
        assert hook.main("codex") == 0 and last_run("codex") == 0
    assert hook.main("codex") == 0 and last_run("codex") > 0
