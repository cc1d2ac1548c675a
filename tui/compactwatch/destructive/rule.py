"""A rule tells what a command of one program destroys. Here is what the rules are made from."""

import tomllib
from collections.abc import Callable
from pathlib import Path

from compactwatch.destructive.danger import Harm
from compactwatch.tools.command import Command, has_flag, operands, table

Rule = Callable[[Command], Harm | None]

TABLES = tomllib.loads(Path(__file__).with_name("programs.toml").read_text("utf-8"))
PROGRAMS = {kind: table(names) for kind, names in TABLES["kinds"].items()}
VALUED_OPTIONS = {program: table(names) for program, names in TABLES["valued_options"].items()}


def on_flag(harm: Harm, letters: str, *names: str) -> Rule:
    return lambda command: harm if has_flag(command.args, letters, *names) else None


def on_operand(harm: Harm) -> Rule:
    return lambda command: harm if operands(command.args) else None


def on_verb(harm: Harm, *verbs: str, unless: str | None = None) -> Rule:
    """A rule for a program that does `harm` when its arguments hold one of `verbs`, of one word or more."""

    def rule(command: Command) -> Harm | None:
        words = [arg.lower() for arg in command.args if " " not in arg]
        line = f" {' '.join(words)} "
        return harm if unless not in words and any(f" {verb} " in line for verb in verbs) else None

    return rule
