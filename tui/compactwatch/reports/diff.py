"""One compaction, before and after. A new section is a line in `sections_of`."""

from collections.abc import Iterator
from dataclasses import dataclass

from compactwatch.audit.rules.invented import invented
from compactwatch.audit.rules.verbatim import gives_rules
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.turns.history import After, points
from compactwatch.audit.verdicts import CompactionAudit, Finding, firm
from compactwatch.reports import phrases
from compactwatch.reports.rule_rows import rule_row, rule_rows
from compactwatch.reports.sections import Badge, Fold, Note, Part, Section
from compactwatch.reports.turn_rows import gone_line, summary_rows, turn_rows
from compactwatch.reports.work_rows import work_rows
from compactwatch.session.context import Cycle, sizes

_MOST_ENTRIES = 5000  # of one request; more than any window holds
_NAMED = 8  # details


@dataclass(frozen=True)
class Diff:
    agent: str
    model: str | None
    audit: CompactionAudit
    total: int  # compactions in the session
    sizes: tuple[int | None, int | None]
    summary: str | None
    sections: list[Section]
    secrets: set[str]  # of the session


def compare(session_audit: SessionAudit, number: int) -> Diff | None:
    """Of the compaction nearest to `number`, which counts from the end if it is negative."""
    feed, total = session_audit.feed, len(session_audit.feed.session.compactions.live)
    if not total:
        return None
    audit = session_audit.with_failures(max(0, total + number) if number < 0 else min(number, total - 1))
    return Diff(
        feed.agent.title,
        audit.compaction.model or feed.session.facts.model,
        audit,
        total,
        sizes(feed.session, audit.number),
        session_audit.summary(audit.number),
        list(sections_of(session_audit, audit)),
        session_audit.secrets(),
    )


def sections_of(session_audit: SessionAudit, audit: CompactionAudit) -> Iterator[Section]:
    previous = session_audit.summary(audit.number - 1) if audit.number else None
    after = After(session_audit.feed, session_audit.auditor.request(audit.number))
    told = list(points(previous or "", audit.turns, after))
    gone = gone_line(details, _NAMED) if (details := phrases.gone(audit)) else None
    lead = [Note(gone.text, outputs=["screen", "text"], marks=gone.marks)] if gone else []
    yield Section("", list(_warnings(session_audit, audit)))
    yield rules_section(audit)
    yield Section("Conversation", [*lead, *turn_rows(audit.turns, after, "turn")])
    yield Section(f"Other points of summary {audit.number}", list(turn_rows(told, after, "point")))
    yield Section("Work", list(work_rows(session_audit, audit, after)))
    yield Section("Only in the summary", list(summary_rows(after.summary.text, [*audit.turns, *told])))
    yield Section("Notes", list(_notes(session_audit, audit)))


def _warnings(session_audit: SessionAudit, audit: CompactionAudit) -> Iterator[Part]:
    if session_audit.summary(audit.number) is None:
        yield Note(f"No summary can be read: {audit.compaction.event.no_summary}.")
    if audit.collapsed:
        yield Note("! This summary is far poorer than this agent's summaries are.")


def rules_section(audit: CompactionAudit) -> Section:
    """The rules that survived are one fold. The system prompt's stay out of it."""

    def survived(finding: Finding) -> bool:
        is_sent = finding.verdict == "resent" and not finding.restored and finding.rule.origin != "file"
        return (finding.verdict == "kept" or is_sent) and finding.rule.origin != "system"

    rules = firm(audit.findings)
    kept = [rule_row(each) for each in rules if survived(each)]
    if len(kept) < 2:
        return Section("Rules", rule_rows(rules))
    fold = Fold("kept", f"{len(kept)} rules", kept, Badge("kept", "✓", "good"), ["text", "markdown"])
    return Section("Rules", [*rule_rows([each for each in rules if not survived(each)]), fold])


def _notes(session_audit: SessionAudit, audit: CompactionAudit) -> Iterator[Part]:
    feed, session = session_audit.feed, session_audit.feed.session
    if not firm(audit.findings):
        yield Note("You had given no rule.", "p pins any row as one.", ["screen"])
    if summary := session_audit.summary(audit.number):
        before = Cycle(session, audit.number - 1).last_request().entries(session)
        given = (feed.text(at) for at in before[-_MOST_ENTRIES:] if gives_rules(session, at))
        for rule in invented(summary, audit.findings, given):
            yield Note(f"+ The summary states a rule that we found nobody giving: {rule}")
    if any(each.builtin for _, each in session.newest_instructions().values()):
        yield Note("The agent's built-in prompt is not audited.", outputs=["screen"])
    for caveat in session_audit.caveats():  # the text report gives these once, at its end
        yield Note(caveat, outputs=["screen", "markdown"])
