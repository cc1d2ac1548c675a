"""Rules in an instruction file."""

from compactwatch.rules.find.chat import find_in_chat
from compactwatch.rules.find.found import Found


def find_in_file(text: str) -> list[Found]:
    """The rules in an instruction file, skill or system prompt."""
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith(("- ", "* ")):
            found.append(Found(line[2:].strip(), line[2:].strip(), number))
        else:
            found += [Found(rule.text, rule.quote, number) for rule in find_in_chat(line)]
    return found
