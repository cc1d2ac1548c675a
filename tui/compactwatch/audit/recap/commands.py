"""The commands of ours that the agent is told it can run."""

import os
import shlex

from compactwatch.config.program import own_program
from compactwatch.config.scopes import label_in
from compactwatch.inert import inert
from compactwatch.session.feed import Feed

_LONGEST = 700  # bytes


def command_on(feed: Feed, *words: str, reader: Feed | None = None) -> str:
    """A shell command on a session, for its own agent or else the `reader`'s. Empty where it would fail."""
    reader, located = reader or feed, feed.located
    scope = label_in(reader.process.environ if reader.process else os.environ)
    if (scope and scope.files_hidden) or reader.session.facts.subagent:
        return ""
    session = [f"--session={located.id}"] if located.id else []
    argv = [*own_program(), *words, str(located.path.absolute()), *session]
    quoted = ("'WORDS'" if each == "WORDS" else shlex.quote(each) for each in argv)
    command = inert(" ".join(["", *quoted]).replace("$", "$''")).strip()  # or `$x` would become `${x}`
    is_plain = command.isprintable() and "«" not in command and len(command.encode()) <= _LONGEST
    return command if is_plain and shlex.split(command) == argv else ""


def look_up(feed: Feed, *, reader: Feed | None = None) -> str:
    """The last line of a recap or, with a `reader`, of a handoff."""
    command = command_on(feed, "recall", "WORDS", *["--all"] * bool(reader), reader=reader)
    return command and f"To look up any other detail of it, put in your own words and run: {command}"
