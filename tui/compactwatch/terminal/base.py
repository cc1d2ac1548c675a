"""What every pane host offers, and the checks that it makes before typing."""

import os
import re
import termios
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from compactwatch.errors import NotSent

# Any of these could end the paste early or act as a key. A lone surrogate has no bytes to send.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class PaneError(NotSent):
    """A pane host could not do what was asked. The message is one line for the operator."""


@dataclass(frozen=True)
class Pane:
    """One pane, as it was when its host was asked."""

    host: "PaneHost"
    id: str
    pid: int | None  # the pane's root process
    command: str  # name of the foreground program, "" if unknown
    cwd: str | None
    title: str
    closed_to_keys: bool = False  # keys would not reach the program, or would reach other panes too
    nearby: bool = False  # in the same window or tab as our own pane
    relayed: bool = False  # the pane is a `compactwatch wrap`


class PaneHost(ABC):
    """A program that holds panes. Every method but `copy` raises PaneError when it can't be reached.

    A pane is looked up afresh before each use, because clients act on the focused pane when an id is wrong.
    """

    name: str
    own_pane: str | None  # the one that we run in

    def panes(self) -> list[Pane]:
        """Every pane but our own, nearby ones first."""
        others = (pane for pane in self._list() if pane.id != self.own_pane)
        return sorted(others, key=lambda pane: not pane.nearby)

    def pane(self, id: str) -> Pane | None:
        """The pane that a user means by `id`, fresh and under its canonical id. Never a near match."""
        return next((pane for pane in self._list() if pane.id == id.strip()), None)

    def read(self, id: str) -> str:
        """The visible screen, with SGR escapes."""
        return self._read(self._existing(id).id)

    def paste(self, id: str, text: str) -> None:
        """Deliver `text` as one bracketed paste, without Enter."""
        if unsafe := _UNSAFE.search(text):
            raise PaneError(f"not pasted: the text holds the control character U+{ord(unsafe[0]):04X}")
        pane = self._open_to_keys(id)
        if "\n" in text and self._reads_lines(pane):
            raise PaneError(f"not pasted: the program in pane {pane.id} would take each newline as Enter")
        if text:
            self._paste(pane, text.encode())

    def enter(self, id: str) -> None:
        self._enter(self._open_to_keys(id).id)

    def focus(self, id: str) -> None:
        """Take the user to the pane."""
        self._focus(self._existing(id).id)

    def copy(self, text: str) -> bool:
        """Put `text` on the host's own clipboard. False if it has none, or that failed."""
        return False

    def _existing(self, id: str) -> Pane:
        pane = self.pane(id)
        if pane is None:
            raise PaneError(f"{self.name} has no pane {id!r}")
        return pane

    def _open_to_keys(self, id: str) -> Pane:
        pane = self._existing(id)
        if pane.id == self.own_pane:
            raise PaneError(f"pane {pane.id} is the one that compactwatch runs in")
        if pane.closed_to_keys:
            raise PaneError(
                f"pane {pane.id} is in copy mode, synchronized, closed to input, stopped or finished"
            )
        return pane

    def _reads_lines(self, pane: Pane) -> bool:
        """Whether the pane's terminal is in line mode, as under `sh` or `cat`: no paste is bracketed."""
        try:
            terminal = os.open(self._terminal(pane), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                _, _, _, local_modes, *_ = termios.tcgetattr(terminal)
            finally:
                os.close(terminal)
        except (OSError, termios.error):
            raise PaneError(f"not pasted: the terminal of pane {pane.id} could not be examined") from None
        return bool(local_modes & termios.ICANON)

    @abstractmethod
    def _terminal(self, pane: Pane) -> str:
        """The path of the pane's terminal device."""

    @abstractmethod
    def _list(self) -> list[Pane]:
        """Every pane, our own included."""

    @abstractmethod
    def _read(self, id: str) -> str: ...

    @abstractmethod
    def _paste(self, pane: Pane, text: bytes) -> None: ...

    @abstractmethod
    def _enter(self, id: str) -> None: ...

    @abstractmethod
    def _focus(self, id: str) -> None: ...


def program_name(argv: list[str] | None) -> str:
    return Path(argv[0]).name.removeprefix("-") if argv else ""  # "-zsh" is a login shell
