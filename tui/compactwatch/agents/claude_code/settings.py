"""Claude Code's own settings: its files, and the options and environment of its process."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from compactwatch.agents.base import HookSettings, home, variable
from compactwatch.agents.disk import json_on_disk, parsed_once
from compactwatch.agents.fields import Record, count, first_set, json_object, mapping, nested
from compactwatch.agents.options import option_values
from compactwatch.agents.projects import project_of

SMALLEST_WINDOW = 100_000
# With one of these on, the login is in a cloud provider's variables, which may open more than the model.
CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "AWS_*",
    "CLAUDE_CODE_USE_VERTEX": "GOOGLE_APPLICATION_CREDENTIALS *CLOUD_PROJECT CLOUD_ML_* VERTEX_*",
    "CLAUDE_CODE_USE_FOUNDRY": "AZURE_CLIENT_* AZURE_TENANT_ID",
}
_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_MANAGED_VARIABLE = "CLAUDE_CODE_MANAGED_SETTINGS_PATH"


class ClaudeSettings:
    """What is in force for one session. `folder` is the user's, and the files need not exist."""

    def __init__(self, folder: Path, cwd: str | None, argv: Sequence[str]) -> None:
        self._folder, self._argv = folder, argv
        self._managed = {path: json_on_disk(path) for path in self._managed_files()}
        self._layers = self._managed | dict(self._others(cwd))
        self.files = [each for each in self._layers.values() if each]  # the one that wins comes first

    def variable(self, name: str) -> str:
        """The `env` of a settings file wins over the environment."""
        value = first_set(self.files, "env", name)
        return str(variable(name) if value is None else value).strip()

    def is_on(self, name: str) -> bool:
        return self.variable(name).lower() in ("1", "true", "yes", "on")

    def for_hooks(self) -> HookSettings:
        from compactwatch.config.program import programs_set_in  # `status` needs none of that module

        managed = list(self._managed.values())
        are_managed = any(map(programs_set_in, managed))  # then only the policy, or --bare, turns them off
        files = managed if are_managed else self.files
        switches = (each["disableAllHooks"] for each in files if "disableAllHooks" in each)
        only_managed = any(each.get("allowManagedHooksOnly") is True for each in managed)
        is_safe_mode = "--safe-mode" in self._argv or self.is_on("CLAUDE_CODE_SAFE_MODE")
        causes = {
            "--bare": "--bare" in self._argv or self.is_on("CLAUDE_CODE_SIMPLE"),
            "--safe-mode": is_safe_mode and not are_managed,
            "the setting disableAllHooks": next(switches, False) is True,
            "the managed setting allowManagedHooksOnly": only_managed and not are_managed,
        }
        return HookSettings(self._layers, next(filter(causes.get, causes), ""))

    def compacts(self) -> bool:
        if self.is_on("DISABLE_AUTO_COMPACT") or self.is_on("DISABLE_COMPACT"):
            return False
        for file in self.files:
            if isinstance(enabled := file.get("autoCompactEnabled"), bool):
                return enabled
        at_home = self._folder == home("", ".claude") and not variable("CLAUDE_CONFIG_DIR")
        return not parsed_once(f"{home() if at_home else self._folder}/.claude.json", _turns_compaction_off)

    def compaction_window(self, model: str) -> int | None:
        """The size that it compacts to stay within, if one was chosen."""
        if tokens := count(self.variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
            return max(tokens, SMALLEST_WINDOW)
        if option := self._option("--autocompact"):
            tokens = count(option)
            return (tokens * 1000 if tokens <= 1000 else tokens) or None
        for file in self.files:
            models = mapping(file.get("modelSettings"))
            for each in (*(own for name, own in models.items() if _family(name) == _family(model)), file):
                chosen = nested(each, "autoCompactWindow")
                if chosen == "auto" or count(chosen) >= SMALLEST_WINDOW:
                    return count(chosen) or None
        return None

    def share(self) -> float | None:
        """The share of the window at which it was told to compact."""
        with suppress(ValueError):
            percent = float(self.variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").rstrip("%") or 0)
            return percent / 100 if 0 < percent <= 100 else None
        return None

    def _managed_files(self) -> list[Path]:
        if json_on_disk(from_server := self._folder / "remote-settings.json"):
            return [from_server]
        policy = Path(variable(_MANAGED_VARIABLE) or os.environ.get(_MANAGED_VARIABLE) or _MANAGED)
        return [*sorted(policy.glob("managed-settings.d/[!.]*.json"))[::-1], policy / "managed-settings.json"]

    def _others(self, cwd: str | None) -> Iterator[tuple[Path, Record]]:
        if (given := self._option("--settings")).lstrip().startswith("{"):
            yield Path("--settings"), json_object(given)
        elif given:
            yield Path(cwd or "", given), json_on_disk(Path(cwd or "", given))
        # A local file that an earlier release left in the starting folder still counts.
        local = [project_of(cwd), Path(cwd)] if cwd else []
        files = {
            "local": [each / ".claude/settings.local.json" for each in local],
            "project": [Path(cwd, ".claude/settings.json")] if cwd else [],
            "user": [self._folder / "settings.json"],
        }
        sources = self._option("--setting-sources") or "local,project,user"
        paths = (path for scope in files if scope in sources for path in files[scope])
        yield from ((path, json_on_disk(path)) for path in paths)

    def _option(self, name: str) -> str:
        return "".join(option_values(self._argv, name)[-1:])


def _family(model: str) -> str:
    """A model's name without a provider's prefix, a date or `[1m]`."""
    match = re.search(r"claude-[a-z]+(?:-\d\d?(?!\d))+", model)
    return match[0] if match else model.removesuffix("[1m]")


def _turns_compaction_off(text: str) -> bool:
    """Older releases keep the switch in their state file, which can be too large to parse for it."""
    return bool(re.search(r'"autoCompactEnabled":\s*false', text))
