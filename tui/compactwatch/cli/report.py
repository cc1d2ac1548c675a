"""`compactwatch report`."""

import json
import shutil
import sys
from argparse import Namespace
from contextlib import suppress

from compactwatch.agents.base import Located, Process
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import HARMED
from compactwatch.cli.common import audit_settings, session_and_process
from compactwatch.config.settings import Settings
from compactwatch.errors import InputError
from compactwatch.reports import json_report
from compactwatch.reports.diff import compare
from compactwatch.reports.markdown import as_markdown
from compactwatch.reports.text_report import as_text
from compactwatch.session.alerts import hidden_compaction
from compactwatch.session.feed import Feed
from compactwatch.text import complain, plural


def run(arguments: Namespace) -> int:
    settings = audit_settings(arguments)
    session_audit = _audited(*session_and_process(arguments, settings), settings)
    output = _output(session_audit, arguments)
    with suppress(BrokenPipeError):  # `| head` must not hide what --check found
        print(output)
    return int(arguments.check and _fails(session_audit, arguments.strict))


def _fails(session_audit: SessionAudit, strict: bool) -> bool:
    if strict and hidden_compaction(session_audit.feed.session):
        return True
    return any(each.verdict in HARMED and (strict or each.rule.firm) for each in session_audit.now())


def _output(session_audit: SessionAudit, arguments: Namespace) -> str:
    if arguments.markdown and not arguments.json:
        return _markdown(session_audit, arguments.compaction)
    budget = session_audit.feed.final_budget(session_audit.settings)
    if arguments.json:
        indent = 2 if sys.stdout.isatty() else None
        return json.dumps(json_report.report(session_audit, budget), indent=indent)
    width = max(40, shutil.get_terminal_size().columns) if sys.stdout.isatty() else None
    return as_text(session_audit, budget, width)


def _audited(located: Located, process: Process | None, settings: Settings) -> SessionAudit:
    feed = Feed(located, process)
    feed.read_to_end()
    if not settings.judge_url:
        return SessionAudit(feed, settings)
    from compactwatch.audit.rules.opinion import Opinions  # its HTTP client is slow to import

    opinions = Opinions.of(settings)
    assert opinions
    session_audit = SessionAudit(feed, settings, opinions)
    for number in range(len(feed.session.compactions.live)):
        session_audit.compaction(number)
    while opinions.waiting:
        opinions.ask_next()
    if opinions.failure:
        complain(opinions.failure)
    session_audit.reconsider()
    return session_audit


def _markdown(session_audit: SessionAudit, number: int) -> str:
    count = len(session_audit.feed.session.compactions.live)
    diff = compare(session_audit, number - 1) if 0 <= number <= count else None
    if diff is None:
        raise InputError(f"there is no such compaction: this session has {plural(count, 'compaction')}")
    return as_markdown(diff)
