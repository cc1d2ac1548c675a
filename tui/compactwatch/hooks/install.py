"""Put our hooks into an agent's settings, and take them out."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from compactwatch import agents
from compactwatch.agents.base import environment
from compactwatch.agents.dialect import Dialect
from compactwatch.config.file_change import FileChange
from compactwatch.config.folders import read_text, state_folder, write_atomically
from compactwatch.config.program import own_program, program_of, programs_in, programs_set_in
from compactwatch.errors import InputError
from compactwatch.hooks.settings_file import SettingsFile

_IN_STRING = r'[^"\\\n]|\\["\\]|\\u[0-9a-f]{4}'


class Origin(msgspec.Struct, frozen=True):
    """What a file was before our hooks went in. It holds no value of the settings, which may be secrets."""

    made: int = 0  # how many parts of the path did not exist, the file's name among them
    blank: bool = False  # it held no JSON
    empty: tuple[str, ...] = ()  # "hooks", or its events, that were there with nothing in them
    added: tuple[str, ...] = ()  # other keys that the agent requires

    @classmethod
    def of(cls, path: Path) -> "Origin":
        """With no record, as for the first release's hooks, only what is plainly ours is removed."""
        try:
            return msgspec.json.decode(_origin_file(path).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()

    def keep(self, path: Path) -> None:
        with suppress(OSError):  # the hooks work without the record
            if self == Origin():
                _origin_file(path).unlink()
            else:
                write_atomically(_origin_file(path), msgspec.json.encode(self))


class Change:
    """What installing or removing would do to the agent's settings. Raises InputError."""

    def __init__(self, agent: str, *, install: bool = True, environ: Mapping[str, str] | None = None) -> None:
        if (dialect := agents.dialect_of(agent)) is None:
            raise InputError(agents.no_hooks_for(agent))
        self._dialect, self._install = dialect, install
        with environment(environ):
            self.path = settings_path(dialect)
        self._origin = Origin.of(self.path)
        self._changes = self._to_own_files() if dialect.own_files("") else self._to_settings()
        self.needed = bool(self._changes)

    def _to_own_files(self) -> list[FileChange]:
        dialect = self._dialect
        if not installed_command(dialect, self.path):
            self._origin = Origin(_missing_parts(self.path))
        changes = own_file_changes(dialect, self.path, hook_command(dialect) if self._install else "")
        for each in changes:
            if each.before and not dialect.wrote(each.before):
                raise InputError(f"{each.path} holds what compactwatch didn't write: move that away first")
        return changes

    def _to_settings(self) -> list[FileChange]:
        dialect, file = self._dialect, SettingsFile(self.path)
        wanted = _entries(dialect) if self._install else {}
        hooks = file.hooks(wanted)
        if not programs_set_in(file.settings):
            lists = {"hooks": file.settings.get("hooks"), **hooks}
            empty = [key for key, value in lists.items() if value in ([], {})]
            added = [key for key in dialect.required if key not in file.settings]
            self._origin = Origin(_missing_parts(self.path), file.is_blank, tuple(empty), tuple(added))
        origin, hooks = self._origin, _with_ours(hooks, wanted, self._origin.empty)
        after = {key: value for key, value in file.settings.items() if key != "hooks"}
        if hooks or "hooks" in origin.empty:
            after["hooks"] = hooks
        if self._install:
            after = dialect.required | after
        elif not any(hooks.values()):
            after = {key: value for key, value in after.items() if key not in origin.added}
        if (text := file.holding(after, was_blank=origin.blank)) == file.text:
            return []
        if origin.made and not text.strip("{} \t\r\n"):
            return [FileChange(self.path.resolve(), file.text, None)]  # a link is the user's, and stays
        return [FileChange(self.path, file.text, text)]

    def diff(self) -> str:
        return "\n".join(each.diff(context=1) for each in self._changes)

    def make(self) -> str:
        """Returns what to tell the user."""
        for each in self._changes:
            each.make()
        (self._origin if self._install else Origin()).keep(self.path)
        if self._install:
            return f"Installed the hooks in {self.path}. {self._dialect.after_install}"
        with suppress(OSError):  # something else is in the folder now
            for folder in self.path.resolve().parents[: max(0, self._origin.made - 1)]:
                folder.rmdir()
        return f"Removed the hooks from {self.path}."


def hook_command(dialect: Dialect) -> str:
    return shlex.join([*own_program(), "hook", dialect.name])


def launch_hooks(dialect: Dialect) -> dict[str, Any]:
    """Settings that give one launch our hooks."""
    return {"hooks": {event: [entry] for event, entry in _entries(dialect).items()}}


def settings_path(dialect: Dialect) -> Path:
    return agents.named(dialect.name).home() / dialect.settings_file


def installed_command(dialect: Dialect, path: Path) -> str:
    """For hooks that are files of our own: the command that the file at `path` runs. Raises InputError."""
    text = read_text(path)
    found = re.search(rf'"(?:{_IN_STRING})* hook {dialect.name}(?=[" ])', text)
    if text and not found:
        raise InputError(f"{path} was not written by compactwatch: move it away first")
    return json.loads(f'{found[0]}"', strict=False) if found else ""


def own_file_changes(dialect: Dialect, path: Path, command: str) -> list[FileChange]:
    """What makes that file and those beside it run the command. With no command, the files go."""
    texts = {path.with_name(name): text for name, text in dialect.own_files(command).items()}
    changes = [FileChange(each, read_text(each), text if command else None) for each, text in texts.items()]
    return [each for each in changes if each.before != (each.after or "")]


def _entries(dialect: Dialect) -> dict[str, Any]:
    command = hook_command(dialect)
    return {event: dialect.entry(event, command) for event in dialect.events}


def _with_ours(before: dict[str, Any], wanted: dict[str, Any], kept: tuple[str, ...]) -> dict[str, Any]:
    """The hooks with `wanted` as our only entries. An event that held only ours goes, unless it is `kept`."""
    hooks = dict(before)
    for event in before | wanted:
        entries = before.get(event, [])
        ours = len(programs_in(entries))
        if event in wanted:
            if ours != 1 or wanted[event] not in entries:
                hooks[event] = [*_without_ours(entries), wanted[event]]
        elif ours:
            hooks[event] = _without_ours(entries)
            if not hooks[event] and event not in kept:
                del hooks[event]
    return hooks


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if not programs_in([entry]):
            kept.append(entry)
        elif not program_of(entry) and (others := _without_ours(entry["hooks"])):
            kept.append(entry | {"hooks": others})
    return kept


def _missing_parts(path: Path) -> int:
    return sum(not each.exists() for each in (path, *path.resolve().parents))


def _origin_file(path: Path) -> Path:
    digest = sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]
    return state_folder() / "installs" / f"{digest}.json"
