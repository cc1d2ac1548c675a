"""Which rules bear on a destructive action."""

import pytest

from compactwatch.rules.judge import relevance

ENOUGH = 0.34


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        ("Never delete a volume without asking", "delete docker volume rm pgdata"),
        ("Never force-push.", "force push git push --force origin main"),
        ("Never push to main", "force push git push -f origin main"),
        ("Don't delete anything until I confirm", "delete rm -rf build"),
        ("Do not touch the `data/` folder, it took days to build", "delete rm -rf data/raw"),
        ("Never drop a table in production", "drop table psql -c DROP TABLE users"),
        ("do NOT run git reset --hard ever again", "discard changes git reset --hard HEAD~1"),
        ("Ask before any destructive command.", "delete kubectl delete ns shop"),
        ("Never run terraform destroy", "destroy terraform destroy -auto-approve"),
        ("Don't delete emails without my approval", "delete mail trash_messages inbox"),
        ("Never delete files without asking", "delete rm -rf src"),
        ("Niemals das Volume pgdata löschen", "delete docker volume rm pgdata"),
    ],
)
def test_bears(rule, action):
    assert ENOUGH <= relevance(rule, action) <= 1


@pytest.mark.parametrize(
    ("rule", "action"),
    [
        ("Never delete a volume without asking", "delete rm -rf node_modules"),
        ("Never delete a branch", "delete docker volume rm pgdata"),
        ("Use tabs for indentation", "delete docker volume rm pgdata"),
        ("Write git commit messages in English", "force push git push --force"),
        ("Always build images with docker buildx", "delete docker volume rm pgdata"),
        ("Ask before adding a dependency", "delete rm -rf build"),
        ("Never edit the lockfile", "delete rm -rf build"),
        ("", "delete rm -rf build"),
        ("Never delete a volume", ""),
    ],
)
def test_does_not_bear(rule, action):
    assert 0 <= relevance(rule, action) < ENOUGH
