"""Claude Code's window and auto-compact point. docs/agents/claude-code.md says how each figure is known."""

import re

from compactwatch.agents import models
from compactwatch.agents.base import Located, Process
from compactwatch.agents.claude_code import folders, status_line
from compactwatch.agents.claude_code.settings import CLOUDS, SMALLEST_WINDOW, ClaudeSettings
from compactwatch.agents.fields import count
from compactwatch.events import Facts

_STANDARD_WINDOW = 200_000
_COMPACTION_WINDOW = 400_000  # of the models that have a million tokens without being asked
_SUMMARY_ROOM = 20_000
_RESERVE = 33_000
_EARLY_RESERVE, _EARLY_UNTIL = 45_000, (2, 1, 30)  # public sessions: 155k up to 2.1.14, and 167k from 2.1.36
_MEASURED = (2, 1, 358)


def default_point(facts: Facts, limit: int) -> int | None:
    size = _default_window(facts, limit)
    point = _point(facts, size) if size else None
    return point if point and point < limit else None


def configured(located: Located, facts: Facts, process: Process | None) -> Facts:
    settings = ClaudeSettings(folders.folder_of(located.path), facts.cwd, process.argv if process else ())
    told = status_line.told(located.path, facts)
    stated = told.limit if told else _chosen_limit(settings, facts)
    if not settings.compacts():
        return Facts(limit=stated, compacts=False)
    own = _window(_model(facts))
    limit, chosen = stated or own, settings.compaction_window(_model(facts))
    if stated and stated != own and stated <= _STANDARD_WINDOW:
        chosen = chosen or stated
    usual = _default_window(facts, limit) if limit else None
    if told and (seen := told.compaction_window(min(chosen or usual or told.limit, told.limit))):
        chosen = max(seen, SMALLEST_WINDOW)
    if chosen:
        size = min(chosen, limit or chosen)
        return Facts(limit=stated, auto_compact_at=_point(facts, size, settings.share(), size))
    if limit and usual and (share := settings.share()):
        return Facts(limit=stated, auto_compact_at=_point(facts, usual, share, limit))
    return Facts(limit=stated)


def _chosen_limit(settings: ClaudeSettings, facts: Facts) -> int | None:
    model = _model(facts)
    if "claude" not in model and (size := count(settings.variable("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))):
        return size
    if (_window(model) or 0) <= _STANDARD_WINDOW:
        return None
    in_cloud = facts.provider or any(map(settings.is_on, CLOUDS))
    held_back = in_cloud and "opus" in model and "[1m]" not in model and _version(facts) < _MEASURED
    return _STANDARD_WINDOW if held_back or settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") else None


def _default_window(facts: Facts, limit: int) -> int | None:
    """None where it compacts only once the API refuses, or where we don't know."""
    model = _model(facts)
    own = _window(model.removesuffix("[1m]"))
    on_overflow = _version(facts) >= _MEASURED and re.search(r"-4-5(?!\d)", model)
    return None if own is None or limit > own or on_overflow else min(own, _COMPACTION_WINDOW)


def _point(facts: Facts, size: int, share: float | None = None, share_of: int = 0) -> int | None:
    point = size - (_EARLY_RESERVE if () < _version(facts) < _EARLY_UNTIL else _RESERVE)
    if share:
        point = min(point, int(share * (share_of - _SUMMARY_ROOM)))
    return point if point > 0 else None


def _window(model: str) -> int | None:
    return models.window(model, "claude-code")


def _model(facts: Facts) -> str:
    return facts.variant or facts.model or ""


def _version(facts: Facts) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", facts.version or "")[:3]))
