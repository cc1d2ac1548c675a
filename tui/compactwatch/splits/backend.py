"""The checks that stand before every real multiplexer."""

import re
from abc import abstractmethod
from collections.abc import Mapping

from .base import Pane, SplitError, Splitter

# Any of these could end the paste early or act as a key. A lone surrogate has no bytes to send.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Backend(Splitter):
    """Looks a pane up afresh before each use, because clients act on the focused pane when an id is wrong."""

    def __init__(self, environ: Mapping[str, str], own_pane: str | None) -> None:
        self._environ = dict(environ)
        self.own_pane = own_pane or None

    def panes(self) -> list[Pane]:
        others = (pane for pane in self._list() if pane.id != self.own_pane)
        return sorted(others, key=lambda pane: not pane.nearby)

    def pane(self, id: str) -> Pane | None:
        return next((pane for pane in self._list() if pane.id == id.strip()), None)

    def read(self, id: str) -> str:
        return self._read(self._existing(id).id)

    def paste(self, id: str, text: str) -> None:
        if unsafe := _UNSAFE.search(text):
            raise SplitError(f"not pasted: the text holds the control character U+{ord(unsafe[0]):04X}")
        pane = self._listening(id)
        if text:
            self._paste(pane.id, text.encode())

    def enter(self, id: str) -> None:
        self._enter(self._listening(id).id)

    def _existing(self, id: str) -> Pane:
        pane = self.pane(id)
        if pane is None:
            raise SplitError(f"{self.name} has no pane {id!r}")
        return pane

    def _listening(self, id: str) -> Pane:
        pane = self._existing(id)
        if pane.id == self.own_pane:
            raise SplitError(f"pane {pane.id} is the one that compactwatch runs in")
        if pane.in_mode:
            raise SplitError(f"pane {pane.id} is in copy mode, synchronized, closed to input or finished")
        return pane

    @abstractmethod
    def _list(self) -> list[Pane]:
        """Every pane, our own included."""

    @abstractmethod
    def _read(self, id: str) -> str: ...

    @abstractmethod
    def _paste(self, id: str, text: bytes) -> None: ...

    @abstractmethod
    def _enter(self, id: str) -> None: ...
