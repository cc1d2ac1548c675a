"""Where Qwen Code keeps its sessions, settings and instruction files."""

import re
from collections.abc import Iterator
from pathlib import Path

from compactwatch.agents.base import home
from compactwatch.agents.disk import dashed, project_folders, repository_folders, text_on_disk
from compactwatch.agents.gemini.settings import file_names, setting, share

_PATH_SCOPED = r"---\n(?:(?!---).*\n)*paths:"
_COMPACTS_AT = 0.85  # of the window
_RESERVE = 33_000


def folder() -> Path:
    return home("QWEN_HOME", ".qwen")


def projects() -> Path:
    return home("QWEN_RUNTIME_DIR", str(folder())) / "projects"


def auto_compact_at(limit: int, share: float = _COMPACTS_AT) -> int:
    return min(int(share * limit), limit - _RESERVE) if limit > _RESERVE else int(share * limit)


def chats(cwd: str) -> Path:
    return projects() / dashed(cwd) / "chats"


def _homes(cwd: str | None) -> list[Path]:
    """The folders of settings that apply, the project's first. Empty for a session from another machine."""
    return [here[-1] / ".qwen", folder()] if (here := project_folders(cwd)) else []


def threshold(cwd: str | None) -> float:
    return share(setting(_homes(cwd), "context", "autoCompactThreshold"))


def instruction_files(cwd: str | None) -> Iterator[Path]:
    """What goes into the system prompt. The search ends one folder above the repository, or the home."""
    folders, homes = project_folders(cwd), _homes(cwd)
    if not homes:
        return
    top = (repository_folders(cwd) or [home()])[0].parent
    searched = folders[folders.index(top) if top in folders else 0 :]
    for name in file_names(setting(homes, "context", "fileName")) or ["QWEN.md", "AGENTS.md"]:
        yield from (each / name for each in (folder(), *searched))
    for each in homes:
        rules = sorted((each / "rules").rglob("*.md"))
        yield from (path for path in rules if not re.match(_PATH_SCOPED, text_on_disk(path)))
