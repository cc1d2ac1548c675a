"""The order of the board's rows."""

from compactwatch.events import Activity
from compactwatch.session.budget import Budget

Urgency = tuple[float, ...]


def urgency(activity: Activity, budget: Budget | None, lost: int, alerted: bool) -> Urgency:
    """The most urgent sorts first: an agent that waits, a near compaction, a loss, then the fullest."""
    level = budget.level if budget else "ok"
    fill = (budget.total or 0) / (budget.auto_compact_at or budget.limit) if budget else 0
    calm = activity is not Activity.NEEDS_YOU, activity is Activity.ENDED, level != "hard"
    return *calm, not (lost or alerted), level != "warn", -fill
