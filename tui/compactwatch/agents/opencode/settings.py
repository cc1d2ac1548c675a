"""What OpenCode reads from disk and doesn't log: settings, the models' limits and instruction files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import Path

from compactwatch.agents.base import home, variable
from compactwatch.agents.disk import json_on_disk, on_disk, project_folders, repository_folders
from compactwatch.agents.fields import Record, count, decoded, first_set, mapping, nested, string, strings
from compactwatch.agents.sources.database import connected
from compactwatch.errors import InputError
from compactwatch.events import Facts, Instruction

_NAMES = ("opencode.json", "opencode.jsonc")
_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")  # the first name that is found hides the others
_MOST_OUTPUT = 32_000
_MOST_RESERVED = 20_000
_BUFFER, _LEAST_BUFFER = 0.15, 16_000  # what 2.x leaves free: a share of the window, and tokens
_CATALOGUE = """
    SELECT json_extract(json_extract(value, '$.body'), ?) FROM kv WHERE key = 'models-dev:v2:catalog'
"""


def is_v1(version: object) -> bool:
    return string(version).startswith(("0.", "1."))


def configured(store: Path, facts: Facts) -> Facts:
    """The model's window, and where OpenCode compacts in it."""
    provider, _, model = (facts.variant or "").partition("/")
    keys, v1 = (provider, "models", model, "limit"), is_v1(facts.version)
    chosen = (None if v1 else setting(facts.cwd, "providers", *keys)) or setting(facts.cwd, "provider", *keys)
    listed = None if v1 or chosen or not model else _in_catalogue(store, provider, model)
    limit = mapping(chosen or listed or _in_cache(keys))
    point = (_v1_point if v1 else _v2_point)(limit, facts.cwd) if count(limit.get("context")) else 0
    return Facts(
        limit=count(limit.get("context")) or None,
        auto_compact_at=point if point > 0 else None,
        compacts=setting(facts.cwd, "compaction", "auto") is not False,
    )


def _v1_point(limit: Record, cwd: str | None) -> int:
    output = min(count(limit.get("output")) or _MOST_OUTPUT, _MOST_OUTPUT)
    reserved = setting(cwd, "compaction", "reserved")
    reserved = min(_MOST_RESERVED, output) if reserved is None else count(reserved)
    return count(limit["input"]) - reserved if count(limit.get("input")) else count(limit["context"]) - output


def _v2_point(limit: Record, cwd: str | None) -> int:
    room = min(filter(None, (count(limit.get("input")), count(limit["context"]))))
    buffer = setting(cwd, "compaction", "buffer")
    buffer = setting(cwd, "compaction", "reserved") if buffer is None else buffer
    if percent := re.fullmatch(r"(\d\d?(?:\.\d+)?)%", string(buffer)):
        buffer = round(room * float(percent[1]) / 100)
    if type(buffer) is int and 0 <= buffer < room:
        return room - buffer
    return room - max(int(room * _BUFFER), _LEAST_BUFFER if room >= 2 * _LEAST_BUFFER else 0)


def _in_cache(keys: tuple[str, ...]) -> object:
    """1.x downloads the models' limits to a file."""
    return nested(json_on_disk(home("XDG_CACHE_HOME", ".cache") / "opencode/models.json"), *keys)


@lru_cache(maxsize=64)
def _in_catalogue(store: Path, provider: str, model: str) -> object:
    """2.x downloads them to its database."""
    with suppress(InputError), connected(store) as connection:
        for (limit,) in connection.execute(_CATALOGUE, (f'$."{provider}".models."{model}".limit',)):
            return decoded(limit)
    return None


def setting(cwd: str | None, *keys: str) -> object:
    """A value from the nearest settings file that has it."""
    return first_set(map(json_on_disk, reversed(_settings_files(cwd))), *keys)


def pruning_keeps_prompts(cwd: str | None) -> bool:
    folders = [*(each / ".opencode" for each in reversed(_project(cwd))), folder()]
    files = (json_on_disk(each / name) for each in folders for name in ("dcp.jsonc", "dcp.json"))
    return first_set(files, "compress", "protectUserMessages") is True


def instructions(cwd: str | None) -> Iterator[Instruction]:
    """The files that go into the system prompt of every request."""
    folders = _project(cwd)
    if not folders:
        return
    paths = [*filter(os.path.isfile, [folder() / "AGENTS.md", home() / ".claude/CLAUDE.md"])][:1]
    by_name = ([*filter(os.path.isfile, (place / name for place in folders))] for name in _RULE_FILES)
    paths += next(filter(None, by_name), [])
    for file in _settings_files(cwd):
        for pattern in strings(json_on_disk(file).get("instructions")):
            expanded = re.sub("^~(?=/)", lambda _: str(home()), pattern)
            for place in folders:
                paths += [place / each for each in sorted(glob(expanded, root_dir=place, recursive=True))]
    yield from on_disk(paths)


def folder() -> Path:
    return home("XDG_CONFIG_HOME", ".config") / "opencode"


def _project(cwd: str | None) -> list[Path]:
    return repository_folders(cwd) or project_folders(cwd)


def _settings_files(cwd: str | None) -> list[Path]:
    """Later ones override earlier ones."""
    project = _project(cwd)
    folders = [*project, *(place / ".opencode" for place in project)]
    chosen = [Path(name)] if (name := variable("OPENCODE_CONFIG")) else []
    return [
        *(folder() / name for name in ("config.json", *_NAMES)),
        *chosen,
        *(place / name for place in folders for name in _NAMES),
    ]
