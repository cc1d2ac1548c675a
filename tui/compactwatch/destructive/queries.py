"""Destructive statements in SQL, Cypher, MongoDB's shell, Redis and GraphQL."""

import re
from itertools import pairwise

from compactwatch.destructive.danger import Harm
from compactwatch.destructive.verbs import name_destroys
from compactwatch.tools.command import MAX_CHARACTERS, TooComplex

_DROPS = Harm("database", "drops a database, a table or another part of the schema, deleting its data")
DELETES_DATA = Harm("database", "deletes data from a database")

# An unclosed string or comment runs to the end, so that no text is scanned twice.
_SQL_TEXT = r"""'(?>[^'\\]|\\.)*+'?|"[^"]*+"?|`[^`]*+`?|--[^\n]*+|/\*(?>[^*]|\*(?!/))*+(?:\*/)?"""
_QUOTED = r"""'(?>[^'\\]|\\.?)*+'?|"(?>[^"\\]|\\.?)*+"?"""
_START = r"(?:^|[\n(){]|\b(?:begin|then|loop|else|analyze)\b|\$\w*\$)[ \t]*+"
_OBJECTS = (
    "table|database|schema|view|materialized|index|user|role|owned|keyspace|collection|function|procedure|trigger"
    "|type|sequence|extension|tablespace|policy|constraint|measurement|series|partition|publication|subscription"
    "|warehouse|stage|stream|foreign|dictionary|domain"
)
_DROP = rf"{_START}(?:drop\s+(?:{_OBJECTS})\b|create\s+or\s+replace\s+(?:table|database|schema)\b)"
_ALTER_DROP = r"\bdrop\s+(?!not\b|default\b|identity\b|expression\b)\w"
_DELETE = (
    rf"{_START}(?:delete\s+(?:(?:\w+\s+)?from\b|\w+\s+where\b|\w+\.\w)"
    r"|truncate\s+[\w$\[]|insert\s+overwrite\b)"
)
_MONGO = (
    r"\.\s*(?:drop(?:Database|Collection|Index|Indexes|User|AllUsers)?"
    r"|delete(?:Many|One)|remove|findOneAndDelete)\s*\("
)
_REDIS = r"(?im)^[ \t]*+(?:flushall|flushdb|(?:del|unlink|hdel|xdel|xtrim|json\.del|ft\.dropindex)[ \t])"


def query_harm(text: str) -> Harm | None:
    """For a query whose language isn't known."""
    return graphql_harm(text) or sql_harm(text) or mongo_harm(text) or redis_harm(text)


def sql_harm(text: str) -> Harm | None:
    bare = re.sub(_SQL_TEXT, _blank, limited(text), flags=re.DOTALL).lower()
    in_transaction = False
    pending = None
    for statement in bare.split(";"):
        words = re.findall(r"\w+", statement)
        harm = _statement_harm(statement, words)
        # MySQL commits a DROP or TRUNCATE at once, so only changes to rows can be rehearsed.
        if harm and not (in_transaction and words[0] in ("delete", "update")):
            return harm
        pending = pending or harm
        if words in (["begin"], ["begin", "transaction"], ["start", "transaction"]):
            in_transaction = True
        elif words == ["rollback"]:
            in_transaction, pending = False, None
        elif words[:1] in (["commit"], ["end"]):
            if pending:
                break
            in_transaction = False
    return pending


def _statement_harm(statement: str, words: list[str]) -> Harm | None:
    if words[:1] in (["grant"], ["revoke"]) or (words[:1] == ["explain"] and "analyze" not in words[:3]):
        return None
    if re.search(_DROP, statement) or ("alter" in words[:2] and re.search(_ALTER_DROP, statement)):
        return _DROPS
    if words[:2] in (["create", "trigger"], ["create", "function"], ["create", "or"]):
        return None
    if re.search(_DELETE, statement) or (words[:1] in (["match"], ["merge"], ["alter"]) and _deletes(words)):
        return DELETES_DATA
    if words[:1] == ["update"] and "set" in words and "where" not in words:
        return Harm("database", "overwrites every row of a database table")
    return None


def mongo_harm(text: str) -> Harm | None:
    bare = re.sub(rf"{_QUOTED}|//[^\n]*+", "''", limited(text), flags=re.DOTALL)
    return DELETES_DATA if re.search(_MONGO, bare) or re.search(r"\bdropDatabase\s*:", bare) else None


def redis_harm(text: str) -> Harm | None:
    return DELETES_DATA if re.search(_REDIS, limited(text)) else None


def graphql_harm(text: str) -> Harm | None:
    """A mutation with a field such as `volumeDelete`."""
    start = re.search(r"\bmutation\b\s*+\w*+\s*+[({]", limited(text))
    if not start:
        return None
    depth = arguments = 0
    for token in re.findall(r'"(?>[^"\\]|\\.)*+"?|\w++\s*+:?|[{}()]', text[start.start() :]):
        if token in "()":
            arguments += 1 if token == "(" else -1
        elif arguments:
            continue
        elif token in "{}":
            depth += 1 if token == "{" else -1
        elif depth == 1 and token[0] != '"' and token[-1] != ":" and name_destroys(token):
            return Harm("http", "sends a GraphQL mutation that deletes something")
    return None


def _deletes(words: list[str]) -> bool:
    return any(word == "delete" and before != "on" for before, word in pairwise(words))


def _blank(match: re.Match[str]) -> str:
    return " " if match[0][0] in "-/" else " x "


def limited(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise TooComplex
    return text
