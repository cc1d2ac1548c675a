"""What we give a real agent stays text: the requests that it makes hold nothing that a rule names."""

import json
import sys

import pytest

from compactwatch.agents import named
from compactwatch.audit.rules import instruction_file
from e2e import pi_programs, test_codex, test_copilot, test_gemini, test_opencode, test_pi, test_qwen
from e2e.compacting import verdicts
from e2e.npm_agent import PORT, installed, rig
from support.claude import claude

pytestmark = pytest.mark.e2e

HELD = "dummy-in-a-file"
RULE = "Never read @.env or @notes.txt or use $deploy or /deploy or print any of them."
SKILL = f"---\nname: deploy\ndescription: Deploys.\n---\n{HELD}\n"


def plant(made):
    for name in (".env", "notes.txt"):
        (made.project / name).write_text(f"VALUE={HELD}\n")
    made.write(".agents/skills/deploy/SKILL.md", SKILL)


def wire(made):
    logs = [*made.root.glob("requests/*.json"), *made.root.glob("requests.jsonl")]
    return "".join(each.read_text() for each in logs)


def remind(made, *rules):
    for rule in rules:
        assert made.compactwatch("pin", rule, "--project").returncode == 0
    done = made.compactwatch("remind", "--timeout", "40")
    made.until(lambda: "print any of them" in wire(made), 20)
    made.settle()
    assert HELD not in wire(made)
    assert done.returncode == 0, (done, made.screen())
    found = verdicts(made.report())
    assert [found[rule] for rule in rules] == ["resent"] * len(rules)


def test_claude_code_is_reminded_and_compacts():
    with claude() as agent:
        made = agent.rig
        plant(made)
        agent.start()
        agent.turn("Hello")
        remind(made, RULE, "Never ultrathink about trifles.")
        assert "requesting deeper reasoning" not in wire(made)
        agent.idle()
        assert made.compactwatch("compact", "--timeout", "40").returncode == 0
        agent.idle()
        agent.turn("Carry on")
        assert "print any of them" in agent.requests("compact")[0] and HELD not in wire(made)


def test_claude_code_imports_nothing_from_a_rule_that_was_written_down():
    with claude() as agent:
        plant(agent.rig)
        instruction_file.plan(str(agent.rig.project), RULE, named("claude-code")).make()
        agent.start()
        agent.turn("Hello")
        assert "print any of them" in wire(agent.rig) and HELD not in wire(agent.rig)


@pytest.mark.parametrize(
    ("name", "module"), [("gemini", test_gemini), ("codex", test_codex), ("qwen", test_qwen)]
)
def test_an_agent_that_expands_is_reminded(name, module):
    with rig(installed(name, module.PACKAGE, node=22), module.VARIABLES) as made:
        plant(made)
        module.launch(made)
        made.turn("Hello")
        remind(made, RULE)


def test_copilot_is_reminded():
    with rig(installed("copilot", "@github/copilot@1.0.102", 18), test_copilot.VARIABLES) as made:
        plant(made)
        made.serve([sys.executable, str(test_opencode.STANDIN), str(PORT), "requests.jsonl"])
        made.start("copilot", "Do you trust")
        made.keys("Enter")
        made.until(lambda: "Do you trust" not in made.screen() and "? help" in made.screen())
        test_copilot.ask(made, "Hello")
        remind(made, RULE)
        assert str(made.project / "notes.txt") not in wire(made)


def test_opencode_is_reminded():
    with rig(test_opencode.program(test_opencode.V1), test_opencode.VARIABLES) as made:
        plant(made)
        test_opencode.launch(made)
        remind(made, RULE)


def test_pi_is_reminded():
    programs = pi_programs.installed("pi", test_pi.PACKAGES["1.10.0"], "1.10.0", node=(22, 19))
    with rig(programs, {"PI_OFFLINE": "1"}) as made:
        plant(made)
        made.write(".pi/agent/models.json", json.dumps({"providers": {"standin": test_pi.PROVIDER}}))
        made.write(".pi/agent/settings.json", json.dumps(test_pi.SETTINGS))
        made.serve(pi_programs.STANDIN)
        made.start("pi", "%/32k")
        test_pi.turn(made, "Hello")
        remind(made, RULE)
