"""Open an agent and the monitor side by side in tmux.

Inside tmux the agent runs in the caller's own pane. Outside, the first pane of a new session does the same
on the caller's behalf and reports how the agent ended.
"""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection

from . import foreground, handover
from .base import PaneError
from .command import TIMEOUT, complaint_in
from .foreground import Program, forwarding_signals, has_terminal
from .tmux import Tmux

MONITOR_COLUMNS = 50
_OTHER_PANE = "other pane: click it, or press #{s/C-/Ctrl-/:prefix} then o"
# For a session that we open, whatever the user's config says.
_SESSION_OPTIONS = (
    ("destroy-unattached", "off"),  # a detach spares the agent
    ("detach-on-destroy", "on"),  # these two: the agent's end brings the caller back
    ("-p", "remain-on-exit", "off"),
    ("mouse", "on"),
    ("set-titles", "on"),
    ("set-titles-string", "#T"),
    ("-w", "allow-passthrough", "on"),  # for notifications
    ("status-right", f"{_OTHER_PANE} "),
    ("status-right-length", "60"),
)


@dataclass(frozen=True)
class _Ending:
    """How the agent ended, and what its pane showed last."""

    status: int
    screen: str = ""


class NotOpened(PaneError):
    """The two panes could not be opened. The agent has not started."""


def side_by_side(
    agent: Program,
    monitor: Callable[[str], list[str]],
    server_environ: Mapping[str, str] = os.environ,
    notes: Sequence[str] = (),
) -> int:
    """Run `agent` with `monitor(agent's pane id)` on its right. Call from the main thread.

    A tmux server that this starts gets `server_environ`, and a new session shows `notes` above the agent.
    Returns the agent's exit status, 128 + the signal that killed it, or 0 if the user detached from a
    session that we opened.
    """
    if not has_terminal():
        raise NotOpened("this is not a terminal")
    if not shutil.which("tmux"):
        raise NotOpened("tmux is not on PATH")
    if pane := _own_pane():
        return _run_here(pane, agent, Program(monitor(pane), os.environ))
    return _run_in_new_session(agent, monitor, server_environ, notes)


def _own_pane() -> str | None:
    """None also for a terminal that only inherited tmux's variables, such as an editor's."""
    tmux = Tmux(os.environ)
    with contextlib.suppress(PaneError):
        if tmux.own_pane and tmux.ask(tmux.own_pane, "#{pane_tty}") == os.ttyname(0):
            return tmux.own_pane
    return None


def _run_here(pane: str, agent: Program, monitor: Program) -> int:
    with contextlib.ExitStack() as cleanup:
        try:
            _open_monitor(pane, monitor, cleanup)
        except PaneError as error:
            raise NotOpened(str(error)) from None
        return foreground.shell_status(foreground.run_in_foreground(agent))


def _open_monitor(agent_pane: str, monitor: Program, cleanup: contextlib.ExitStack) -> None:
    tmux = Tmux(os.environ)
    columns = min(MONITOR_COLUMNS, int(tmux.ask(agent_pane, "#{pane_width}")) // 2)
    opening = ("split-window", "-h", "-d", "-l", str(columns), "-t", agent_pane)
    with handover.Handover() as offer:
        opened = tmux.run(*opening, "-P", "-F", "#{pane_id} #{pane_pid}", *offer.command(_monitor_main))
        pane, pid = opened.split()[:2]
        cleanup.callback(_close, tmux, pane, pid)
        # A monitor that fails leaves its message on show. tmux before 3.2 can't do that.
        with contextlib.suppress(PaneError):
            tmux.run("set-option", "-p", "-t", pane, "remain-on-exit", "failed")
        with offer.accept()[0] as line:
            handover.send(line, monitor)


def _close(tmux: Tmux, pane: str, pid: str) -> None:
    # An agent whose pane was closed can end before the hangup reaches us.
    with foreground.holding_back(signal.SIGHUP), contextlib.suppress(PaneError):
        # By now the id may be another program's: after `respawn-pane`, or on a server that was started anew.
        if tmux.ask(pane, "#{pane_pid}") == pid:
            tmux.run("kill-pane", "-t", pane)


def _run_in_new_session(
    agent: Program, monitor: Callable[[str], list[str]], environ: Mapping[str, str], notes: Sequence[str]
) -> int:
    session = f"compactwatch-{secrets.token_hex(3)}"
    with contextlib.ExitStack() as cleanup:
        with handover.Handover() as offer:
            argv = ["tmux", "new-session", "-s", session, "-n", "agent", *offer.command(_agent_main)]
            for option in _SESSION_OPTIONS:
                argv += [";", "set-option", "-q", *option]
            client = subprocess.Popen(argv, env=_outside_tmux(environ), stderr=subprocess.PIPE)
            cleanup.enter_context(client)
            cleanup.enter_context(forwarding_signals(lambda _: client.terminate()))
            cleanup.callback(client.terminate)
            try:
                line, pane = offer.accept(lambda: client.poll() is None)
            except PaneError as error:
                client.terminate()
                complaint = complaint_in(client.communicate()[1])
                raise NotOpened(f"tmux: {complaint}" if complaint else str(error)) from None
        cleanup.enter_context(line)
        handover.send(line, agent, Program(monitor(pane), os.environ), notes=notes)
        while client.poll() is None and not line.poll(handover.POLL):
            pass
        if not line.poll() and _is_open(pane):
            print(f"The agent is still running. Go back with: tmux attach -t {session}", file=sys.stderr)
            return 0
        ending = _read_ending(line)
        line.close()
        client.wait()  # at once, unless the user opened more panes in the session
    if isinstance(ending, PaneError):
        raise ending
    # The agent's last words, such as an error or how to resume, would otherwise vanish with its pane.
    if ending.screen:
        print(ending.screen)
    return ending.status


def _read_ending(line: Connection) -> _Ending | PaneError:
    with contextlib.suppress(EOFError, OSError):
        if line.poll(TIMEOUT):
            ending: _Ending | PaneError = line.recv()
            return ending
    return PaneError("the agent's pane was closed, and the agent's exit status is unknown")


def _is_open(pane: str) -> bool:
    with contextlib.suppress(PaneError):
        return Tmux(_outside_tmux(os.environ)).pane(pane) is not None
    return False


def _outside_tmux(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environ.items() if name not in ("TMUX", "TMUX_PANE")}


def _agent_main(address: str) -> None:
    """Runs in the first pane of a new session."""
    line, (agent, monitor) = handover.receive(address)
    tmux, pane = Tmux(os.environ), os.environ["TMUX_PANE"]
    with contextlib.suppress(PaneError):
        print(tmux.ask(pane, f"To reach the {_OTHER_PANE}."), flush=True)
    ending: _Ending | PaneError
    # A closed pane's hangup can arrive after the agent has gone, and must not cost the caller its status.
    with forwarding_signals(lambda _: None):
        try:
            ending = _Ending(_run_here(pane, agent, monitor), _last_screen(tmux, pane))
        except PaneError as error:
            ending = error
        with contextlib.suppress(OSError):  # after a detach nobody listens
            line.send(ending)


def _last_screen(tmux: Tmux, pane: str) -> str:
    try:
        screen = tmux.run("capture-pane", "-p", "-J", "-t", pane)
    except PaneError:
        return ""
    return "\n".join(row.rstrip() for row in screen.split("\n")).strip("\n")


def _monitor_main(address: str) -> None:
    """Runs in the monitor's pane, and becomes the monitor."""
    _, (monitor,) = handover.receive(address)
    print(flush=True)  # tmux scrolls a finished pane by one row, which would hide a one-line error
    try:
        foreground.become(monitor)
    except PaneError as error:
        sys.exit(str(error))
