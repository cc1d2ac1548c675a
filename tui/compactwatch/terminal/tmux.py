"""tmux: the server named by $TMUX, else the default one."""

import contextlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields

from .base import Pane, PaneError, PaneHost
from .command import run


@dataclass(frozen=True)
class _Row:
    """A line of `list-panes`. Each field is named after its tmux format variable."""

    pane_id: str
    pane_index: str
    pane_active: str
    pane_pid: str
    pane_current_command: str
    pane_current_path: str
    pane_title: str
    pane_in_mode: str
    pane_synchronized: str
    pane_input_off: str
    pane_dead: str
    window_id: str
    window_index: str
    window_name: str
    window_active: str
    session_name: str


class Tmux(PaneHost):
    name = "tmux"

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = dict(environ)
        self.own_pane = environ.get("TMUX_PANE") if environ.get("TMUX") else None

    def pane(self, id: str) -> Pane | None:
        # Matched here, because tmux takes prefixes and patterns, and so finds panes that nobody named.
        rows, own = self._rows()
        named = {row.pane_id: row for row in rows if id.strip() in _spellings(row, own)}
        return self._to_pane(named.popitem()[1], own) if len(named) == 1 else None

    def run(self, *args: str, stdin: bytes = b"") -> str:
        # -u: in the C locale tmux would print "_" for everything but ASCII.
        return run(["tmux", "-u", *args], self._environ, stdin)

    def ask(self, id: str, template: str) -> str:
        """The template, with the pane's format variables filled in."""
        return self.run("display-message", "-p", "-t", id, template).strip()

    def copy(self, text: str) -> bool:
        try:
            self.run("load-buffer", "-w", "-", stdin=text.encode("utf-8", "replace"))
        except PaneError:
            return False
        return True

    def _list(self) -> list[Pane]:
        rows, own = self._rows()
        # A window that is linked into several sessions is listed once for each.
        return list({row.pane_id: self._to_pane(row, own) for row in rows}.values())

    def _read(self, id: str) -> str:
        return self.run("capture-pane", "-p", "-e", "-t", id)

    def _paste(self, pane: Pane, text: bytes) -> None:
        buffer = f"compactwatch-{secrets.token_hex(8)}"
        self.run("load-buffer", "-b", buffer, "-", stdin=text)
        try:
            # Without -r every newline would become a carriage return, which is the Enter key.
            self.run("paste-buffer", "-p", "-r", "-d", "-b", buffer, "-t", pane.id)
        except PaneError:
            with contextlib.suppress(PaneError):
                self.run("delete-buffer", "-b", buffer)
            raise

    def _enter(self, id: str) -> None:
        self.run("send-keys", "-t", id, "Enter")

    def _focus(self, id: str) -> None:
        rows, own = self._rows()
        sessions = [row.session_name for row in rows if row.pane_id == id]
        if own and own.session_name not in sessions:
            self.run("switch-client", "-t", id)
        # A window may be in several sessions, and ours is the one that the user sees.
        session = f"={own.session_name}:" if own and own.session_name in sessions else ""
        window = next(row.window_id for row in rows if row.pane_id == id)
        self.run("select-window", "-t", session + window, ";", "select-pane", "-t", id)

    def _terminal(self, pane: Pane) -> str:
        return self.ask(pane.id, "#{pane_tty}")

    def _rows(self) -> tuple[list[_Row], _Row | None]:
        """Those of all panes, and that of our own."""
        # Titles and paths can hold any character, so the separators are ones that they can't foresee.
        token = secrets.token_hex(8)
        between, end = f"<{token}>", f"</{token}>"
        layout = between.join(f"#{{{field.name}}}" for field in fields(_Row)) + end
        lines = self.run("list-panes", "-a", "-F", layout).split(end + "\n")[:-1]
        rows = [_Row(*line.split(between)) for line in lines]
        return rows, next((row for row in rows if row.pane_id == self.own_pane), None)

    def _to_pane(self, row: _Row, own: _Row | None) -> Pane:
        dead = row.pane_dead == "1"
        modes = {row.pane_in_mode, row.pane_synchronized, row.pane_input_off}
        return Pane(
            host=self,
            id=row.pane_id,
            pid=None if dead else int(row.pane_pid),
            command="" if dead else row.pane_current_command,
            cwd=row.pane_current_path or None,
            title=row.pane_title,
            closed_to_keys=dead or not modes <= {"", "0"},  # pane_in_mode counts stacked modes
            nearby=own is not None and own.window_id == row.window_id,
        )


def _spellings(row: _Row, own: _Row | None) -> set[str]:
    """The exact tmux targets that mean this pane. A bare number is none: it could mean four things."""
    windows = {f"{row.session_name}:{row.window_index}", f"{row.session_name}:{row.window_name}"}
    windows.add(row.window_id)
    if row.window_active == "1":
        windows |= {row.session_name + ":", row.session_name}
    windows = {window for window in windows if not window.isdigit()}
    if own and own.session_name == row.session_name:
        windows |= {f":{row.window_index}", f":{row.window_name}", row.window_index}
    if own and own.window_id == row.window_id:
        windows.add("")
    spellings = {row.pane_id} | {f"{window}.{row.pane_index}" for window in windows}
    if row.pane_active == "1":
        spellings |= {window for window in windows if window and not window.isdigit()}
    return spellings
