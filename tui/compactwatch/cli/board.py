"""`compactwatch board`."""

import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator

from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import harmed
from compactwatch.cli.common import audit_settings, settings_for
from compactwatch.cli.sessions import as_json
from compactwatch.errors import InputError
from compactwatch.hooks.status import HookState, session_status
from compactwatch.monitor.agent_search import Roster
from compactwatch.monitor.agent_state import activity_of
from compactwatch.monitor.target import Target
from compactwatch.monitor.urgency import Urgency, urgency
from compactwatch.reports import json_report
from compactwatch.session import discovery
from compactwatch.session.feed import Feed
from compactwatch.terminal.running import RunningAgents
from compactwatch.text import complain, encodable


def run(arguments: Namespace) -> int:
    settings = audit_settings(arguments)
    if not arguments.json:
        from compactwatch.cli.watch import watch

        return watch(arguments, settings, None, board=True)
    rows = sorted(_rows(arguments), key=lambda each: each[0])
    print(json.dumps([row for _, row in rows], indent=2))
    return 0


def _rows(arguments: Namespace) -> Iterator[tuple[Urgency, json_report.Json]]:
    roster, since = Roster(most_unpaired=sys.maxsize), time.time() - arguments.since
    for target in roster.of(RunningAgents().poll(), discovery.candidates(None), since):
        try:
            yield _row(target, arguments)
        except InputError as error:
            complain(error)


def _row(target: Target, arguments: Namespace) -> tuple[Urgency, json_report.Json]:
    assert target.located
    feed = Feed(target.located, target.process)
    feed.advance()
    settings = settings_for(arguments, feed.session.facts.cwd)
    audit = SessionAudit(feed, settings)
    budget, activity = feed.final_budget(settings), activity_of(feed, target)
    alerts, lost = audit.alerts(budget), harmed(audit.now())
    located = target.located._replace(updated=target.located.updated or feed.source.written())
    listing = discovery.listed(feed, discovery.Listing(feed.agent, located))
    row = as_json(listing._replace(budget=budget, compactions=len(feed.session.compactions.live)))
    row |= json_report.status(feed, budget, alerts, audit.doubts())
    pane = target.pairing.pane if target.pairing else None
    branch = feed.branch and encodable(feed.branch)
    row |= {"branch": branch, "pane": pane.id if pane else None, "lost": len(lost), "state": activity.value}
    row["hooks"] = hooks.state if (hooks := session_status(feed, target.process)) else HookState.OFF
    return urgency(activity, budget, sum(each.told for each in lost), bool(alerts)), row
