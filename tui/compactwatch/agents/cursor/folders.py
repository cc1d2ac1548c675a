"""Where Cursor keeps its sessions."""

import os
import re
import sys
from collections.abc import Iterator
from hashlib import md5, sha256
from pathlib import Path
from urllib.parse import unquote

from compactwatch.agents.base import Located, home
from compactwatch.agents.cursor import ide_chats
from compactwatch.agents.cursor.store import in_ide
from compactwatch.agents.disk import json_on_disk, text_on_disk
from compactwatch.agents.fields import string
from compactwatch.agents.sources.base import last_written
from compactwatch.agents.sources.database import connected
from compactwatch.errors import InputError

_TRANSCRIPTS = ("*.jsonl", "*/*.jsonl", "*/subagents/*.jsonl")


def chat_folders(name: str = "chats") -> list[Path]:
    roots = [home("CURSOR_CONFIG_DIR", ".cursor"), home("XDG_CONFIG_HOME", ".config") / "cursor"]
    return [root / name for root in dict.fromkeys(roots)]


def projects() -> Path:
    return home("CURSOR_DATA_DIR", ".cursor") / "projects"


def ide_store() -> Path:
    on_mac = sys.platform == "darwin"
    config = home() / "Library/Application Support" if on_mac else home("XDG_CONFIG_HOME", ".config")
    return config / "Cursor/User/globalStorage/state.vscdb"


def sessions(cwd: Path | None) -> Iterator[Located]:
    """A transcript is listed only where no store holds its session, which the store tells far better."""
    here = str(cwd.resolve()) if cwd else None
    stored: set[str | None] = set()
    slug = re.sub(r"[^a-zA-Z0-9]+", "-", here).strip("-") if here else "*"
    for path, where in _stores(here, slug):
        stored.add(path.parent.name)
        yield Located(path, updated=last_written(path), cwd=where)
    transcripts = [p for each in _TRANSCRIPTS for p in projects().glob(f"./{slug}/agent-transcripts/{each}")]
    filed_here = {path.stem for path in transcripts}
    for located in _in_ide(here, filed_here):
        stored.add(located.id)
        if here is None or located.cwd or located.id in filed_here:
            yield located
    yield from (Located(path) for path in transcripts if stored.isdisjoint(store_names(path.stem)))


def store_names(id: str) -> tuple[str, str]:
    """What the folder of a chat's store may be called. The second is the SDK's."""
    return id, f"agent-{sha256(id.encode(errors='replace')).hexdigest()}"


def _stores(here: str | None, slug: str) -> Iterator[tuple[Path, str | None]]:
    """Those of the CLI, of the SDK and of editors that run the CLI over ACP, each with its directory."""
    workspace = md5(os.fsencode(here), usedforsecurity=False).hexdigest() if here else "*"
    for folder in chat_folders():
        yield from ((path, here) for path in folder.glob(f"{workspace}/*/store.db"))
    yield from ((path, None) for path in projects().glob(f"./{slug}/sdk-agent-store/*/agents/*/store.db"))
    for folder in chat_folders("acp-sessions"):
        for path in folder.glob("*/store.db"):
            yield path, string(json_on_disk(path.with_name("meta.json")).get("cwd")) or None


def _in_ide(here: str | None, filed_here: set[str]) -> list[Located]:
    if not (path := ide_store()).is_file() or (here and not filed_here and not _opened_in_ide(here)):
        return []
    try:
        with connected(path) as connection:
            ids = filed_here if here else ()
            return ide_chats.listed(path, connection, here, ids) if in_ide(connection) else []
    except InputError:
        return [Located(path)]  # opening it tells the operator what is wrong


def _opened_in_ide(here: str) -> bool:
    """The IDE keeps a small file for each folder that it has opened. With none of them, we can't tell."""
    files = list((ide_store().parents[1] / "workspaceStorage").glob("*/workspace.json"))
    name = re.compile(rf'/{re.escape(Path(here).name)}/?"')
    return not files or any(name.search(unquote(text_on_disk(each))) for each in files)
