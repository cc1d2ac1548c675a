"""`[guard] patterns` and `exempt`."""

import pytest

from compactwatch.destructive import classify

EXEMPT = ["node_modules", "*.pyc", "out/cache/", "/tmp", "~/scratch"]


def judge(command, **options):
    return classify("Bash", {"command": command}, **options)


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf node_modules",
        "rm -rf ./web/node_modules/ a/b.pyc",
        "sudo rm -rf /tmp/x/*",
        "rm -r /work/app/out/cache",
        "rm ~/scratch/a",
        "cd /tmp && rm -rf x",
        "bash -c 'rm -rf node_modules'",
        "find /tmp -name x -delete",
        "find /tmp -exec rm {} +",
        ": > /tmp/log",
    ],
)
def test_exempt(command):
    assert judge(command, cwd="/work/app")
    assert judge(command, cwd="/work/app", exempt=EXEMPT) is None


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf node_modules src",
        "rm -rf node_modules; rm -rf src",
        "rm -rf node_modules/../src",
        "rm -rf /tmp/../etc",
        "rm -rf /tmpfiles",
        "rm -rf /tmp/$X",
        "rm -rf /tmp/{a,../etc}",
        "rm -rf out",
        "rm -rf *",
        "rm -rf ../other/node_modules",
        "cd /tmp; rm -rf x",
        "cd /tmp || rm -rf x",
        "(cd /tmp && ls) && rm -rf x",
        "cd /srv && rm -rf out/cache",
        "cd $X && rm -rf out/cache",
        "ssh db rm -rf /tmp/x",
        "docker exec db rm -rf /tmp/x",
        "cat list | xargs rm -rf /tmp/x",
        "git reset --hard",
    ],
)
def test_not_exempt(command):
    assert judge(command, cwd="/work/app", exempt=EXEMPT)


def test_a_name_above_the_working_directory_exempts_nothing():
    assert judge("rm -r src", cwd="/home/a/build/app", exempt=["build"])


def test_exempt_follows_the_calls_own_folder():
    assert classify("exec_command", {"cmd": "rm x", "workdir": "/tmp"}, cwd="/a", exempt=["/tmp"]) is None
    assert classify("exec_command", {"cmd": "rm x", "workdir": "/srv"}, cwd="/tmp", exempt=["/tmp"])
    assert classify("Delete", {"path": "/tmp/x"}, exempt=["/tmp"]) is None


@pytest.mark.parametrize(
    ("command", "matches"),
    [
        ("make deploy", True),
        ("cd a && sudo /usr/bin/make  'deploy' ENV=prod", True),
        ("bash scripts/ship.sh eu --prod", True),
        ("make deploy-docs", False),
        ("echo make deploy", False),
        ("./ship.sh --staging", False),
    ],
)
def test_patterns(command, matches):
    danger = judge(command, patterns=["make deploy", "./scripts/ship.sh *--prod", " "])
    assert (danger and danger.kind) == ("custom" if matches else None)


def test_patterns_match_tool_names():
    assert classify("mcp__stripe__refund", {}, patterns=["mcp__stripe__*"]).kind == "custom"
    assert classify("mcp__github__list", {}, patterns=["mcp__stripe__*"]) is None
