"""Judge MCP tools and other tools that are no shell, by their name and their arguments."""

from .calls import Context, judge_call, judge_deletion, judge_script
from .danger import Danger
from .prefilter import is_suspect, name_words
from .verbs import name_destroys

_PROXIES = ("callmcptool", "call_mcp_tool", "use_mcp_tool", "mcp")
_FILE_DELETERS = ("delete", "delete_file", "deletefile", "delete_files", "remove_file", "delete_directory")
_PATH_KEYS = ("path", "paths", "file_path", "filePath", "target_file", "file")
_VERB_KEYS = ("method", "httpmethod", "action", "operation", "operationname", "op", "verb")
_SHELL_KEYS = ("command", "cmd", "commands", "script", "clicommand", "commandline", "args", "argv")
_QUERY_KEYS = ("sql", "query", "statement", "statements", "sqlstatements", "queries", "cypher", "mutation")
_ENVELOPES = ("params", "parameters", "arguments", "input", "request", "body")
# A tool named so does not run the query or command that it is given.
_PASSIVE = frozenset(
    ("search", "explain", "docs", "lookup", "grep", "validate", "lint", "format", "find", "ask")
)
_PROGRAMS = frozenset(("kubectl", "docker", "git", "aws", "gcloud", "az", "terraform", "helm", "gh"))
_MAX_REMEMBERED = 1024

_names: dict[str, tuple[bool, frozenset[str]]] = {}


def judge_tool(tool: str, arguments: object, context: Context, depth: int) -> Danger | None:
    fields = arguments if isinstance(arguments, dict) else {}
    name = tool.lower()
    if name in _PROXIES:
        inner = fields.get("toolName") or fields.get("tool_name") or fields.get("tool")
        given = fields.get("arguments") or fields.get("args")
        return judge_call(f"mcp__{inner}", given, context, depth + 1) if isinstance(inner, str) else None
    if name in _FILE_DELETERS:
        paths = [path for key in _PATH_KEYS for path in _texts(fields.get(key))]
        return judge_deletion(tool, paths or _texts(arguments), context)
    if fields.get("dry_run") is True or fields.get("dryRun") is True:
        return None
    destroys, words = _read_name(tool)
    if destroys:
        return Danger("mcp", _summary(tool, fields), "deletes or removes something through a tool")
    if not _PASSIVE.isdisjoint(words):
        return None
    for holder in (fields, *(fields[key] for key in _ENVELOPES if isinstance(fields.get(key), dict))):
        for key, value in holder.items():
            if danger := _judge_field(tool, words, str(key).lower().replace("_", ""), value, context):
                return danger
    return None


def _read_name(tool: str) -> tuple[bool, frozenset[str]]:
    """Whether the name destroys, and its words, both without the server's name."""
    if (known := _names.get(tool)) is None:
        if len(_names) >= _MAX_REMEMBERED:
            _names.clear()
        own = tool.rpartition("__")[2]
        known = _names[tool] = name_destroys(own), frozenset(name_words(own))
    return known


def _judge_field(
    tool: str, words: frozenset[str], key: str, value: object, context: Context
) -> Danger | None:
    if key in _VERB_KEYS:
        if isinstance(value, str) and " " not in value and name_destroys(value):
            return Danger("mcp", f"{tool} {key}={value}", "deletes or removes something through a tool")
        return None
    if key == "force" and value is True and "push" in words:
        return Danger("git", f"{tool} force=true", "force-pushes, which rewrites the remote's git history")
    if key == "mode" and value == "hard" and "reset" in words:
        return Danger(
            "git", f"{tool} mode=hard", "hard-resets git, discarding uncommitted changes and commits"
        )
    if key not in _QUERY_KEYS and key not in _SHELL_KEYS and key != "code":
        return None
    texts = _texts(value)
    text = ";\n".join(texts)
    if key in _SHELL_KEYS:
        is_argv = isinstance(value, list) and key != "commands"
        scripts: list[str | list[str]] = [texts if is_argv else text]
        # A tool named after a program often takes only that program's arguments.
        scripts[:0] = [[name, *texts] if is_argv else f"{name} {text}" for name in sorted(words & _PROGRAMS)]
        for script in scripts:
            if danger := judge_script(script, context.elsewhere()):
                return danger
        if is_argv or ("sql" not in tool.lower() and "redis" not in tool.lower()):
            return None
    if not is_suspect(text):
        return None
    if key == "code":
        from .code import as_command

        return judge_script(as_command(text), context.elsewhere())
    from .queries import query_harm

    harm = query_harm(text)
    return Danger(harm.kind, f"{tool} {text}", harm.effect) if harm else None


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _summary(tool: str, fields: dict[object, object]) -> str:
    return " ".join(
        [tool, *(f"{key}={value}" for key, value in fields.items() if isinstance(value, str | int))]
    )
