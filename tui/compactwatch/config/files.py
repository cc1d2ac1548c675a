"""Settings from the user's file, the project's file and the command line, in rising precedence."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from compactwatch.config import lookup
from compactwatch.config.folders import read_text
from compactwatch.config.settings import GUARD_MODES, KEYS, Settings, key_name
from compactwatch.errors import InputError
from compactwatch.text import clean

_FIELDS = {key_name(field): field for field in KEYS}
_STATEMENT = r"""(?m)^(?=[ \t]*+(?:\[|[\w."'-]++[ \t]*+=|[\w.-]++[ \t]*+:))"""  # its start, even if misspelt
_read_pipe = cache(partial(read_text, may_wait=True))  # it can be read only once

OnMistake = Callable[[str], None]


def user_file() -> Path:
    """The user's file that has the last word, or the path at which to make one."""
    return Path(lookup.user_files()[-1])


def load(options: Mapping[str, Any] | None = None, project: Path | None = None) -> Settings:
    """`options` are fields of Settings; the project's file is sought from `project`. Raises InputError."""

    def stop(mistake: str) -> None:
        raise InputError(mistake) from None

    return _load(options or {}, project, stop)


def load_what_can_be_read(project: Path) -> Settings:
    """For the hooks, which one typo must not turn off. Each mistake becomes a warning."""
    mistakes: list[str] = []
    settings = _load({}, project, mistakes.append)
    return settings._replace(warnings=(*mistakes, *settings.warnings))


def candidates(folder: Path) -> list[Path]:
    """The config files that count for a folder, or would if they were there."""
    folder = Path(os.path.realpath(folder))
    in_project = [each / lookup.PROJECT_FILE for each in (folder, *folder.parents)]
    return [*map(Path, lookup.user_files()), *in_project]


def rule_keys(folder: Path) -> tuple[Settings, Settings]:
    """The user's file and the project's. `load` leaves their rules out: those go by the session's folder."""
    project = _with_project_file(Settings(), Path(os.path.realpath(folder)), lambda _: None)
    return _own(lambda _: None), project


def check_rules_files(settings: Settings, folder: Path) -> None:
    """Raises InputError for the first that can't be read."""
    for each in (settings, *rule_keys(folder)):
        for name in each.rules:
            read_rules_file(Path(name), is_option=each is settings)


def read_rules_file(path: Path, *, is_option: bool) -> str:
    """An option may name a pipe. A config file may not, since a hook would wait for it."""
    read = _read_pipe if is_option and not os.path.isfile(path) else read_text
    if not (text := read(path, megabytes=2)) and not path.exists():
        raise InputError(f"the rules file {path} does not exist")
    return clean(text)


def _own(on_mistake: OnMistake) -> Settings:
    settings = Settings()
    for path in map(Path, lookup.user_files()):
        for field, value in _read(path, on_mistake):
            if field == "rules":
                value = tuple(str(path.parent / os.path.expanduser(each)) for each in value)
            settings = _with(settings, field, value)
    return settings


def _with_project_file(settings: Settings, project: Path | None, on_mistake: OnMistake) -> Settings:
    if project and (found := lookup.project_file(str(project))):
        for field, value in _read(Path(found), on_mistake):
            settings = _with_project(settings, field, value, Path(found))
    return settings


def _load(options: Mapping[str, Any], project: Path | None, on_mistake: OnMistake) -> Settings:
    settings = _own(on_mistake)
    if bool(settings.judge_url) != bool(settings.judge_model):
        on_mistake(f"{user_file()}: judge.url and judge.model go together; set both or neither")
    settings = _with_project_file(settings, project, on_mistake)._replace(rule=(), rules=())
    for field, value in options.items():
        settings = _with(settings, field, value)
    if settings.warn and settings.hard and settings.warn > settings.hard:
        on_mistake(f"warn ({settings.warn:.0%}) must not be above hard ({settings.hard:.0%})")
    return settings


def _with(settings: Settings, field: str, value: Any) -> Settings:
    if isinstance(value, tuple):
        value = getattr(settings, field) + value
    elif isinstance(value, dict):
        value = getattr(settings, field) | value
    return settings._replace(**{field: value})


def _with_project(settings: Settings, field: str, value: Any, path: Path) -> Settings:
    """It came with a repository, so it can't choose what we type, run or contact, nor loosen the guard."""
    refusal = None if KEYS[field].project else "a project's file may not set it"
    if field == "guard_mode" and GUARD_MODES.index(value) < GUARD_MODES.index(settings.guard_mode):
        refusal = "a project's file may not loosen the guard"
    if field == "rules":
        value = tuple(os.path.realpath(path.parent / each) for each in value)
        if not all(Path(each).is_relative_to(path.parent.resolve()) for each in value):
            refusal = "a project's file may only name files inside the project"
    if refusal:
        warning = f"{path}: {key_name(field)} is ignored: {refusal}. Put it in {user_file()}"
        return _with(settings, "warnings", (warning,))
    return _with(settings, field, value)


def _read(path: Path, on_mistake: OnMistake) -> Iterator[tuple[str, Any]]:
    """The file's fields of Settings, with their values."""
    seen = set()
    for spelled, value in _entries(path, on_mistake):
        field = _FIELDS.get(_normal(spelled))
        if field is None:
            on_mistake(f"{path}: unknown key {spelled}; the keys are {', '.join(_FIELDS)}")
        elif field in seen:
            on_mistake(f"{path}: {key_name(field)} is set twice")
        else:
            seen.add(field)
            try:
                yield field, KEYS[field].parse(value)
            except ValueError as error:
                shown = spelled if field == "scopes" else f"{spelled} = {value!r} is not allowed; it"
                on_mistake(f"{path}: {shown} takes {error}")


def _entries(path: Path, on_mistake: OnMistake) -> Iterator[tuple[str, Any]]:
    """Its keys as they are spelled, those of a table with a dot."""
    try:
        saved = read_text(path, lookup.MAX_CONFIG_SIZE >> 20) if os.path.isfile(path) else ""
        text = re.sub(r"\r\n?", "\n", saved.removeprefix("\ufeff"))
        tables = [tomllib.loads(text)]
    except InputError as error:
        on_mistake(str(error))
        return
    except (ValueError, RecursionError) as error:
        on_mistake(f'{path} is not valid TOML: {error}. Values such as "200k" need quotes')
        tables = list(_valid_statements(text))
    for table in tables:
        for key, value in table.items():
            if isinstance(value, dict) and _normal(key) not in _FIELDS:
                yield from ((f"{key}.{inner}", each) for inner, each in value.items())
            else:
                yield key, value


def _valid_statements(text: str) -> Iterator[dict[str, Any]]:
    """Parse each `key = value` by itself, under the header of its table."""
    header = ""
    for statement in re.split(_STATEMENT, text):
        if statement.lstrip().startswith("["):
            header, statement = statement.partition("\n")[0][:200], ""
        with suppress(ValueError, RecursionError):
            yield tomllib.loads(f"{header}\n{statement}")


def _normal(key: str) -> str:
    return key.strip().lower().replace("-", "_")
