"""Our folders, found without platformdirs, which takes longer to import than a harmless call may take."""

import os
import sys

_NAME = "compactwatch"


def config_files() -> list[str]:
    """Where the user's config may be. On macOS that depends on the release of platformdirs."""
    folders = [_xdg("XDG_CONFIG_HOME", "~/.config")]
    if sys.platform == "darwin":
        folders.append(os.path.expanduser("~/Library/Application Support"))
    return [os.path.join(each, _NAME, "config.toml") for each in folders]


def state(*names: str) -> str:
    """A path in the guard's own folder, which lies outside what an agent's sandbox may write."""
    default = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    return os.path.join(_xdg("XDG_STATE_HOME", default), _NAME, "guard", *names)


def private_folder(path: str) -> str:
    """Make the folder if need be. Raises OSError unless it is this user's alone."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.stat(path)
    if status.st_uid != os.geteuid():
        raise PermissionError(f"{path} belongs to another user")
    if status.st_mode & 0o077:
        os.chmod(path, 0o700)
    return path


def _xdg(variable: str, default: str) -> str:
    return os.environ.get(variable, "").strip() or os.path.expanduser(default)
