"""The instruction files that Gemini CLI gave the model."""

import re
from collections.abc import Iterator

from compactwatch.events import Instruction

SESSION_CONTEXT = "<session_context>"
_FILE = r"--- Context from: (.{1,4096}) ---\n((?s:.*?))(--- End of Context from: \1 ---|\Z)"
_DISCOVERED = "\n--- Newly Discovered Project Context ---\n"
_FILE_TOOLS = ("read_file", "read_many_files", "list_directory", "write_file", "replace")


def _files(text: str) -> list[tuple[str, str]]:
    """The name and text of each that is whole."""
    return [(name, body.strip()) for name, body, closing in re.findall(_FILE, text) if closing]


def in_session_context(text: str) -> Iterator[Instruction]:
    """The first message, which every compaction keeps."""
    preamble, _, loaded = text.partition("<loaded_context>")
    yield Instruction("system", "session context", preamble.strip(), "always", builtin=True)
    for name, body in _files(loaded):
        yield Instruction("file", name, body, "always", replaces=True)


def workspace(text: str) -> str | None:
    match = re.search(r"\*\*Workspace Directories:\*\*\n +- (.+)", text)
    return match[1] if match else None


def in_result(tool: str, text: str) -> list[Instruction]:
    """A subfolder's file comes once, in the result of the call that touched the folder."""
    if tool not in _FILE_TOOLS:
        return []
    return [Instruction("file", name, body, "never") for name, body in _files(text.partition(_DISCOVERED)[2])]
