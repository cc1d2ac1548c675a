"""Database clients, and the migration tools of web frameworks."""

import re

from compactwatch.destructive.danger import Harm
from compactwatch.destructive.queries import mongo_harm, redis_harm, sql_harm
from compactwatch.destructive.rule import PROGRAMS, VALUED_OPTIONS, Rule, on_flag, on_operand, on_verb
from compactwatch.tools.command import (
    Command,
    after_options,
    has_flag,
    is_option,
    option_values,
    table,
)

_RESETS = Harm("database", "drops or resets a database, deleting its data")
ROLLS_BACK = Harm("database", "rolls back database migrations, which drops tables or columns")

_RESET_TASK = (
    r"(?:^| )(?:(?:db|database|migrate|migration|schema|ecto)[ :.](?:drop|reset|wipe|purge|fresh|refresh"
    r"|truncate_all)"
    r"|db:(?:schema|structure):load|db:migrate:reset|db:setup|db:seed:replant|doctrine:\w+:drop|schema clean"
    r"|schema:sync|queue:(?:clear|flush)"
    r"|(?:flush|reset_db|reset|drop|drop-?all|clean)(?: |$))"
)
_ROLLBACK_TASK = r"(?:^|[ :.])(?:rollback|downgrade|down|down-to|undo|revert|zero)(?:$|[ :])"
_WRITES_NEW_FILES = table("generate g new make create test revision routes makemigrations")


def statements_harm(command: Command) -> Harm | None:
    """SQL on the input, or in any argument: every client has its own option for it."""
    for text in (command.stdin, *command.args):
        value = re.sub(r"^(?:--[\w-]+=|-[a-zA-Z](?=[a-zA-Z]+ ))", "", text)
        if " " in value.replace("\n", " ") and (harm := sql_harm(value)):
            return harm
    return None


def _sql_client(command: Command) -> Harm | None:
    if command.program in ("influx", "sqlite-utils") and {"delete", "drop-table"} & set(command.args[:2]):
        return _RESETS
    restores = any(re.search(r"(?m)^\.restore ", text) for text in (command.stdin, *command.args))
    return _RESETS if restores else statements_harm(command)


def _mongo(command: Command) -> Harm | None:
    return next(filter(None, map(mongo_harm, (command.stdin, *command.args))), None)


def _redis(command: Command) -> Harm | None:
    words = after_options(command.args, VALUED_OPTIONS["redis"])
    if words and words[0].lower() == "eval":
        calls = re.findall(r"""call\(\s*['"](\w+)""", " ".join(words))
        return redis_harm("".join(f"{name} \n" for name in calls))
    return redis_harm(" ".join(words[:2]) if words else command.stdin)


def _migrator(command: Command) -> Harm | None:
    # The tool empties the database that it is given as scratch space, so its name must say that it is one.
    scratch = option_values(command.args, "--shadow-database-url", "--shadow-connection-string")
    if any(not re.search(r"(?i)shadow|scratch|te?mp(?![a-z])|(?<![a-z])test", each) for each in scratch):
        return _RESETS
    if has_flag(command.args, "", "-cleanOnValidationError"):
        return _RESETS
    words = [word for word in command.args if not is_option(word)]
    if not words or words[0] in _WRITES_NEW_FILES or has_flag(command.args, "T", "--sql", "--plan", "--fake"):
        return None
    task = " ".join(word for word in words if " " not in word)
    if re.search(_RESET_TASK, task):
        return _RESETS
    return ROLLS_BACK if re.search(_ROLLBACK_TASK, task) else statements_harm(command)


RULES: dict[str, Rule] = {
    **dict.fromkeys(PROGRAMS["sql_client"], _sql_client),
    **dict.fromkeys(PROGRAMS["migrator"], _migrator),
    **dict.fromkeys(("mongo", "mongosh"), _mongo),
    **dict.fromkeys(("redis-cli", "valkey-cli", "keydb-cli"), _redis),
    **dict.fromkeys(("dropdb", "dropuser", "pg_dropcluster"), on_operand(_RESETS)),
    **dict.fromkeys(("mysqladmin", "mariadb-admin"), on_verb(_RESETS, "drop")),
    "pg_restore": on_flag(_RESETS, "c", "--clean"),
    "pgbench": on_flag(_RESETS, "", "-i", "--initialize"),
    "mongorestore": on_flag(_RESETS, "", "--drop"),
    "dotnet": lambda command: _migrator(command) if command.args[:1] == ["ef"] else None,
    **dict.fromkeys(("nc", "ncat", "telnet"), lambda command: redis_harm(command.stdin)),
}
