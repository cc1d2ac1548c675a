"""The session and rules as one run of a hook reads them. It goes on with what can be read."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NoReturn

from compactwatch import agents
from compactwatch.agents.dialect import Dialect, Json, Role
from compactwatch.agents.disk import on_disk, project_folders, repository_folders
from compactwatch.audit.pins import PinStore
from compactwatch.audit.rules.auditor import Auditor
from compactwatch.audit.rules.outside_rules import OutsideRules
from compactwatch.audit.session_audit import SessionAudit
from compactwatch.audit.verdicts import Finding, firm
from compactwatch.errors import InputError
from compactwatch.events import Facts
from compactwatch.hooks.memory import Memory
from compactwatch.hooks.settings import settings_for
from compactwatch.session.feed import Feed
from compactwatch.session.session import Session
from compactwatch.text import one_line

REPLY_WITHIN = 0.95  # of the agent's timeout: it lets a call run when its hook times out, so we stop first


class _Overdue(BaseException):
    """No Exception, so that nothing on the way takes it for a bad record."""


class HookRun:
    """One run of a hook that has more to do than to let a harmless call by."""

    def __init__(self, dialect: Dialect, payload: Json) -> None:
        self.dialect, self.payload = dialect, payload
        self.deadline = time.time() + REPLY_WITHIN * dialect.timeout
        self.cwd = dialect.cwd(payload)
        self.settings = settings_for(self.cwd)
        self.agent = agents.named(dialect.name)
        self.located = self.agent.hooked_session(dialect.session_id(payload), dialect.transcript(payload))
        self.is_subagent = bool(payload.get("agent_id"))
        self.memory = Memory(dialect, payload)
        self._problems = list(self.settings.warnings)

    def standing(self) -> list[Finding]:
        """The firm rules, gravest first."""
        return firm(self.audit.now()) if self.audit else self.without_session()

    @cached_property
    def feed(self) -> Feed | None:
        """None if the session isn't there yet, or can't be read. A subagent's call goes by its parent's."""
        if self.located is None or not self.located.path.exists() or not self.located.path.stat().st_size:
            return None
        with self._reading():
            feed = Feed.read_all(self.located)
            while self.dialect.role(self.payload) is Role.CALL and (parent := feed.session.facts.parent):
                if (located := self.agent.hooked_session(parent, "")) is None:
                    break
                self.located, self.is_subagent, feed = located, True, Feed.read_all(located)
            if not feed.session.facts.cwd:
                feed.session.learn(Facts(cwd=self.cwd))
            if feed.session.facts.hides_compactions and not feed.session.instructions.live:
                self._add_instruction_files(feed.session)
            return feed
        return None

    @cached_property
    def audit(self) -> SessionAudit | None:
        if feed := self.feed:
            with self._reading():
                audit = SessionAudit(feed, self.settings)
                audit.auditor.ledger.catch_up()
                self._problems += audit.outside.problems
                return audit
        return None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Cuts the reading short at the deadline. That, or any InputError, becomes a problem to report."""

        def overdue(*_: object) -> NoReturn:
            raise _Overdue

        previous = signal.signal(signal.SIGALRM, overdue)
        signal.alarm(max(1, round(self.deadline - time.time())))
        try:
            yield
        except _Overdue:
            self._problems.append("reading the session took more than the time that a hook is given")
        except InputError as error:
            self._problems.append(str(error))
        finally:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, previous)

    def without_session(self) -> list[Finding]:
        """The config's rules, the project's pins and its instruction files."""
        outside = OutsideRules(self.settings, PinStore(self.cwd), self.cwd)
        self._problems += outside.problems
        self._add_instruction_files(session := Session())
        return Auditor(session, lambda at: session.held[at].text, outside=outside).now()

    def _add_instruction_files(self, session: Session) -> None:
        """For a session that doesn't show which the model has. The agent loads them by itself."""
        folders = repository_folders(self.cwd) or project_folders(self.cwd)[-1:]
        session.add(0, 0, on_disk(each / name for each in folders for name in self.agent.instruction_files))

    def problems(self) -> str:
        """One line for the user, or nothing."""
        found = [one_line(each, 400).rstrip(".") for each in (*self._problems, *self.memory.problems)]
        more = f" ({len(found) - 3} more: see compactwatch doctor)" if len(found) > 3 else ""
        listed = ". ".join(found[:3]) + more
        return f"compactwatch: {listed}. The hooks go on with what can be read." if found else ""
