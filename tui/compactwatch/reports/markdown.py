"""One compaction's diff as Markdown, to share. The losses lead, folds come last, and secrets are masked."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence, Set

from compactwatch import __version__
from compactwatch.masking import MASK, mask, secrets_in
from compactwatch.reports import phrases
from compactwatch.reports.diff import Diff
from compactwatch.reports.sections import Fold, Listing, Note, Passage, Row, Section, shown_in
from compactwatch.text import clean, one_line, plural

_LISTED, _LONGEST = 20, 600  # rows of one kind; characters of a long text


def as_markdown(diff: Diff) -> str:
    audit = diff.audit
    facts = [diff.agent, diff.model, *phrases.facts(audit.compaction, diff.sizes)]
    sections = list(shown_in("markdown", diff.sections))
    folds = (part for section in sections for part in section.parts if isinstance(part, Fold))
    # A secret that one text names may stand unnamed in another.
    secrets = secrets_in("\n".join([diff.summary or "", *(each.message.words for each in audit.messages)]))
    secrets |= diff.secrets
    blocks = [
        f"## Compaction {audit.number + 1}: {phrases.outcome(audit)}",
        _literal(" · ".join(filter(None, facts))),
        *(_section(each, secrets) for each in sections),
        *(
            _details(_fold_title(each), _table(each.rows, secrets))
            for each in folds
            if "markdown" in each.listed_in
        ),
        _details("Summary", _fenced(diff.summary or "")),
        f"Made by compactwatch {__version__}.",
    ]
    report = "\n\n".join(filter(None, blocks))
    for secret in sorted(secrets, key=len, reverse=True):
        report = report.replace(secret, MASK).replace(_escaped(secret), _escaped(MASK))
    return report


def _masked(text: str) -> str:
    return mask(clean(text))


def _literal(text: str) -> str:
    """Text on one line, of which nothing is taken for markup."""
    return _escaped(one_line(_masked(text)))


def _fenced(text: str) -> str:
    text = _masked(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}" if text else ""


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~#&@])", r"\\\1", text)


def _section(section: Section, secrets: Set[str]) -> str:
    """One table of the section's rows, and under it all that is not a row."""
    rows: list[Row] = []
    lines = []
    for part in section.parts:
        match part:
            case Row():
                rows.append(part)
            case Listing(noun, listed):
                rows += listed[:_LISTED]
                if rest := listed[_LISTED:]:
                    lines.append(f"And {plural(len(rest), f'more {noun}')}.")
            case Note():
                lines.append(_literal(part.text.removeprefix("+ ")))
            case Fold() if "markdown" not in part.listed_in:
                lines.append(_literal(_fold_title(part)))
    body = "\n\n".join(filter(None, [_table(rows, secrets), *lines]))
    return f"### {section.title}\n\n{body}" if section.title and body else body


def _table(rows: Sequence[Row], secrets: Set[str]) -> str:
    lines = [f"| {' | '.join(_cells(row, secrets))} |" for row in rows]
    return "\n".join(["| | Before | | After |", "|---|---|---|---|", *lines]) if lines else ""


def _cells(row: Row, secrets: Set[str]) -> Iterator[str]:
    def side(passages: Iterable[Passage]) -> str:
        most = _LONGEST if row.length in ("long", "prose") else None
        shared = (each for each in passages if each.text and each.role != "details")
        return "<br>".join(_passage(each, secrets, most) for each in shared)

    yield from (_literal(str(row.badge)), side(row.before), _literal(row.source), side(row.after))


def _passage(passage: Passage, secrets: Set[str], most: int | None) -> str:
    """Masking moves the marks, so their words are found again. Each is bold."""
    text = one_line(mask(clean(passage.text), secrets), most)
    marked = {one_line(passage.text)[each.start : each.end] for each in passage.marks}
    words = sorted(marked, key=len, reverse=True)
    parts = re.split(f"(?a)(?<!\\w)({'|'.join(map(re.escape, words))})(?!\\w)", text) if words else [text]
    text = "".join(f"**{_escaped(each)}**" if at % 2 else _escaped(each) for at, each in enumerate(parts))
    if passage.speaker:
        return f"*{passage.speaker}* {text}"
    return text if passage.role == "quote" else f"*{text}*"


def _fold_title(fold: Fold) -> str:
    return f"{fold.badge}: {fold.text}" if fold.badge else fold.text


def _details(title: str, body: str) -> str:
    title = html.escape(one_line(_masked(title)))  # in HTML a backslash escapes nothing
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>" if body else ""
