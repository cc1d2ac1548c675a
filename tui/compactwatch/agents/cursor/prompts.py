"""Tell what the operator typed from the other things that Cursor sends as the user."""

import re
from collections.abc import Iterator

from compactwatch.agents.fields import Record, mapping, mappings, nested, sections, string, text_of
from compactwatch.events import ANSWER, Instruction, Kind, Message

_SUMMARY_PREFIX = "[Previous conversation summary]:"
_PREAMBLE = ("<user_info>", "<rules>")
_RULE = (  # its tag, name and text. One that is not closed runs to the end
    r'(?s)<(always_applied_workspace_rule|user_rule)(?: name="([^"\n]*)")?(?: [^<>\n]*)?>(.*?)(?:</\1>|\Z)'
)
_FIXED = r"(?m)^(?:Your conversation was summarized|Total summaries generated|If the task is complete).*"
_SCOPED = "\nThe following cursor rule files are relevant to the files you just read:\n"
_SCOPED_END = "\nConsider these rules if they affect your changes."
_SCOPED_NAME = (
    r"(?:\A\n?|\n\n)- ((?:/|[A-Za-z]:\\).*(?:\.mdc|AGENTS\.md|CLAUDE\.md|RULE\.md|\.cursorrules))\n"
)
_ANSWERS = "User questions responses:"


def _options(message: Record) -> Record:
    return mapping(mapping(message.get("providerOptions")).get("cursor"))


def is_preamble(message: Record) -> bool:
    """Whether it is the system prompt, or the message after it that holds the rules."""
    if message.get("role") != "user":
        return message.get("role") == "system"
    text = text_of(message.get("content")).lstrip()
    return text.startswith(_PREAMBLE) and "</user_query>" not in text and not is_summary(message)


def is_summary(message: Record) -> bool:
    options, text = _options(message), text_of(message.get("content"))
    if options.get("isSummary") is True or text.startswith(_SUMMARY_PREFIX):
        return True
    before, tag, _ = text.partition("<summary_content>")
    return bool(tag) and "<user_query>" not in before and not string(options.get("requestId"))


def bare_summary(text: str) -> str:
    """The summary without the fixed text around it, which holds instructions that nobody gave."""
    inner = text.partition("<summary_content>")[2].rpartition("</summary_content>")[0]
    return (inner or text.removeprefix(_SUMMARY_PREFIX)).strip().removeprefix("Summary:").strip()


def beside_summary(text: str) -> str:
    """The blocks that Cursor sends with a summary, such as the to-dos, the plan and attached skills."""
    before, _, rest = text.partition("<summary_content>")
    outside = (before, rest.rpartition("</summary_content>")[2]) if "</summary_content>" in rest else ()
    return "\n\n".join(re.sub(_FIXED, "", each).strip() for each in outside if "</" in each)


def scoped_rules(output: str) -> tuple[str, list[Instruction]]:
    """A read's output, and the rule files for that path, which Cursor appends to it."""
    own, heading, rest = output.rpartition(_SCOPED)
    listed, end, after = rest.rpartition(_SCOPED_END)
    if not heading or not end:
        return output, []
    files = sections(listed, _SCOPED_NAME)
    return own.rstrip() + after, [
        Instruction("file", name, text.strip(), "never", True) for name, text in files
    ]


def answers(call: Message, output: str) -> Iterator[Message]:
    """What the operator typed in reply to AskQuestion, less the options that were picked."""
    asked = {
        string(each.get("id")): each.get("prompt") for each in mappings(nested(call.arguments, "questions"))
    }
    if asked and output.startswith(_ANSWERS):
        for id, answer in sections(output, f"\nQuestion ({'|'.join(map(re.escape, asked))}): "):
            typed = answer.partition(", freeform: ")[2] if answer.startswith("Selected option(s)") else answer
            if typed.strip() not in ("", "No answer provided"):
                yield Message(Kind.USER, typed.strip(), ANSWER, arguments=string(asked[id]), held=True)


def split(text: str) -> tuple[str, str]:
    """What Cursor put around a prompt, and the prompt. Either may quote the tags."""
    text = re.sub(r"\A\s*(<timestamp>[^<]*</timestamp>\s*)?", "", text)
    cut = text.partition if text.startswith("<user_query>") else text.rpartition
    before, tag, rest = cut("<user_query>")
    if not tag:
        return (text.strip(), "") if re.match(r"\s*<[a-z_]+[ >]", text) else ("", text.strip())
    typed, _, after = rest.rpartition("</user_query>") if "</user_query>" in rest else (rest, "", "")
    return (before + after).strip(), typed.strip()


def instructions(text: str) -> tuple[str, list[Instruction]]:
    """The rules in the preamble, and the rest of it."""
    rules: dict[str, list[str]] = {}
    for tag, name, body in re.findall(_RULE, text):
        rules.setdefault(name or ("user rules" if tag == "user_rule" else "workspace rules"), []).append(body)
    found = [Instruction("file", name, "\n\n".join(texts), "logged", True) for name, texts in rules.items()]
    return re.sub(_RULE, "", text), found
