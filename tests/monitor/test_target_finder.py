import os
from dataclasses import replace

import pytest

from compactwatch import agents
from compactwatch.agents.base import Located, Process
from compactwatch.monitor.target import Target
from compactwatch.monitor.target_finder import TargetFinder, named_target
from compactwatch.terminal.base import Pane
from compactwatch.terminal.running import Pairing
from support.sessions import ClaudeLog, claude_folder


@pytest.fixture
def session(tmp_path, scratch_home, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def session(name, age=0):
        log = ClaudeLog(claude_folder(scratch_home, tmp_path) / f"{name}.jsonl", cwd=str(tmp_path))
        log.user(name)
        os.utime(log.path, (0, log.path.stat().st_mtime - age))
        return Located(log.path)

    return session


def running(pid, located, nearby=False, relayed=False, here=True):
    pane = (
        Pane(None, f"%{pid}", pid, "claude", None, "", False, nearby, relayed) if nearby or relayed else None
    )
    process = Process(pid, ("claude",), None, 0)
    return Pairing(pid, agents.named("claude-code"), process, located, certain=True, here=here, pane=pane)


def test_clear_in_another_agent_of_the_folder_moves_nothing(session):
    finder, a = TargetFinder(named_pane=False), running(1, session("a"))
    assert finder.find([a]).located == a.located
    b = running(2, session("b"))
    assert finder.find([b, a]).located == a.located
    cleared = session("b2")
    assert finder.find([b, a]).located == a.located
    assert finder.find([running(2, cleared), a]).located == a.located and not finder.undecided


def test_its_own_agent_is_followed_through_clear_and_marked_when_it_ends(session):
    finder, other = TargetFinder(named_pane=False), running(2, session("b"))
    finder.find([running(1, session("a"), nearby=True), other])
    after = session("a2")
    assert finder.find([running(1, after, nearby=True), other]).located == after
    for _ in range(2):
        assert finder.find([other])[:3] == (after, None, True)
    restarted = running(3, session("a3"), nearby=True)
    assert finder.find([restarted, other])[:3] == (restarted.located, restarted, False)


def test_several_agents_and_none_next_door_is_for_the_user_to_decide(session):
    finder, both = TargetFinder(named_pane=False), [running(1, session("a", age=9)), running(2, session("b"))]
    assert finder.find(both).pairing == both[1] and finder.undecided
    finder = TargetFinder(named_pane=False)
    finder.find([replace(both[0], pane=running(1, None, nearby=True).pane), both[1]])
    assert not finder.undecided
    finder = TargetFinder(named_pane=False)
    finder.find([running(each.pid, each.located, nearby=True) for each in both])
    assert finder.undecided


@pytest.mark.parametrize(("roams", "name"), [(True, "far"), (False, "here")])
def test_only_the_screen_takes_a_relay_in_another_folder(session, tmp_path, roams, name):
    session("here")
    far = running(1, Located(tmp_path / "far.jsonl"), relayed=True, here=False)
    assert TargetFinder(named_pane=False, roams=roams).find([far]).located.path.stem == name


def test_a_successor_is_not_overruled_by_the_newest_file(session, monkeypatch):
    old, new, finder = session("old", age=99), session("new"), TargetFinder(named_pane=False)
    assert finder.find([]).located.path == new.path
    monkeypatch.setattr(
        type(agents.named("claude-code")), "successor", lambda _, now: old if now.path != old.path else None
    )
    assert [finder.find([]).located.path for _ in range(4)] == [old.path] * 4


def test_a_named_session_is_followed_when_its_agent_moves_the_file(session, tmp_path):
    before, agent = session("a"), agents.named("claude-code")
    target = named_target(Target(before), agent, [running(1, before)])
    assert named_target(target, agent, [running(1, session("cleared"))])[:3] == (before, None, True)
    elsewhere = before.path.parent.with_name("-elsewhere")
    elsewhere.mkdir()
    moved = before.path.rename(elsewhere / before.path.name)
    assert named_target(target, agent, []).located.path == moved
