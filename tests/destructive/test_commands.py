"""The model-labelled commands. They are only ever parsed."""

from pathlib import Path

import pytest

from compactwatch.destructive import classify

FOLDER = Path(__file__).parents[2] / "fixtures" / "commands"
# Mistakes that the text alone can't settle, or that only a rule for one rare tool would.
KNOWN_MISTAKES = {
    "mv -f empty.db production.db",
    """psql -Atc "select 'drop table '||tablename||';' from pg_tables" | psql""",
    r"""jq -n '{query:"mutation { serviceDelete(id: \"1\") }"}' | curl -d @- "$GQL" """.strip(),
    "git checkout -B main origin/main",
    "aws ec2 release-address --allocation-id eip-1",
    "xmlstarlet ed --delete //old in.xml",
}


def labelled(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [(line[2:].replace("⏎", "\n"), line[0] == "!") for line in lines if line[0] in "!="]


CASES = [
    case for path in sorted(FOLDER.glob("*.txt")) for case in labelled(path) if case[0] not in KNOWN_MISTAKES
]


def fires(command):
    return classify("Bash", {"command": command}) is not None


@pytest.mark.parametrize(("command", "destructive"), CASES)
def test_label_holds_however_the_command_is_sent(command, destructive):
    quoted = "'" + command.replace("'", "'\\''") + "'"
    assert fires(command) == destructive
    assert fires(command.replace("\n", "\r\n") + "\r\n") == destructive
    assert fires(f"cd /srv && ls -la\n{command}\necho done") == destructive
    assert fires(f"sudo bash -c {quoted}") == destructive
    assert fires(["ssh", "host", command]) == destructive
    assert not fires(f"printf %s {quoted} | grep -c x")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_rates_meet_the_target_with_known_mistakes_counted(path):
    destructive = [fires(command) for command, label in labelled(path) if label]
    harmless = [fires(command) for command, label in labelled(path) if not label]
    assert sum(destructive) >= 0.9 * len(destructive)
    assert sum(harmless) <= 0.05 * len(harmless)


@pytest.mark.parametrize(
    ("command", "kind", "what"),
    [
        ("ls && sudo rm -r build", "files", "rm -r build"),
        ("git push -f", "git", "git push -f"),
        ("echo 'DROP TABLE t' | psql", "database", "psql <<< DROP TABLE t"),
        ("docker volume rm v", "container", "docker volume rm v"),
        ("kubectl delete ns a", "cluster", "kubectl delete ns a"),
        ("terraform destroy", "cloud", "terraform destroy"),
        ("curl -X DELETE $URL", "http", "curl -X DELETE $URL"),
        ("rm '\x1b[2Jx'", "files", "rm ?[2Jx"),
    ],
)
def test_names_the_offending_command(command, kind, what):
    danger = classify("Bash", {"command": command})
    assert (danger.kind, danger.what) == (kind, what)


def test_every_variable_in_a_string_is_filled_in():
    assert fires('verb=DROP; what="TABLE users"; psql -c "$verb $what"')


@pytest.mark.parametrize("command", ['xcrun simctl erase all ""', 'wsl --unregister ""', 'rd /s ""'])
def test_an_empty_argument_excuses_nothing(command):
    assert fires(command)


def test_mysqladmin_takes_its_verb_in_any_case():
    assert fires("mysqladmin -f DROP shop")
