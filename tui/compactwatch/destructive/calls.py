"""Judge each tool that a call uses: a shell by its script, any other by its name and arguments.

The hook asks this of every call, so the parser and the rules load only for one that gets past the prefilter.
"""

import re
from collections.abc import Iterator

from compactwatch.destructive.danger import DELETES_FILES, Danger, Harm
from compactwatch.destructive.globs import CUSTOM, Context, is_exempt, matches_tool, may_match
from compactwatch.destructive.prefilter import deleted_by_patch, is_suspect, name_words, only_reads
from compactwatch.destructive.verbs import FORCE_PUSHES, HARD_RESETS, name_destroys
from compactwatch.tools.command import TooComplex, table
from compactwatch.tools.program import strings_in
from compactwatch.tools.tools import (
    PROGRAM,
    ActionKind,
    ToolUse,
    kind_of,
    plain_name,
    scripts_in,
    texts,
    uses_in,
)

_UNCHECKED = Harm("unknown", "is too large or too deeply nested to check, and may delete something")
_FILE_DELETERS = ("delete", "deletefile", "deletefiles", "removefile", "deletedirectory")
_POSIX = ("bash", "sh", "zsh", "/bin/bash", "/bin/sh", "/bin/zsh")
_DELETES = Harm("mcp", "deletes or removes something through a tool")
_VERB_KEYS = ("method", "httpmethod", "action", "operation", "operationname", "op", "verb")
_SHELL_KEYS = ("command", "cmd", "commands", "script", "clicommand", "commandline", "args", "argv")
_CODE_KEYS = ("code", "source", "sourcecode", "snippet")
_QUERY_KEYS = ("sql", "query", "statement", "statements", "sqlstatements", "queries", "cypher", "mutation")
_ENVELOPES = ("params", "parameters", "arguments", "input", "request", "body")
_BATCHES = ("commands", "statements", "queries", "steps", "operations", "actions", "requests", "cells")
_LANGUAGE_KEYS = ("language", "lang", "runtime", "interpreter", "kernel", "shell")
_SHELLS = {"shell", "shellscript", "bash", "sh", "zsh", "fish", "powershell", "pwsh", "cmd", "terminal"}
_QUERY_LANGUAGES = {"sql", "postgres", "postgresql", "mysql", "sqlite", "redis", "cypher", "graphql"}
# A tool named so does not run the query or command that it is given.
_PASSIVE = table("search explain docs lookup grep validate lint format find ask skill")
_PROGRAMS = {"kubectl", "docker", "git", "aws", "gcloud", "az", "terraform", "helm", "gh"}


def judge(tool: str, arguments: object, context: Context) -> Danger | None:
    if matches_tool(tool, context.patterns):
        return CUSTOM.by(tool)
    try:
        uses = uses_in(tool, arguments)
        dangers = (_judge_use(use, context) for use in uses)
        return next(filter(None, dangers), None) or _judge_computed(uses, arguments, context)
    except (TooComplex, RecursionError):
        return _UNCHECKED.by(tool)


def _judge_use(use: ToolUse, context: Context) -> Danger | None:
    if matches_tool(use.tool, context.patterns):
        return CUSTOM.by(use.tool)
    # The script around a patch, or one that was taken for JavaScript, is a script all the same.
    if kind_of(use.tool) is ActionKind.SHELL or use.tool == PROGRAM:
        return _judge_script(use.command(), context, use.folder() or ".")
    if use.kind is ActionKind.EDIT:
        return _judge_patch(use.patch(), context)
    if typed := use.typed():
        # The program that reads it may be a shell or a database prompt.
        typed = typed.replace("{enter}", "\n").replace("\r", "\n")
        return _judge_query(typed) or _judge_script(typed, context.elsewhere())
    if plain_name(use.tool) in _FILE_DELETERS:
        listed = [path for name in ("paths", "file", "input") for path in texts(use.arguments.get(name))]
        return _judge_deletion(use.tool, listed or list(use.paths()), context)
    is_request = use.kind is ActionKind.WEB and "method" in use.arguments
    return _judge_tool(use, context) if use.kind is ActionKind.OTHER or is_request else None


def _judge_computed(uses: list[ToolUse], program: object, context: Context) -> Danger | None:
    """Where JavaScript computes a command or a patch, any of its strings may be part of that."""
    if not isinstance(program, str) or "tools." not in program or not _worth_parsing(program, context):
        return None
    # A list counts as computed, since a program mostly goes on to join it.
    computed = {
        use.kind for use in uses if not use.paths() and not use.text("cmd", "command", "input", "patch")
    }
    if ActionKind.SHELL in computed:
        dangers = (_judge_script(text, context.elsewhere()) for text in strings_in(program))
        if danger := next(filter(None, dangers), None):
            return danger
    if ActionKind.EDIT in computed:
        return _judge_patch("\n".join(strings_in(program)), context)
    return None


def _judge_patch(patch: str, context: Context) -> Danger | None:
    paths = deleted_by_patch(patch)
    return _judge_deletion("apply_patch: delete", paths, context) if paths else None


def _judge_deletion(what: str, paths: list[str], context: Context) -> Danger | None:
    if paths and all(is_exempt(path, ".", context) for path in paths):
        return None
    return DELETES_FILES.by(" ".join([what, *paths]))


def _judge_script(script: str | list[str], context: Context, folder: str = ".") -> Danger | None:
    """Judge a shell script or an argv list that starts in `folder`."""
    if isinstance(script, list) and len(script) == 3 and script[1] in ("-c", "-lc") and script[0] in _POSIX:
        script = script[2]
    if not _worth_parsing(script if isinstance(script, str) else " ; ".join(script), context):
        return None
    if isinstance(script, str) and not may_match(script, context.patterns) and only_reads(script):
        return None
    from compactwatch.destructive.scan import scan

    return scan(script, context, folder)


def _worth_parsing(text: str, context: Context) -> bool:
    return is_suspect(text) or may_match(text, context.patterns)


def _judge_tool(use: ToolUse, context: Context) -> Danger | None:
    if use.arguments.get("dry_run") is True or use.arguments.get("dryRun") is True:
        return None
    name = use.tool.rpartition("__")[2]  # without the server's
    if name_destroys(name):
        shown = (f"{key}={value}" for key, value in use.arguments.items() if isinstance(value, str | int))
        return _DELETES.by(" ".join([use.tool, *shown]))
    words = set(name_words(name))
    if words & _PASSIVE:
        return None
    for part in _parts(use):
        for key, value in part.arguments.items():
            if danger := _judge_field(part, words, str(key).lower().replace("_", ""), value, context):
                return danger
    return None


def _judge_query(text: str, tool: str = "") -> Danger | None:
    if not is_suspect(text):
        return None
    from compactwatch.destructive.queries import query_harm

    harm = query_harm(text)
    return harm.by(f"{tool} {text}") if harm else None


def _parts(use: ToolUse) -> Iterator[ToolUse]:
    """The arguments, and the objects among them that hold further ones."""
    yield use
    for key, value in use.arguments.items():
        if key in _ENVELOPES and isinstance(value, dict):
            yield from _parts(ToolUse(use.tool, value))
        elif key in _BATCHES and isinstance(value, list):
            yield from (ToolUse(use.tool, each) for each in value if isinstance(each, dict))


def _judge_field(use: ToolUse, words: set[str], key: str, value: object, context: Context) -> Danger | None:
    if key in _VERB_KEYS and isinstance(value, str) and " " not in value and name_destroys(value):
        return _DELETES.by(f"{use.tool} {key}={value}")
    if key == "force" and value is True and "push" in words:
        return Harm("git", FORCE_PUSHES).by(f"{use.tool} force=true")
    if key == "mode" and value == "hard" and "reset" in words:
        return Harm("git", HARD_RESETS).by(f"{use.tool} mode=hard")
    language = set(name_words(use.text(*_LANGUAGE_KEYS)))
    if key in _CODE_KEYS or (key == "script" and language):
        is_run = key == "code" or language
        return _judge_code(use.tool, "\n".join(texts(value)), language or words, context) if is_run else None
    if key == "args" and isinstance(value, list) and use.text("command", "cmd"):
        return None  # judged with the command
    if key in _SHELL_KEYS:
        return _judge_command(use, words, key, value, context)
    return _judge_query(";\n".join(texts(value)), use.tool) if key in _QUERY_KEYS else None


def _judge_command(use: ToolUse, words: set[str], key: str, value: object, context: Context) -> Danger | None:
    if key in ("command", "cmd") and isinstance(use.arguments.get("args"), list):
        value = use.command()
    is_argv = isinstance(value, list) and key != "commands"
    argv, text = texts(value), ";\n".join(scripts_in(value))
    # A tool named after a program often takes only that program's arguments.
    scripts: list[str | list[str]] = [
        [name, *argv] if is_argv else f"{name} {text}" for name in sorted(words & _PROGRAMS)
    ]
    for script in (*scripts, argv if is_argv else text):
        if danger := _judge_script(script, context.elsewhere()):
            return danger
    is_query = not is_argv and re.search("sql|redis", use.tool.lower())
    return _judge_query(text, use.tool) if is_query else None


def _judge_code(tool: str, code: str, language: set[str], context: Context) -> Danger | None:
    """`language` holds the words of the argument that names it, or else those of the tool's name."""
    if language & _SHELLS:
        return _judge_script(code, context.elsewhere())
    if language & _QUERY_LANGUAGES:
        return _judge_query(code, tool)
    # A notebook hands a `%%bash` cell, and each line that starts with `!`, to the shell.
    in_shell = re.findall(r"(?m)(?:\A%%(?:bash|sh)\b.*\n|^[ \t]*!(?=\w))((?<=!).*|(?s:.*))", code)
    anywhere = context.elsewhere()
    return _judge_script("\n".join(in_shell), anywhere) or _judge_script(["python", "-c", code], anywhere)
