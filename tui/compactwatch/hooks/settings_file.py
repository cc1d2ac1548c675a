"""An agent's JSON settings file, which may have comments. All that we don't change stays as it is."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from compactwatch.config.folders import read_text
from compactwatch.errors import InputError
from compactwatch.hooks.json_text import edited, without_comments


class SettingsFile:
    """Raises InputError for a file that we could not write back without losing something."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path)
        self.is_blank = not without_comments(self.text).strip()
        self.settings = {} if self.is_blank else _parsed(path, self.text)

    def hooks(self, needed: Iterable[str]) -> dict[str, Any]:
        """The entries for each event. Those of the `needed` events must be lists."""
        hooks = self.settings.get("hooks", {})
        if not isinstance(hooks, dict):
            raise InputError(f'{self.path}: "hooks" is not an object')
        for event in needed:
            if not isinstance(hooks.get(event, []), list):
                raise InputError(f'{self.path}: "hooks.{event}" is not a list')
        return hooks

    def holding(self, settings: dict[str, Any], *, was_blank: bool = False) -> str:
        """Its text with these settings. `was_blank` takes away the braces that we once added."""
        if settings == self.settings:
            return self.text
        text = edited(self.text + "\n" * bool(self.text) + "{}\n" if self.is_blank else self.text, settings)
        is_ours = was_blank and not settings and text.endswith("{}\n")
        return text.removesuffix("{}\n").removesuffix("\n") if is_ours else text


def _parsed(path: Path, text: str) -> dict[str, Any]:
    try:
        settings = json.loads(without_comments(text), object_pairs_hook=_unique, parse_constant=_refused)
    except json.JSONDecodeError as error:
        line = text.count("\n", 0, error.pos) + 1
        raise InputError(f"{path} is not valid JSON: {error.msg} on line {line}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} does not hold a JSON object")
    return settings


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is there twice")
        found[key] = value
    return found


def _refused(word: str) -> NoReturn:
    raise ValueError(f"{word} is no JSON value")
