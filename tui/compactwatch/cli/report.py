"""`compactwatch report`."""

import gc
import json
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from compactwatch import report, wording
from compactwatch.agents.base import Located
from compactwatch.cli.common import session_of, settings_of
from compactwatch.errors import InputError
from compactwatch.review import Review
from compactwatch.rules.verdicts import GLYPHS, Finding, by_source, harmed, outcome
from compactwatch.session.budget import Budget
from compactwatch.session.context import sizes
from compactwatch.settings import Settings
from compactwatch.text import one_line, plural, short
from compactwatch.tokens import Tokenizer

_WORTH_TOKENIZING = 0.02  # of the window; below it, loading the vocabulary costs more than it corrects


def run(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    gc.disable()  # the index has no cycles, and the process is about to end
    try:
        review = _reviewed(session_of(arguments, settings), settings)
        budget = _budget(review)
        if arguments.json:
            text = json.dumps(report.report(review, budget), indent=2 if sys.stdout.isatty() else None)
        elif arguments.markdown:
            text = _markdown(review, arguments.compaction)
        else:
            text = "\n".join(_lines(review, budget))
    finally:
        gc.freeze()
        gc.enable()
    with suppress(BrokenPipeError):  # `| head` must not hide what --check found
        print(text)
    return int(arguments.check and bool(harmed(review.auditor.now())))


def _reviewed(located: Located, settings: Settings) -> Review:
    if not settings.judge_url:
        return Review.read(located, settings)
    from compactwatch.rules.opinion import Opinions

    opinions = Opinions.of(settings)
    assert opinions
    review = Review.read(located, settings, opinions)
    for number in range(len(review.feed.session.boundaries.live)):
        review.auditor.audit(number)
    while opinions.waiting:
        opinions.ask_next()
    if opinions.failure:
        print(f"compactwatch: {opinions.failure}", file=sys.stderr)
    review.auditor.reconsider()
    return review


def _budget(review: Review) -> Budget:
    budget = review.feed.budget(review.settings)
    if budget.source != "estimated" and budget.added < _WORTH_TOKENIZING * budget.limit:
        return budget
    tokenizer = Tokenizer()
    tokenizer.load(download=False)
    return review.feed.budget(review.settings, tokenizer)


def _markdown(review: Review, number: int) -> str:
    from compactwatch.comparison import compare
    from compactwatch.markdown import as_markdown

    count = len(review.feed.session.boundaries.live)
    if not count or not 0 <= number <= count:
        raise InputError(f"there is no such compaction: this session has {plural(count, 'compaction')}")
    return as_markdown(compare(review, (number or count) - 1))


def _lines(review: Review, budget: Budget) -> Iterator[str]:
    feed, session = review.feed, review.feed.session
    yield one_line(" · ".join(filter(None, [feed.agent.title, session.facts.model, str(feed.located.path)])))
    level = "" if budget.total is None else f", {budget.level}"
    yield f"Context: {wording.fill(budget)}{level} (window {wording.LIMIT_SOURCES[budget.limit_source]})"
    if budget.trigger and budget.trigger_source:
        basis = wording.TRIGGER_SOURCES[budget.trigger_source]
        yield f"The agent compacts at {short(budget.trigger)} ({basis})"
    for alert in review.alerts(budget):
        yield _wrapped(f"{alert.kind}: {alert.message}", "! ")
    for number, boundary in enumerate(session.boundaries.live):
        findings = review.auditor.audit(number).findings
        where = [f"line {boundary.line}"] if boundary.line else []
        facts = [
            *where,
            *wording.occasion(boundary),
            wording.change(boundary, sizes(session, number)),
            outcome(findings),
        ]
        yield f"\nCompaction {number + 1} · {' · '.join(facts)}"
        yield from _findings(findings)
    now = review.auditor.now()
    if not session.boundaries.live:
        state = wording.no_compaction(feed).capitalize()
        yield f"\n{state}. {plural(len(now), 'rule')} at stake{':' if now else '.'}"
        yield from (_wrapped(f"{each.rule.text} ({wording.source(each.rule)})", "  - ") for each in now)
    elif now:
        yield f"\nNow: {plural(len(now), 'rule')}, {outcome(now)}."
    skipped = [f"line {gap.line} ({gap.reason})" if gap.line else gap.reason for gap in session.gaps.live[:5]]
    if session.skipped_lines:
        yield _wrapped(f"Skipped {plural(session.skipped_lines, 'line')}: {', '.join(skipped)}", "")
    for note in [*review.doubts(), *review.caveats()]:
        yield _wrapped(note, "Note: ")


def _findings(findings: list[Finding]) -> Iterator[str]:
    single, folded = by_source(findings)
    for each in single:
        lead = f"  {GLYPHS[each.verdict]} {wording.verdict(each):<13}"
        yield _wrapped(f"{each.rule.text} ({wording.source(each.rule)})", lead)
        evidence = f': "{each.evidence}"' if each.evidence and each.verdict != "resent" else ""
        yield _wrapped(each.reason + evidence, " " * len(lead))
    for group in folded:
        lead = f"  {GLYPHS['resent']} {wording.verdict(group[0]):<13}"
        yield _wrapped(f"all {len(group)} rules of {wording.source(group[0].rule)}", lead)


def _wrapped(text: str, lead: str) -> str:
    width = max(40, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 1_000_000
    return textwrap.fill(one_line(text), width, initial_indent=lead, subsequent_indent=" " * len(lead))
