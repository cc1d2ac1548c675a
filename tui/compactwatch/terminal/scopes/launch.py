"""Work out an agent's command line and environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from compactwatch import agents
from compactwatch.agents.base import Agent, Process
from compactwatch.agents.launcher import Launcher
from compactwatch.config import files, launches, lookup
from compactwatch.config.scopes import Scope, ScopeLabel, matching
from compactwatch.errors import InputError
from compactwatch.hooks.install import launch_hooks
from compactwatch.hooks.status import LAUNCH_VARIABLE, hook_status
from compactwatch.terminal.foreground import Program
from compactwatch.terminal.scopes.files import hidden_files
from compactwatch.terminal.scopes.variables import NETWORK, TERMINAL, fetch_secret


@dataclass(frozen=True)
class Launch:
    program: Program
    notes: list[str]  # to tell the user before it starts
    terminal_environ: Mapping[str, str]  # for a tmux server, whose variables the agent could ask for


def prepare(argv: list[str], scope_name: str | None, hooks: bool) -> Launch:
    """Raises InputError, and then nothing is to start."""
    launches.remove_abandoned()
    if scope_name is None and not hooks:
        return Launch(Program(argv, os.environ), [], os.environ)
    scope = None if scope_name is None else _scope_named(scope_name)
    agent, start = _recognised(argv)
    title = agent.title if agent else os.path.basename(argv[0])
    launcher = launcher_for(agent, argv[:start], argv[start:])
    notes, marks = [], {}
    if hooks:
        name = agent.name if agent else ""
        dialect = agents.dialect_of(name)
        status = hook_status(name, os.getcwd(), Process(0, tuple(argv), None, 0))
        if status and status.settings.turned_off and launcher.takes_hooks:
            raise InputError(f"{title}'s hooks are {status.obstacle}")
        if status and status.installed and not status.broken:  # given again, they would run twice
            fault = (
                status.fault if status.settings.turned_off else status.outdated
            )  # it asks for trust itself
            notes += [f"{title}'s hooks are {fault}"] if fault else []
        elif dialect and launcher.takes_hooks:
            launcher.add_settings(launch_hooks(dialect))
            marks[LAUNCH_VARIABLE] = name
        else:
            how = f" To install them: compactwatch hooks install {name}" if dialect else ""
            notes.append(f"{title} can't be given our hooks for one launch, and runs without.{how}")
    if scope is None or scope_name is None:
        return Launch(Program(launcher.argv(), os.environ | marks), notes, os.environ)
    environ = scoped_environ(scope, launcher)
    launcher.isolate()
    if not scope.hide_files:
        notes.append(f"files are not hidden from {title}: scope {scope_name} only limits its variables.")
    elif launcher.has_sandbox:
        hide_files(scope, launcher, environ)
        notes += launcher.gaps()
    else:
        raise InputError(
            f"files can't be hidden from {title}, only from {' or '.join(sandboxed())} started directly. "
            f"To limit its variables alone, set hide_files = false under [scope.{scope_name}]"
        )
    environ |= {variable: fetch_secret(variable, command) for variable, command in scope.secrets.items()}
    marks |= ScopeLabel(scope_name, scope.hide_files).variables()
    return Launch(Program(launcher.argv(), environ | marks), notes, matching(os.environ, TERMINAL))


def launcher_for(agent: Agent | None, program: list[str], arguments: list[str]) -> Launcher:
    if agent is None:
        return Launcher(program, arguments)
    return (agents.launcher_of(agent.name) or Launcher)(program, arguments, agent.login)


def sandboxed() -> list[str]:
    """The titles of the agents from which files can be hidden."""
    return [each.title for each in agents.every() if (agents.launcher_of(each.name) or Launcher).has_sandbox]


def scoped_environ(scope: Scope, launcher: Launcher) -> dict[str, str]:
    """Without the secrets, and without the user's own variables of the same names."""
    environ = matching(os.environ, (*TERMINAL, *NETWORK, *launcher.login, *scope.passed))
    return {name: value for name, value in environ.items() if name not in scope.secrets}


def hide_files(scope: Scope, launcher: Launcher, environ: Mapping[str, str]) -> None:
    hidden = hidden_files(scope.hidden, launcher.folders())
    launcher.hide(hidden, environ, granted=list(matching(environ, scope.passed)))


def _recognised(argv: list[str]) -> tuple[Agent | None, int]:
    """The agent, if we know it, and where its own arguments start."""
    for start in range(1, len(argv) + 1):
        if re.match(r"-[^-]", argv[start - 1]):
            break  # as in `sh -c claude`, where what we add would never reach the agent
        for agent in agents.every():
            if agent.runs(argv[:start]) and agent.runs(argv):
                return agent, start
    return None, 1


def _scope_named(name: str) -> Scope:
    scopes = files.load().scopes
    if name not in scopes:
        known = f"its scopes are {', '.join(scopes)}" if scopes else f"add a table [scope.{name}] there"
        raise InputError(f"there is no scope {name!r} in {lookup.user_files()[-1]}; {known}")
    return scopes[name]
