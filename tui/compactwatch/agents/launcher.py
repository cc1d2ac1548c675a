"""What `--hooks` and `--scope` may add to an agent's command line."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compactwatch.agents.fields import strings
from compactwatch.errors import InputError
from compactwatch.text import one_line

_PROBE_TIMEOUT = 30


@dataclass(frozen=True)
class HiddenFiles:
    """Paths are absolute, and a folder stands for all that is in it. Globs also catch files made later."""

    present: list[Path]
    absent: list[Path]
    globs: list[str]


class Launcher:
    """One launch. This base class adds nothing to the command line. Methods raise InputError."""

    takes_hooks = False
    has_sandbox = False

    def __init__(self, program: list[str], arguments: list[str], login: str = "") -> None:
        self.program = program  # the words that start the agent, such as ["node", "cli.js"]
        self.arguments = arguments
        self.login = login.split()  # globs of the variables that the agent needs

    def argv(self) -> list[str]:
        return [*self.program, *self.arguments]

    def add_settings(self, settings: Mapping[str, Any]) -> None:
        """For this launch alone, in the terms of its own settings file."""
        raise NotImplementedError

    def folders(self) -> list[Path]:
        """Where the agent will work, and then the other folders that its options and settings give it."""
        return [Path.cwd()]

    def isolate(self) -> None:
        """Keep the agent from getting back the variables that a scope withholds."""

    def hide(self, files: HiddenFiles, environ: Mapping[str, str], granted: Sequence[str]) -> None:
        """Turn its sandbox on, and make sure that it can start. Commands keep the `granted` variables."""
        raise NotImplementedError

    def gaps(self) -> list[str]:
        """What its own settings do to a scope, to tell the user."""
        return []


def as_pattern(path: Path) -> str:
    """The sandboxes read paths as globs, and have no common way to escape one."""
    return re.sub(r"[][*\\]", "?", str(path))


def paths_in(folder: Path, *lists: object) -> list[Path]:
    """The paths in lists from an agent's options or settings, where any value may have any type."""
    words = (word for each in lists for word in strings(each))
    return [Path(os.path.realpath(folder / os.path.expanduser(word))) for word in words]


def merged(*tables: Mapping[str, Any]) -> dict[str, Any]:
    """Inner tables and lists are joined; otherwise the later value wins."""
    whole: dict[str, Any] = {}
    for key, value in (pair for table in tables for pair in table.items()):
        if isinstance(value, dict) and isinstance(whole.get(key), dict):
            value = merged(whole[key], value)
        elif isinstance(value, list) and isinstance(whole.get(key), list):
            value = whole[key] + value
        whole[key] = value
    return whole


def refuse_elsewhere(given: Sequence[str], run_elsewhere: Sequence[str]) -> None:
    if found := [each for each in given if each in run_elsewhere]:
        raise InputError(f"with {found[0]} the session runs outside this launch, and so has no scope")


def probe(title: str, argv: Sequence[str], environ: Mapping[str, str]) -> None:
    """Run a command in the sandbox, which must succeed."""
    try:
        done = subprocess.run(
            argv, env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_TIMEOUT
        )
    except OSError as error:
        raise no_sandbox(title, f"{argv[0]} could not be run ({error.strerror})") from None
    except subprocess.TimeoutExpired:
        raise no_sandbox(title, f"a trial did not end in {_PROBE_TIMEOUT} seconds") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise no_sandbox(title, one_line(complaint, 300) or f"a trial ended with status {done.returncode}")


def no_sandbox(title: str, why: str) -> InputError:
    return InputError(f"{title}'s sandbox can't hide the scope's files: {why}")
