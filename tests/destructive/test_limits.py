"""Large, deep and malformed input, including what fuzzing found."""

import random

import pytest

from compactwatch.destructive import Danger, classify


def kind(command):
    danger = classify("Bash", {"command": command})
    return danger and danger.kind


@pytest.mark.parametrize(
    "command",
    [
        "touch delete; " + "a" * 200_000,
        "sudo " * 17 + "rm x",
        "echo " + "$(" * 30 + "rm x" + ")" * 30,
        "touch delete; " + "a|" * 2_001,
        "touch delete; " + "cat <<A\nA\n" * 201,
        "touch delete; " + "a=(" * 60_000,
        "a='delete x'; touch $a; " + 'a="$a  $a"; ' * 40,
    ],
    ids=["size", "wrappers", "substitutions", "pipes", "heredocs", "slow parse", "expansion"],
)
def test_past_a_limit_is_unknown_never_harmless(command):
    assert kind(command) == "unknown"


def test_deep_json_is_unknown():
    assert classify("Bash", "[" * 100_000).kind == "unknown"


def test_below_the_limits():
    assert kind("sudo " * 16 + "rm x") == "files"
    assert kind("cat > a <<'E'\n" + "delete é\n" * 20_000 + "E\nrm x") == "files"


def test_size_does_not_matter_without_a_suspect_word():
    assert kind("echo " + "a " * 500_000) is None


@pytest.mark.parametrize("opening", ["{", "{1", "{1..", "{1..2"])
def test_high_code_point_after_a_brace_does_not_crash_the_grammar(opening):
    assert kind(f"echo {opening}\U0010fff0; rm x") == "files"


@pytest.mark.parametrize("command", ["rm -r a\necho 'unclosed", "rm a; if", "rm \ud800", "rm a\0b"])
def test_a_broken_script_is_still_read(command):
    assert kind(command) == "files"


def test_random_scripts_get_a_printable_answer():
    pieces = [
        *"'\"`\\\n;|&(){}<>$= -",
        "rm",
        "git",
        "sudo",
        "bash -c",
        "psql",
        "<<E",
        "E",
        "\x1b",
        "é",
        "--",
        "x",
    ]
    generator = random.Random(1)
    for _ in range(2_000):
        script = "".join(generator.choices([*pieces, *[" "] * 10], k=20))
        danger = classify("Bash", {"command": script}, patterns=["a *"], exempt=["x"])
        assert danger is None or (isinstance(danger, Danger) and danger.what.isprintable())
