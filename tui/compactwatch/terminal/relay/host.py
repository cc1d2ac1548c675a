"""The running relays, as a monitor sees them. Each is one pane, named wrap:PID."""

import json
import os
import re
import socket
import time
from contextlib import suppress
from typing import Any

import psutil

from compactwatch.config.sockets import socket_address, socket_folder
from compactwatch.terminal.base import Pane, PaneError, PaneHost, program_name
from compactwatch.terminal.processes import STOPPED, ask, lineage

from . import SOCKET_PREFIX, socket_path

_PATIENCE = 3.0


class Relays(PaneHost):
    """Types only if the user has pressed no key since the `read` that came before the first paste.

    `multiplexer` is the one that we run in, where a relay may run too.
    """

    name = "compactwatch wrap"

    def __init__(self, multiplexer: PaneHost | None) -> None:
        relays = _pids()
        around_us = [pid for pid in lineage(os.getpid()) if pid in relays] if relays else []
        self.own_pane = f"wrap:{around_us[0]}" if around_us else None
        self._multiplexer = multiplexer
        self._presses_at_read: dict[str, int] = {}
        self._presses_at_paste: dict[str, int] = {}

    def pane(self, id: str) -> Pane | None:
        named = re.fullmatch(r"wrap:([1-9][0-9]{0,8})", id.strip())
        return self._describe(int(named[1])) if named and int(named[1]) in _pids() else None

    def _list(self) -> list[Pane]:
        return [pane for pid in _pids() if (pane := self._describe(pid))]

    def _describe(self, pid: int) -> Pane | None:
        status = ask(pid, psutil.Process.status)
        if status is None:
            with suppress(OSError):
                if not psutil.pid_exists(pid):
                    socket_path(pid).unlink()  # the relay was killed
            return None
        if status in STOPPED:  # a stopped relay can't answer
            return Pane(self, f"wrap:{pid}", pid, "", None, "", closed_to_keys=True, relayed=True)
        try:
            reply = _request(pid, do="describe")
        except PaneError:
            return None
        command = program_name(ask(reply["job"], psutil.Process.cmdline))
        cwd = ask(reply["job"], psutil.Process.cwd)
        return Pane(self, f"wrap:{pid}", pid, command, cwd, reply["title"], relayed=True)

    def _read(self, id: str) -> str:
        reply = _request(_pid_of(id), do="read")
        self._presses_at_read[id] = reply["presses"]
        return str(reply["screen"])

    def _paste(self, pane: Pane, text: bytes) -> None:
        self._presses_at_paste[pane.id] = self._type(pane.id, do="paste", text=text.decode())

    def _enter(self, id: str) -> None:
        self._type(id, do="enter")

    def _type(self, id: str, **request: object) -> int:
        presses = self._presses_at_paste.pop(id, self._presses_at_read.get(id, 0))
        _request(_pid_of(id), presses=presses, until=time.time() + _PATIENCE / 2, **request)
        return presses

    def _terminal(self, pane: Pane) -> str:
        return str(_request(_pid_of(pane.id), do="describe")["device"])

    def _focus(self, id: str) -> None:
        if self._multiplexer:
            above = lineage(_pid_of(id))
            for pane in self._multiplexer.panes():
                if pane.pid in above:
                    return self._multiplexer.focus(pane.id)
        raise PaneError(f"pane {id} is in a terminal that compactwatch can't switch to")


def _pid_of(id: str) -> int:
    return int(id.removeprefix("wrap:"))


def _pids() -> list[int]:
    with suppress(OSError):
        names = (re.fullmatch(f"{SOCKET_PREFIX}([0-9]+)", each) for each in os.listdir(socket_folder()))
        return sorted(int(each[1]) for each in names if each)
    return []


def _request(pid: int, **request: object) -> dict[str, Any]:
    if ask(pid, psutil.Process.status) in STOPPED:
        raise PaneError(f"the agent in pane wrap:{pid} is suspended")
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as lines:
            connection.settimeout(_PATIENCE)
            with socket_address(socket_path(pid)) as address:
                connection.connect(address)
            connection.sendall(json.dumps(request).encode() + b"\n")
            reply: dict[str, Any] = json.loads(lines.readline())
    except (OSError, ValueError):
        raise PaneError(f"the relay of pane wrap:{pid} does not answer") from None
    if "error" in reply:
        raise PaneError(reply["error"])
    return reply
