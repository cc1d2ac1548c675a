"""Where Codex keeps its sessions and settings, and which session a process is in."""

import json
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from compactwatch.agents.base import Located, Process
from compactwatch.agents.codex import folder
from compactwatch.agents.disk import MAX_SIZE, text_on_disk
from compactwatch.agents.fields import count, mapping, string
from compactwatch.sources.base import Record

_NAME = "rollout-*.jsonl"
_SETTING = "model_auto_compact_token_limit"


def is_subagent(header: Record) -> bool:
    return "subagent" in mapping(header.get("source")) or header.get("thread_source") == "subagent"


def _header(path: Path) -> Record:
    try:
        with path.open("rb") as file:
            return mapping(mapping(json.loads(file.readline(MAX_SIZE))).get("payload"))
    except (OSError, ValueError, RecursionError):
        return {}


def sessions(cwd: Path | None) -> Iterator[Located]:
    """Files are sorted by day, so only their first lines tell which belong to a directory."""
    wanted = (str(cwd), str(cwd.resolve())) if cwd else ()
    for path in (folder() / "sessions").glob(f"*/*/*/{_NAME}"):
        where = string(_header(path).get("cwd")) if cwd and path.is_file() else ""
        if not where or where in wanted:
            yield Located(path, cwd=where or None)


def session_of(process: Process) -> Located | None:
    """The background server holds every terminal's file open, so its files say nothing about a pane."""
    if "app-server" in process.argv:
        return None
    held = {Path(name) for name in process.files if fnmatch(Path(name).name, _NAME)}
    own = [path for path in held if not is_subagent(_header(path))]
    return Located(own[0]) if len(own) == 1 else None


def configured_trigger(session: Path) -> int:
    """What today's settings say, for a session of this installation. 0 if nothing."""
    here = session.resolve().is_relative_to(folder().resolve())
    text = text_on_disk(folder() / "config.toml") if here else ""
    if _SETTING not in text:
        return 0
    import tomllib

    try:
        return count(tomllib.loads(text).get(_SETTING))
    except tomllib.TOMLDecodeError:
        return 0
