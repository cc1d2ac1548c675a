"""The warnings under the gauge."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from textual.content import Content

from compactwatch.events import Activity
from compactwatch.monitor.board import Board
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.monitor.watched import WatchedSession
from compactwatch.text import plural
from compactwatch.ui.render import styles
from compactwatch.ui.widgets.panel import Panel

_MOST_ROWS = 5  # of one warning
_PRESSURE = {
    "warn": "▲ Context is filling. Press s to compact now.",
    "hard": "■ Compaction is near. Press s to compact now.",
}


class _Notice(NamedTuple):
    text: str
    style: str
    key: Hashable = None  # a dismissed notice returns when its key changes; None: can't be dismissed


class Banner(Panel):
    def __init__(self) -> None:
        super().__init__(self._lines, "banner")
        self._snapshot = Snapshot()
        self._others: list[tuple[str, str]] = []
        self._put_away: set[Hashable] = set()

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if snapshot.now is not None:
            self._put_away &= {each.key for each in self._notices()}
        self.redraw()

    def show_others(self, watched: Board, own: WatchedSession) -> None:
        troubles = ((each, _trouble(each)) for each in watched.sessions if each is not own)
        others = [(watched.name_of(each), trouble) for each, trouble in troubles if trouble]
        if others != self._others:
            self._others = others
            self.show(self._snapshot)

    def put_away(self, key: Hashable = None) -> None:
        """Dismiss one notice, or all that have a key."""
        self._put_away |= {key} if key else {each.key for each in self._notices()} - {None}
        self.redraw()

    def _notices(self) -> Iterator[_Notice]:
        snapshot, budget = self._snapshot, self._snapshot.budget
        if snapshot.problem and snapshot.feed:
            yield _Notice(f"! Not live: {snapshot.problem}. Trying again.", styles.BAD)
        if budget and budget.level != "ok" and snapshot.agent.written is not None and not snapshot.ended:
            style, key = f"bold reverse {styles.LEVELS[budget.level]}", (budget.level, len(snapshot.markers))
            yield _Notice(_PRESSURE[budget.level], style, key)
        for kind, text in {each.kind: each.message for each in snapshot.alerts}.items():
            calls = sum(each.lost for each in snapshot.flagged.values())
            yield _Notice(f"! {text}", styles.BAD, (kind, len(snapshot.markers), calls))
        if self._others:
            text = "; ".join(f"{name} {trouble}" for name, trouble in self._others)
            yield _Notice(f"→ {text}. B shows every agent.", f"bold {styles.WARN}", text)
        yield from (_Notice(f"? {text}", styles.WARN) for text in snapshot.doubts)
        if not snapshot.ended:
            yield from _advice(snapshot)

    def _lines(self, width: int) -> list[Content]:
        lines = [
            styles.fit(row, width).stylize(each.style)
            for each in self._notices()
            if each.key not in self._put_away
            for row in styles.wrap(styles.line(each.text), width)[:_MOST_ROWS]
        ]
        return lines[: max(1, self.app.size.height // 3)]


def _trouble(session: WatchedSession) -> str:
    """Why another session wants the operator, if it does."""
    snapshot = session.snapshot
    if session.activity is Activity.NEEDS_YOU:
        return "needs you"
    if snapshot.ended or snapshot.budget is None:
        return ""
    if snapshot.lost:
        return f"lost {plural(snapshot.lost, 'rule')}"
    return {"hard": "is about to compact", "warn": "is filling up", "ok": ""}[snapshot.budget.level]


def _advice(snapshot: Snapshot) -> Iterator[_Notice]:
    agent, last = snapshot.agent, snapshot.last_audit
    if agent.ambiguous:
        text = "? Several agents run in this folder, and this may be another's session. B lists them."
        yield _Notice(text, styles.WARN, "which")
    if snapshot.offer:
        text = f"The last session had {plural(len(snapshot.offer), 'rule')} of yours. C pins them."
        yield _Notice(text, styles.ACCENT, "offer")
    elif snapshot.earlier:
        yield _Notice("C gives the agent a handoff from the last session.", styles.ACCENT, "offer")
    if agent.hooks and agent.hooks.fault:
        text = f"The hooks are {agent.hooks.fault}." + " H shows the change." * agent.hooks.needs_install
        yield _Notice(text, styles.WARN, agent.hooks.fault)
    elif agent.hooks and agent.hooks.needs_install and (snapshot.lost or (last and last.turn_states["lost"])):
        yield _Notice("Hooks send the recap unasked. H installs them.", styles.ACCENT, "hooks")
