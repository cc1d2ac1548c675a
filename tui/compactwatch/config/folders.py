"""Where our own files live, and how files are read and written."""

import os
import re
import stat
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from compactwatch.config import lookup
from compactwatch.errors import InputError

_UNFINISHED = r"\.compactwatch-([0-9]{1,9})-\w+\.tmp"  # with the writer's process id


def state_folder() -> Path:
    return Path(lookup.state_path())


def cache_folder() -> Path:
    return Path(lookup.cache_path())


def read_text(path: Path, megabytes: int = 8, *, may_wait: bool = False) -> str:
    """With its line ends and any BOM. Empty if there is no such file. Raises InputError."""
    try:
        if not (may_wait or stat.S_ISREG(path.stat().st_mode)):
            raise InputError(f"{path} is no plain file")
        with path.open("rb") as file:
            if len(data := file.read((megabytes << 20) + 1)) > megabytes << 20:
                raise InputError(f"{path} is larger than {megabytes} MB")
        return data.decode()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8: save it as UTF-8") from None


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_unfinished(path.parent)
    descriptor, name = tempfile.mkstemp(
        dir=path.parent, prefix=f".compactwatch-{os.getpid()}-", suffix=".tmp"
    )
    try:
        with open(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(descriptor)
        os.chmod(name, mode)
        os.replace(name, path)
    finally:
        Path(name).unlink(missing_ok=True)


def remove_older(folder: Path, seconds: float, pattern: str = "*", kept: Container[Path] = ()) -> None:
    """Remove the folder's files that have not been written for so long."""
    for path in folder.glob(pattern):
        with suppress(OSError):  # another of our programs may be doing the same
            if path not in kept and path.stat().st_mtime < time.time() - seconds:
                path.unlink()


def _remove_unfinished(folder: Path) -> None:
    """Remove what writers that were killed have left."""
    for path in folder.glob(".compactwatch-*.tmp"):
        if writer := re.fullmatch(_UNFINISHED, path.name):
            with suppress(OSError):
                try:
                    os.kill(int(writer[1]), 0)  # sends nothing
                except ProcessLookupError:
                    path.unlink()
