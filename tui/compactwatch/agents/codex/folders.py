"""Where Codex keeps its sessions and settings."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from compactwatch.agents.base import Located, home
from compactwatch.agents.disk import MAX_SIZE, text_on_disk
from compactwatch.agents.fields import Record, json_object, mapping, string
from compactwatch.agents.sources.compressed import unpacked
from compactwatch.errors import InputError

NAME = "rollout-*.jsonl"
PACKED = ".zst"  # Codex may compress an old session, and unpacks it to go on
_FOLDERS = ("sessions", "archived_sessions")
_ID_LENGTH = 36


def folder() -> Path:
    return home("CODEX_HOME", ".codex")


def home_of(session: Path) -> Path | None:
    """The CODEX_HOME that a session lies in."""
    return next((each.parent for each in session.absolute().parents[:4] if each.name in _FOLDERS), None)


def is_subagent(meta: Record) -> bool:
    return "subagent" in mapping(meta.get("source")) or meta.get("thread_source") == "subagent"


def header(path: Path) -> Record:
    try:
        with unpacked(path) as file:
            record = json_object(file.readline(MAX_SIZE))
    except InputError:
        return {}
    return mapping(record.get("payload", record))


def _titles() -> dict[str, str]:
    records = map(json_object, text_on_disk(folder() / "session_index.jsonl").split("\n"))
    return {string(each.get("id")): string(each.get("thread_name")) for each in records}


def thread_of(path: Path) -> str:
    """The id in a session's or a lock's name. After a rewind, the file's own id follows it."""
    return path.name.partition(".")[0].partition("_")[0][-_ID_LENGTH:]


def sessions(cwd: Path | None) -> Iterator[Located]:
    """Files are sorted by day, so only their first lines tell which belong to a directory."""
    wanted, titles = (str(cwd), str(cwd.resolve())) if cwd else (), _titles()
    for path in _files(folder(), f"sessions/*/*/*/{NAME}"):
        first = header(path) if cwd else {}
        if not first or first.get("cwd") in wanted:
            yield Located(path, cwd=first.get("cwd"), title=titles.get(thread_of(path)) or None)


def _files(root: Path, pattern: str) -> Iterator[Path]:
    for path in root.glob(f"{pattern}*"):
        if path.suffix == ".jsonl" or (path.suffix == PACKED and not path.with_suffix("").exists()):
            yield path


def earlier_file(session: Path, id: str) -> Path | None:
    if not re.fullmatch(r"[\w-]+", id):
        return None
    name, day = f"rollout-*{id}.jsonl", session.absolute().parent
    root = home_of(session) or day
    found = chain(
        _files(day, name), _files(root, f"sessions/*/*/*/{name}"), _files(root, f"archived_sessions/{name}")
    )
    return next((path for path in found if path.is_file() and path.name != session.name), None)
