"""How the screen and the reports put a budget and what an audit found into words."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePath
from typing import Literal, NamedTuple

from compactwatch.audit.verdicts import CompactionAudit, Finding, Rule, TurnFinding, TurnState, Verdict
from compactwatch.session.budget import Budget
from compactwatch.session.feed import Feed
from compactwatch.session.records import IndexedCompaction
from compactwatch.text import one_line, plural, short

Tone = Literal["bad", "warn", "unsure", "good", "plain"]
TONES: dict[Verdict, Tone] = {
    "contradicted": "bad",
    "lost": "bad",
    "weakened": "warn",
    "unknown": "unsure",
    "kept": "good",
    "resent": "good",
}
TURN_SIGNS: dict[TurnState, tuple[str, Tone]] = {
    "lost": ("✗", "warn"),
    "unknown": ("?", "unsure"),
    "restored": ("↻", "plain"),
    "retold": ("≈", "plain"),
    "kept": ("✓", "good"),
}
LEVELS = {"ok": "", "warn": " ▲ warn", "hard": " ■ hard"}
LIMIT_SOURCES = {
    "setting": "your setting",
    "reported": "reported by the agent",
    "model": "from the model's name",
    "inferred": "inferred from usage",
    "assumed": "assumed; set --limit",
}
AUTO_COMPACT_SOURCES = {
    "setting": "your setting",
    "reported": "from the agent's settings",
    "default": "the agent's default",
    "observed": "seen in this session",
}
CLOCK, DATED = "%H:%M", "%Y-%m-%d %H:%M"
WAITING = "waiting for the next reply"

ALERT_TITLES = {
    "stalled": "The agent is not compacting",
    "thrashing": "Compacting frees nothing",
    "counter-mismatch": "The agent's counts disagree",
    "unbound-action": "A destructive call while a rule was lost",
    "collapsed": "The summary is very poor",
}
_RULE_COUNTS: list[tuple[str, str, Tone]] = [
    ("≠", "contradicted", "bad"),
    ("✗", "lost", "bad"),
    ("≈", "weakened", "warn"),
    ("○", "not told", "warn"),
    ("?", "unknown", "unsure"),
    ("↻", "restored", "good"),
    ("✓", "kept", "good"),
]
_OUTSIDE = re.compile(r"^[A-Z]{2,}-\d+$|^#\d|://|^[a-z]\S* ")


class Count(NamedTuple):
    """One figure of a compaction's result."""

    glyph: str
    text: str  # "2 rules lost"
    brief: str  # "2", to follow the glyph where there is little room
    tone: Tone


def is_rough(budget: Budget) -> bool:
    """Whether an estimate makes up enough of the total to show in its figure."""
    return budget.source != "reported" or budget.added * 100 > (budget.total or 0)


def fill(budget: Budget) -> str:
    """157k/200k 79%, with a ~ on an estimate and a ? on a window that we don't know."""
    limit = short(budget.limit) + ("?" if budget.limit_source in ("assumed", "inferred") else "")
    if budget.total is None:
        return "size unknown"
    return f"{'~' if is_rough(budget) else ''}{short(budget.total)}/{limit} {budget.total / budget.limit:.0%}"


def change(compaction: IndexedCompaction, sizes: tuple[int | None, int | None]) -> str:
    if not any(sizes):
        return "size unknown"
    rough = "~" if compaction.event.estimated else ""
    before, after = (size and rough + short(size) for size in sizes)
    return f"{before} → {after}" if before and after else f"from {before}" if before else f"to {after}"


def clock(time: datetime | None, form: str = CLOCK) -> str:
    return time.astimezone().strftime(form) if time else ""


def facts(
    compaction: IndexedCompaction, sizes: tuple[int | None, int | None], form: str = DATED
) -> list[str]:
    """A compaction's time and trigger, as far as they are known, and last its change of size."""
    trigger = "" if compaction.event.trigger == "unknown" else compaction.event.trigger
    return [*filter(None, [clock(compaction.time, form), trigger]), change(compaction, sizes)]


def outcome(audit: CompactionAudit) -> str:
    """A compaction's result. It counts what was kept, and never says that nothing was lost."""
    return " · ".join(each.text for each in counts(audit)) or "no rules or turns found"


def counts(audit: CompactionAudit) -> list[Count]:
    """The gravest first. Suggestions are not counted, nor rules that were never told."""
    rules = rule_counts(audit.faced, audit.settled)
    collapsed = [Count("!", "poor summary", "", "bad")] if audit.collapsed else []
    found = [*collapsed, *rules, *turn_counts(audit.turns)]
    if calls := len(audit.failed_again):
        found.append(Count("↺", f"{plural(calls, 'call')} failed again", plural(calls, "call"), "warn"))
    if files := sum(each.read_again is not None for each in audit.files):
        found.append(Count("↺", f"{plural(files, 'file')} read again", plural(files, "file"), "plain"))
    return sorted(found, key=lambda each: ("bad", "warn", "unsure", "plain", "good").index(each.tone))


def rule_counts(findings: list[Finding], settled: bool = True) -> list[Count]:
    words = Counter(verdict(each) for each in findings if each.rule.firm)
    words["kept"] += words.pop("re-sent", 0)
    waiting = {} if settled else {"unknown": WAITING}
    return [
        Count(glyph, f"{plural(words[word], 'rule')} {waiting.get(word, word)}", str(words[word]), tone)
        for glyph, word, tone in _RULE_COUNTS
        if words[word]
    ]


def turn_counts(turns: Iterable[TurnFinding], noun: str = "turn") -> list[Count]:
    states = Counter(each.state for each in turns)
    return [
        Count(glyph, f"{plural(states[state], noun)} {state}", plural(states[state], noun), tone)
        for state, (glyph, tone) in TURN_SIGNS.items()
        if states[state]
    ]


def gone(audit: CompactionAudit) -> list[str]:
    """The details that a compaction took, the most telling first."""
    return telling(detail for each in audit.turns for detail in each.gone or ())


def telling(details: Iterable[str]) -> list[str]:
    """Frequent ones lead, and those that the code won't bring back: ticket ids, commands, addresses."""
    counts = Counter(details)
    return sorted(
        counts,
        key=lambda each: (
            not re.search(r"[^\W\d]|#", each),
            -counts[each] * (4 if _OUTSIDE.search(each) else 1),
        ),
    )


def at(time: datetime | None) -> str:
    """To follow a verb: " at 14:05", or nothing."""
    return f" at {clock(time)}" if time else ""


def source(rule: Rule, form: str = CLOCK) -> str:
    """Where a rule was given: a file's name, or the time in the chat."""
    path = PurePath(rule.source)
    name = one_line("/".join(path.parts[-2:]) if path.is_absolute() else rule.source)
    if rule.from_disk:
        return f"{name}, read from disk today"
    if rule.time:
        return f"{name}, {clock(rule.time, form)}"
    return name + (f", line {rule.line}" if rule.line and rule.origin in ("chat", "option") else "")


def verdict(finding: Finding) -> str:
    if not finding.told:
        return "not told"
    return "restored" if finding.restored else "re-sent" if finding.verdict == "resent" else finding.verdict


def standing(finding: Finding) -> str:
    """As `verdict`, for a rule that no compaction may have touched yet."""
    if finding.verdict != "resent" or finding.in_summary is not None:
        return verdict(finding)
    rule = finding.rule  # a project's config only says what the agent is supposed to have been told
    return "assumed" if rule.added and not rule.sendable and not rule.entries else "in context"


def relative(text: str, cwd: str | None) -> str:
    """A path or a command without the session's own directory."""
    return text.removeprefix(f"cd {cwd} && ").replace(f"{cwd}/", "") if cwd and cwd != "/" else text


def no_compaction(feed: Feed) -> str:
    """What to say of a session in which no compaction was found."""
    if feed.session.facts.hides_compactions:
        return "compactions unknown"
    return "no compaction yet" if feed.whole else "still reading"
