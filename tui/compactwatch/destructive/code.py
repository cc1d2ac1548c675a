"""Short programs given to an interpreter, as in `python -c` or `node -e`.

They are not parsed: strings and comments are set aside, and the rest is searched for calls that destroy.
"""

import re

from compactwatch.destructive.danger import DELETES_FILES, Harm
from compactwatch.destructive.queries import DELETES_DATA, graphql_harm, limited, sql_harm
from compactwatch.destructive.services import DELETES_CLOUD
from compactwatch.destructive.web import DELETE_REQUEST
from compactwatch.destructive.wrappers import Inner
from compactwatch.tools.command import UNKNOWN, Command, after_options, option_values

_INTERPRETER = r"python[\d.]*|pypy3?|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php"
_CONSOLES = ("rails", "manage.py", "django-admin", "artisan")
_CODE_OPTIONS = ("-c", "-e", "-E", "-p", "--eval", "--print", "--execute", "--command")
_LITERAL = (
    r'''"""(?>[^"\\]|\\.|"(?!""))*+(?:""")?|\'\'\'(?>[^'\\]|\\.|'(?!''))*+(?:\'\'\')?'''
    r"""|"(?>[^"\\\n]|\\.)*+"?|'(?>[^'\\\n]|\\.)*+'?|`(?>[^`\\]|\\.)*+`?|(?<!\S)(?:#|//)[^\n]*+"""
)
_SLOT = r"\x00(\d+)\x00"  # where a string stood
_ESCAPED = {"n": "\n", "t": "\t"}
_FILE_CALL = (
    r"\b(?:rmtree|remove_tree|os\.remove|removedirs|unlink(?:Sync)?|rm(?:dir)?Sync|removeSync|rimraf(?:\.sync)?"
    r"|emptyDir(?:Sync)?|(?:fs|fsp|promises|Deno)\.(?:rm|remove)|File\.delete)\s*\(|\)\.rm\(|FileUtils\.r(?:m|emove)"
    r"|\bunlink\s+(?:[$@\x00<]|glob)|\bunlink\s*$|\bawait\s+rm\("
)
_DATA_CALL = (
    r"[.:>](?:drop_all|drop_database|drop_collection|drop_table|dropDatabase|dropTable|delete_many|deleteMany"
    r"|delete_all|destroy_all|flushall|flushdb)\b|(?:\)\.|\)->|::)(?:delete|truncate)\(\)|\.drop\(\)"
)
_CLOUD_CALL = (
    r"\.(?:delete_(?:bucket|objects?|table|stack|volume|snapshot|db_\w+|namespace\w*)|terminate_instances)\("
)
_REQUEST_CALL = r"\b(?:requests|httpx|axios|session|client)\.delete\("
_RUNS = r"\b(?:system|[pP]open|run|call|check_call|check_output|shell_exec|(?:exec|execFile|spawn)(?:Sync)?)"
_QUERIES = r"\b(?:execute\w*|exec|query|sql|raw|run|text|prepare|statement|\w+Raw\w*)"


def is_interpreter(program: str) -> bool:
    return program in _CONSOLES or bool(re.fullmatch(_INTERPRETER, program))


def read_code(command: Command) -> tuple[Harm | None, list[Inner]]:
    """What the interpreter's program destroys itself, and the commands that it runs."""
    args = command.args
    if command.program in _CONSOLES:
        sources = option_values(args, *_CODE_OPTIONS) + (args[1:] if args[:1] == ["runner"] else [])
        return _read("\n".join([*sources, command.stdin]))
    names = (*_CODE_OPTIONS, "-r") if command.program == "php" else _CODE_OPTIONS
    script = after_options(args, (*names, "-r", "-W", "-X", "-I"))
    sources = option_values(args[: len(args) - len(script)], *names)
    sources += script[1:] if script[:1] == ["eval"] else []
    if sources:
        return _read("\n".join(sources))
    harm, inners = _read(command.stdin)
    if script and script[0] != "-" and command.program != "bun":
        inners.append(Inner(Command(script, command.stdin)))  # a file, judged by its name and arguments
    return harm, inners


def _read(source: str) -> tuple[Harm | None, list[Inner]]:
    bare, strings = _set_aside(source)
    if re.search(_FILE_CALL, bare):
        return DELETES_FILES, []
    if re.search(_DATA_CALL, bare):
        return DELETES_DATA, []
    if re.search(_CLOUD_CALL, bare):
        return DELETES_CLOUD, []
    methods = re.findall(rf"(?:\bmethod\s*[:=]|\brequest\()\s*{_SLOT}", bare)
    if re.search(_REQUEST_CALL, bare) or any(strings[int(slot)].upper() == "DELETE" for slot in methods):
        return DELETE_REQUEST, []
    queries = [strings[int(slot)] for slot in re.findall(rf"{_QUERIES}\(?\s*[a-z]?{_SLOT}", bare)]
    mutations = strings if re.search(r"\b(?:post|fetch)\(", bare) else []
    for harm in filter(None, (*map(sql_harm, queries), *map(graphql_harm, mutations))):
        return harm, []
    inners = []
    for call in re.finditer(rf"{_RUNS}[ (]\s*((?>[\[\s,f]*+{_SLOT})++)", bare):
        words = [strings[int(slot)] for slot in re.findall(_SLOT, call[1])]
        inners.append(Inner(Command([*words, UNKNOWN]) if len(words) > 1 else words[0], elsewhere=True))
    return None, inners


def _set_aside(source: str) -> tuple[str, list[str]]:
    """The source without comments and with a numbered slot for each string, and the strings."""
    strings: list[str] = []

    def slot(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] in "#/":
            return ""
        quote = text[:3] if text[:3] in ('"""', "'''") else text[0]
        inside = text.removeprefix(quote).removesuffix(quote)
        strings.append(re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[1]), inside))
        return f"\0{len(strings) - 1}\0"

    return re.sub(_LITERAL, slot, limited(source).replace("\0", " "), flags=re.DOTALL), strings
