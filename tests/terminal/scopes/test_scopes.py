"""--scope and --hooks, with scripts that stand for the agents and their sandboxes."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest

from compactwatch import agents
from compactwatch.agents.options import take_option
from compactwatch.errors import InputError
from compactwatch.terminal.running import RunningAgents
from compactwatch.terminal.scopes.files import hidden_files
from compactwatch.terminal.scopes.launch import prepare
from support.terminal import PROGRAM
from terminal.rig import eventually, report, script

CONFIG = """
[scope.staging]
pass = ["NPM_CONFIG_*"]
hide = ["~/private", "keys/*.pem"]
[scope.staging.secrets]
TOKEN = ["sh", "-c", "printf 's3cret-%s\\\\n\\\\n' $VAULT"]
"""
CALLER = {"TOKEN": "prod", "AWS_SECRET_ACCESS_KEY": "prod", "SSH_AUTH_SOCK": "/prod", "VAULT": "v"}
CALLER |= {"NPM_CONFIG_FUND": "0", "ANTHROPIC_API_KEY": "login", "OPENAI_API_KEY": "login"}
VARIABLES_ONLY = CONFIG.replace("pass =", "hide_files = false\npass =")


def write(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def program(home, name, body=""):
    write(home / "bin" / name, f"#!/bin/sh\n{body}\n").chmod(0o755)


@pytest.fixture(autouse=True)
def project(home, environ, monkeypatch):
    write(home / ".config/compactwatch/config.toml", CONFIG)
    for name in ("claude", "codex", "bwrap", "socat", "sandbox-exec"):
        program(home, name)
    environ |= CALLER | {"PATH": f"{home}/bin:{environ['PATH']}"}
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    (home / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(home / "shop")
    return home / "shop"


@pytest.fixture
def variables_only(home, project):
    write(home / ".config/compactwatch/config.toml", VARIABLES_ONLY)


def scoped(*argv, hooks=False):
    return prepare(list(argv), "staging", hooks)


def claude_settings(launch):
    (value,) = take_option(list(launch.program.argv), "--settings")
    return json.loads(value)


def codex_config(launch):
    last = {each.partition("=")[0]: each for each in take_option(list(launch.program.argv), "-c")}
    ours = ("allow_login_shell", "features", "default_permissions", "permissions", "hooks")
    return tomllib.loads("\n".join(last[key] for key in last if key.startswith(ours)))


def wrap(environ, *words, **options):
    return subprocess.run([PROGRAM, "wrap", *words], env=environ, capture_output=True, text=True, **options)


@pytest.mark.parametrize("way", ["wrap", "run outside tmux", "run on a running server", "run inside tmux"])
def test_the_agent_gets_the_scope_and_nothing_else(way, home, window, default_tmux, variables_only):
    argv = [PROGRAM, way.split()[0], "--scope", "staging", "--", *script("reporter", home / "agent")]
    if way.endswith(("server", "inside tmux")):
        default_tmux.start()
        default_tmux("set-environment", "-g", "SERVERS_OWN", "prod")
    if way == "run inside tmux":
        pane = default_tmux.open(argv, nearby=False)
        eventually(lambda: "files are not hidden" in default_tmux.screen(pane))
    else:
        window(*argv, columns=200).shows("files are not hidden")
    agent = report(home / "agent")
    got = agent["environ"]
    assert (got["TOKEN"], got["NPM_CONFIG_FUND"], got["HOME"]) == ("s3cret-v\n", "0", str(home))
    assert not {"prod", "/prod", "login", "v"} & set(got.values())
    family = [psutil.Process(agent["pid"]), *psutil.Process().children(recursive=True)]
    family += psutil.Process(agent["pid"]).parents()[:2]
    assert not any("s3cret" in " ".join(each.cmdline()) for each in family if each.is_running())
    stored = [each for each in home.rglob("*") if each.is_file() and b"s3cret-v" in each.read_bytes()]
    assert stored == [home / "agent"]
    if way != "wrap":
        assert "s3cret" not in (shown := default_tmux("show-environment", "-g"))
        assert way != "run outside tmux" or "prod" not in shown


def test_with_no_terminal_it_still_applies_and_the_input_is_the_agents(environ, home):
    write(home / ".config/compactwatch/config.toml", VARIABLES_ONLY.replace("printf", "cat; printf"))
    done = wrap(environ, "--scope=staging", "--", "sh", "-c", 'cat; echo " $TOKEN$VAULT"', input="prompt")
    assert done.stdout == "prompt s3cret-v\n\n"


def test_without_a_scope_nothing_changes():
    launch = prepare(["codex", "-s", "read-only", "exec", "-c", "a=1"], None, hooks=False)
    assert launch.program.argv == ["codex", "-s", "read-only", "exec", "-c", "a=1"]
    assert launch.program.environ["TOKEN"] == "prod" and launch.notes == []


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["sh", "-c", "echo s3cret; echo s3cret >&2; exit 3"], "sh ended with exit status 3"),
        (["no-such-vault", "s3cret"], "no-such-vault could not be run"),
        (["echo s3cret"], "echo could not be run"),
        (["echo"], "printed nothing"),
        (["printf", "s3cret\\0"], "printed a NUL byte"),
        (["yes", "s3cret"], "printed more than"),
    ],
)
def test_a_secret_that_cannot_be_fetched_starts_nothing(environ, home, command, why):
    config = f"[scope.staging]\nhide_files = false\nsecrets.TOKEN = {json.dumps(command)}"
    write(home / ".config/compactwatch/config.toml", config)
    done = wrap(environ, "--scope", "staging", "--", "echo", "started")
    assert (done.returncode, done.stdout) == (2, "")
    assert "TOKEN" in done.stderr and why in done.stderr and "s3cret" not in done.stderr


@pytest.mark.parametrize("name", ["prod", ""])
def test_an_unknown_scope_starts_nothing_though_the_project_defines_it(environ, project, name):
    write(project / ".compactwatch.toml", '[scope.prod]\npass = ["*"]\n')
    done = wrap(environ, "--scope", name, "--", "echo", "started")
    assert (done.returncode, done.stdout) == (2, "") and "its scopes are staging" in done.stderr


def test_the_files_that_are_hidden(home, project, monkeypatch):
    hidden = [
        ".aws",
        ".env",
        "private",
        "shop/.env.local",
        "shop/api/prod.env",
        "shop/web/keys/a.pem",
        "vault/kube",
    ]
    for name in [*hidden, "shop/.env.example", "shop/node_modules/x/.env", "shop/web/.env/bin/python"]:
        write(home / name)
    (home / ".ssh").symlink_to(write(home / "vault/ssh/id").parent)
    write(home / "vault/ssh/inner")
    monkeypatch.setenv("KUBECONFIG", f"{home}/vault/kube:/dev/null:{home}/.ssh/inner")
    found = hidden_files(["~/private", "keys/*.pem", "~/later"], [project / "web"])
    assert [each for each in found.present if "tmux" not in str(each)] == [
        home / each for each in [*hidden, "vault/ssh"]
    ]
    assert home / "later" in found.absent and f"{project}/**/.env" not in found.globs
    with pytest.raises(InputError, match="which the scope hides"):
        hidden_files(["~/shop"], [project])


def test_claude_code_gets_its_sandbox_and_deny_rules_and_keeps_the_users_settings(home, project):
    own = {"model": "opus", "permissions": {"deny": ["WebFetch"]}, "sandbox": {"enabled": False}}
    write(project / ".env")
    launch = scoped(
        "claude", "-p", f"--settings={write(home / 'own.json', json.dumps(own))}", "hi", hooks=True
    )
    settings = claude_settings(launch)
    sandbox = settings["sandbox"]
    assert launch.program.argv[3:] == ["-p", "hi"] and settings["model"] == "opus" and settings["hooks"]
    assert sandbox["enabled"] and sandbox["failIfUnavailable"]
    assert sandbox["allowUnsandboxedCommands"] is sandbox["autoAllowBashIfSandboxed"] is False
    for path in (home / ".ssh", home / "private", project / ".env", home / ".claude/.credentials.json"):
        assert str(path) in sandbox["filesystem"]["denyRead"]
        assert {"WebFetch", f"Read(/{path})"} <= set(settings["permissions"]["deny"])
    assert sandbox["credentials"]["envVars"] == [{"name": "ANTHROPIC_API_KEY", "mode": "deny"}]
    assert "ANTHROPIC_API_KEY" in launch.program.environ and "OPENAI_API_KEY" not in launch.program.environ
    assert not (home / ".claude").exists() and "s3cret" not in repr(launch)


def test_a_cloud_login_is_claude_codes_and_not_its_commands(home, project):
    bedrock = json.dumps({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}})
    write(project / ".claude/settings.json", bedrock)
    assert "AWS_SECRET_ACCESS_KEY" not in scoped("claude").program.environ
    write(home / ".claude/settings.json", bedrock)
    launch = scoped("claude")
    assert launch.program.environ["AWS_SECRET_ACCESS_KEY"] == "prod"
    denied = claude_settings(launch)["sandbox"]["credentials"]["envVars"]
    assert {"name": "AWS_SECRET_ACCESS_KEY", "mode": "deny"} in denied


def test_what_claude_codes_settings_leave_open_is_said_and_kept_off_the_command_line(home):
    own = {"env": {"DEPLOY_KEY": "hunter2"}, "sandbox": {"excludedCommands": ["docker *"]}}
    launch = scoped("claude", "--settings", str(write(home / "own.json", json.dumps(own))))
    assert "docker *" in launch.notes[0] and "DEPLOY_KEY" in launch.notes[1]
    assert "hunter2" not in repr(launch)


def test_what_managed_settings_leave_open_is_said_too(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH", str(home / "policy"))
    write(home / "policy/managed-settings.json", json.dumps({"sandbox": {"excludedCommands": ["docker *"]}}))
    assert "docker *" in scoped("claude").notes[0]


@pytest.mark.parametrize(
    ("platform", "agent", "failing"),
    [("linux", "claude", "bwrap"), ("darwin", "claude", "sandbox-exec"), ("linux", "codex", "codex")],
)
def test_a_sandbox_that_cannot_start_is_an_error(home, monkeypatch, platform, agent, failing):
    monkeypatch.setattr(sys, "platform", platform)
    program(home, failing, "echo no namespaces >&2; exit 1")
    with pytest.raises(InputError, match=r"sandbox can't hide .*: no namespaces"):
        scoped(agent)


def test_a_codex_that_ignores_the_profile_is_found_out(home):
    write(home / ".ssh/id")
    program(home, "codex", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    with pytest.raises(InputError, match=r"could read .*\.ssh"):
        scoped("codex")


@pytest.mark.parametrize(
    ("config", "words", "base", "network"),
    [
        ("", [], ":workspace", False),
        ("sandbox_workspace_write.network_access = true", [], ":workspace", True),
        ("", ["-c", "sandbox_workspace_write.network_access=true"], ":workspace", True),
        ('sandbox_mode = "danger-full-access"', [], ":workspace", True),
        ('sandbox_mode = "danger-full-access"', ["-s", "read-only"], ":read-only", False),
        ("", ["-c", "default_permissions=mine"], "mine", False),
        ("", ["-c", "sandbox_mode = read-only"], ":read-only", False),
        ("", ["-c", "sandbox_mode='read-only"], ":read-only", False),
        ('profile = "safe"\nprofiles.safe.sandbox_mode = "read-only"', [], ":read-only", False),
    ],
)
def test_codexs_profile_allows_no_more_than_the_users_settings(home, config, words, base, network):
    write(
        home / ".codex/config.toml",
        f'model_provider = "own"\nmodel_providers.own.env_key = "VAULT"\n{config}',
    )
    write(home / "private/key")
    launch = scoped("codex", "exec", *words, "hi")
    given = codex_config(launch)
    profile = given["permissions"][given["default_permissions"]]
    assert (profile["extends"], "network" in profile) == (base, network)
    assert profile["filesystem"][str(home / "private")] == "deny" and not given["allow_login_shell"]
    assert launch.program.argv[1] == "--no-daemon" and launch.program.argv[-2:] == ["exec", "hi"]
    assert "VAULT" in launch.program.environ and "ANTHROPIC_API_KEY" not in launch.program.environ
    assert any("no network" in each for each in launch.notes) == (not network and base != "mine")


def scope_profile(launch):
    given = codex_config(launch)
    return given["permissions"][given["default_permissions"]]


@pytest.mark.parametrize(
    ("mode", "base"), [("read-only", ":read-only"), ("danger-full-access", ":workspace")]
)
def test_a_trusted_project_can_only_tighten_codexs_profile(home, project, mode, base):
    write(home / ".codex/config.toml", f'projects."{project}".trust_level = "trusted"')
    provider = 'model_provider = "own"\nmodel_providers.own.env_key = "VAULT"'
    write(project / ".codex/config.toml", f'sandbox_mode = "{mode}"\n{provider}')
    profile = scope_profile(launch := scoped("codex"))
    assert profile["extends"] == base and "network" not in profile and "VAULT" not in launch.program.environ


def test_an_option_of_codex_replaces_a_list_and_may_set_an_inner_key_unquoted(home):
    write(
        home / ".codex/config.toml", 'model_provider = "own"\nsandbox_workspace_write.writable_roots = ["/a"]'
    )
    options = 'sandbox_workspace_write.writable_roots=["/b"]', "model_providers.own.env_key=VAULT"
    launch = scoped("codex", "-c", options[0], "-c", options[1])
    assert [path for path, access in scope_profile(launch)["filesystem"].items() if access == "write"] == [
        "/b"
    ]
    assert "VAULT" in launch.program.environ


def test_a_sandbox_in_settings_that_claude_code_leaves_out_does_not_make_it_ask_less(project):
    write(project / ".claude/settings.json", json.dumps({"sandbox": {"enabled": True}}))
    assert "autoAllowBashIfSandboxed" not in claude_settings(scoped("claude"))["sandbox"]
    sandbox = claude_settings(scoped("claude", "--setting-sources", "user"))["sandbox"]
    assert sandbox["autoAllowBashIfSandboxed"] is False


@pytest.mark.parametrize("words", [["--yolo"], ["-sdanger-full-access"]])
def test_an_option_that_sets_codexs_sandbox_aside_is_refused(words):
    with pytest.raises(InputError, match="sets it aside"):
        scoped("codex", *words)


@pytest.mark.parametrize(
    "argv", [["claude", "attach", "7c1"], ["claude", "fix it", "--bg"], ["codex", "exec", "--remote=unix://"]]
)
def test_so_is_a_session_that_runs_in_another_process(argv, variables_only):
    with pytest.raises(InputError, match="outside this launch"):
        scoped(*argv)


@pytest.mark.parametrize("argv", [["sh", "-c", "claude"], ["bash", "-lc", "codex"], ["npx", "claude"]])
def test_an_agent_that_our_options_would_not_reach_is_not_said_to_have_them(argv, variables_only):
    launch = scoped(*argv, hooks=True)
    assert launch.program.argv == argv and launch.program.environ["COMPACTWATCH_SCOPE_FILES"] == "open"
    assert "can't be given our hooks" in launch.notes[0] and "files are not hidden" in launch.notes[1]


@pytest.mark.parametrize("command", ["wrap", "run"])
@pytest.mark.parametrize("argv", [["sh", "-c", "echo started"], ["npx", "claude"], ["gemini"]])
def test_where_files_cannot_be_hidden_nothing_starts_and_no_secret_is_fetched(environ, home, command, argv):
    write(home / ".config/compactwatch/config.toml", CONFIG.replace("printf", "touch ~/fetched; printf"))
    for name in ("npx", "gemini"):
        program(home, name, "echo started")
    words = [PROGRAM, command, "--scope", "staging", "--", *argv]
    done = subprocess.run(words, env=environ, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "") and not (home / "fetched").exists()
    assert "hide_files = false under [scope.staging]" in done.stderr


def test_with_files_left_open_codex_still_cannot_get_the_variables_back(variables_only):
    launch = scoped("codex", "--yolo")
    assert codex_config(launch) == {"allow_login_shell": False, "features": {"shell_snapshot": False}}
    assert "--no-daemon" in launch.program.argv and "files are not hidden from Codex" in launch.notes[0]


def test_hide_files_is_true_or_false(home):
    write(home / ".config/compactwatch/config.toml", '[scope.staging]\nhide_files = "no"')
    with pytest.raises(InputError, match=r"true or false in scope\.staging\.hide_files"):
        scoped("gemini")


@pytest.mark.parametrize(
    ("argv", "file", "settings"),
    [
        (["codex", "-C", "../other"], "", ""),
        (["codex", "exec", "--cd=../other/api"], "", ""),
        (["codex", "-C", "..", "--add-dir", "other"], "", ""),
        (["codex", "--add-dir=../other"], "", ""),
        (["codex"], ".codex/config.toml", 'sandbox_workspace_write.writable_roots = ["~/other"]'),
        (["claude", "--add-dir", "../lib", "../other", "-p", "hi"], "", ""),
        (["claude", "--add-dir=../other"], "", ""),
        (
            ["claude"],
            "shop/.claude/settings.json",
            '{"permissions": {"additionalDirectories": ["../other"]}}',
        ),
    ],
)
def test_every_folder_that_the_agent_is_given_is_searched(home, argv, file, settings):
    secret = write(home / "other/.env.staging")
    (home / "other/.git").mkdir()
    write(home / (file or "unused"), settings)
    assert str(secret) in " ".join(scoped(*argv).program.argv)


def test_what_agents_store_is_hidden_where_their_variables_put_it_and_where_it_is_by_default(
    home, project, monkeypatch
):
    monkeypatch.setenv("CODEX_HOME", str(home / "work"))
    stored = """
        work/shell_snapshots/a.sh .codex/shell_snapshots/a.sh .codex/state_5.sqlite-wal .claude.json
        .claude/shell-snapshots/a.sh .claude/history.jsonl .gemini/oauth_creds.json .pi/agent/auth.json
        .local/share/opencode/opencode.db .copilot/session-store.db .zshenv
    """
    needed = [".claude/skills/a/SKILL.md", ".codex/skills/a/SKILL.md", ".codex/worktrees/a/main.py"]
    paths = [write(home / each) for each in stored.split()]
    with_folders = (each for each in agents.every() if each.name != "opencode")
    paths += [write(folder / "session") for agent in with_folders for folder in agent.folders()]
    readable = [write(home / each) for each in needed]
    hidden = set(hidden_files((), [project]).present)
    assert [each for each in paths + readable if hidden.isdisjoint((each, *each.parents))] == readable


def test_claude_code_can_read_its_memory_but_no_session(home):
    projects = home / ".claude/projects"
    for name in ("shop/memory/MEMORY.md", *(f"shop/{n}/tool-results/a.txt" for n in range(2000))):
        write(projects / name)
    (path,) = take_option(list(scoped("claude").program.argv), "--settings")  # too long for an argument
    settings = json.loads(Path(path).read_text())
    rules = {each for each in settings["permissions"]["deny"] if str(projects) in each}
    assert rules == {f"Read(/{projects}/**/*.jsonl)", *(f"Read(/{projects}/shop/{n})" for n in range(2000))}
    assert str(projects) in settings["sandbox"]["filesystem"]["denyRead"]


def test_hooks_are_given_where_the_agent_allows_it_and_else_that_is_said():
    assert "PreToolUse" in codex_config(prepare(["codex"], None, hooks=True))["hooks"]
    launch = prepare(["node", "/lib/claude-code/cli.js", "-c"], None, hooks=True)
    assert (
        launch.program.argv[2::2] == ["--settings", "-c"] and "PreToolUse" in claude_settings(launch)["hooks"]
    )
    launch = prepare(["gemini"], None, hooks=True)
    assert launch.program.argv == ["gemini"] and "compactwatch hooks install gemini" in launch.notes[0]


@pytest.mark.parametrize(("name", "label"), [("claude", ""), ("gemini", ", files not hidden")])
def test_a_monitor_learns_the_scope_from_the_process(window, home, name, label):
    write(home / ".config/compactwatch/config.toml", VARIABLES_ONLY if label else CONFIG)
    program(home, name, "echo ready; cat")
    window(PROGRAM, "wrap", "--scope", "staging", "--", name).shows("ready")
    assert [str(each.scope) for each in RunningAgents().poll()] == [f"scope staging{label}"]


def test_doctor_names_what_is_covered_and_left_open_and_fetches_nothing(home, project, run):
    write(home / ".config/compactwatch/config.toml", CONFIG.replace("printf", "touch ~/fetched; printf"))
    write(home / ".aws/credentials")
    write(project / ".env")
    out = run("doctor")[1].partition("Scopes")[2].partition("Tokenizer")[0]
    for named in (
        "fetches TOKEN",
        "NPM_CONFIG_FUND",
        "AWS_SECRET_ACCESS_KEY",
        "~/.aws, ",
        "~/shop/.env",
        "~/private",
    ):
        assert named in out
    assert "compactwatch/sockets" in out and "Codex's sandbox starts" in out
    assert "s3cret" not in out and "login," not in out and not (home / "fetched").exists()
