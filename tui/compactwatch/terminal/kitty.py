"""kitty, over the remote-control socket named by $KITTY_LISTEN_ON. What kitty calls a window is our pane."""

import contextlib
import json
import os
import re
from collections.abc import Mapping

import msgspec

from .base import Pane, PaneError, PaneHost, program_name
from .command import run

# A carriage return marks the end of a row; a newline follows it unless the text wrapped there.
_ROW_END = re.compile(r"\r\n?|\n")
# Shell-integration marks and hyperlinks, which kitty gives along with the colours.
_OSC = re.compile(r"\x1b\][^\x1b\x07]*(?:\x1b\\|\x07)")


class _Process(msgspec.Struct):
    pid: int
    cmdline: list[str] | None = None
    cwd: str | None = None


class _Window(msgspec.Struct):
    id: int
    lines: int
    title: str
    pid: int | None
    cwd: str | None
    foreground_processes: list[_Process]


class _Tab(msgspec.Struct):
    windows: list[_Window]


class _OsWindow(msgspec.Struct):
    tabs: list[_Tab]


class Kitty(PaneHost):
    name = "kitty"

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = dict(environ)
        self.own_pane = environ["KITTY_WINDOW_ID"]

    def _list(self) -> list[Pane]:
        return [self._to_pane(window, tab) for tab in self._tabs() for window in tab.windows]

    def _read(self, id: str) -> str:
        # The extent "screen" follows the user's scrolling, and could show an old prompt in place of a dialog.
        text = self._kitty("get-text", "--match", f"id:{id}", "--extent=all", "--ansi", "--add-wrap-markers")
        rows = _ROW_END.split(_OSC.sub("", text).removesuffix("\n").removesuffix("\r"))
        heights = [each.lines for tab in self._tabs() for each in tab.windows if str(each.id) == id]
        if not heights:
            raise PaneError(f"kitty has no pane {id!r}")
        return "".join(row + "\n" for row in rows[-heights[0] :])

    def _paste(self, pane: Pane, text: bytes) -> None:
        # kitty 0.26 can't bracket remote text itself. To a program that reads lines, the marks are text.
        self._send(pane.id, text if self._reads_lines(pane) else b"\x1b[200~" + text + b"\x1b[201~")

    def _enter(self, id: str) -> None:
        self._send(id, b"\r")

    def _focus(self, id: str) -> None:
        self._kitty("focus-window", "--match", f"id:{id}")

    def _terminal(self, pane: Pane) -> str:
        # Not psutil: it lists the terminals once, and misses those opened later.
        return "/dev/" + run(["ps", "-o", "tty=", "-p", str(pane.pid)], self._environ).strip()

    def _tabs(self) -> list[_Tab]:
        try:
            # Parsed by json, which accepts the lone surrogates that stand for a name's undecodable bytes.
            listing = msgspec.convert(json.loads(self._kitty("ls")), list[_OsWindow])
        except (ValueError, msgspec.ValidationError) as error:
            raise PaneError(f"kitty's list of windows could not be read: {error}") from None
        return [tab for os_window in listing for tab in os_window.tabs]

    def _send(self, id: str, data: bytes) -> None:
        # As an argument, kitty would expand the text's backslashes into keys.
        self._kitty("send-text", "--match", f"id:{id}", "--stdin", stdin=data)

    def _kitty(self, *args: str, stdin: bytes = b"") -> str:
        return run(["kitty", "@", "--to", self._environ["KITTY_LISTEN_ON"], *args], self._environ, stdin)

    def _to_pane(self, window: _Window, tab: _Tab) -> Pane:
        program = _leader(window.foreground_processes)
        return Pane(
            host=self,
            id=str(window.id),
            pid=window.pid,
            command=program_name(program.cmdline if program else None),
            cwd=(program and program.cwd) or window.cwd or None,
            title=window.title,
            closed_to_keys=program is None,
            nearby=any(str(each.id) == self.own_pane for each in tab.windows),
        )


def _leader(group: list[_Process]) -> _Process | None:
    """The foreground job's first program, not one of the tools that it has started."""
    for process in group:
        with contextlib.suppress(OSError):
            if os.getpgid(process.pid) == process.pid:
                return process
    return group[0] if group else None
