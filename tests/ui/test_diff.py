"""The aligned diff, as a screen and beside the transcript, and the work that was done again."""

import pytest

from support.sessions import PUSH, VOLUME, ClaudeLog

BARE, WRAPPED, ERROR = "pytest tests/basket", "dotenv run pytest tests/basket", "KeyError: 'SHOP_DB_URL'"
TOLD = "The exporter retries uploads three times."


def ran(log, command, error=""):
    id = f"call{log.last}"
    log.reply(9, [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}])
    log.user([{"type": "tool_result", "tool_use_id": id, "content": error or "ok", "is_error": bool(error)}])


@pytest.fixture
def log(path):
    log = ClaudeLog(path)
    log.user(f"{PUSH}\n{VOLUME}")
    log.user("does the exporter give up?")
    log.reply(9, "The exporter retries its uploads three times.")
    log.user("is it a caching bug?")
    ran(log, BARE, ERROR)
    ran(log, WRAPPED)
    log.reply(9, "No. I filed SHOP-129 for the rate table.")
    log.compact(f"- {PUSH}\n- {VOLUME}\n- {TOLD}\n\nNext, **open** the pull request.")
    log.reply(9)
    return log


@pytest.mark.parametrize("width", [50, 80])
async def test_survivors_fold_and_the_first_loss_is_on_the_first_screen(log, watching, width):
    async with watching(log.path, (width, 24)) as me:
        await me.sees("gone: SHOP-129")
        await me.press("d")
        await me.sees("✗ lost")
        assert "2 rules" in me.screen and "1 turn retold" in me.screen and "exporter" not in me.screen
        await me.press("n", "enter")
        await me.loses("BEFORE")
        assert any("▌" in each and "caching bug" in each for each in me.screen.splitlines())


async def test_a_command_that_worked_has_a_row_and_all_of_the_summary_can_be_read(log, watching):
    async with watching(log.path, (100, 50)) as me:
        await me.press("d")
        await me.sees(f"✗ worked {WRAPPED} nothing")
        await me.sees("Next, open the pull request.")
        assert TOLD not in me.screen
        await me.press("G", "k", "enter")
        await me.sees(TOLD)


async def test_a_call_that_fails_as_before_is_flagged_once_and_counted(log, watching):
    async with watching(log.path, (100, 40)) as me:
        ran(log, "make docs", "no rule to make target docs")
        for _ in range(2):
            ran(log, f"{BARE} -x", ERROR)
        log.reply(9, "The end.")
        await me.sees("The end.")
        await me.sees("↺ 1 call failed again")
        assert me.screen.count("failed as it did") == 1
        await me.press("e")
        assert any("▌" in each and f"{BARE} →" in each for each in me.screen.splitlines())
        await me.press("h")
        await me.sees("History")
        assert "↺ 1 call failed again" in me.screen


async def test_from_140_columns_the_diff_follows_the_cursor(log, watching):
    log.compact("Nothing much.")
    log.reply(9)
    async with watching(log.path, (140, 40)) as me:
        await me.sees("compaction 2 of 2")
        await me.click_on("The exporter retries its")
        await me.sees("compaction 1 of 2")
        await me.sees("▾ ")
        await me.press("vertical_line")
        await me.loses("BEFORE")
        await me.press("vertical_line")
        await me.sees("BEFORE")
        await me.burst(*["vertical_line"] * 10)
        await me.sees("compaction 1 of 2")
        assert me.screen.count("BEFORE") == 1
        await me.pilot.resize_terminal(139, 40)
        await me.loses("BEFORE")
