"""Rules from outside the session: options, config files and pins.

`SessionAudit` loads them itself, and again when they change, so all commands, screens and hooks agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from compactwatch.audit.pins import Pins, PinStore, file_stamp
from compactwatch.config import files
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError
from compactwatch.rules.find import Found, find_in_file


@dataclass(frozen=True)
class AddedRule:
    """A rule from outside the session. It stands from before the first message."""

    found: Found
    source: str
    line: int | None = None
    told: bool = False  # an option says that the model had it from the start
    sendable: bool = True
    pinned: bool = False
    project: bool = False  # pinned for the project


class OutsideRules:
    """As they were on disk when this was made. A file that can't be read costs only its own rules."""

    def __init__(self, settings: Settings, store: PinStore, folder: str | None) -> None:
        """`folder` is the session's. If it is not on this machine, the current folder's config counts."""
        self.store = store
        self.empty_files: list[str] = []
        config_folder = Path(folder) if folder and file_stamp(folder) else Path()
        self._stamps = {each: file_stamp(each) for each in (*store.files, *files.candidates(config_folder))}
        self.pins, self.problems = store.load_readable()
        own, project = files.rule_keys(config_folder) if settings.config_rules else [Settings()] * 2
        self.rules = [
            *self._added(settings, "your settings", told=True),
            *self._added(own, "your settings"),
            *_pinned(self.pins),
            *self._added(project, "project config", sendable=False),  # last, so it crowds out no other
        ]

    def is_current(self) -> bool:
        return all(file_stamp(path) == stamp for path, stamp in self._stamps.items())

    def _added(
        self, keys: Settings, source: str, *, told: bool = False, sendable: bool = True
    ) -> Iterator[AddedRule]:
        for text in keys.rule:
            yield AddedRule(Found(text, text, 1), source, None, told, sendable)
        for name in keys.rules:
            self._stamps[Path(name)] = file_stamp(name)
            try:
                found = find_in_file(files.read_rules_file(Path(name), is_option=told))
            except InputError as error:
                self.problems.append(str(error))
                continue
            self.empty_files += [] if found else [name]
            yield from (AddedRule(each, name, each.line, told, sendable) for each in found)


def _pinned(pins: Pins) -> Iterator[AddedRule]:
    for text in (*pins.project, *pins.pinned):
        project = text in pins.project
        source = "pinned for the project" if project else "pinned"
        yield AddedRule(Found(text, text, 1), source, pinned=True, project=project)
