"""The `[scope.NAME]` tables. No error shows a secret's value, which may be the token itself by mistake."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

_NAME, _FILES = "COMPACTWATCH_SCOPE", "COMPACTWATCH_SCOPE_FILES"
_VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"
_VARIABLE_GLOB = r"[A-Za-z0-9_*?]+"


class Scope(NamedTuple):
    """The credentials that an agent launched with `--scope` may have."""

    passed: tuple[str, ...] = ()  # names of variables, or globs
    hidden: tuple[str, ...] = ()  # paths, as written
    secrets: dict[str, tuple[str, ...]] = {}  # for each variable, the command that prints its value
    hide_files: bool = True


class ScopeLabel(NamedTuple):
    """How an agent's environment tells a monitor that it was started with --scope."""

    name: str
    files_hidden: bool

    def __str__(self) -> str:
        return f"scope {self.name}" + ("" if self.files_hidden else ", files not hidden")

    def variables(self) -> dict[str, str]:
        return {_NAME: self.name, _FILES: "hidden" if self.files_hidden else "open"}


def label_in(environ: Mapping[str, str]) -> ScopeLabel | None:
    return ScopeLabel(environ[_NAME], environ.get(_FILES) == "hidden") if environ.get(_NAME) else None


def matching(environ: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    patterns = list(patterns)
    return {name: environ[name] for name in environ if any(fnmatchcase(name, each) for each in patterns)}


def parse_scopes(value: object) -> dict[str, Scope]:
    if not isinstance(value, dict):
        raise ValueError("tables such as [scope.staging]")
    return {name: _scope(name, table) for name, table in value.items()}


def _scope(name: str, table: object) -> Scope:
    if not isinstance(table, dict) or not name.strip() or not name.isprintable():
        raise ValueError(f"tables such as [scope.staging], and {name!r} is none")
    keys = {key.strip().lower(): each for key, each in table.items()}
    if unknown := [key for key in keys if key not in ("pass", "hide", "hide_files", "secrets")]:
        raise ValueError(f"pass, hide, hide_files and secrets, but not scope.{name}.{unknown[0]}")
    if len(keys) < len(table):
        raise ValueError(f"each key of scope.{name} once")
    passed = _list(
        keys.get("pass", []), _VARIABLE_GLOB, f'names of variables in scope.{name}.pass, such as ["NPM_*"]'
    )
    hidden = _list(keys.get("hide", []), r"[^\0\n]+", f'paths in scope.{name}.hide, such as ["~/.railway"]')
    secrets = keys.get("secrets", {})
    if not isinstance(secrets, dict) or not all(re.fullmatch(_VARIABLE, each) for each in secrets):
        raise ValueError(f"a table [scope.{name}.secrets] whose keys are names of variables")
    for variable, argv in secrets.items():
        is_argv = isinstance(argv, list) and all(isinstance(each, str) and "\0" not in each for each in argv)
        if not is_argv or not argv or not argv[0].strip():
            raise ValueError(
                f'a program and its arguments in scope.{name}.secrets.{variable}, such as ["op", "read", "op://…"]'
            )
    if not isinstance(hide_files := keys.get("hide_files", True), bool):
        raise ValueError(f"true or false in scope.{name}.hide_files")
    return Scope(passed, hidden, {variable: tuple(argv) for variable, argv in secrets.items()}, hide_files)


def _list(value: object, pattern: str, allowed: str) -> tuple[str, ...]:
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(
        isinstance(each, str) and re.fullmatch(pattern, each.strip()) for each in values
    ):
        raise ValueError(allowed)
    return tuple(each.strip() for each in values)
