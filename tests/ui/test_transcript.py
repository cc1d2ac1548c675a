import random

import pytest

import scenes
from agents import test_gemini as gemini
from compactwatch.destructive import Danger
from compactwatch.events import Kind, Message
from compactwatch.hooks import texts
from compactwatch.session.session import Session
from compactwatch.ui.widgets.folds import Folds
from support.sessions import (
    FIXTURES,
    VOLUME,
    ClaudeLog,
    append,
    chatter,
    compaction,
    header,
    recapped,
    recited,
    reply,
    shell,
    user,
)

BUILD = "Never delete the build folder."
REMARK = "By the way, the tickets for this project live on the Orion board, not in the old tracker."


def use(log, tool, output="ok", failed=False, **arguments):
    id = f"call after {log.last}"
    log.reply(1000, [{"type": "tool_use", "id": id, "name": tool, "input": arguments}])
    log.user([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}])


def style_of(me, word):
    y, line = next((y, line) for y, line in enumerate(me.screen.splitlines()) if word in line)
    return me.app.screen.get_style_at(line.index(word), y)


async def test_scrolling_pauses_the_transcript_and_never_the_gauge(path, watching):
    async with watching(append(path, header(), *chatter(200))) as me:
        await me.press("g")
        append(path, reply(50_000, "the newest"))
        await me.sees("↓ 1 new")
        await me.sees("50k of 200k")
        assert "message 0." in me.screen
        await me.press("f")
        await me.sees("the newest")


async def test_a_call_is_one_row_and_enter_opens_it_with_its_result(path, watching):
    async with watching(append(path, *shell("pytest -q", "dots\n" * 840 + "2 failed"))) as me:
        await me.sees("Run pytest -q → 2 failed ~1k")
        assert "dots" not in me.screen
        await me.press("enter", "G")
        await me.sees("2 failed")


async def test_what_the_model_no_longer_sees_is_faded(path, watching):
    log = ClaudeLog(path)
    log.user("summarised")
    log.compact(keep=[log.user("retained")])
    log.user("later")
    async with watching(path) as me:
        lines = me.screen.splitlines()
        colours = {
            word: me.app.screen.get_style_at(line.index(word), y).color
            for word in ("summarised", "retained", "later")
            for y, line in enumerate(lines)
            if word in line
        }
        assert colours["summarised"] != colours["retained"] == colours["later"]


async def test_a_mouse_selection_copies_the_text_without_gutter_or_soft_wraps(path, watching):
    text = "alpha " + "word " * 25 + "omega and more"
    async with watching(append(path, user(text))) as me:
        lines = me.screen.splitlines()
        start, end = (
            (line.index(word), y)
            for word in ("alpha", "omega")
            for y, line in enumerate(lines)
            if word in line
        )
        await me.pilot.mouse_down(offset=start)
        await me.pilot.hover(offset=(end[0] + 4, end[1]))
        await me.pilot.mouse_up(offset=(end[0] + 4, end[1]))
        await scenes.until(me.pilot, lambda: me.app.clipboard)
        assert me.app.clipboard == text.removesuffix(" and more")


async def test_search_covers_the_whole_transcript(path, watching):
    append(
        path,
        user("a Needle first"),
        *chatter(90),
        *shell("ls", "x" * 9000 + " needle in a result"),
        *chatter(90),
    )
    async with watching(path) as me:
        await me.press("slash", *"needle", "enter")
        await me.sees("needle in a result")
        await me.press("N")
        await me.sees("a Needle first")
        await me.press("n")
        await me.sees("needle in a result")
        await me.press("slash", *"absent", "enter")
        await me.sees("not found")


async def test_search_shows_its_match_after_letters_that_grow_in_lower_case(path, watching):
    async with watching(append(path, *shell("ls", "İ" * 300 + " and then the needle"))) as me:
        await me.press("slash", *"needle", "enter")
        await me.sees("↳ …nd then the needle")


async def test_a_change_of_theme_reaches_rows_that_were_already_drawn(path, watching):
    async with watching(append(path, user("hello"))) as me:
        y, line = next((y, line) for y, line in enumerate(me.screen.splitlines()) if "hello" in line)
        dark = me.app.screen.get_style_at(line.index("hello"), y).bgcolor
        me.app.theme = "textual-light"
        await scenes.until(
            me.pilot, lambda: me.app.screen.get_style_at(line.index("hello"), y).bgcolor != dark
        )
        assert sum(me.app.screen.get_style_at(line.index("hello"), y).bgcolor.triplet) > 600


async def test_markdown_is_rendered_and_only_the_final_answer_is_whole(path, watching):
    steps = "\n".join(f"- step {at}" for at in range(9))
    answer = "## Result\n\nIt is **fixed**.\n\n| file | state |\n|---|---|\n| `a.py` | ok |\n\n"
    append(path, user("rename __init__.py and *.md, *.txt"), reply(10, steps), *shell("ls"))
    async with watching(
        append(path, reply(20, answer + steps.replace("step", "point"))), size=(80, 50)
    ) as me:
        await me.sees("Result It is fixed. file state ──── ───── a.py ok")
        await me.sees("• step 5 ↵ more")
        await me.sees("• point 8")
        assert "rename __init__.py and *.md, *.txt" in me.screen
        assert "step 6" not in me.screen and style_of(me, "fixed").bold


async def test_an_edit_is_counted_and_opens_as_a_coloured_diff(path, watching):
    use(
        ClaudeLog(path),
        "edit",
        path="/home/dev/absent/a.py",
        oldText="same\nbefore",
        newText="same\nafter\nmore",
    )
    async with watching(path) as me:
        await me.sees("Edit a.py → +2 −1")
        await me.press("enter")
        await me.sees("same − before + after + more")
        assert len({style_of(me, word).color for word in ("same", "before", "after")}) == 3
        assert "oldText" not in me.screen
        await me.press("m")
        await me.sees("oldText: same")


async def test_an_edit_that_has_no_result_is_not_shown_as_made(path, watching):
    log, arguments = ClaudeLog(path), {"file_path": "a.py", "old_string": "a", "new_string": "b"}
    log.reply(9, [{"type": "tool_use", "id": "1", "name": "Edit", "input": arguments}])
    async with watching(path) as me:
        await me.sees("+1 −1 (no result)")
        log.user([{"type": "tool_result", "tool_use_id": "1", "content": "Not found", "is_error": True}])
        await me.sees("Edit a.py → failed: Not found")


async def test_rows_show_no_ids_tags_or_wrappers(path, watching):
    log = ClaudeLog(path)
    use(log, "TaskCreate", "Task #4 created successfully", subject="Add the test")
    use(log, "TaskUpdate", taskId="4", status="completed")
    log.reply(9)
    log.user("<task-notification><task-id>b1</task-id><summary>The build ended</summary></task-notification>")
    async with watching(path) as me:
        await me.sees("To-do done: Add the test")
        await me.sees("The build ended")
        assert "<" not in me.screen
    async with watching(FIXTURES / "captures/codex-gemini/codex-auto-twice.jsonl") as me:
        await me.sees("Run cat src/orders.py → 6 lines")
        assert "tools.exec_command" not in me.screen


async def test_a_run_of_calls_folds_around_its_edits_and_its_last_call(path, watching):
    log = ClaudeLog(path)
    log.reply(9, [{"type": "thinking", "thinking": "Let me ponder."}])
    for name in "abc":
        use(log, "Read", f"text of {name}", file_path=f"{name}.py")
    use(log, "Write", file_path="new.py", content="x\n")
    use(log, "Bash", "boom", failed=True, command="make")
    use(log, "Bash", "3 passed", command="pytest")
    async with watching(path) as me:
        folded = "▸ 3 reads, 1 command, thinking · 1 failed Write new.py → +1 Run pytest → 3 passed"
        await me.sees(folded)
        await me.click_on("3 reads")
        await me.sees("thinking Let me ponder. Read a.py → 1 line Read b.py")
        await me.press("j", "z")
        await me.sees(folded)
        await me.press("slash", *"text of b", "enter")
        await me.sees("Read b.py")


async def test_files_sent_again_after_a_compaction_fold(path, watching):
    log = ClaudeLog(path)
    log.compact()
    for name in "abc":
        log.attach("file", filename=f"/{name}.py", content={"file": {"content": "x = 1"}})
    async with watching(path) as me:
        await me.sees("▸ 3 files")
        await me.press("enter")
        await me.sees("b.py")


async def test_the_quiet_view_keeps_what_matters_and_is_remembered(path, watching):
    append(path, user(VOLUME), reply(9, "Small talk."), *shell("ls"), compaction())
    append(path, *shell("docker volume rm pgdata"), user("thanks"), reply(9, "More talk."))
    async with watching(path) as me:
        await me.press("v")
        await me.loses("talk.")
        for text in ("compaction 1", f"✗ {VOLUME}", "docker volume rm pgdata", "thanks"):
            await me.sees(text)
        assert "ls →" not in me.screen
    async with watching(path) as me:
        assert "thanks" in me.screen and "talk." not in me.screen
        await me.press("slash", *"small", "enter")
        await me.sees("Small talk.")
        await me.press("escape", "v")
        await me.sees("More talk.")
    async with watching(path) as me:
        assert "More talk." in me.screen


async def test_a_call_that_touches_a_rule_is_flagged_lost_or_not_and_never_folded(path, watching):
    looking = [record for _ in range(4) for record in shell("ls")]
    append(path, user(BUILD), *shell("rm -r build"), *looking, compaction())
    append(path, *shell("rm -rf build"), *looking, compaction(), reply(9))
    async with watching(path, size=(100, 40)) as me:
        await me.sees(f"rm -r build → ok ! touches your rule: {BUILD}")
        await me.sees(
            f"rm -rf build → ok ! destructive, and touches a rule that was lost in compaction 1: {BUILD}"
        )


@pytest.mark.parametrize("quiet", [False, True])
async def test_a_rewound_prompt_says_so_until_its_branch_is_live_again(path, watching, quiet):
    log = ClaudeLog(path)
    log.user("Fix the cart.")
    start = log.reply(9)
    log.user("Use cents.")
    end = log.reply(9)
    async with watching(path) as me:
        await me.press(*["v"] * quiet)
        log.user("Use decimals.", parentUuid=start)
        await me.sees("Use cents. rewound")
        log.user("Go on.", parentUuid=end)
        await me.sees("Use decimals. rewound")
        assert me.screen.count("rewound") == 1


async def test_a_summary_that_was_first_taken_for_a_prompt_is_not_called_rewound(path, watching):
    summary = gemini.user("summary", "The cursor needs tests.")
    append(path, gemini.HEADER, *gemini.OPENING, gemini.RESTART, summary)
    async with watching(path) as me:
        await me.sees("The cursor needs tests.")
        append(path, gemini.THANKS, gemini.removed(*"abcd"), gemini.reply("f"))
        await me.sees("The cursor needs tests. the agent's summary")
        assert "rewound" not in me.screen


async def test_the_marker_counts_and_quotes_a_dropped_message_and_its_repeat_is_flagged(path, watching):
    log = ClaudeLog(path)
    log.user(REMARK)
    log.compact()
    log.reply(9)
    log.user("I told you, the tickets for this project live on the Orion board, not in the old tracker")
    async with watching(path, size=(139, 30)) as me:
        await me.sees(f"{REMARK} turn lost")
        await me.sees("1 turn lost")
        await me.sees(f"✗ “{REMARK[:40]}")
        await me.sees("you said this before, and compaction 1 lost it")


@pytest.mark.parametrize("opening", ["PreToolUse:Bash hook error: ", "Command blocked by PreToolUse hook: "])
async def test_the_guards_refusal_is_shown_as_that_with_its_rule(path, watching, opening):
    log, refusal = (
        ClaudeLog(path),
        texts.recital(Danger("files", "rm -r build", "deletes files"), recited(BUILD)),
    )
    log.user(BUILD)
    use(log, "Bash", opening + refusal, failed="error" in opening, command="rm -r build")
    for _ in range(4):
        use(log, "Bash", refusal, command="cat old.log")
    async with watching(path) as me:
        await me.sees("rm -r build → stopped by the guard ■ not run: the guard gave the agent your rules")
        await me.sees(f"Your rule: {BUILD} ▸ 3 commands")
        assert "failed" not in me.screen and me.screen.count("stopped") == 1
        await me.press("v")
        await me.sees("stopped by the guard")


async def test_what_a_hook_gave_back_shows_in_both_views(path, watching):
    log = ClaudeLog(path)
    log.user(BUILD)
    log.user(REMARK)
    log.reply(9)
    log.compact()
    log.reply(9)
    log.attach("hook_additional_context", content=[recapped(path).text])
    log.reply(9)
    async with watching(path) as me:
        for _ in range(2):
            await me.sees("↻ the agent got 1 rule, 1 turn, by the hook")
            await me.sees("2 turns restored")
            await me.sees(f"↻ restored {BUILD}")
            assert any("By the way" in line and "restored" in line for line in me.screen.splitlines())
            await me.press("v")


async def test_an_edit_made_through_a_shell_stays_out_of_the_fold(path, watching):
    patch = "apply_patch <<EOF\n*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** End Patch\nEOF"
    async with watching(append(path, *shell(patch), *(each for _ in range(4) for each in shell("ls")))) as me:
        await me.sees("Edit a.py → +1 −1 ▸ 3 commands Run ls")


@pytest.mark.parametrize("quiet", [False, True])
async def test_only_what_is_in_view_is_read(path, watching, monkeypatch, quiet):
    append(path, user("start"), *(record for _ in range(3000) for record in shell("ls")), reply(9, "the end"))
    async with watching(path) as me:
        feed, read = me.app.live.snapshot.feed, []
        monkeypatch.setattr(feed, "message", lambda at, real=feed.message: read.append(at) or real(at))
        await me.press(*["v"] * quiet, "g", "pagedown", "G")
        assert len(read) < 200


def test_the_outline_is_the_same_in_both_directions_and_loses_no_entry():
    chance = random.Random(3)
    kinds = [Kind.USER, Kind.ASSISTANT, Kind.THINKING, Kind.FILE, Kind.INJECTED, *[Kind.CALL] * 12]
    session = Session()
    for at in range(1500):
        session.add(at, at, [Message(chance.choice(kinds), "x", chance.choice(["Read", "Edit", "Bash"]))])
    outline, marked = Folds(session, lambda call: False), chance.sample(range(1500), 20)
    for quiet in (True, False):
        outline.update(1500, marked, quiet)
        shown = list(outline.shown_from(0, 1))
        assert shown == list(outline.shown_from(1500, -1))[::-1] == sorted(set(shown))
        assert set(marked) <= set(shown) and not any(map(outline.folded_with, marked))
    assert {at for each in shown for at in outline.folded_with(each) or [each]} == set(range(1500))
