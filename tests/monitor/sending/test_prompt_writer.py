"""What may change between choosing a pane and pressing Enter in it."""

import json
import shutil
import subprocess

import pytest

from compactwatch.agents.base import Located
from compactwatch.errors import NotSent
from compactwatch.monitor.sending import prompt_writer
from compactwatch.session.feed import Feed
from compactwatch.terminal.base import Pane
from compactwatch.terminal.destination import Destination
from support.sessions import FIXTURES, PUSH, ClaudeLog, claude_folder
from terminal.rig import eventually

LONG = f"Keep this rule, word for word: {PUSH}"


class PromptBox:
    """A pane host with Claude Code's idle screen. `show` turns what was pasted into the prompt's text."""

    own_pane = None

    def __init__(self, pid, show):
        self._pane = Pane(self, "%1", pid, "claude", None, "", closed_to_keys=False, nearby=True)
        self._show, self.pasted, self.entered = show, "", False

    def pane(self, _):
        return self._pane

    def read(self, _):
        above, prompt, below = (FIXTURES / "claude-code/screens/idle.txt").read_text().rpartition("❯\u00a0")
        return (
            above + prompt + (self._show(self.pasted) + below[below.index("\n") :] if self.pasted else below)
        )

    def paste(self, _, text):
        self.pasted += text

    def enter(self, _):
        self.entered = True


@pytest.fixture
def pane_for(scratch_home, monkeypatch):
    """Makes a writer for the session "ours", and its host, with a process that is in the session given."""
    monkeypatch.setattr(prompt_writer, "_SETTLE", 0.01)
    monkeypatch.setattr(prompt_writer, "_READ_BACK", 0.2)
    child = subprocess.Popen(["claude", "600"], executable=shutil.which("sleep"), cwd=scratch_home)
    eventually(lambda: prompt_writer.running_in(child.pid))

    def pane_for(session, show=str):
        folder = claude_folder(scratch_home, scratch_home)
        folder.mkdir(parents=True)
        logs = {name: ClaudeLog(folder / f"{name}.jsonl") for name in ("ours", "other")}
        for log in logs.values():
            log.user(PUSH)
        status = scratch_home / f".claude/sessions/{child.pid}.json"
        status.parent.mkdir(exist_ok=True)
        status.write_text(json.dumps({"pid": child.pid, "sessionId": session, "cwd": str(scratch_home)}))
        feed, host = Feed.read_all(Located(logs["ours"].path)), PromptBox(child.pid, show)
        return prompt_writer.PromptWriter(Destination(host.pane("%1"), True), feed.agent, feed.located), host

    yield pane_for
    child.kill()
    child.wait()


@pytest.mark.parametrize("show", [str, lambda _: "[Pasted text #1]", lambda text: text[10:]])
def test_enter_follows_a_paste_that_shows_whole_folded_or_scrolled(pane_for, show):
    writer, host = pane_for("ours", show)
    writer.send([LONG])
    assert (host.pasted, host.entered) == (LONG, True)


def test_nothing_is_typed_into_an_agent_that_is_in_another_session(pane_for):
    writer, host = pane_for("other")
    with pytest.raises(NotSent, match="is in another session"):
        writer.send([LONG])
    assert (host.pasted, host.entered) == ("", False)


@pytest.mark.parametrize("prompt", ["drop the table {}", "{} and drop the table", "drop it [Pasted text #1]"])
def test_enter_is_not_pressed_on_words_that_the_user_typed_during_the_paste(pane_for, prompt):
    writer, host = pane_for("ours", prompt.format)
    with pytest.raises(NotSent, match="Enter was not pressed"):
        writer.send([LONG])
    assert not host.entered
