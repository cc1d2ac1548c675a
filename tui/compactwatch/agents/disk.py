"""An agent's instruction and settings files, as they are today."""

import json
import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from compactwatch.agents.base import home
from compactwatch.agents.fields import Record, mapping
from compactwatch.events import Instruction, Resend

MAX_SIZE = 2 * 1024 * 1024
_MAX_JSON5 = 256 * 1024
_IMPORT_DEPTH = 5
_MOST_PARSED = 512
_parsed: dict[object, tuple[object, object]] = {}

T = TypeVar("T")


def text_on_disk(path: Path) -> str:
    """The file's text, or nothing if it isn't a readable file of a sane size."""
    try:
        if path.is_file() and path.stat().st_size <= MAX_SIZE:
            return path.read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, ValueError):
        pass
    return ""


def parsed_once(path: Path | str, parse: Callable[[str], T]) -> T | None:
    """What `parse` makes of a file, worked out once for each version of it. None if it can't be read."""
    try:
        status = os.stat(path)
        key, version = (str(path), parse), (status.st_ino, status.st_size, status.st_mtime_ns)
        known = _parsed.get(key)
        if known is None or known[0] != version:
            text = Path(path).read_text("utf-8-sig", "replace") if stat.S_ISREG(status.st_mode) else ""
            if len(_parsed) >= _MOST_PARSED:
                _parsed.clear()
            known = _parsed[key] = version, parse(text)
    except (OSError, ValueError, RecursionError):
        return None
    return cast(T, known[1])


def json_on_disk(path: Path | str) -> Record:
    """A file of JSON or JSON5. Empty if it is missing or broken."""
    return parsed_once(path, _json) or {}


def _json(text: str) -> Record:
    with suppress(ValueError):
        return mapping(json.loads(text))
    import json5  # far slower, to import and to run

    with suppress(ValueError):
        return mapping(json5.loads(text if len(text) <= _MAX_JSON5 else ""))
    return {}


def instruction_on_disk(path: Path, resend: Resend = "always") -> Instruction | None:
    """None if there is no such file, or nothing in it."""
    text, problem = text_on_disk(path), ""
    if not text and os.path.isfile(path) and (size := os.path.getsize(path)) > len(BOM_UTF8):
        cause = f"is larger than {MAX_SIZE >> 20} MB" if size > MAX_SIZE else "can't be read"
        problem = f"{cause}, so its rules are not audited"
    found = Instruction("file", str(path), text, resend, from_disk=True, problem=problem)
    return found if text or problem else None


def on_disk(paths: Iterable[Path], resend: Resend = "always") -> Iterator[Instruction]:
    return filter(None, (instruction_on_disk(path, resend) for path in dict.fromkeys(paths)))


def with_imports(paths: Iterable[Path]) -> list[Path]:
    """These instruction files, and those that they bring in with `@path`."""
    found = dict.fromkeys(paths)
    level = list(found)
    for _ in range(_IMPORT_DEPTH):
        level = [
            target
            for path in level
            for name in re.findall(r"(?<!\S)@([\w~./-]*\w)", re.sub(r"(?s)```.*?```", "", text_on_disk(path)))
            if (target := home() / name[2:] if name.startswith("~/") else path.parent / name) not in found
        ]
        found.update(dict.fromkeys(level))
    return list(found)


def project_folders(cwd: str | None) -> list[Path]:
    """From the root down to a session's directory. Empty if the session is from another machine."""
    try:
        here = Path(cwd or "")
        return [*reversed(here.parents), here] if here.is_absolute() and here.is_dir() else []
    except (OSError, ValueError):
        return []


def repository_folders(cwd: str | None) -> list[Path]:
    """From the top of the work tree down to a session's directory. Empty outside a repository."""
    folders = project_folders(cwd)
    tops = [at for at, each in enumerate(folders) if os.path.exists(each / ".git")]
    return folders[tops[-1] :] if tops else []


def dashed(cwd: str) -> str:
    """A directory as some agents name its folder: a dash for each UTF-16 unit that is no letter or digit."""
    return re.sub(r"[^a-zA-Z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", cwd)
