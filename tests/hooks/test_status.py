"""Hooks are on only once one has been seen to run."""

import json
import os
import shutil
import time
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import pytest

from compactwatch.agents.base import Located, Process
from compactwatch.cli import main
from compactwatch.config.folders import state_folder
from compactwatch.hooks.install import Change
from compactwatch.hooks.status import hook_status, session_status
from compactwatch.session.feed import Feed
from hooks.caller import Caller
from support.sessions import ClaudeLog


def process(*argv, started=0, **environ):
    return Process(1, argv, os.getcwd(), started, environ={**os.environ, **environ})


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.fixture
def session(home):
    path = home / ".claude/projects/-project/one.jsonl"
    ClaudeLog(path).user("Hello")
    return path


def state(session, running=None):
    return session_status(Feed.read_all(Located(session)), running).state


def run_hook(session):
    Caller().call("ls", session_id=Feed.read_all(Located(session)).session.facts.id or session.stem)


def test_hooks_are_unconfirmed_until_one_runs_in_this_session(session, capsys):
    def on_the_board():
        assert main(["board", "--json"]) == 0
        return next(
            each["hooks"] for each in json.loads(capsys.readouterr().out) if each["path"] == str(session)
        )

    assert on_the_board() == "off"
    Change("claude-code").make()
    Caller(name="another").call("ls")
    assert on_the_board() == "unconfirmed"
    run_hook(session)
    assert on_the_board() == "on"


def test_an_earlier_run_of_a_resumed_session_does_not_count(session):
    Change("claude-code").make()
    run_hook(session)
    assert state(session, process("claude")) == "on"
    assert state(session, process("claude", started=time.time())) == "unconfirmed"
    later = datetime.fromtimestamp(time.time() + 60, UTC).isoformat()
    prompt = {"type": "user", "timestamp": later, "message": {"role": "user", "content": "Back again"}}
    session.write_text(f"{session.read_text()}{json.dumps(prompt)}\n")
    assert state(session) == "unconfirmed"


def test_hooks_that_have_run_and_are_then_turned_off_are_off(session, home):
    Change("claude-code").make()
    run_hook(session)
    settings = home / ".claude/settings.json"
    write(settings, json.loads(settings.read_text()) | {"disableAllHooks": True})
    assert state(session, process("claude")) == "off"


def test_hooks_that_have_run_and_are_then_removed_are_off(session):
    Change("claude-code").make()
    run_hook(session)
    Change("claude-code", install=False).make()
    assert state(session, process("claude")) == "off"


def test_a_hook_that_runs_by_a_way_we_do_not_know_is_on(session):
    run_hook(session)
    assert state(session, process("claude")) == "on"


def test_a_stored_note_of_a_run_opens(session):
    Change("claude-code").make()
    stored = Path(__file__).parents[2] / "fixtures/hooks/state/guard/sessions/claude-code-one"
    id = Feed.read_all(Located(session)).session.facts.id or session.stem
    shutil.copytree(stored, state_folder() / f"guard/sessions/claude-code-{id}", copy_function=shutil.copy)
    assert state(session) == "on"


@pytest.mark.parametrize(
    ("options", "project", "cause"),
    [
        (["--bare"], {}, "--bare"),
        (["--safe-mode"], {}, "--safe-mode"),
        ([], {"disableAllHooks": True}, "disableAllHooks"),
        (["--settings", '{"disableAllHooks": true}'], {}, "disableAllHooks"),
        (["--setting-sources", "project"], {}, "not installed"),
    ],
)
def test_claude_codes_causes_are_named(options, project, cause):
    Change("claude-code").make()
    write(Path(".claude/settings.local.json"), project)
    status = hook_status("claude-code", os.getcwd(), process("claude", *options))
    assert status.state == "off" and cause in status.text


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("claude-code", "project/.claude/settings.json"),
        ("claude-code", "managed/managed-settings.json"),
        ("gemini", "project/.gemini/settings.json"),
        ("gemini", "managed/settings.json"),
        ("cursor", "project/.cursor/hooks.json"),
    ],
)
def test_hooks_in_a_projects_or_managed_settings_are_installed(home, monkeypatch, agent, name):
    monkeypatch.setenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH", str(home / "managed"))
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(home / "managed/settings.json"))
    (change := Change(agent)).make()
    write(home / name, change.path.read_text())
    change.path.unlink()
    status = hook_status(agent, os.getcwd())
    assert (status.state, status.text, status.path) == ("unconfirmed", "installed", home / name)


def test_claude_codes_folder_is_not_guessed_from_where_we_run(home, monkeypatch):
    Change("claude-code").make()
    (here := home / "projects/shop/api").mkdir(parents=True)
    monkeypatch.chdir(here)
    assert hook_status("claude-code", str(here)).text == "installed"


def test_a_policy_that_only_mentions_our_hook_does_not_run_it(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH", str(home / "managed"))
    Change("claude-code").make()
    policy = {"allowManagedHooksOnly": True, "permissions": {"deny": ["Bash(compactwatch hook claude-code)"]}}
    write(home / "managed/managed-settings.json", policy)
    assert "allowManagedHooksOnly" in hook_status("claude-code").text


@pytest.mark.parametrize(
    ("agent", "settings", "cause"),
    [
        ("qwen", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", {"hooksConfig": {"disabled": ["compactwatch"]}}, "hooksConfig.disabled"),
    ],
)
def test_a_projects_setting_that_turns_hooks_off_is_named(agent, settings, cause):
    Change(agent).make()
    write(Path(f".{agent}/settings.json"), settings)
    assert hook_status(agent, os.getcwd()).text == f"turned off by the setting {cause}"


def trust(home, top=""):
    """As Codex writes it."""
    path, lines = home / ".codex/hooks.json", [top]
    for event, (group,) in json.loads(path.read_text())["hooks"].items():
        name = "".join(f"_{each.lower()}" if each.isupper() else each for each in event)[1:]
        hook = group | {"event_name": name, "hooks": [group["hooks"][0] | {"async": False}]}
        digest = sha256(json.dumps(hook, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
        lines += [f'[hooks.state."{path}:{name}:0:0"]', f'trusted_hash = "sha256:{digest}"']
    write(home / ".codex/config.toml", "\n".join(lines))
    os.utime(home / ".codex/config.toml", (1, len(top) + 1))


def test_codexs_causes_are_named(home):
    def text(*options):
        return hook_status("codex", os.getcwd(), process("codex", *options)).text

    (change := Change("codex")).make()
    assert "not trusted" in text() and text("--dangerously-bypass-hook-trust") == "installed"
    trust(home)
    assert text() == "installed"
    assert "features.hooks" in text("-c", "features.hooks=false") and "--disable" in text(
        "--disable", "hooks"
    )
    trust(home, "features.hooks = false")
    assert "features.hooks" in text("-c", "features.apps=false") and text("--enable", "hooks") == "installed"
    trust(home)
    change.path.write_text(change.path.read_text().replace("600", "500"))
    assert "not trusted" in text()


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({}, False),
        ({"": "TRUST_FOLDER"}, True),
        ({"other": "TRUST_PARENT"}, True),
        ({"proj": "TRUST_FOLDER"}, False),
        ({"": "TRUST_FOLDER", "project": "DO_NOT_TRUST"}, False),
    ],
)
def test_gemini_runs_none_in_an_untrusted_folder(home, rules, is_trusted):
    Change("gemini").make()
    write(home / ".gemini/trustedFolders.json", {str(home / name): rule for name, rule in rules.items()})
    assert ("doesn't trust" in hook_status("gemini", os.getcwd(), process("gemini")).text) != is_trusted
    assert hook_status("gemini", os.getcwd(), process("gemini", "--skip-trust")).text == "installed"
