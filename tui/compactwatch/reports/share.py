"""One finding in a few lines, to paste into a chat or a bug report."""

from itertools import islice

from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import HARMED, Finding, TurnFinding
from compactwatch.events import Kind
from compactwatch.masking import mask, mask_answer, secrets_in
from compactwatch.reports import phrases
from compactwatch.session.context import Cycle, sizes
from compactwatch.text import one_line
from compactwatch.tools.wording import title_of

_CALLS = 3


def finding_to_share(audit: SessionAudit, number: int, finding: Finding | TurnFinding) -> str:
    """What was said and when, what a compaction did to it, and what the agent did next."""
    feed, session = audit.feed, audit.feed.session
    if isinstance(finding, Finding):
        number = _first_harm(audit, number, finding)
        text, fate, evidence = finding.rule.text, phrases.standing(finding), finding.evidence
        said = phrases.source(finding.rule, phrases.DATED)
    else:
        turn = finding.turn
        asked = one_line(mask_answer(" ".join(turn.question) if turn else "", finding.asked), 600)
        text = " → ".join(filter(None, [asked, finding.outcome] if turn else finding.earlier))
        fate, evidence = finding.state, "".join((finding.passages or [])[:1])
        said = f"chat, {phrases.clock(turn.time, phrases.DATED)}".strip(", ") if turn else f"summary {number}"
    lines = [f'"{one_line(mask(text))}"', f"Said: {said}"]
    if isinstance(finding, Finding) and (finding.in_summary is None or not finding.told):
        lines.append(f"Now: {fate}")
    else:
        facts = phrases.facts(session.compactions.live[number], sizes(session, number))
        lines.append(f"{fate.capitalize()}: compaction {number + 1}, {', '.join(facts)}")
        lines += [f'The summary says: "{one_line(mask(evidence), 300)}"'] if evidence else []
        lines.append(f"Then the agent: {_next(audit, number, finding)}")
    agent = ", ".join(filter(None, [feed.agent.title, session.facts.model]))
    known = secrets_in(finding.rule.text if isinstance(finding, Finding) else finding.asked)
    return mask("\n".join([*lines, f"({one_line(agent)}; found by compactwatch)"]), known | audit.secrets())


def _first_harm(audit: SessionAudit, number: int, finding: Finding) -> int:
    """The first of the unbroken run of compactions that left the rule harmed."""
    while number > 0 and finding.verdict in HARMED:
        said_since = finding.rule.said_at > audit.feed.session.compactions.live[number - 1].step
        harmed_earlier = (each.rule.key for each in audit.compaction(number - 1).harmed)
        if said_since or finding.rule.key not in harmed_earlier:
            break
        number -= 1
    return number


def _next(audit: SessionAudit, number: int, finding: Finding | TurnFinding) -> str:
    """A call that touched the rule while it was lost, or else the agent's first steps."""
    feed, session = audit.feed, audit.feed.session
    for later in range(number, len(session.compactions.live)) if isinstance(finding, Finding) else ():
        for call in audit.flagged(later):
            if call.lost and isinstance(finding, Finding) and call.finding.rule.key == finding.rule.key:
                did = "was stopped by the guard at" if call.refused else "called"
                return f"{did} `{call.what}`, which touches this rule"
    kinds, span = session.entries.kinds, Cycle(session, number).span
    calls = islice((at for at in session.sent(span) if kinds[at] == Kind.CALL), _CALLS)
    titles = (title_of(each, session.facts.cwd)[:2] for each in map(feed.message, calls) if each)
    if steps := "; ".join(one_line(mask(" ".join(each)), 160) for each in titles):
        return steps
    reply = next((at for at in session.sent(span) if kinds[at] == Kind.ASSISTANT), None)
    return "has done nothing yet" if reply is None else f'said "{one_line(mask(feed.text(reply)), 200)}"'
