"""A change to a file of the user's, which they see before it is made."""

import difflib
import os
import stat
from pathlib import Path
from typing import NamedTuple

from compactwatch.config.folders import read_text, write_atomically
from compactwatch.errors import InputError


class FileChange(NamedTuple):
    path: Path
    before: str  # empty if there is no such file
    after: str | None  # None deletes the file
    mode: int = 0o600  # for a new file

    def diff(self, context: int = 3) -> str:
        old, new, name = self.before.splitlines(), (self.after or "").splitlines(), str(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, n=context, lineterm=""))

    def make(self) -> None:
        """Raises InputError, and then the file is as it was."""
        path, mode = self.path, self.mode
        if read_text(path) != self.before:
            raise InputError(f"{path} has just been changed by another program; try again")
        try:
            if path.exists():
                mode = stat.S_IMODE(path.stat().st_mode)
                if not mode & stat.S_IWUSR or not os.access(path, os.W_OK):
                    raise InputError(f"{path} is read-only; nothing was changed")
            path.unlink() if self.after is None else write_atomically(path, self.after, mode)
        except OSError as error:
            raise InputError(f"can't write {path}: {error.strerror}; nothing was changed") from None
