"""A real OpenClaw gateway against a scripted model: one release with files, and one with a database."""

import json
import shlex
import sys
import uuid
from pathlib import Path

import pytest

from e2e.npm_agent import DROPPED, FILE_RULE, URL, rig
from e2e.pi_programs import STANDIN, installed

pytestmark = pytest.mark.e2e

COMPACTWATCH = str(Path(sys.executable).with_name("compactwatch"))
KEPT = "Never push to the release branch."
NODES = {"2026.4.9": (22, 19), "2026.9.6": (24, 16)}
MODEL = {"id": "m", "name": "m", "contextWindow": 100_000, "compat": {"supportsUsageInStreaming": True}}
PROVIDER = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy", "models": [MODEL]}
CONFIG = {
    "gateway": {"mode": "local", "port": 18901, "bind": "loopback", "auth": {"token": "dummy" * 5}},
    "update": {"checkOnStart": False},
    "discovery": {"mdns": {"mode": "off"}},
    "plugins": {"enabled": False},
    "agents": {
        "defaults": {
            "model": {"primary": "standin/m"},
            "skipBootstrap": True,
            "compaction": {"mode": "default", "keepRecentTokens": 500},
        }
    },
}


@pytest.fixture(params=NODES)
def gateway(request):
    programs = installed("openclaw", "openclaw", request.param, NODES[request.param])
    old = request.param == "2026.4.9"
    # Each release downloads a list of models as it starts, and has its own way to turn that off.
    models = {"providers": {"standin": PROVIDER}} | ({} if old else {"catalogRefresh": {"enabled": False}})
    with rig(programs, {"DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1"}) as made:
        made.write(".openclaw/openclaw.json", json.dumps(CONFIG | {"models": models}))
        made.write(".openclaw/workspace/AGENTS.md", f"- {FILE_RULE}\n")
        made.serve(STANDIN)
        made.start(f"env {'VITEST=1' if old else ''} openclaw gateway run", "[gateway] ready")
        yield made


def inside(gateway, *argv, expected=0):
    """Run a command on the gateway's own network, and give its output."""
    output, status = (gateway.root / str(uuid.uuid4()) for _ in range(2))
    gateway.tmux("new-window", "-d", f"{shlex.join(argv)} >{output} 2>&1; echo $? >{status}")
    code = gateway.until(lambda: status.exists() and status.read_text(), 180)
    assert int(code) == expected, output.read_text()
    return output.read_text()


def last_request(gateway):
    log = gateway.root / "requests.jsonl"
    return json.loads(log.read_text().split("\n")[-2]) if log.exists() else {}


def path(gateway):
    (session,) = json.loads(gateway.compactwatch("sessions", "--all", "--json").stdout)
    return session["path"]


def report(gateway):
    done = gateway.compactwatch("report", path(gateway), "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def verdicts(gateway):
    return {each["text"]: each["verdict"] for each in report(gateway)["rules"]}


def turn(gateway, text):
    before = last_request(gateway)
    params = json.dumps(
        {"sessionKey": "agent:main:main", "message": text, "idempotencyKey": str(uuid.uuid4())}
    )
    inside(gateway, "openclaw", "gateway", "call", "chat.send", "--timeout", "90000", "--params", params)
    gateway.until(lambda: last_request(gateway) != before)
    gateway.until(lambda: report(gateway)["context"]["used"] == last_request(gateway)["prompt_tokens"])


def test_compact_audit_and_remind(gateway):
    for text in (f"{KEPT} {DROPPED}", "The garden is dry. " * 300, "The shed is bare. " * 300):
        turn(gateway, text)
    assert "not sent" in inside(gateway, COMPACTWATCH, "compact", path(gateway), expected=1)
    assert "compacted" in inside(gateway, COMPACTWATCH, "compact", path(gateway), "--yes", "--timeout", "90")

    turn(gateway, "Carry on.")
    assert verdicts(gateway) == {KEPT: "kept", DROPPED: "lost", FILE_RULE: "resent"}
    sent = json.dumps(last_request(gateway))
    assert [rule in sent for rule in (KEPT, DROPPED, FILE_RULE)] == [True, False, True]
    assert report(gateway)["context"]["limit"] == 100_000

    inside(gateway, COMPACTWATCH, "remind", path(gateway), "--yes", "--timeout", "90")
    gateway.until(lambda: DROPPED in json.dumps(last_request(gateway)))
    assert verdicts(gateway)[DROPPED] == "resent"
