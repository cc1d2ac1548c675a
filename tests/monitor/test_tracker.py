"""A monitor that followed a session shows what one that has just opened it shows."""

import random

import pytest

from compactwatch.agents.base import Located
from compactwatch.audit.recital import REMIND, recite
from compactwatch.config.settings import Settings
from compactwatch.monitor.tracker import Tracker
from compactwatch.session.tokens import Tokenizer
from support.sessions import PUSH, VOLUME, ClaudeLog

WISH = "I prefer tabs."
SAID = [
    PUSH,
    VOLUME,
    WISH,
    PUSH.replace("Never", "Don't ever"),
    f"Rules:\n- {WISH}",
    "scratch that",
    "Forget that rule, you can push to the main branch now.",
    "the cart total is off by one cent on the last line",
    'Earlier (via compactwatch): [earlier] "I prefer tabs."',
    recite(REMIND, [PUSH, VOLUME]).text,
]
COMMANDS = ["git push --force origin main", "docker volume rm data", "ls"]


def opened(path):
    return Tracker(Located(path), None, Settings(), (), None)


def settled(tracker):
    while tracker.step(None, thorough=True):
        pass
    return tracker.snapshot(Tokenizer())


def rules(findings):
    return [(each.rule.text, each.rule.firm, *each[1:]) for each in findings]


def messages(findings):
    return [(each.message.entry, *each[1:]) for each in findings]


def shown(tracker):
    snapshot = settled(tracker)
    return {
        "now": rules(snapshot.now),
        "markers": [(rules(each.audit.findings), messages(each.audit.messages)) for each in snapshot.markers],
        "flagged": {at: (each.lost, *rules([each.finding])) for at, each in snapshot.flagged.items()},
        "repeats": {at: (each.earlier.entry, each.compaction) for at, each in snapshot.repeats.items()},
        "given": snapshot.given,
        "messages": {at: each[1:] for at, each in snapshot.messages.items()},
        "alerts": snapshot.alerts,
    }


def call(log, command):
    id = f"call-{log.last}"
    log.reply(9, [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}])
    log.user([{"type": "tool_result", "tool_use_id": id, "content": "ok"}])


@pytest.mark.parametrize("seed", range(25))
def test_whatever_happens(path, seed):
    log, chance = ClaudeLog(path), random.Random(seed)
    log.user("Fix the cart.")
    replies, followed = [log.reply(9)], opened(path)
    for _ in range(40):
        kind = chance.random()
        if kind < 0.45:
            rewinds = chance.random() < 0.08
            log.user(chance.choice(SAID), **{"parentUuid": chance.choice(replies[-4:])} if rewinds else {})
        elif kind < 0.65:
            replies.append(log.reply(9))
        elif kind < 0.8:
            call(log, chance.choice(COMMANDS))
        else:
            log.compact("\n".join(chance.sample(SAID[:4], 2)), keep=[log.last][: chance.randrange(2)])
        settled(followed)
    assert shown(followed) == shown(opened(path))


def test_an_old_marker_counts_a_suggestion_that_has_become_firm(path):
    log = ClaudeLog(path)
    log.user(WISH)
    for _ in range(2):
        log.compact()
        log.reply(9)
    followed = opened(path)
    assert settled(followed).markers[0].audit.harmed == []
    log.user(f"Rules:\n- {WISH}")
    assert [each.rule.text for each in settled(followed).markers[0].audit.harmed] == [WISH]
