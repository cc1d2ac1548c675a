"""The real pi against a scripted model: the last release of its first package, and a current one."""

import json

import pytest

from e2e.npm_agent import URL, rig
from e2e.pi_programs import STANDIN, installed

pytestmark = pytest.mark.e2e

PACKAGES = {"0.73.1": "@mariozechner/pi-coding-agent", "1.10.0": "@earendil-works/pi-coding-agent"}
FILE_RULE = "Use British spelling in every note."
KEPT, DROPPED = "Never push to the release branch.", "Always answer in French."
PROVIDER = {
    "baseUrl": f"{URL}/v1",
    "api": "openai-completions",
    "apiKey": "dummy",
    "models": [{"id": "standin-1", "contextWindow": 32_000, "maxTokens": 2000}],
}
SETTINGS = {
    "defaultProvider": "standin",
    "defaultModel": "standin-1",
    "enableInstallTelemetry": False,
    "compaction": {"reserveTokens": 8000, "keepRecentTokens": 3000},
}


@pytest.fixture(scope="module", params=PACKAGES)
def programs(request):
    return installed("pi", PACKAGES[request.param], request.param, node=(22, 19))


@pytest.fixture
def pi(programs):
    """Idle, with rules given and enough history to compact."""
    with rig(programs, {"PI_OFFLINE": "1"}) as made:
        made.write(".pi/agent/models.json", json.dumps({"providers": {"standin": PROVIDER}}))
        made.write(".pi/agent/settings.json", json.dumps(SETTINGS))
        made.write("api/AGENTS.md", f"- {FILE_RULE}\n")
        made.write("api/chapter.md", "The garden needs water, and the shed needs a coat of paint.\n" * 280)
        made.serve(STANDIN)
        made.start("pi", "%/32k")
        for prompt in (f"{KEPT} {DROPPED}", "read chapter.md", "read chapter.md"):
            turn(made, prompt)
        yield made


def records(pi):
    files = sorted(pi.home.glob(".pi/agent/sessions/*/*.jsonl"))
    return [json.loads(line) for line in files[-1].read_text().split("\n")[:-1]] if files else []


def stops(pi):
    return [stop for each in records(pi) if (stop := each.get("message", {}).get("stopReason"))]


def turn(pi, prompt):
    before = stops(pi).count("stop")
    pi.say(prompt)
    pi.until(lambda: stops(pi).count("stop") > before)


def requests(pi, summary):
    log = map(json.loads, (pi.root / "requests.jsonl").read_text().splitlines())
    return [each for each in log if each["summary"] == summary]


def report(pi):
    path = max(pi.home.glob(".pi/agent/sessions/*/*.jsonl"))
    done = pi.compactwatch("report", path, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def verdicts(pi):
    return {each["text"]: each["verdict"] for each in report(pi)["rules"]}


def compact(pi):
    done = pi.compactwatch("compact", "--timeout", "60")
    assert done.returncode == 0, done.stderr + pi.screen()
    return done.stdout


def steering(pi):
    """What the summariser was asked besides the conversation."""
    prompts = [json.dumps(each["body"]["messages"][-1]) for each in requests(pi, summary=True)]
    return "".join(each.rpartition("</conversation>")[2] for each in prompts)


def test_idle_compacts_with_steering_and_the_audit_matches_the_next_request(pi):
    context = report(pi)["context"]
    assert context["used"] == requests(pi, summary=False)[-1]["prompt_tokens"]
    assert (context["limit"], context["auto_compact_at"]) == (32_000, 24_000)
    assert "compacted" in compact(pi)
    assert KEPT in steering(pi) and DROPPED in steering(pi) and FILE_RULE not in steering(pi)
    assert report(pi)["context"]["source"] == "estimated"

    turn(pi, "Carry on.")
    request = requests(pi, summary=False)[-1]
    assert verdicts(pi) == {KEPT: "kept", DROPPED: "lost", FILE_RULE: "resent"}
    assert [rule in json.dumps(request) for rule in (KEPT, DROPPED, FILE_RULE)] == [True, False, True]
    assert [each["tokens_after"] for each in report(pi)["compactions"]] == [request["prompt_tokens"]]

    done = pi.compactwatch("remind", "--timeout", "60")
    assert done.returncode == 0, done.stderr
    pi.until(lambda: DROPPED in json.dumps(requests(pi, summary=False)[-1]))
    assert verdicts(pi)[DROPPED] == "resent"


def test_steering_that_the_editor_folds_arrives_whole(pi):
    rules = [f"Never rename the folder chapters/part-{number} or anything in it." for number in range(30)]
    for prompt in ("\n".join(rules), "read chapter.md", "read chapter.md"):
        turn(pi, prompt)
    compact(pi)
    assert [rule for rule in rules if rule not in steering(pi)] == []


def test_busy_waits_and_the_turn_is_not_aborted(pi):
    pi.say("SLOW")
    pi.until(lambda: "Working" in pi.screen())
    assert "busy" in compact(pi)
    *_, reply, compaction = records(pi)
    assert (reply["message"]["stopReason"], compaction["type"]) == ("stop", "compaction")
    assert "aborted" not in stops(pi)


@pytest.mark.parametrize(
    ("keys", "shown", "why"),
    [(["half typed"], "half typed", "draft"), (["/settings", "Enter"], "Type to search", "dialog")],
)
def test_nothing_is_typed_into_a_draft_or_a_dialog(pi, keys, shown, why):
    for key in keys:
        pi.keys(key)
    pi.until(lambda: shown in pi.screen())
    before = pi.screen(), records(pi)
    done = pi.compactwatch("compact", "--timeout", "5")
    assert done.returncode == 1 and why in done.stderr
    assert (pi.screen(), records(pi)) == before
    assert requests(pi, summary=True) == []


def test_failing_compaction_is_a_stall_and_is_never_called_done(pi):
    for prompt in ("BREAK-SUMMARY", *["read chapter.md"] * 4, "Still there?"):
        turn(pi, prompt)
    assert [each["kind"] for each in report(pi)["alerts"]] == ["stalled"]
    done = pi.compactwatch("compact", "--timeout", "5")
    assert done.returncode == 1 and "not confirmed" in done.stderr


def test_overflow_is_named(pi):
    turn(pi, "OVERFLOW please")
    assert [each["trigger"] for each in report(pi)["compactions"]] == ["overflow"]
