"""What a hook keeps between its runs: files that only the user can read, and that may go at any time."""

import marshal
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64

from compactwatch.audit.pins import file_stamp
from compactwatch.config import lookup
from compactwatch.config.folders import write_atomically

_KEPT_FOR = 14 * 86400  # seconds
_BLOCK = 256 * 1024


class Checksum:
    """Of a file from its start. It is taken on every destructive call, so zlib is too slow for it."""

    def __init__(self, path: Path) -> None:
        self._path, self._hash, self._done = path, xxh3_64(), 0

    def until(self, stop: int) -> tuple[int, bool]:
        """Go on to this offset. Tells also whether a line ends there."""
        block = b""
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._done)
            for at in range(self._done, stop, _BLOCK):
                block = file.read(min(_BLOCK, stop - at))
                self._hash.update(block)
        self._done = stop
        return self._hash.intdigest(), block.endswith(b"\n")


def load(name: str) -> bytes:
    """Empty if it is missing or damaged."""
    try:
        checksum, _, stored = Path(lookup.cache_path("standing", name)).read_bytes().partition(b"\n")
        return stored if int(checksum) == zlib.crc32(stored) else b""
    except (OSError, ValueError):
        return b""


def save(name: str, stored: bytes) -> None:
    path = Path(lookup.cache_path("standing", name))
    with suppress(OSError):
        lookup.private_folder(str(path.parent))
        write_atomically(path, b"%d\n%s" % (zlib.crc32(stored), stored))
        for each in path.parent.iterdir():
            if each.stat().st_mtime < time.time() - _KEPT_FOR:
                each.unlink()


@contextmanager
def kept_patterns() -> Iterator[None]:
    """Keep the finder's parsed patterns, which take longer to make than a small session takes to search."""
    from compactwatch.rules.find import table, templates

    stamps = sys.version, file_stamp(table.TABLE), file_stamp(table.__file__), file_stamp(templates.__file__)
    name = f"patterns-{zlib.crc32(ascii(stamps).encode())}"
    kept = marshal.loads(stored) if (stored := load(name)) else {}
    table.parsed.update(kept)
    yield
    if len(table.parsed) > len(kept):
        save(name, marshal.dumps(table.parsed))
