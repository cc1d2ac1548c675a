"""Gemini CLI's folders and settings. Qwen Code lays its settings out alike."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from compactwatch.agents.base import HookSettings, Process, home, variable
from compactwatch.agents.disk import json_on_disk, text_on_disk
from compactwatch.agents.fields import Record, first_set, nested, strings

_SYSTEM = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


def folder() -> Path:
    return home("GEMINI_CLI_HOME") / ".gemini"


def project_root(project: Path) -> str | None:
    return text_on_disk(project / ".project_root").strip() or None


def project_of(session: Path) -> str | None:
    """The directory that a session belongs to, while its file lies where Gemini CLI put it."""
    chats = next((each for each in session.absolute().parents[:2] if each.name == "chats"), None)
    return project_root(chats.parent) if chats else None


def for_hooks(cwd: str | None, process: Process | None) -> HookSettings:
    system = Path(variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
    paths = [system, *([Path(cwd, ".gemini/settings.json")] if cwd else []), folder() / "settings.json"]
    layers = {each: json_on_disk(each) for each in paths}
    checks = first_set([layers[system], layers[paths[-1]]], "security", "folderTrust", "enabled") is not False
    distrusts = cwd and _distrusts(cwd, process, checks)
    untrusted = "not run in a folder that Gemini CLI doesn't trust: use its /permissions"
    return HookSettings(layers, _turned_off(list(layers.values())), untrusted if distrusts else "")


def _turned_off(layers: list[Record]) -> str:
    if any("compactwatch" in strings(nested(each, "hooksConfig", "disabled")) for each in layers):
        return "the setting hooksConfig.disabled"
    return "the setting hooksConfig.enabled" if first_set(layers, "hooksConfig", "enabled") is False else ""


def _distrusts(cwd: str, process: Process | None, checks: bool) -> bool:
    """At its start it asks about a folder that no rule names. The rule with the longest path decides."""
    if (forced := variable("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "false"
    if not checks or (process and "--skip-trust" in process.argv):
        return False
    rules = json_on_disk(variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or folder() / "trustedFolders.json")
    here = Path(os.path.realpath(cwd))
    for path in sorted(rules, key=len, reverse=True):
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else path
        if here.is_relative_to(os.path.realpath(covered)):
            return bool(rules[path] == "DO_NOT_TRUST")
    return process is not None


def window(model: str) -> int:
    return 256_000 if model.startswith("gemma-4") else 1_048_576


def setting(folders: Iterable[Path], *keys: str) -> object:
    """A value from the first folder whose settings.json has it."""
    return first_set((json_on_disk(each / "settings.json") for each in folders), *keys)


def share(value: object) -> float:
    """A setting that is a share of the window, or 0."""
    return float(value) if (type(value) is float or type(value) is int) and 0 < value <= 1 else 0


def file_names(value: object) -> list[str]:
    """The `context.fileName` setting, which is one name or several."""
    return [name for name in (value if type(value) is list else [value]) if type(name) is str]
