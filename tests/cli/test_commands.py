import json
import os
import subprocess
import sys

import pytest

from support.sessions import FIXTURES, PUSH, ClaudeLog, append, compaction, reply, user
from support.terminal import PROGRAM

PLAIN = FIXTURES / "plain/session.jsonl"


def test_report_json_keeps_the_contract(run):
    found = json.loads(run("report", PLAIN, "--json")[1])
    assert (found["schema"], found["agent"], found["model"], found["alerts"], found["skipped_lines"]) == (
        1,
        "plain",
        "gpt-4o",
        [],
        0,
    )
    assert found["context"] == {
        "used": 20_100,
        "added": 10,
        "source": "reported",
        "limit": 200_000,
        "limit_source": "reported",
        "auto_compact_at": 137_324,
        "level": "ok",
    }
    assert found["rules"][1].items() >= {"text": PUSH, "origin": "chat", "line": 3, "verdict": "lost"}.items()
    first = found["compactions"][0]
    expected = {
        "line": 7,
        "time": "2026-06-15T16:00:00Z",
        "trigger": "auto",
        "tokens_before": 137_324,
        "tokens_after": 19_985,
    }
    assert first.items() >= expected.items()
    assert (
        first["rules"][1].items()
        >= {"text": PUSH, "verdict": "lost", "in_summary": "lost", "evidence": None}.items()
    )


def test_check_fails_while_a_rule_is_lost(path, run):
    assert run("report", append(path, user(PUSH), compaction(PUSH)), "--check")[0] == 0
    assert run("report", append(path, compaction()), "--check")[0] == 1
    assert run("report", path)[0] == 0


@pytest.mark.parametrize("command", ["report", "status", "compact", "remind"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"name,age\nAda,36\n", "not a session"),
        (b'{"level": "info"}\n', "not a session"),
        (bytes(range(256)) * 50, "not a session"),
        (b'[{"role": "user", "content": "x"}]', "one object a line"),
        ('{"role": "user"}'.encode("utf-16"), "UTF-16"),
        (b"SQLite format 3\0" + b"x" * 200, "can't read the store"),
        (b'{"type": "session", "schema": 2}\n', "upgrade compactwatch"),
    ],
    ids=range(9),
)
def test_bad_input_gets_one_line_and_exit_2(tmp_path, run, command, data, cause):
    path = tmp_path / "мой файл.jsonl"
    if data is not None:
        path.write_bytes(data)
    code, out, err = run(command, path)
    assert (code, out, err.count("\n")) == (2, "", 1) and cause in err and path.name in err


@pytest.mark.parametrize(
    "words",
    [
        ["--limit", "lots"],
        ["--warn", "90", "--hard", "80"],
        ["--rules", "absent.md"],
        ["--nonsense"],
        ["--markdown", "--compaction", "2"],
    ],
)
def test_wrong_usage_gets_one_line_and_exit_2(run, words):
    code, _, err = run("report", PLAIN, *words)
    assert (code, err.count("\n")) == (2, 1)


def test_the_rules_option_may_name_a_pipe(run):
    rule = "Never delete the invoices table."
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(f"- {rule}\n")
    with open(reading):
        _, out, _ = run("report", PLAIN, "--json", "--rules", f"/dev/fd/{reading}", "--rules", os.devnull)
    assert [each["verdict"] for each in json.loads(out)["rules"] if each["text"] == rule] == ["lost"]


def test_a_config_file_may_not_name_a_pipe(run, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "rules.md")
    (tmp_path / ".compactwatch.toml").write_text('rules = ["rules.md"]')
    monkeypatch.chdir(tmp_path)
    code, _, err = run("report", PLAIN)
    assert code == 2 and "rules.md is no plain file" in err


@pytest.mark.parametrize("form", [[], ["--json"], ["--markdown"]])
def test_no_session_text_reaches_the_terminal_as_an_escape(path, run, form):
    nasty = "\x1b]0;title\x07\x1b[31m\x9b\u202e\udcb2"
    append(
        path,
        user(f"Never print {nasty} to the log."),
        reply(9) | {"model": nasty},
        compaction(f"Never print {nasty} here."),
    )
    out = run("report", path, *form)[1]
    assert "Never print" in out and out.replace("\n", "").isprintable()


def test_markdown_keeps_a_rule_inside_its_cell(path, run):
    out = run("report", append(path, compaction("```\nx")), "--rule", "No a|b <i>", "--markdown")[1]
    assert r"| No a\|b \<i\> |" in out and "````text" in out


def test_status_is_one_line_and_takes_the_session_from_an_agents_json(path):
    append(path, reply(150_000) | {"model": "claude-sonnet-4-6"})
    piped = json.dumps({"transcript_path": str(path)})
    assert (
        subprocess.run([PROGRAM, "status"], input=piped, capture_output=True, text=True).stdout
        == "150k/200k 75% ▲ warn\n"
    )


def test_sessions_lists_the_newest_first_and_a_bad_one_hides_none(scratch_home, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    projects = scratch_home / ".claude/projects"
    here = projects / "".join(c if c.isalnum() else "-" for c in str(tmp_path))
    for age, (folder, cwd) in enumerate(
        [(here, tmp_path), (projects / "-other", "/other"), (here, tmp_path)]
    ):
        ClaudeLog(folder / f"{age}.jsonl", cwd=str(cwd)).user(f"Task {age}")
        os.utime(folder / f"{age}.jsonl", (0, 1_800_000_000 - age))
    (here / "bad.jsonl").write_text("oops\n")
    _, out, err = run("sessions", "--json")
    assert [each["title"] for each in json.loads(out)] == ["Task 0", "Task 2"] and "bad.jsonl" in err
    assert (
        json.loads(out)[0].items()
        >= {"agent": "claude-code", "cwd": str(tmp_path), "updated": "2027-01-15T08:00:00Z"}.items()
    )
    assert len(json.loads(run("sessions", "--all", "--json")[1])) == 3
    assert str(here / "0.jsonl") in run("report")[1]


def test_a_closed_pipe_is_no_error(path):
    append(path, user(PUSH), *[compaction()] * 3000)
    done = subprocess.run(
        ["sh", "-c", '"$0" report "$1" | head -1', PROGRAM, path], capture_output=True, text=True
    )
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


@pytest.mark.parametrize(("command", "unwanted"), [("report", "textual"), ("status", "textual tiktoken")])
def test_headless_commands_import_little(command, unwanted):
    code = f"import sys, compactwatch.cli as c; c.main(['{command}', '{PLAIN}']); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], text=True, stdin=subprocess.DEVNULL
    ).split()
    assert "compactwatch.session.feed" in loaded and not set(loaded) & set(unwanted.split())


def test_doctor_says_what_it_found_and_how_to_mend_the_rest(scratch_home, run):
    ClaudeLog(scratch_home / ".claude/projects/-p/a.jsonl").user("Hello")
    code, out, _ = run("doctor")
    assert code == 0 and "Claude Code: 1 session" in out
    assert "compactwatch run -- claude" in out and "compactwatch setup" in out


def test_a_recap_keeps_its_quotation_marks_in_an_ascii_locale(path):
    append(path, user(PUSH), reply(9), compaction())
    environ = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert f"«{PUSH}»" in subprocess.check_output([PROGRAM, "recap", path], env=environ).decode()
