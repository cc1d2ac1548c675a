"""How a waiting hook asks the operator: each monitor listens on a Unix socket that is the user's alone.

A connection carries one question, one answer and a receipt, so an answer can't reach another call.
"""

import hashlib
import json
import secrets
import selectors
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from compactwatch.config.sockets import socket_address, socket_folder

_YES, _NO, _TAKEN = b"y", b"n", b"."
_MAX_QUESTION = 64 * 1024 * 1024
_SEND_WITHIN = 5.0
_RECEIPT_WITHIN = 1.0


class Question(NamedTuple):
    """Its texts come from the session: clean them before they are shown."""

    id: str
    tool: str
    what: str  # the destructive command, on one line
    effect: str
    call: str  # the whole call
    rules: list[tuple[str, str, bool]]  # text, verdict, whether it bears on the call; those that do, first
    deadline: float  # epoch seconds


@dataclass
class _Waiting:
    question: Question
    connection: socket.socket
    answered: bool = False
    taken: bool = False
    over: threading.Event = field(default_factory=threading.Event)


class QuestionListener:
    """The monitor's side. `on_change` is called from another thread. Raises OSError if it can't listen.

    Without `session_id`, it hears every session of a store that holds several.
    """

    def __init__(
        self, session_path: Path, on_change: Callable[[], None], session_id: str | None = None
    ) -> None:
        self._on_change = on_change
        self._waiting: dict[str, _Waiting] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._path = socket_folder() / f"{_prefix(session_path, session_id)}{secrets.token_hex(4)}"
        listener = _listen(self._path)
        self._stop, stopped = socket.socketpair()
        threading.Thread(target=self._accept, args=(listener, stopped), daemon=True).start()

    def pending(self) -> list[Question]:
        """The questions whose hooks still wait, oldest first."""
        with self._lock:
            return [each.question for each in self._waiting.values() if not each.answered]

    def answer(self, id: str, yes: bool) -> bool:
        """True once the hook has taken the answer; False if it had given up or had another's."""
        with self._lock:
            waiting = self._waiting.get(id)
            if waiting is None or waiting.answered:
                return False
            waiting.answered = True
        with suppress(OSError):
            waiting.connection.sendall(_YES if yes else _NO)
        if not waiting.over.wait(_RECEIPT_WITHIN):
            _hang_up(waiting.connection)  # the hook's receipt now fails, so it won't act on a late answer
            waiting.over.wait(_RECEIPT_WITHIN)
        return waiting.taken

    def close(self) -> None:
        """Waiting hooks fall back to the agent's own dialog at once."""
        with self._lock:
            self._closed = True
            left, self._waiting = self._waiting, {}
        with suppress(OSError):
            self._path.unlink()
        self._stop.close()
        for each in left.values():
            _hang_up(each.connection)

    def _accept(self, listener: socket.socket, stopped: socket.socket) -> None:
        with listener, stopped, selectors.DefaultSelector() as selector:
            selector.register(listener, selectors.EVENT_READ)
            selector.register(stopped, selectors.EVENT_READ)
            while all(key.fileobj is listener for key, _ in selector.select()):
                try:
                    connection, _ = listener.accept()
                except ConnectionAbortedError:
                    continue
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with connection:
            if (question := _received(connection)) is None:
                return
            waiting = _Waiting(question, connection)
            with self._lock:
                if self._closed or question.id in self._waiting:
                    return
                self._waiting[question.id] = waiting
            self._on_change()
            with suppress(OSError):
                connection.settimeout(max(0.0, question.deadline - time.time()) + _RECEIPT_WITHIN)
                waiting.taken = connection.recv(1) == _TAKEN
            with self._lock:
                self._waiting.pop(question.id, None)
            waiting.over.set()
        if not self._closed:
            self._on_change()


def ask(session_path: Path, question: Question, session_id: str | None = None) -> bool | None:
    """The hook's side: the first answer from any monitor of the session, or None if none comes in time."""
    line = json.dumps(question._asdict()).encode() + b"\n"
    until = time.monotonic() + question.deadline - time.time()
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for path in _sockets(session_path, session_id):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            if _send(connection, path, line):
                selector.register(connection, selectors.EVENT_READ, connection)
        while selector.get_map() and (left := until - time.monotonic()) > 0:
            for key, _ in selector.select(left):
                selector.unregister(key.fileobj)
                with suppress(OSError):
                    if (answer := key.data.recv(1)) in (_YES, _NO):
                        key.data.sendall(_TAKEN)
                        return bool(answer == _YES)
    return None


def watched(session_path: Path, session_id: str | None) -> bool:
    """Whether a monitor may be there."""
    return bool(_sockets(session_path, session_id))


def _prefix(session_path: Path, session_id: str | None) -> str:
    session = bytes(session_path.resolve()) + (session_id or "").encode(errors="replace")
    return f"guard-{hashlib.sha256(session).hexdigest()[:12]}-"


def _sockets(session_path: Path, session_id: str | None) -> list[Path]:
    prefixes = _prefix(session_path, session_id), _prefix(session_path, None)
    try:
        return [each for each in socket_folder().iterdir() if each.name.startswith(prefixes)]
    except OSError:  # no monitor can listen there either
        return []


def _listen(path: Path) -> socket.socket:
    """The socket gets its name only once it listens, or a hook could take it for a dead monitor's."""
    unready = path.with_name(f".{path.name}")
    listener = socket.socket(socket.AF_UNIX)
    try:
        with socket_address(unready) as address:
            listener.bind(address)
        listener.listen()
        unready.chmod(0o600)
        unready.rename(path)
    except OSError:
        listener.close()
        raise
    return listener


def _send(connection: socket.socket, path: Path, line: bytes) -> bool:
    connection.settimeout(_SEND_WITHIN)
    try:
        with socket_address(path) as address:
            connection.connect(address)
        connection.sendall(line)
    except ConnectionRefusedError:
        path.unlink(missing_ok=True)  # its monitor was killed
        return False
    except OSError:
        return False
    return True


def _received(connection: socket.socket) -> Question | None:
    connection.settimeout(_SEND_WITHIN)
    try:
        with connection.makefile("rb") as file:
            sent = json.loads(file.readline(_MAX_QUESTION))
        return msgspec.convert([sent[name] for name in Question._fields], Question)
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
