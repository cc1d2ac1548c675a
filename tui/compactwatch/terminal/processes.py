"""Which processes are agents, and what can be read of them. Any question may go unanswered."""

import os
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import psutil

from compactwatch import agents
from compactwatch.agents.base import Agent, Located, Process, environment_of

T = TypeVar("T")
# The last two are psutil's on macOS, for a process that is starting or ending.
UNREADABLE = (psutil.Error, OSError, SystemError, RuntimeError)
STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)


class _Environ(dict[str, str]):
    """Keeps another process's secrets out of any message that prints the process."""

    def __repr__(self) -> str:
        return f"<{len(self)} variables>"


def ask(pid: int, question: Callable[[psutil.Process], T]) -> T | None:
    """None if the process has gone, or won't tell."""
    try:
        return question(psutil.Process(pid))
    except UNREADABLE:
        return None


def lineage(pid: int | None) -> list[int]:
    """The process, its parent, and so on up."""
    pids: list[int] = []
    while pid and pid not in pids:
        pids.append(pid)
        pid = ask(pid, psutil.Process.ppid)
    return pids


def running_in(pid: int | None) -> tuple[Agent, list[Process]] | None:
    """The outermost agent at or below a process, if not suspended, and its processes from the top."""
    if not pid:
        return None
    family = [pid, *(each.pid for each in ask(pid, lambda root: root.children(recursive=True)) or ())]
    found = [
        (agent, each)
        for each in family
        if (agent := agent_of(each)) and ask(each, psutil.Process.status) not in STOPPED
    ]
    own = [process for agent, each in found if agent is found[0][0] and (process := examine(each))]
    return (found[0][0], own) if own else None


def session_named(agent: Agent, processes: list[Process]) -> tuple[Process, Located] | None:
    """The first process that names its session. Open files are read only if nothing cheaper tells."""
    for process in chain(processes, map(_with_files, processes)):
        with environment_of(process):
            if located := agent.session_of(process):
                return process, located
    return None


def agent_of(pid: int) -> Agent | None:
    argv = ask(pid, psutil.Process.cmdline)  # a zombie has none
    return _agent_running(tuple(argv)) if argv else None


@lru_cache(maxsize=1024)
def _agent_running(argv: tuple[str, ...]) -> Agent | None:
    return next((each for each in agents.every() if each.runs(argv)), None)


def examine(pid: int) -> Process | None:
    """The process without its open files, which are slow to list. Its environment is empty if hidden."""
    argv, started = ask(pid, psutil.Process.cmdline), ask(pid, psutil.Process.create_time)
    if not argv or started is None:
        return None
    environ = _Environ(ask(pid, psutil.Process.environ) or {})
    return Process(pid, tuple(argv), folder_of(pid), started, environ=environ)


def _with_files(process: Process) -> Process:
    files = ask(process.pid, psutil.Process.open_files) or ()
    return process._replace(files=tuple(each.path for each in files))


def folder_of(pid: int) -> str | None:
    """The process's working folder or, if that is hidden, the folder of the shell that started it."""
    return ask(pid, psutil.Process.cwd) or ask(pid, _folder_of_parent)


def _folder_of_parent(process: psutil.Process) -> str | None:
    # A parent outside the terminal's session is a multiplexer's server, whose folder is unrelated.
    parent = process.ppid()
    return folder_of(parent) if parent and os.getsid(parent) == os.getsid(process.pid) else None
