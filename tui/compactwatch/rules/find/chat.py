"""Standing rules in a message that the user typed."""

import re

from compactwatch.rules.find.found import Found

SENTENCE = re.compile(r"[^\s*•-](?:[^.!?\n]|[.!?](?=\S))*[.!?]?")
_CUE = re.compile(r"\b(?:never|always|do not|don't|must|from now on)\b", re.I)


def find_in_chat(text: str) -> list[Found]:
    """The standing rules in one user message."""
    return [
        Found(match[0].strip(), match[0].strip(), number)
        for number, line in enumerate(text.splitlines(), 1)
        for match in SENTENCE.finditer(line)
        if _CUE.search(match[0]) and not match[0].endswith("?")
    ]
