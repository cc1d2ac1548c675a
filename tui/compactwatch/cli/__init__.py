"""The command line. Each command is a module with a `run`, imported when it runs."""

import atexit
import gc
import sys

_COLLECT_AFTER = 100_000  # new objects; with Python's default, collecting takes up to a sixth of the time


def main(argv: list[str] | None = None) -> int:
    if sys.platform == "win32":
        print("compactwatch: it doesn't run on native Windows; use it inside WSL", file=sys.stderr)
        return 2
    gc.set_threshold(_COLLECT_AFTER)
    atexit.register(gc.freeze)  # or the caller waits while a whole session is taken apart
    words = sys.argv[1:] if argv is None else argv
    if len(words) == 2 and words[0] == "hook" and not words[1].startswith("-"):
        from compactwatch.hooks.hook import main as hook  # runs on every tool call: not even argparse

        return hook(words[1])
    try:
        from compactwatch.cli.dispatch import dispatch

        return dispatch(words)
    except KeyboardInterrupt:
        return 130
