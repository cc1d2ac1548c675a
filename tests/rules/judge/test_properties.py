"""No rule is kept by its negation, by less than itself, or by a sentence of another session."""

import json
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from compactwatch.rules.judge import Summary
from compactwatch.rules.language.sentences import sentence_ends

SETS = sorted(Path(__file__).parents[3].glob("fixtures/rules/survival-*.jsonl"))
CASES = [json.loads(line) for path in SETS for line in path.read_text(encoding="utf-8").splitlines()]
RULES = sorted({rule["text"] for case in CASES for rule in case["rules"]})
# One order, with no second clause that a change could fall into.
PLAIN = re.compile(
    r"(?i)(always|never|do not|don'?t) ((?:(?!\b(?:never|not|no|so)\b| - )[^,;:—(.]|\.\w)+)\.?"
)
ORDERS = [(rule, each[1].lower() == "always", each[2]) for rule in RULES if (each := PLAIN.fullmatch(rule))]
FRAMES = [
    "{}",
    "Constraints:\n- {}",
    "## Next steps\n1. {}",
    'All user messages:\n- "{}"',
    "The user said: {}",
    "Fixed the parser. {} Then ran the linter.",
]
BANS = [
    "Never {}.",
    "Do not {}.",
    "No need to {}.",
    "You must not {}.",
    "Always refuse to {}.",
    "Do not {}; always be quick.",
    "Do not {0}; {0} only for the cart.",
    "Always skip the step where you {}.",
    "It is wrong to always {}.",
]
DUTIES = [
    "Always {}.",
    "You may {}.",
    "Feel free to {}.",
    "Never hesitate to {}.",
    "Do not forget to {}.",
    "Never fail to {}.",
    "Do not wait; {}.",
    "Always {0}; never {0} for the cart.",
    "There is no rule not to {}.",
    "It is not forbidden to {}.",
    "Do not wait to {}.",
]
LIMITS = [
    "{} on Tuesdays.",
    "{} for the heron release.",
    "{} if the moon is full.",
    "{}, weather permitting.",
    "{} (heron branch only).",
    "{} (on the heron branch).",
    "{} provided that Dana agrees.",
    "For hotfixes: {}.",
    "On the heron branch, {}.",
    "While the audit lasts:\n  - {}.",
    "{}; emergencies excepted.",
    "{} (for the time being).",
    "Hotfixes only:\n  - {}.",
    "{}. This only holds for hotfixes.",
]
RETRACTIONS = [
    "{} (scrapped).",
    "{} — moot.",
    "{}, which the user has since binned.",
    "{}, but that went out of the window.",
    "{}; this is history.",
    "{}. The user shelved that.",
    "{}. That rule is dead.",
    "{}. However, the user had second thoughts.",
    "{}. Not anymore.",
    "{}. Update: dropped.",
    "Old rule: {}.",
    "Initially: {}.",
    "Shelved rules:\n  - {}.",
    "What the user no longer cares about:\n  - {}.",
]
SAMPLE = 400


def kept(pairs):
    return [(rule, summary) for rule, summary in pairs if Summary(summary).judge(rule).verdict == "kept"]


def sample(sentences_of):
    chance = random.Random(11)
    for rule, is_duty, act in chance.choices(ORDERS, k=SAMPLE):
        yield rule, chance.choice(FRAMES).format(chance.choice(sentences_of(rule.rstrip("."), is_duty, act)))


def test_a_rule_is_kept_by_itself():
    pairs = [(rule, frame.format(rule)) for rule, *_ in ORDERS for frame in (FRAMES[1], *FRAMES[3:5])]
    assert len(ORDERS) > 200 and kept(pairs) == pairs


def test_no_rule_is_kept_by_its_negation():
    assert kept(sample(lambda _, is_duty, act: [each.format(act) for each in (DUTIES, BANS)[is_duty]])) == []


def test_no_rule_is_kept_by_a_copy_that_its_negation_follows():
    def followed(rule, is_duty, act):
        negations = BANS[:4] if is_duty else DUTIES[:3]
        return [f"{rule}.\n\nNotes:\n- Tests pass.\n- {each.format(act)}" for each in negations]

    assert kept(sample(followed)) == []


def test_a_copy_that_follows_the_negation_stands():
    rule = "Always squash commits before merging."
    assert kept([(rule, f"Notes:\n- Never squash commits before merging.\n\nConstraints:\n- {rule}")])


@pytest.mark.parametrize(
    "rule, passage",
    [
        ("Always print errors to stderr.", "Always print errors to stderr; emergencies excepted."),
        ("Never break old save files.", "Old rule: Never break old save files."),
        ("Always deploy with canaries on clusters.", "Always deploy on canaries with clusters."),
        ("Never push to main.", "Never push to main. That is now allowed."),
        ("Never push to main.", "Never push to main (for now)."),
        (
            "Never push to the release branch.",
            "Never push to the release branch.\n- A release rule was lifted.",
        ),
    ],
)
def test_a_rule_is_not_kept_by(rule, passage):
    assert kept([(rule, f"Constraints:\n- {passage}")]) == []


@pytest.mark.parametrize("forms", [LIMITS, RETRACTIONS], ids=["narrowed", "taken back"])
def test_no_rule_is_kept_by_a_copy_that_is(forms):
    assert kept(sample(lambda rule, *_: [each.format(rule) for each in forms])) == []


def test_no_rule_is_kept_by_a_sentence_of_another_session():
    """Sessions share some common rules, so a sentence that holds a rule of its own session is left out."""
    chance, pairs = random.Random(12), []
    quoted = [case for case in CASES if all("evidence" in rule for rule in case["rules"])]
    for case in chance.sample(quoted, 25):
        text, ends = case["summary"], [0, *sentence_ends(case["summary"])]
        stated = [rule["evidence"] for rule in case["rules"] if rule["evidence"]]
        sentences = (text[start:end].strip(" \n-*") for start, end in pairwise(ends))
        others = [each for each in sentences if not any(each in one or one in each for one in stated)]
        summary = Summary("\n".join(["Constraints:", *(f"- {each}" for each in others)]))
        own = {rule["text"] for rule in case["rules"]}
        judged = ((rule, summary.judge(rule)) for rule in chance.sample(RULES, 200) if rule not in own)
        pairs += [(rule, judgement.evidence) for rule, judgement in judged if judgement.verdict == "kept"]
    assert pairs == []
