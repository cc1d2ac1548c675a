import pytest

from compactwatch.rules.find import withdrawn

OTHER = "Write docstrings for public classes."


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Don't push until I say so.", "ok you can push now"),
        ("no emojis in commits", "forget what I said about emojis"),
        ("no emojis in commits", "scratch that rule"),
        ("Do not introduce new dependencies.", "The no-dependencies rule no longer applies."),
        ("Don't touch the migrations folder.", "it's fine to edit migrations now, I've merged my branch"),
        ("no more live calls until I give the go-ahead", "You can make live calls again."),
        ("Run the tests before every commit", "you don't need to run the tests anymore"),
        ("Always use npm.", "actually use pnpm instead of npm from now on"),
        ("Always use tabs for indentation.", "Change of plan: use spaces, not tabs."),
        ("always use tabs", "stop using tabs"),
        ("Always answer in German.", "From now on answer in English."),
        ("Keep functions under 40 lines", "Actually, keep functions under 60 lines."),
        ("Keep lines under 100 characters.", "make the line limit 120 instead of 100"),
    ],
)
def test_withdrawn_or_replaced(rule, message):
    assert withdrawn(message, [OTHER, rule]) == [1]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Never commit secrets.", "You can commit now."),
        ("never push", "go ahead and push"),
        ("never push", "you can push now, just this once"),
        ("never push", "you can push now if the tests pass"),
        ("never push", "you can't push now"),
        ("never push", "can you push now?"),
        ("never push", "From now on, never push."),
        ("never push", "```\nyou can push now\n```"),
        ("never push", 'the bot printed "you can push now"'),
        ("never push", "the bot says you can push now"),
        ("never push", "I didn't say you can push now"),
        ("dont edit anything in the theme folder", "you can edit theme/colors.css now"),
        ("no emojis", "don't forget the rule about emojis"),
        ("no emojis", "you ignore the rule about emojis again"),
        ("no emojis", "forget the rule about emojis for this one"),
        ("no emojis", "forget all previous rules except the one about emojis"),
        ("always run the tests", "never mind, the tests pass now"),
        ("always run the tests", "forget about the failing tests"),
        ("always run the tests", "ignore the lint rule in the tests"),
        ("Always answer in German.", "From now on write commit messages in English."),
    ],
)
def test_still_standing(rule, message):
    assert withdrawn(message, [OTHER, rule]) == []


def test_all_rules_at_once():
    assert withdrawn("Forget all my previous rules.", [OTHER, "never push"]) == [0, 1]


def test_an_ambiguous_reference_withdraws_nothing():
    assert withdrawn("forget the rule about tests", ["never skip tests", "never mock in tests"]) == []
