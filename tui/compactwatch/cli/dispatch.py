"""Run a command, and turn what goes wrong into an exit status."""

import io
import os
import sys
from importlib import import_module

from compactwatch.cli.parser import parse
from compactwatch.errors import InputError
from compactwatch.text import complain

_FOR_A_MODEL = ("recap", "recall")  # in an ASCII locale their quotation marks would be lost
_MODULES = {"compact": "send", "remind": "send", "hook": "hooks", "unpin": "pin"}


def dispatch(words: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    status = 0
    try:
        arguments = parse(words)
        if arguments.name in _FOR_A_MODEL and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        module = import_module(f"compactwatch.cli.{_MODULES.get(arguments.name, arguments.name)}")
        status = module.run(arguments)
        sys.stdout.flush()
    except (InputError, OSError) as error:
        if isinstance(error, OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries to flush again as it exits
        if not isinstance(error, BrokenPipeError):
            complain(error)
            return 2
    return status
