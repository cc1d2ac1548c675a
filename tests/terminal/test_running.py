"""Pairing running agents with their sessions and panes. A script named like an agent stands for it."""

import json
import multiprocessing
import os
import shutil
import signal
import sys
import time

import psutil
import pytest

from compactwatch import agents
from compactwatch.agents.base import Located
from compactwatch.agents.disk import dashed
from compactwatch.terminal import running
from compactwatch.terminal.destination import destination_for
from compactwatch.terminal.processes import running_in
from compactwatch.terminal.running import RunningAgents
from support.sessions import FIXTURES, ClaudeLog
from support.terminal import PROGRAM
from terminal.rig import eventually

NOBODY = 65534


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(running, "_WORK_SHARE", float("inf"))


@pytest.fixture
def start(window, home):
    def start(name, wrapped=True, **options):
        (home / name).write_text("import os\nprint(os.getpid(), 'ready')\ninput()\n")
        terminal = window(*[PROGRAM, "wrap", "--"] * wrapped, sys.executable, home / name, **options)
        terminal.shows("ready")
        terminal.pid, terminal.pane = int(terminal.screen().split()[0]), f"wrap:{terminal.process.pid}"
        return terminal

    return start


def claude_in(session, terminal, home, folder=".claude"):
    path = home / folder / "projects" / dashed(str(home)) / f"{session}.jsonl"
    ClaudeLog(path).user("Hello")
    (home / folder / "sessions").mkdir(exist_ok=True)
    status = {"sessionId": session, "cwd": str(home)}
    (home / folder / "sessions" / f"{terminal.pid}.json").write_text(json.dumps(status))
    return path


def gemini_writes(name, home):
    path = home / f".gemini/tmp/project/chats/session-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parents[1] / ".project_root").write_text(str(home))
    path.write_bytes((FIXTURES / "gemini/session.jsonl").read_bytes())
    return path


def sessions(watcher):
    return {each.pid: each.located and each.located.path for each in watcher.poll()}


def target(name, path):
    found = destination_for(agents.named(name), Located(path), None)
    return found and (found.pane.id, found.known)


def test_each_claude_keeps_its_own_session_and_pane_through_a_clear(start, home):
    watcher = RunningAgents()
    assert watcher.poll() == []
    one, other = start("claude"), start("claude")
    assert sessions(watcher) == {one.pid: None, other.pid: None}
    first, _ = claude_in("a", one, home), claude_in("b", other, home)
    cleared = claude_in("c", other, home)
    assert sessions(watcher) == {one.pid: first, other.pid: cleared}
    assert all(each.certain and each.here and not each.ambiguous for each in watcher.poll())
    assert [target("claude-code", each) for each in (first, cleared)] == [
        (one.pane, True),
        (other.pane, True),
    ]
    assert list(sessions(RunningAgents(one.pane))) == [one.pid]
    other.type("\r")
    other.status()
    assert sessions(watcher) == {one.pid: first}


def test_a_session_that_runs_unwrapped_is_never_sent_to_another_pane(start, home):
    start("claude")
    assert target("claude-code", claude_in("a", start("claude", wrapped=False), home)) is None


def test_an_agents_folder_comes_from_its_own_environment(start, home):
    terminal = start("claude", variables={"CLAUDE_CONFIG_DIR": str(home / "work"), "KEY": "hunter2"})
    path = claude_in("a", terminal, home, "work")
    (pairing,) = RunningAgents().poll()
    assert pairing.located.path == path and "hunter2" not in repr(pairing)


def test_an_agent_with_another_home_is_listed_only_in_our_folder(start, home):
    (home / "elsewhere").mkdir()
    start("claude", wrapped=False, variables={"HOME": "/nonexistent"}, cwd=home / "elsewhere")
    ours = start("claude", wrapped=False, cwd=home / "elsewhere")
    here = start("claude", wrapped=False, variables={"HOME": "/nonexistent"})
    assert [(each.pid, each.here) for each in RunningAgents().poll()] == [(here.pid, True), (ours.pid, False)]


def test_a_guess_is_sure_alone_and_asked_about_beside_a_rival(start, home):
    watcher, one = RunningAgents(), start("gemini")
    first = gemini_writes("a", home)
    assert (sessions(watcher), target("gemini", first)) == ({one.pid: first}, (one.pane, True))
    other = start("gemini")
    assert sessions(watcher) == {one.pid: first, other.pid: None}
    second = gemini_writes("b", home)
    assert sessions(watcher) == {one.pid: first, other.pid: second}
    assert all(each.ambiguous for each in watcher.poll()) and not target("gemini", first)[1]
    other.type("\r")
    other.status()
    assert sessions(watcher) == {one.pid: first}  # not the newest file, which its rival left
    time.sleep(0.05)  # a file's time may lag the clock
    third = gemini_writes("c", home)
    assert [(each.located.path, each.ambiguous) for each in watcher.poll()] == [(third, False)]


def test_a_session_that_began_before_the_younger_rival_is_the_elders(start, home):
    elder = start("gemini")
    younger = start("gemini")
    path = gemini_writes("a", home)  # its first prompt is dated long ago
    watcher = RunningAgents()
    assert sessions(watcher) == sessions(watcher) == {elder.pid: path, younger.pid: None}
    elder.type("\r")
    elder.status()
    assert sessions(watcher) == {younger.pid: None}


def test_a_launcher_and_what_it_starts_are_one_agent(window, home):
    (home / "gemini").write_text(
        '[ "$1" ] || exec echo; echo ready $1; [ $1 = inner ] && cat || sh gemini inner; :'
    )
    terminal = window(PROGRAM, "wrap", "--", "sh", "gemini", "outer")
    terminal.shows("ready inner")
    (pairing,) = RunningAgents().poll()
    assert (pairing.process.argv[-1], pairing.pane.pid) == ("outer", terminal.process.pid)


def test_a_suspended_agent_stays_listed_but_is_not_in_its_pane(start):
    watcher, terminal = RunningAgents(), start("claude", wrapped=False)
    os.kill(terminal.pid, signal.SIGSTOP)
    eventually(lambda: [each.suspended for each in watcher.poll()] == [True])
    assert running_in(terminal.pid) is None


def test_a_harness_that_names_the_session_is_the_guess(window, home):
    path = FIXTURES / "plain/session.jsonl"
    other, own = (window(PROGRAM, "wrap", "--", "tail", "-f", each) for each in (__file__, path))
    eventually(lambda: other.screen() and own.screen())
    assert target("plain", path) == (f"wrap:{own.process.pid}", False)


@pytest.mark.parametrize("error", [SystemError, RuntimeError, psutil.AccessDenied])
@pytest.mark.parametrize("call", ["cmdline", "cwd", "environ", "open_files", "status", "children", "uids"])
def test_what_psutil_raises_on_macos_ends_nothing(start, home, monkeypatch, call, error):
    def fail(*_, **__):
        raise error

    terminal = start("gemini", wrapped=False)
    path = gemini_writes("a", home)
    watcher = RunningAgents()
    with monkeypatch.context() as broken:
        broken.setattr(psutil.Process, call, fail)
        found, session = running_in(terminal.pid), sessions(watcher).get(terminal.pid)
    assert (bool(found), session) == ((False, None) if call == "cmdline" else (True, path))


def test_a_folder_reached_through_a_link_as_tmp_is_on_macos(start, home, monkeypatch):
    (home / "link").symlink_to(home)
    monkeypatch.setenv("HOME", str(home / "link"))
    terminal = start("claude", cwd=home / "link", variables={"PWD": str(home / "link")})
    path = claude_in("a", terminal, home)
    assert target("claude-code", home / "link" / path.relative_to(home)) == (terminal.pane, True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a program that can't be read doesn't hide")
def test_a_process_whose_files_folder_and_variables_cannot_be_read_still_pairs(window, home):
    """Root can read any process, so under root both it and its reader are another user's."""
    user = os.getuid() or NOBODY
    shutil.copy("/bin/sh", home / "gemini")
    (home / "gemini").chmod(0o111)
    home.chmod(0o777)
    line = "./gemini -c 'echo $$ ready; read key'; :"
    terminal = window(*["setpriv", f"--reuid={user}"] * (user == NOBODY), "sh", "-c", line)
    terminal.shows("ready")
    pid, path = int(terminal.screen().split()[0]), gemini_writes("a", home)
    RunningAgents().poll()  # imports all that it needs while Python's own files can be read

    def read():
        os.setuid(user)
        with pytest.raises(psutil.AccessDenied):
            psutil.Process(pid).open_files()
        (found,) = (each for each in RunningAgents().poll() if each.pid == pid)
        assert (found.located.path, found.here, found.ambiguous) == (path, True, False)
        assert running_in(terminal.process.pid)[0].name == "gemini"
        os.chdir("/")
        assert [each.pid for each in RunningAgents().poll()] == [pid]
        os.environ["HOME"] = "/nonexistent/home"
        assert RunningAgents().poll() == []

    reader = multiprocessing.get_context("fork").Process(target=read)
    reader.start()
    reader.join()
    assert reader.exitcode == 0
