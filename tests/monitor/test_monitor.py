"""When the monitor's thread tells the screen."""

from queue import SimpleQueue

from compactwatch.agents.base import Located
from compactwatch.config.settings import Settings
from compactwatch.monitor import watched
from compactwatch.monitor.target import Target
from support.sessions import PUSH, ClaudeLog


def test_a_new_line_does_not_wait_for_the_audit(path, monkeypatch):
    monkeypatch.setattr(watched, "_PROGRESS_EVERY", 1e9)
    log, snapshots = ClaudeLog(path), SimpleQueue()
    for _ in range(5):
        log.user(PUSH)
        log.reply(9)
        log.compact("The cart is fixed.")

    def listen(session, update):
        if update is not watched.Changed.SNAPSHOT:
            return
        snapshot = session.snapshot
        if snapshot.work == "reading":
            log.user("One more thing.")
        snapshots.put(snapshot)

    watcher = watched.WatchedSession(Target(Located(path)), Settings())
    watcher.drawn.set()
    watcher.start(listen)
    try:
        first, second = snapshots.get(timeout=30), snapshots.get(timeout=30)
    finally:
        watcher.stop()
    assert second.count == first.count + 1
    assert second.work
