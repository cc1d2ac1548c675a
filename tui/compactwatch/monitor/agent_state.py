"""What is known of a session's agent besides its file: what it is doing, where it runs, and its hooks."""

import time

from compactwatch.agents.base import environment_of
from compactwatch.agents.screen import Screen
from compactwatch.events import Activity
from compactwatch.hooks.status import HookStatus, session_status
from compactwatch.monitor.snapshot import AgentState
from compactwatch.monitor.target import Target
from compactwatch.session.feed import Feed
from compactwatch.terminal.base import PaneError

_ON_SCREEN = {"asking": Activity.NEEDS_YOU, "busy": Activity.WORKING, "idle": Activity.IDLE}
_SCREEN_EVERY, _LONGEST_PAUSE = 1.0, 4.0  # seconds; the pause grows while nothing changes
_HOOKS_EVERY = 5.0


def activity_of(feed: Feed, target: Target) -> Activity:
    logged = feed.activity(gone=target.ended)
    return (_on_screen(feed, target) if _is_in_doubt(feed, target, logged) else None) or logged


def _is_in_doubt(feed: Feed, target: Target, logged: Activity) -> bool:
    """In a file, a call that runs and one that waits for permission look the same."""
    has_pane = target.pairing and target.pairing.pane
    if logged not in (Activity.WORKING, Activity.UNKNOWN) or not (target.process and has_pane):
        return False
    with environment_of(target.process):
        return feed.agent.activity(target.process) is None


def _on_screen(feed: Feed, target: Target) -> Activity | None:
    pairing = target.pairing
    if not (pairing and pairing.pane) or pairing.ambiguous or feed.agent.confirm:
        return None
    try:
        pane = pairing.pane.host.pane(pairing.pane.id) or pairing.pane
        screen = Screen(pane.host.read(pane.id), pane.title)
    except PaneError:
        return None
    with environment_of(pairing.process):
        return _ON_SCREEN.get(feed.agent.pane_state(screen, pairing.process).state)


class AgentWatch:
    """Asked at every poll. It reads the pane and the agent's settings only now and then."""

    def __init__(self) -> None:
        self._hooks: HookStatus | None = None
        self._shown: Activity | None = None
        self._step, self._in_doubt = -1, False
        self._pause = _SCREEN_EVERY
        self._screen_due = self._hooks_due = 0.0

    def recheck_hooks(self) -> None:
        self._hooks_due = 0.0

    def pulse(self, feed: Feed) -> object:
        """Changes when the process says something else, or the pane is due to be read. For any thread."""
        if self._in_doubt and (now := time.monotonic()) >= self._screen_due:
            return now
        with environment_of(feed.process):
            return feed.process and feed.agent.activity(feed.process)

    def state(self, feed: Feed, target: Target, *, in_view: bool) -> AgentState:
        pairing, now = target.pairing if target.paired else None, time.monotonic()
        if in_view and now >= self._hooks_due:
            self._hooks = session_status(feed, target.process)
            self._hooks_due = now + _HOOKS_EVERY
        return AgentState(
            self._activity(feed, target, now),
            pane=pairing.pane.id if pairing and pairing.pane else "",
            scope=str(pairing.scope or "") if pairing else "",
            ambiguous=bool(pairing and pairing.ambiguous),
            branch=feed.branch or "",
            hooks=self._hooks,
            written=feed.source.written(),
        )

    def _activity(self, feed: Feed, target: Target, now: float) -> Activity:
        logged = feed.activity(gone=target.ended)
        self._in_doubt = _is_in_doubt(feed, target, logged)
        if feed.session.step != self._step or not self._in_doubt:
            self._step, self._shown, self._pause = feed.session.step, None, _SCREEN_EVERY
            self._screen_due = now + _SCREEN_EVERY / 2
        elif now >= self._screen_due:
            self._shown, before = _on_screen(feed, target), self._shown
            self._pause = min(_LONGEST_PAUSE, 1.5 * self._pause) if self._shown is before else _SCREEN_EVERY
            self._screen_due = now + self._pause
        return self._shown or logged
