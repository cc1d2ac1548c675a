"""Whether an agent has our hooks, what keeps them from running, and whether one has been seen to run."""

import os
import shutil
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from compactwatch import agents
from compactwatch.agents.base import HookSettings, Process, environment_of
from compactwatch.agents.dialect import Dialect
from compactwatch.agents.fields import Record, mappings, nested
from compactwatch.agents.launcher import merged
from compactwatch.config.program import programs_in, programs_set_in
from compactwatch.errors import InputError
from compactwatch.hooks.install import installed_command, own_file_changes, settings_path
from compactwatch.hooks.memory import last_run
from compactwatch.hooks.settings_file import SettingsFile
from compactwatch.session.feed import Feed

LAUNCH_VARIABLE = "COMPACTWATCH_HOOKS"  # holds the agent's name, if it was launched with --hooks
_SLACK = 5  # seconds by which an agent may log a prompt after its hook has run


class HookState(StrEnum):
    ON = "on"  # seen to run
    UNCONFIRMED = "unconfirmed"
    OFF = "off"  # not installed, or known not to run


class HookStatus(NamedTuple):
    """Each of its texts is worded to follow "The hooks are"."""

    path: Path  # the file that holds the hooks, or else would
    installed: bool
    settings: HookSettings
    broken: str = ""  # why the hooks can't run until they are installed again
    outdated: str = ""  # the hooks run, but lack something
    seen: bool = False

    @property
    def obstacle(self) -> str:
        if self.settings.turned_off:
            return f"turned off by {self.settings.turned_off}"
        return self.settings.untrusted

    @property
    def fault(self) -> str:
        stopped = self.broken or (self.obstacle if self.installed else "")
        return stopped if stopped and not self.seen else self.outdated

    @property
    def state(self) -> HookState:
        may_run = self.installed and not self.broken and not self.obstacle
        return HookState.ON if self.seen else HookState.UNCONFIRMED if may_run else HookState.OFF

    @property
    def needs_install(self) -> bool:
        return bool(self.outdated or (not self.seen and (self.broken or not self.installed)))

    @property
    def text(self) -> str:
        return self.fault or ("installed" if self.installed else "not installed")


def hook_status(agent: str, cwd: str | None = None, process: Process | None = None) -> HookStatus | None:
    """By the agent's settings alone, so never `on`. None if it has no hooks."""
    if (dialect := agents.dialect_of(agent)) is None:
        return None
    with environment_of(process):
        path, settings = settings_path(dialect), agents.named(dialect.name).hook_settings(cwd, process)
    if process and process.environ.get(LAUNCH_VARIABLE) == dialect.name:
        return HookStatus(path, True, settings)
    try:
        if dialect.own_files(""):
            command = installed_command(dialect, path)
            differing = [each.path.name for each in own_file_changes(dialect, path, command)]
            return _status(path, settings, programs_in([{"command": command}]), differing)
        (file := SettingsFile(path)).hooks(dialect.events)  # names the cause if the file can't be read
    except InputError as error:
        return HookStatus(path, False, settings, broken=f"in doubt: {error}")
    layers = settings.layers or {path: file.settings}
    whole = merged(*reversed([*layers.values()]))
    holder = next((each for each in (path, *layers) if programs_set_in(layers.get(each, {}))), path)
    return _status(holder, settings, programs_set_in(whole), _lacking(dialect, whole))


def session_status(feed: Feed, process: Process | None) -> HookStatus | None:
    """A hook counts only if it ran since the process started.

    With no process, or where the settings say that none can run, it must have run since the last prompt.
    """
    facts, located = feed.session.facts, feed.located
    if (status := hook_status(feed.agent.name, facts.cwd or (process and process.cwd), process)) is None:
        return None
    since = [process.started if process else 0]
    is_off, prompt = status.state is HookState.OFF, feed.session.prompts.last
    if (is_off or not process) and prompt and (said := feed.time(prompt.entry)):
        since.append(said.timestamp() - _SLACK)
    for path in (status.path, *status.settings.layers) if is_off else ():
        with suppress(OSError):
            since.append(path.stat().st_mtime)
    if is_off and not status.path.exists():  # removing the file changed its folder
        since.append(next(filter(Path.exists, status.path.parents)).stat().st_mtime)
    names = {facts.id or located.path.stem, located.id, str(located.path)}
    ran = max(last_run(feed.agent.name, each) for each in names if each)
    return status._replace(seen=ran > max(since) and not status.settings.turned_off)


def _lacking(dialect: Dialect, settings: Record) -> list[str]:
    """The events for which our hook is absent, or set for only some occasions."""
    return [
        event
        for event in dialect.events
        if not any(
            programs_in([entry]) and entry.get("matcher") in (None, "", "*", dialect.matchers.get(event))
            for entry in mappings(nested(settings, "hooks", event))
        )
    ]


def _status(path: Path, settings: HookSettings, programs: list[str], lacking: list[str]) -> HookStatus:
    status = HookStatus(path, bool(programs), settings)
    for program in programs:
        if not shutil.which(os.path.expanduser(os.path.expandvars(program))):
            return status._replace(broken=f"set to run {program}, which is gone: run compactwatch setup")
    outdated = f"outdated ({', '.join(lacking)}): to renew them, run compactwatch setup"
    return status._replace(outdated=outdated) if programs and lacking else status
