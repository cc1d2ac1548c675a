"""The workspace files that OpenClaw puts in the system prompt. It records their sizes, not their text."""

from pathlib import Path

from compactwatch.agents.disk import text_on_disk
from compactwatch.agents.fields import Record, count, mapping, mappings, string
from compactwatch.agents.openclaw.entries import AgentFolder, Entry
from compactwatch.events import Instruction, Resend

_USUAL = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md")
_MOST_CHARACTERS = 20_000
_HEAD, _TAIL = 0.4, 0.12  # of a cut file's allowance: less than any release keeps of each end
_CAVEAT = "OpenClaw doesn't log its system prompt or workspace files; any shown were read from disk."


def instructions(
    entry: Entry | None, folder: AgentFolder | None, cwd: str | None
) -> tuple[list[Instruction], str]:
    """The files as they are today, and a caveat about them."""
    report = mapping(entry.fields.get("systemPromptReport")) if entry else {}
    files = mappings(report.get("injectedWorkspaceFiles"))
    mode = folder.setting("contextInjection") if folder else None
    resend: Resend = "always" if files and mode in (None, "always") else "unsure"
    if not files and cwd and mode != "never":
        files = [{"name": name, "path": f"{cwd}/{name}"} for name in _USUAL]
    most = count(report.get("bootstrapMaxChars")) or _MOST_CHARACTERS
    given, cut = [], []
    for file in files:
        path, text = _read(file, folder)
        allowed = count(file.get("injectedChars")) if file.get("truncated") else most
        if len(text.rstrip()) > allowed:
            cut.append(path.name)
            text = _ends(text.rstrip(), allowed)
        if text:
            given.append(Instruction("file", str(path), text, resend, replaces=True, from_disk=True))
    warning = (
        f" It cut {', '.join(cut)} to fit: rules in the middle may not reach the model, and aren't listed."
    )
    return given, _CAVEAT + warning if cut else _CAVEAT


def _read(file: Record, folder: AgentFolder | None) -> tuple[Path, str]:
    path = Path(string(file.get("path")))
    if file.get("missing") or not path.is_absolute():
        return path, ""
    paths = [path]
    if folder and len(path.parents) > 1 and path.parent.parent.name.startswith(".openclaw"):
        paths.insert(0, folder.root / path.parent.name / path.name)  # the folder may be a copy
    return next(((each, text) for each in paths if (text := text_on_disk(each))), (path, ""))


def _ends(text: str, allowed: int) -> str:
    """The whole lines that surely got through."""
    head = text[: int(allowed * _HEAD)].rpartition("\n")[0]
    tail = text[len(text) - int(allowed * _TAIL) :].partition("\n")[2]
    return f"{head}\n\n{tail}".strip()
