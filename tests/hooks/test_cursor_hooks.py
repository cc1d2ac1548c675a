"""Cursor's hooks, with the inputs that its documentation and other people's notes give."""

import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from agents.test_cursor import DONE, FIRST, HEAD, RULE, Cli, Ide, prompt, summary
from compactwatch.agents.base import Located
from compactwatch.cli import main, send
from compactwatch.config.folders import state_folder
from compactwatch.hooks.install import Change
from compactwatch.session.feed import Feed
from hooks.caller import BEARING, DELETE, Caller, configure

FILE_RULE = "Never delete anything under build/."
TOLD = {
    "trigger": "auto",
    "context_tokens": 181_000,
    "context_window_size": 200_000,
}


def transcript(caller, *prompts):
    """Cursor's own, in place of the caller's plain session."""
    lines = [
        json.dumps({"role": role, "message": {"content": [{"type": "text", "text": text}]}}) + "\n"
        for each in prompts
        for role, text in (("user", f"<user_query>{each}</user_query>"), ("assistant", "Noted."))
    ]
    caller.session.write_text("".join(lines))
    return caller


def borrowed(event, **fields):
    """The reply of Claude Code's hook, when Cursor runs it."""
    given = {"cursor_version": "2026.09.02", "conversation_id": "one", "workspace_roots": [str(Path.cwd())]}
    return json.loads(Caller().event(event, **given, **fields))


def test_the_opening_rules_are_said_again_with_the_first_tool_result():
    configure('rule = "Never ship on Fridays."')
    caller = Caller("cursor")
    said = ["Fridays" in caller.event(each) for each in ("sessionStart", "postToolUse", "postToolUse")]
    assert said == [True, True, False]


def test_with_no_store_the_rules_come_with_the_first_tool_result_after_a_compaction():
    caller = transcript(Caller("cursor"), BEARING)
    caller.event("preCompact")
    assert [BEARING in caller.event("postToolUse") for _ in range(2)] == [True, False]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_with_no_store_the_guard_reads_the_instruction_file(has_transcript):
    Path("AGENTS.md").write_text(f"- {FILE_RULE}\n")
    Path("src").mkdir()
    caller = transcript(Caller("cursor"), "Hello")
    fields = {"cwd": str(Path("src").absolute())} | ({} if has_transcript else {"transcript_path": None})
    assert caller.event("sessionStart", **fields) == "{}"  # Cursor gives the model that file by itself
    verdict, words = caller.call(**fields)
    assert verdict == "deny" and FILE_RULE in words


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Shell", {"command": DELETE}),
        ("Delete", {"file_path": "build/a"}),
        ("MCP:delete_volume", {"id": "v"}),
    ],
)
def test_claude_codes_hook_answers_cursor_in_its_dialect(tool, arguments):
    assert borrowed("preToolUse", tool_name="Shell", tool_input={"command": "npm test"}) == {}
    reply = borrowed("preToolUse", tool_name=tool, tool_input=arguments)
    assert reply["permission"] == "deny" and BEARING in reply["user_message"]


def test_claude_codes_hook_leaves_the_answer_to_cursors_own():
    configure('rule = "Never ship on Fridays."')
    assert "Fridays" in borrowed("sessionStart")["additional_context"]
    Change("cursor").make()
    assert borrowed("sessionStart") == borrowed("beforeSubmitPrompt") == {}
    assert borrowed("preToolUse", tool_name="Shell", tool_input={"command": DELETE}) == {}
    assert Caller("cursor").call()[0] == "deny"


def test_claude_codes_hook_answers_an_event_for_which_cursor_has_only_anothers_hook():
    (change := Change("cursor")).make()
    settings = json.loads(change.path.read_text())
    theirs, (ours,) = {"command": '[ -x "audit" ] && ./audit'}, settings["hooks"]["beforeShellExecution"]
    for entries, answers in (([theirs], True), ([theirs, ours], False)):
        settings["hooks"]["beforeShellExecution"] = entries
        change.path.write_text(f"// mine\n{json.dumps(settings, indent=1)}")
        reply = borrowed("preToolUse", tool_name="Shell", tool_input={"command": f"{DELETE} {len(entries)}"})
        assert bool(reply) == answers


def markers(feed):
    return [(each.event.trigger, each.event.tokens_before) for each in feed.session.compactions.live]


def test_a_stored_summary_gets_what_was_announced_and_only_then_the_recap(home):
    caller, store = Caller("cursor", name="chat"), Cli(home / ".cursor/chats/0a/chat/store.db")
    with closing(store.db):
        store.state([*HEAD, *FIRST], 90_000)
        caller.event("preCompact", trigger="manual")  # which comes to nothing
        caller.event("preCompact", user_email="a@b.example", **TOLD)
        assert caller.event("postToolUse") == "{}"
        store.summarize(FIRST, summary())
        store.state([*HEAD, summary(), prompt("Next."), DONE], 9000)
        assert [RULE in caller.event("postToolUse") for _ in range(2)] == [True, False]
        store.summarize([summary(), prompt("Next."), DONE], summary("Unannounced."))
        store.state([*HEAD, summary("Unannounced."), DONE], 5000)
        feed = store.feed()
    assert markers(feed) == [("auto", 181_000), ("unknown", None)]
    assert feed.session.compactions.live[0].event.time == pytest.approx(time.time(), abs=600)
    assert "a@b.example" not in (state_folder() / "announced/cursor-chat.json").read_text()


def test_with_no_store_the_announcement_is_the_marker():
    caller = transcript(Caller("cursor"), BEARING)
    watched = Feed.read_all(Located(caller.session))
    caller.event("preCompact", **TOLD)
    assert watched.advance() and markers(watched) == [("auto", 181_000)]
    transcript(caller, BEARING, "Go on.")
    feed = Feed.read_all(Located(caller.session))
    assert markers(feed) == [("auto", 181_000)] and feed.session.compactions.last.entry == 2


def test_stored_announcements_open():
    shutil.copytree(Path(__file__).parents[2] / "fixtures/hooks/state", state_folder(), dirs_exist_ok=True)
    caller = transcript(Caller("cursor"), BEARING, "Go on.", "And on.")
    assert markers(Feed.read_all(Located(caller.session))) == [("auto", 181_000), ("manual", 64_000)]


def test_in_the_ide_the_command_is_to_be_pasted_into_the_chat(home, monkeypatch, capsys):
    with closing((store := Ide(home / "state.vscdb")).db):
        store.state([*HEAD, *FIRST], 90_000)
    monkeypatch.setattr(send, "copy_to_clipboard", lambda text: True)
    assert main(["compact", str(store.path)]) == 1
    out, err = capsys.readouterr()
    assert out == "/summarize\n" and "Cursor's IDE. It is on the clipboard: paste it into the chat" in err
