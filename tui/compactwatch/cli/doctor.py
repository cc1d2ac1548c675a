"""`compactwatch doctor`."""

import os
import platform
import shutil
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from compactwatch import __version__, agents
from compactwatch.agents.base import Agent
from compactwatch.config import files, lookup
from compactwatch.config.folders import state_folder
from compactwatch.config.scopes import Scope, matching
from compactwatch.config.sockets import socket_folder
from compactwatch.errors import InputError
from compactwatch.hooks.memory import last_run
from compactwatch.hooks.status import HookStatus, hook_status
from compactwatch.session import discovery
from compactwatch.session.discovery import tilde
from compactwatch.session.tokens import Tokenizer
from compactwatch.terminal.base import PaneError
from compactwatch.terminal.detection import detect
from compactwatch.terminal.running import RunningAgents
from compactwatch.terminal.scopes.files import hidden_files
from compactwatch.terminal.scopes.launch import hide_files, launcher_for, scoped_environ
from compactwatch.terminal.scopes.variables import NETWORK, TERMINAL
from compactwatch.text import one_line, plural

_FINE, _ABSENT, _UNSEEN, _BROKEN = "✓", "-", "?", "✗"
Check = Iterator[tuple[str, str]]  # a sign, and what to say


def run(arguments: Namespace) -> int:
    sections = {
        "Agents": _agents,
        "Panes": _panes,
        "Scopes": _scopes,
        "Tokenizer": _tokenizer,
        "Settings": _settings,
    }
    results = {title: list(check()) for title, check in sections.items()}
    faults = [text for checks in results.values() for sign, text in checks if sign == _BROKEN]
    more = f" ({len(faults) - 1} more below)" if faults[1:] else ""
    print(f"Not ready. {one_line(faults[0])}{more}" if faults else "Ready.")
    for title, checks in results.items():
        print(f"\n{title}")
        for sign, text in checks:
            print(f"  {sign} {one_line(text)}")
    print(f"\ncompactwatch {__version__} on Python {platform.python_version()}, {platform.system()}")
    return 0


def _agents() -> Check:
    counts = Counter(each.agent.name for each in discovery.candidates(None))
    found = [each for each in agents.every() if each.folders() and (counts[each.name] or each.is_installed())]
    if not found:
        yield _BROKEN, "No agent was found. Install one, give a session's PATH, or try compactwatch demo"
        return
    for agent in found:
        existing = [each for each in agent.folders() if os.path.exists(each)]
        where = ", ".join(map(tilde, existing or agent.folders()))
        sessions = plural(counts[agent.name], "session")
        yield _FINE if counts[agent.name] else _ABSENT, f"{agent.title}: {sessions} in {where}"
        if status := hook_status(agent.name, os.getcwd()):
            yield _hooks(agent, status)
    here = Path.cwd()
    if newest := discovery.newest(here, discovery.candidates(here)):
        yield _FINE, f"This directory's newest session: {tilde(newest.located.path)}"
    else:
        yield _ABSENT, "No session in this directory: start an agent here, or give a PATH"


def _hooks(agent: Agent, status: HookStatus) -> tuple[str, str]:
    """The tick is only for hooks that have run since their file last changed."""
    said = f"{agent.title}'s hooks are {status.text}"
    if status.fault or not status.installed:
        return _BROKEN, said if status.fault else f"{said}: run compactwatch setup"
    if (ran := last_run(agent.name)) < os.path.getmtime(status.path):
        return _UNSEEN, f"{said} in {tilde(status.path)}, and not yet seen to run"
    return _FINE, f"{said} in {tilde(status.path)}, and last ran {datetime.fromtimestamp(ran):%Y-%m-%d %H:%M}"


def _panes() -> Check:
    if host := detect():
        try:
            yield _FINE, f"In {host.name}, with {plural(len(host.panes()), 'other pane')}"
        except PaneError as error:
            yield _BROKEN, str(error)
    else:
        yield _ABSENT, "Not in tmux or kitty. For both side by side: compactwatch run -- claude"
    try:
        socket_folder()
    except OSError as error:
        yield _BROKEN, f"compactwatch wrap has no folder for its socket: {error}. Set XDG_STATE_HOME"
    running = RunningAgents().poll()
    for each in running:
        session = f"in {tilde(each.located.path)}" if each.located else "with no session yet"
        session += ", or in another of this folder" if each.ambiguous else ""
        session += f" ({each.scope})" if each.scope else ""
        if each.pane:
            yield _FINE, f"{each.agent.title} is in pane {each.pane.id}, {session}"
        else:
            who = f"{each.agent.title} (process {each.pid})"
            yield _ABSENT, f"{who} is {session}, where s and r can only copy"
        hooks = hook_status(each.agent.name, each.process.cwd, each.process)
        if hooks and hooks.installed and hooks.obstacle:
            yield _BROKEN, f"In that {each.agent.title}, the hooks are {hooks.obstacle}"
    if not running or not all(each.pane for each in running):
        yield _ABSENT, "To send to an agent in any terminal, start it with: compactwatch wrap -- claude"


def _scopes() -> Check:
    """What they cover and what they leave open, by name. No secret is fetched, and no value shown."""
    try:
        scopes = files.load().scopes
    except InputError:
        yield _BROKEN, "None can be used until the config file is mended"
        return
    if not scopes:
        yield _ABSENT, "None. To limit an agent's credentials, add a table [scope.NAME] to the config file"
        return
    for name, scope in scopes.items():
        yield from ((sign, f"{name} {text}") for sign, text in _scope(scope))
    yield from _agents_in_a_scope()
    yield from ((_ABSENT, f"Left open: {each}") for each in _left_open())


def _scope(scope: Scope) -> Check:
    for variable, (program, *_) in scope.secrets.items():
        if shutil.which(os.path.expanduser(program)):
            yield _ABSENT, f"fetches {variable} with {os.path.basename(program)} (not tried here)"
        else:
            yield _BROKEN, f"can't fetch {variable}: its program is not on PATH"
    if scope.passed:
        now = matching(os.environ, scope.passed)
        yield _ABSENT, f"passes {_listed(scope.passed)}, now: {_listed(now)}"
    withheld = os.environ.keys() - matching(os.environ, (*TERMINAL, *NETWORK, *scope.passed)).keys()
    yield _FINE, f"withholds, but for an agent's own login: {_listed(sorted(withheld))}"
    if not scope.hide_files:
        yield _ABSENT, "hides no files (hide_files = false)"
        return
    try:
        hidden = hidden_files(scope.hidden, [Path.cwd()])
    except InputError as error:
        yield _BROKEN, f"can't be used here: {error}"
        return
    yield _FINE, f"hides: {_listed(map(tilde, hidden.present))}"
    own = hidden_files((), [Path.cwd()]).absent
    if missing := [tilde(each) for each in hidden.absent if each not in own]:
        yield _ABSENT, f"names paths that don't exist: {_listed(missing)}"


def _agents_in_a_scope() -> Check:
    for agent in filter(lambda each: each.programs, agents.every()):
        launcher = launcher_for(agent, [agent.programs[0]], [])
        if login := matching(os.environ, launcher.login):
            yield _ABSENT, f"{agent.title} keeps as its login: {_listed(login)}"
        if launcher.has_sandbox and shutil.which(agent.programs[0]):
            try:
                hide_files(Scope(), launcher, scoped_environ(Scope(), launcher))
                yield _FINE, f"{agent.title}'s sandbox starts"
            except InputError as error:
                yield _BROKEN, str(error)
            yield from ((_ABSENT, each) for each in launcher.gaps())


def _left_open() -> Iterator[str]:
    yield "every file, to an agent's hooks and MCP servers"
    yield "files not named above, such as other projects' .env"
    yield "the system's keychain, and the variables of your other processes"
    tmux = os.environ.get("TMUX", "").partition(",")[0]
    sockets = {
        "tmux's (it runs any command)": Path(tmux).parent.name != f"tmux-{os.getuid()}" and tmux,
        "kitty's": os.environ.get("KITTY_LISTEN_ON"),
        "ssh-agent's": os.environ.get("SSH_AUTH_SOCK"),
        "Docker's": os.path.exists("/var/run/docker.sock") and "/var/run/docker.sock",
    }
    for whose, path in sockets.items():
        if path:
            yield f"the socket {tilde(path)}, {whose}, unless the agent's sandbox refuses sockets"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "nothing"


def _tokenizer() -> Check:
    tokenizer = Tokenizer()
    tokenizer.load(download=False)
    if tokenizer.exact:
        yield _FINE, tokenizer.method
    else:
        how = "The monitor fetches it when it needs it; offline, point TIKTOKEN_CACHE_DIR at a copy"
        yield _ABSENT, f"No vocabulary, so estimates go by length. {how}"


def _settings() -> Check:
    try:
        warnings = files.load({}, Path.cwd()).warnings
    except InputError as error:
        yield _BROKEN, str(error)
    else:
        for path in filter(None, (*lookup.user_files(), lookup.project_file(os.getcwd()))):
            absent = f"{tilde(path)} is absent, so the defaults apply"
            yield (_FINE, tilde(path)) if os.path.isfile(path) else (_ABSENT, absent)
        yield from ((_BROKEN, each) for each in warnings)
    existing = next(each for each in (state_folder(), *state_folder().parents) if each.exists())
    if existing.is_dir() and os.access(existing, os.W_OK):
        yield _FINE, f"Pins and the autopilot's record go in {tilde(state_folder())}"
    else:
        why = "can't be written, so pins and the autopilot won't work. Set XDG_STATE_HOME"
        yield _BROKEN, f"{tilde(existing)} {why}"
