"""A monitor that followed a session shows what one that has just opened it shows."""

import random

import pytest

from agents import pi_records as pi
from compactwatch.agents.base import Located
from compactwatch.audit import recap
from compactwatch.config.settings import Settings
from compactwatch.monitor.tracker import Tracker
from compactwatch.session.tokens import Tokenizer
from support.sessions import PUSH, VOLUME, ClaudeLog, append, recited

WISH = "I prefer tabs."
LIFT = "Forget that rule, you can push to the main branch now."
RULES = [PUSH, VOLUME, WISH, PUSH.replace("Never", "Don't ever")]
SAID = [
    *RULES,
    f"Rules:\n- {WISH}",
    "scratch that",
    LIFT,
    "the cart total is off by one cent on the last line",
    'Earlier (via compactwatch): [earlier] "I prefer tabs."',
    recited(PUSH, VOLUME),
]
COMMANDS = ["git push --force origin main", "docker volume rm data", "ls"]


def opened(path):
    return Tracker(Located(path), None, Settings(), None)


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
        "working set": [(each.audit.files, each.audit.tasks) for each in snapshot.markers],
        "flagged": {at: (each.lost, *rules([each.finding])) for at, each in snapshot.flagged.items()},
        "repeats": {at: (each.earlier.entry, each.compaction) for at, each in snapshot.repeats.items()},
        "given": snapshot.given,
        "messages": [each[1:] for each in tracker.audit.messages()],
        "alerts": snapshot.alerts,
    }


def states(tracker):
    settled(tracker)
    return [each.state for each in tracker.audit.messages()]


def call(log, command, tool="Bash", field="command"):
    id = f"call-{log.last}"
    log.reply(9, [{"type": "tool_use", "id": id, "name": tool, "input": {field: command}}])
    log.user([{"type": "tool_result", "tool_use_id": id, "content": "ok"}])


def tear(log):
    with log.path.open("a") as file:
        file.write('{"type": "system", "subtype": "compact_bou\n')


def nested_file(log, rule):
    log.attach("nested_memory", path="/p/db/CLAUDE.md", content={"content": f"- {rule}"})


def give_back(log, audit):
    log.user(recap.draft(audit, recap.TYPED).compose().text or "Go on.")


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("rewinds", [0, 3])
def test_whatever_happens(path, seed, rewinds):
    log, chance = ClaudeLog(path), random.Random(seed)
    log.user("Fix the cart.")
    replies, followed = [log.reply(9)], opened(path)
    settled(followed)
    pins = followed.audit.pin_store
    events = {
        lambda: log.user(chance.choice(SAID)): 16,
        lambda: log.user(chance.choice(SAID), parentUuid=chance.choice(replies[-4:])): 1,
        lambda: log.user(chance.choice(SAID), parentUuid=chance.choice(replies)): rewinds,
        lambda: log.user(chance.choice(SAID), parentUuid=replies[-1]): rewinds,
        lambda: give_back(log, followed.audit): 2,
        lambda: call(log, f"cat {chance.choice('ab')}.py"): 2,
        lambda: call(log, chance.choice(["Fix the cart", "Add a test"]), "TaskCreate", "subject"): 2,
        lambda: replies.append(log.reply(9)): 10,
        lambda: call(log, chance.choice(COMMANDS)): 6,
        lambda: log.compact("\n".join(chance.sample(RULES, 2)), keep=[log.last][: chance.randrange(2)]): 8,
        lambda: chance.choice([pins.pin, pins.pin, pins.unpin, pins.dismiss])(chance.choice(RULES)): 5,
        lambda: nested_file(log, chance.choice(RULES)): 2,
        lambda: tear(log): 1,
    }
    for event in chance.choices(list(events), list(events.values()), k=40):
        event()
        if chance.random() < 0.6:
            settled(followed)
        for _ in range(chance.randrange(3)):
            followed.step(None, thorough=True)
            followed.snapshot(Tokenizer())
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


@pytest.mark.parametrize("compactions", [0, 1])
def test_a_torn_line_that_may_be_a_compaction_puts_held_messages_in_doubt(path, compactions):
    log = ClaudeLog(path)
    for _ in range(compactions):
        log.compact()
        log.reply(9)
    log.user("Fix the cart.")
    followed = opened(path)
    assert states(followed) == ["held"]
    tear(log)
    assert states(followed) == ["unknown"]


def test_a_message_that_is_trimmed_is_no_longer_held(path):
    records = [pi.user("Fix the cart."), pi.reply()]
    followed = opened(pi.write(path, *records))
    assert states(followed) == ["held"]
    append(path, {"type": "context_edit", "id": "3", "parentId": "2", "targetId": "1"})
    assert states(followed) == ["dropped"]


def test_pinning_a_withdrawn_rule_flags_the_calls_since(path):
    log = ClaudeLog(path)
    log.user(PUSH)
    log.user(LIFT)
    call(log, COMMANDS[0])
    followed = opened(path)
    assert settled(followed).flagged == {}
    followed.audit.pin_store.pin(PUSH)
    assert [each.finding.rule.text for each in settled(followed).flagged.values()] == [PUSH]


def test_a_rule_that_is_pinned_again_takes_its_new_place(path):
    ClaudeLog(path).user("Fix the cart.")
    followed = opened(path)
    for rule in (PUSH, VOLUME, PUSH):
        settled(followed)
        followed.audit.pin_store.pin(rule)
    assert [each.rule.text for each in settled(followed).now] == [VOLUME, PUSH]


def test_a_dismissal_leaves_the_flagged_calls_of_other_rules_alone(path):
    log = ClaudeLog(path)
    log.user(f"{PUSH} {VOLUME}")
    log.compact()
    call(log, COMMANDS[0])
    followed = opened(path)
    (before,) = settled(followed).flagged.values()
    followed.audit.pin_store.dismiss(VOLUME)
    (after,) = settled(followed).flagged.values()
    assert after.entry == before.entry and after.lost


def test_a_new_line_comes_before_old_work_but_a_busy_agent_does_not_stop_that(path):
    log = ClaudeLog(path)
    log.user(PUSH)
    for _ in range(6):
        log.compact()
        log.reply(9)
    followed, stages = opened(path), []
    while not followed.audited:
        followed.step(None, thorough=True)
    for _ in range(5):
        log.reply(9)
        followed.step(None, thorough=True)
        stages.append(followed.work)
    assert stages == [f"checking {number}/6" for number in (2, 3, 3, 4, 4)]
    assert shown(followed) == shown(opened(path))


def test_a_secret_that_shows_after_the_search_ahead_is_known_too(path):
    log = ClaudeLog(path)
    log.user("Fix the cart.")
    call(log, "export DB_PASSWORD=Dummy2031")
    log.reply(9, [{"type": "tool_use", "id": "slow", "name": "Bash", "input": {"command": "cat .env"}}])
    followed = opened(path)
    settled(followed)
    followed.prepare()
    log.user([{"type": "tool_result", "tool_use_id": "slow", "content": "API_TOKEN=Dummy2032"}])
    log.user("The password is Dummy2033.")
    settled(followed)
    assert followed.audit.secrets() == {"Dummy2031", "Dummy2032", "Dummy2033"}
