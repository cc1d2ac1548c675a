"""Write a rule down in the project's CLAUDE.md or AGENTS.md."""

import os
import re
from pathlib import Path

from compactwatch.agents.base import Agent
from compactwatch.agents.projects import working_tree_of
from compactwatch.audit.rules.found_rules import key_of
from compactwatch.config.file_change import FileChange
from compactwatch.config.folders import read_text
from compactwatch.errors import InputError
from compactwatch.inert import for_agent
from compactwatch.rules.find import find_in_file

_HEADING = "## Rules"


def plan(cwd: str | None, rule: str, agent: Agent) -> FileChange:
    """Writes nothing. Raises InputError if the rule can't be added, or is there already."""
    if not cwd or not os.path.isdir(cwd):
        raise InputError("this session's folder is not known here, so there is no file to write to")
    top, written = working_tree_of(cwd), for_agent(rule)  # `@path` would import that file
    paths = [top / name for name in agent.instruction_files]
    path = next((each for each in paths if os.path.lexists(each)), paths[0])
    if not Path(os.path.realpath(path)).is_relative_to(top):
        raise InputError(f"{path} is a link to a file outside the project: add the rule there yourself")
    before = read_text(path, megabytes=2)
    stated = [each.text for each in find_in_file(before)] + before.splitlines()
    if not {key_of(rule), key_of(written)}.isdisjoint(map(key_of, stated)):
        raise InputError(f"{path.name} has that rule already")
    return FileChange(path, before, _with_rule(before, written), 0o644)


def _with_rule(text: str, rule: str) -> str:
    """At the end, under a heading of its own: one such as "Never" would change its meaning."""
    end = "\r\n" if "\r\n" in text else "\n"
    lines = [line for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    fences = [line for line in lines if re.match(r" {0,3}(?:```|~~~)", line)]
    if len(fences) % 2:
        raise InputError("the file ends inside a code block: close that, or add the rule yourself")
    last_heading = next((line.strip() for line in reversed(lines) if not line.startswith("- ")), "")
    opening = "" if last_heading == _HEADING else f"{end if lines else ''}{_HEADING}{end}{end}"
    body = text.rstrip("\r\n") + (end if lines else "")
    return f"{body}{opening}- {rule}{end}"
