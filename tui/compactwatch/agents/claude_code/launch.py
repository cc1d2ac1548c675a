"""Claude Code: its sandbox binds the commands that it runs, and `permissions.deny` its own file tools."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from compactwatch.agents import launcher
from compactwatch.agents.claude_code.folders import folder
from compactwatch.agents.claude_code.settings import CLOUDS, ClaudeSettings
from compactwatch.agents.fields import mapping
from compactwatch.agents.launcher import HiddenFiles, Launcher, as_pattern, merged
from compactwatch.agents.options import take_option
from compactwatch.config import launches
from compactwatch.config.scopes import matching
from compactwatch.errors import InputError

_TITLE = "Claude Code"
_LONGEST_ARGUMENT = 30_000  # characters; Linux refuses 128 KB
_CREDENTIALS = "ANTHROPIC_*KEY ANTHROPIC_*TOKEN ANTHROPIC_CUSTOM_HEADERS CLAUDE_*TOKEN"
_RUN_ELSEWHERE = "attach agents respawn --bg --background --cloud --environment --tmux"


class ClaudeLauncher(Launcher):
    takes_hooks = True
    has_sandbox = True

    def __init__(self, program: list[str], arguments: list[str], login: str) -> None:
        super().__init__(program, arguments, login)
        self._rest = list(arguments)
        given = take_option(self._rest, "--settings")  # only the last counts, so ours includes the user's
        self._given = _settings_in(given[-1]) if given else {}
        self._added: dict[str, Any] = {}
        self._configured = merged(*reversed(ClaudeSettings(folder(), os.getcwd(), arguments).files))
        # A project's file came with the repository, so it can't choose what is let through.
        own = ClaudeSettings(folder(), None, arguments)
        clouds = [glob for switch in filter(own.is_on, CLOUDS) for glob in CLOUDS[switch].split()]
        self._credentials = _CREDENTIALS.split() + clouds
        self.login += clouds

    def argv(self) -> list[str]:
        if not self._added:
            return super().argv()
        settings = json.dumps(merged(self._given, self._added), separators=(",", ":"))
        # A variable may be a secret, and anyone can read a command line.
        if "env" in self._given or len(settings) > _LONGEST_ARGUMENT:
            settings = str(launches.store(settings))
        return [*self.program, "--settings", settings, *self._rest]

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        self._added = merged(self._added, settings)

    def folders(self) -> list[Path]:
        added, taking = [], False
        for word in takewhile(lambda word: word != "--", self._rest):  # --add-dir takes any number of words
            if word.startswith("-"):
                option, _, word = word.partition("=")
                taking = option == "--add-dir"
            if taking and word:
                added.append(word)
        configured = mapping(self._configured.get("permissions")).get("additionalDirectories")
        return [Path.cwd(), *launcher.paths_in(Path.cwd(), added, configured)]

    def isolate(self) -> None:
        words = [*self._rest[:1], *(word.partition("=")[0] for word in self._rest if word.startswith("--"))]
        launcher.refuse_elsewhere(words, _RUN_ELSEWHERE.split())

    def hide(self, files: HiddenFiles, environ: Mapping[str, str], granted: Sequence[str]) -> None:
        _try_sandbox(environ)
        paths = [as_pattern(each) for each in (*files.present, *files.absent)] + files.globs
        logins = [name for name in matching(environ, self._credentials) if name not in granted]
        sandbox: dict[str, Any] = {
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "filesystem": {"disabled": False, "denyRead": paths},
            "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in logins]},
        }
        if not mapping(self._configured.get("sandbox")).get("enabled"):
            sandbox["autoAllowBashIfSandboxed"] = False  # a scope must not make it ask less
        rules = [f"Read(/{each})" for each in _for_read_tool(paths)]
        self.add_settings({"sandbox": sandbox, "permissions": {"deny": rules}})

    def gaps(self) -> list[str]:
        sandbox = mapping(self._configured.get("sandbox"))
        found = {
            "run these commands outside its sandbox": sandbox.get("excludedCommands"),
            "let commands read": mapping(sandbox.get("filesystem")).get("allowRead"),
            "set these variables": list(mapping(self._configured.get("env"))),
        }
        listed = {what: names for what, names in found.items() if names and isinstance(names, list)}
        return [f"{_TITLE}'s settings {what}: {', '.join(map(str, names))}" for what, names in listed.items()]


def _for_read_tool(hidden: list[str]) -> list[str]:
    """The model must still read its memory and its long tool results, which lie among the sessions."""
    projects = (folder() / "projects").resolve()
    if (whole := as_pattern(projects)) not in hidden:
        return hidden
    sessions = [as_pattern(each) for each in projects.glob("*/*/") if each.name != "memory"]
    return [*(each for each in hidden if each != whole), f"{whole}/**/*.jsonl", *sessions]


def _settings_in(option: str) -> dict[str, Any]:
    inline = option.lstrip().startswith("{")
    try:
        return dict(json.loads(option if inline else Path(option).read_bytes()))
    except (OSError, ValueError, TypeError):
        what = "its value" if inline else option
        raise InputError(f"we must add to {_TITLE}'s --settings, but can't read {what} as JSON") from None


def _try_sandbox(environ: Mapping[str, str]) -> None:
    """`failIfUnavailable` only looks for these programs, and older releases ignore it."""
    if sys.platform == "darwin":
        return launcher.probe(_TITLE, ["sandbox-exec", "-p", "(version 1)(allow default)", "true"], environ)
    if missing := [each for each in ("bwrap", "socat") if not shutil.which(each, path=environ.get("PATH"))]:
        raise launcher.no_sandbox(
            _TITLE, f"{missing[0]} is not on PATH. Install the packages bubblewrap and socat"
        )
    return launcher.probe(
        _TITLE, ["bwrap", "--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "true"], environ
    )


LAUNCHER = ClaudeLauncher
