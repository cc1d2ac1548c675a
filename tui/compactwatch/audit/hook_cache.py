"""What a hook keeps between its runs: files that only the user can read, and that may go at any time."""

import time
import zlib
from contextlib import suppress
from pathlib import Path

from compactwatch.config import lookup
from compactwatch.config.folders import write_atomically

_KEPT_FOR = 14 * 86400  # seconds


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
