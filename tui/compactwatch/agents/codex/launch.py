"""Codex: a permission profile, given with -c, which wins over a `sandbox_mode` in its config file."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from compactwatch.agents import launcher
from compactwatch.agents.codex.folders import folder
from compactwatch.agents.codex.settings import layers, override
from compactwatch.agents.fields import Record, first_set, mapping, nested, string, strings
from compactwatch.agents.launcher import HiddenFiles, Launcher, as_pattern, merged, paths_in
from compactwatch.agents.options import option_values, take_option

_TITLE = "Codex"
_PROFILE = "compactwatch-scope"
_FULL_ACCESS = "danger-full-access"
_REPLACE_THE_PROFILE = "--dangerously-bypass-approvals-and-sandbox --yolo --full-auto --approve-for-me"
_RUN_ELSEWHERE = ("--remote", "--cloud")
_GLOB_DEPTH = 8
_ALL_UNREADABLE = (
    'for path; do [ -z "$(ls -A "$path/" 2>/dev/null; [ -f "$path" ] && head -c 1 "$path" 2>/dev/null)" ] '
    '|| { echo "a trial could read $path" >&2; exit 1; }; done'
)


class CodexLauncher(Launcher):
    takes_hooks = True
    has_sandbox = True

    def __init__(self, program: list[str], arguments: list[str], login: str) -> None:
        super().__init__(program, list(arguments), login)
        self._overrides = take_option(self.arguments, "-c", "--config")  # ours go after them, and so win
        self._flags: list[str] = []
        self._given = merged(*map(override, self._overrides))
        # A project's file came with the repository, so it can't choose what is let through or written.
        own = [each for _, each in layers(folder(), None, arguments)]
        self._config = merged(*own)
        self._roots = strings(first_set(reversed(own), "sandbox_workspace_write", "writable_roots"))
        self._here = paths_in(Path.cwd(), [".", *option_values(arguments, "-C", "--cd")])[-1]
        in_project = _base_of(merged(*(each for _, each in layers(folder(), str(self._here), arguments))))
        self._base = in_project if in_project == ":read-only" else _base_of(self._config)
        chosen = string(self._config.get("model_provider"))
        provider = mapping(nested(self._config, "model_providers", chosen))
        keys = [provider.get("env_key"), *mapping(provider.get("env_http_headers")).values()]
        self.login += filter(None, map(string, keys))

    def argv(self) -> list[str]:
        return [*self.program, *self._flags, *self._options(), *self.arguments]

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        for key, value in settings.items():
            if isinstance(value, dict):  # key by key, so that the user's other keys in the table stay
                table = merged(mapping(self._given.get(key)), value)
                self._overrides += [f"{key}.{inner}={_toml(table[inner])}" for inner in value]
            else:
                self._overrides.append(f"{key}={_toml(value)}")

    def folders(self) -> list[Path]:
        added = option_values(self.arguments, "--add-dir")
        granted = mapping(nested(self._config, "permissions", self._base, "filesystem"))
        own = [path for path, access in granted.items() if access == "write"]
        here = self._here
        return [here, *paths_in(here, added, self._roots, own), *paths_in(Path.cwd(), added, ["."])]

    def isolate(self) -> None:
        """Codex's shared server has its own environment, and a login shell exports every variable again."""
        options = [word.partition("=")[0] for word in self.arguments]
        launcher.refuse_elsewhere(options, _RUN_ELSEWHERE)
        self._flags = [] if "--no-daemon" in options else ["--no-daemon"]
        self.add_settings({"allow_login_shell": False, "features": {"shell_snapshot": False}})

    def hide(self, files: HiddenFiles, environ: Mapping[str, str], granted: Sequence[str]) -> None:
        modes = take_option(self.arguments, "-s", "--sandbox")  # the option would replace the profile too
        words = [word.partition("=")[0] for word in self.arguments] + modes
        if replacing := [each for each in words if each in (*_REPLACE_THE_PROFILE.split(), _FULL_ACCESS)]:
            raise launcher.no_sandbox(_TITLE, f"{replacing[0]} sets it aside. Leave that out")
        if modes:
            self._base = _base_of({"sandbox_mode": modes[-1]})
        self.add_settings({"default_permissions": _PROFILE, "permissions": {_PROFILE: self._profile(files)}})
        trial = ["sh", "-c", _ALL_UNREADABLE, "sh", *map(str, files.present)]
        launcher.probe(_TITLE, [*self.program, *self._options(), "sandbox", "--", *trial], environ)

    def gaps(self) -> list[str]:
        gaps = []
        if names := list(mapping(nested(self._config, "shell_environment_policy", "set"))):
            gaps.append(f"{_TITLE}'s settings set these variables: {', '.join(names)}")
        if self._base.startswith(":") and not self._has_network():
            gaps.append(
                f"{_TITLE}'s commands have no network, and under a scope no approval gives them one. "
                "To allow it, set sandbox_workspace_write.network_access = true in its config.toml"
            )
        return gaps

    def _options(self) -> list[str]:
        return [word for each in self._overrides for word in ("-c", each)]

    def _has_network(self) -> bool:
        allowed = nested(self._config, "sandbox_workspace_write", "network_access") is True
        return self._base == f":{_FULL_ACCESS}" or (allowed and self._base == ":workspace")

    def _profile(self, files: HiddenFiles) -> dict[str, Any]:
        """What the user allows, less the files."""
        base = self._base.replace(_FULL_ACCESS, "workspace")  # which can't be extended
        paths: dict[str, Any] = dict.fromkeys(self._roots if base == ":workspace" else [], "write")
        paths |= {as_pattern(each): "deny" for each in files.present}
        # Codex would make a placeholder for an absent path, but looks for a glob before each command.
        paths |= dict.fromkeys([*files.globs, *(f"{as_pattern(each)}/**" for each in files.absent)], "deny")
        paths["glob_scan_max_depth"] = _GLOB_DEPTH
        network = {"network": {"enabled": True}} if self._has_network() else {}
        return {"extends": base, "filesystem": paths, **network}


def _base_of(config: Record) -> str:
    """The profile that these settings amount to."""
    mode = string(config.get("sandbox_mode"))
    by_mode = f":{mode}" if mode in ("read-only", _FULL_ACCESS) else ":workspace"
    return string(config.get("default_permissions")) or by_mode


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


LAUNCHER = CodexLauncher
