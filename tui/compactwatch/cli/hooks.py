"""`compactwatch hooks install|remove AGENT`."""

from argparse import Namespace

from compactwatch.errors import InputError
from compactwatch.guard import dialects, hook
from compactwatch.guard.install import Change
from compactwatch.text import clean


def run(arguments: Namespace) -> int:
    if arguments.name == "hook":
        return hook.main(arguments.agent)
    dialect = dialects.named(arguments.agent)
    if dialect is None:
        raise InputError(dialects.unknown(arguments.agent))
    install = arguments.action == "install"
    change = Change(dialect, install=install)
    if not change.needed:
        state = "already installed" if install else "not installed"
        _say(f"Nothing to change: the hooks are {state} in {change.path}.")
    elif arguments.dry_run:
        _say(f"{change.diff()}\nDry run: nothing was changed.")
    else:
        change.make()
        _say(change.diff())
        done = f"Installed the hooks in {change.path}. {dialect.after_install}"
        _say(done if install else f"Removed the hooks from {change.path}.")
    if install and change.disabled_by:
        _say(f"{dialect.title} won't run them until you change its setting {change.disabled_by}.")
    return 0


def _say(text: str) -> None:
    print(clean(text))
