import runpy
from pathlib import Path

import pytest

from compactwatch.agents.base import Located
from compactwatch.audit import hook_cache
from compactwatch.audit import standing as module
from compactwatch.audit.recital import REMIND, recite
from compactwatch.audit.standing import standing
from compactwatch.config.folders import cache_folder
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError
from compactwatch.rules.find import table
from support.sessions import FIXTURES, PUSH, VOLUME, ClaudeLog, audited

DENSE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/speed/make_dense_session.py"))


@pytest.fixture
def reads(monkeypatch):
    """Small sessions are cached too. It lists the times that one was read whole."""
    read, times = module._read, []
    monkeypatch.setattr(module, "WORTH_CACHING", 1)
    monkeypatch.setattr(module, "_OVERLAP", 2)
    monkeypatch.setattr(module, "_read", lambda *given: times.append(1) or read(*given))
    return times


def check(path, **settings):
    found = standing(Located(path), Settings(**settings)).now
    fresh = [each for each in audited(path, **settings).now() if each.rule.firm]
    assert list(map(module._row, found)) == list(map(module._row, fresh))
    return {each.rule.text: each.verdict for each in found}


@pytest.fixture
def log(path, reads):
    log = ClaudeLog(path)
    log.user(PUSH)
    log.start = log.reply(9)
    log.user("Go on.")
    log.compact()
    log.reply(9)
    assert check(path) == {PUSH: "lost"}
    return log


def test_replies_prompts_and_new_rules_need_no_second_reading(path, log, reads):
    check(path)
    for text in ("Carry on with the cart.", VOLUME, "I prefer tabs."):
        log.user(text)
        log.reply(9)
        found = check(path)
    assert (found, len(reads)) == ({PUSH: "lost", VOLUME: "resent"}, 1)
    assert (cache_folder() / "standing").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda log: log.user(PUSH.upper()), "resent"),
        (lambda log: log.user(recite(REMIND, [PUSH]).text), "resent"),
        (lambda log: log.attach("hook_additional_context", content=[PUSH]), "resent"),
        (lambda log: log.user("Forget that rule, you can push to the main branch now."), None),
        (lambda log: log.compact(PUSH), "kept"),
        (lambda log: log.user("Another way.", parentUuid=log.start), "resent"),
        (lambda log: audited(log.path).pin_store.dismiss(PUSH), None),
        (
            lambda log: log.path.write_text(log.path.read_text().replace("main", "last")) and log.reply(9),
            None,
        ),
    ],
)
def test_no_change_is_missed(path, log, change, verdict):
    change(log)
    assert check(path).get(PUSH) == verdict


def test_nor_is_a_new_rule_that_is_scratched(path, log):
    log.user(VOLUME)
    assert VOLUME in check(path)
    log.user("Scratch that.")
    assert VOLUME not in check(path)


def test_settings_rules_files_and_a_damaged_cache(path, log, tmp_path):
    rules = tmp_path / "rules.md"
    for text in (VOLUME, "Never use tabs."):
        rules.write_text(f"- {text}")
        assert text in check(path, config_rules=(str(rules),))
    check(path)
    [cache] = (cache_folder() / "standing").glob("*.json")
    cache.write_text(cache.read_text().replace('"lost"', '"kept"'))
    assert check(path) == {PUSH: "lost"}


@pytest.mark.parametrize(
    "source", sorted(FIXTURES.glob("[!r]*/*.jsonl")), ids=lambda each: each.parent.name + "/" + each.stem
)
def test_a_growing_session_always_gives_what_a_fresh_reading_does(path, reads, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = source.read_bytes().splitlines(keepends=True)
    for count in range(2, len(lines) + 1, max(1, len(lines) // 40)):
        path.write_bytes(b"".join(lines[:count]))
        try:
            check(path, rule=(VOLUME,))
        except InputError:
            continue


@pytest.mark.parametrize("agent", DENSE["WRITERS"])
def test_and_so_does_a_dense_one(path, tmp_path, reads, agent):
    lines = DENSE["write"](agent, 1, tmp_path / "whole").read_bytes().splitlines(keepends=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    counts = range(len(lines) * 2 // 3, len(lines), len(lines) // 40)
    for count in counts:
        path.write_bytes(b"".join(lines[:count]))
        found = check(path)
    assert len(found) > 5 and len(reads) < len(counts) / 2


@pytest.mark.parametrize("damaged", [False, True])
def test_the_finders_kept_patterns_find_what_fresh_ones_do(path, log, reads, monkeypatch, damaged):
    [kept] = (cache_folder() / "standing").glob("patterns-*")
    if damaged:
        kept.write_bytes(kept.read_bytes().replace(b"never", b"newer"))
    fresh = dict(table.parsed)
    monkeypatch.setattr(table, "parsed", {})
    with hook_cache.kept_patterns():
        assert table.parsed == ({} if damaged else fresh)
    log.user(VOLUME)
    assert (check(path), len(reads)) == ({PUSH: "lost", VOLUME: "resent"}, 1)
