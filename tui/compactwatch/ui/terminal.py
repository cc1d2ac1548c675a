"""Reach an operator who is looking away, and their clipboard. Only our own words go into an escape."""

import asyncio
import os
import signal
from collections.abc import Callable
from typing import Any

from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

from compactwatch.config.settings import Settings
from compactwatch.monitor.snapshot import Snapshot
from compactwatch.reports import phrases
from compactwatch.text import one_line

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class Terminal:
    """What Textual has no call for: the window's title and desktop notifications."""

    def __init__(self, app: App[Any], settings: Settings) -> None:
        self.write: Callable[[str], None] = lambda escape: None  # until there is a real terminal
        self._app = app
        self._settings = settings
        self._title = ""

    def driver_class(self) -> type[LinuxDriver]:
        """Escapes must pass through the driver's queue, or they could land inside one of its own."""
        terminal = self

        class Driver(LinuxDriver):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options)
                terminal.write = self.write
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminal._app.exit)

        return Driver

    def call_out(self, text: str, ring: bool) -> None:
        if ring and self._settings.bell:
            self._app.bell()
        if self._settings.notify:
            self.write(_notification(text))

    def show_in_title(self, snapshot: Snapshot) -> None:
        lost = len(snapshot.lacking)
        fill = phrases.fill(snapshot.budget) if snapshot.budget else ""
        title = " · ".join(filter(None, [fill, f"✗{lost}" if lost else "", "compactwatch"]))
        if self._settings.title and title != self._title:
            self.write(("" if self._title else _SAVE_TITLE) + _title(title))
            self._title = title

    def restore_title(self) -> None:
        if self._title:
            self.write(_title("") + _RESTORE_TITLE)


async def copy_text(app: App[Any], text: str) -> str:
    """Returns where the text went. The imports are too slow for the first screen."""
    from compactwatch.terminal.clipboard import copy_to_clipboard
    from compactwatch.terminal.detection import detect

    if await asyncio.to_thread(copy_to_clipboard, text):
        return "is on the clipboard"
    app.copy_to_clipboard(text)
    host = detect(os.environ)
    if host is not None and await asyncio.to_thread(host.copy, text):
        return f"is in {host.name}'s paste buffer"
    return "was offered to the terminal's clipboard"


def _title(text: str) -> str:
    return f"\x1b]2;{one_line(text)}\x07"


def _notification(text: str) -> str:
    """Terminals know one of two escapes, and a few would show both."""
    text = one_line(text).replace(";", ",")
    knows_777 = "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith(("rxvt", "foot"))
    escape = f"\x1b]777;notify;compactwatch;{text}\x07" if knows_777 else f"\x1b]9;compactwatch: {text}\x07"
    return f"\x1bPtmux;\x1b{escape}\x1b\\" if os.environ.get("TMUX") else escape
