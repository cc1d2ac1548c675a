"""What the rest of the program may ask of an agent."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from compactwatch import agents
from compactwatch.agents.fields import Record, string
from compactwatch.agents.models import window
from compactwatch.agents.screen import PaneState, Screen
from compactwatch.agents.sources.database import Store, connected
from compactwatch.errors import InputError
from compactwatch.events import Activity, Event, Facts

MODEL_PROVIDERS = (  # the logins of an agent that works with any provider
    "ANTHROPIC_* OPENAI_API_KEY OPENAI_BASE_URL AZURE_OPENAI_* GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY "
    "OPENROUTER_API_KEY XAI_API_KEY GROQ_API_KEY MISTRAL_API_KEY DEEPSEEK_API_KEY CEREBRAS_API_KEY"
)
CLOCK_SLACK = 2.0  # seconds; a process's start and a file's time may each be rounded by one
_RUNTIMES = ("node", "bun", "deno", "python", "sh", "bash")
real_path = lru_cache(maxsize=4096)(os.path.realpath)  # the board compares every pair of sessions
_environ: ContextVar[Mapping[str, str]] = ContextVar("environ")


class Located(NamedTuple):
    """A session that was found. The optional fields are for what is known without reading it."""

    path: Path
    id: str | None = None  # within a store that holds several
    updated: float | None = None  # by default, when the file was written
    cwd: str | None = None
    title: str | None = None


def same_session(one: Located, other: Located) -> bool:
    return real_path(one.path) == real_path(other.path) and (one.id == other.id or not (one.id and other.id))


class Process(NamedTuple):
    """A running program that may be an agent."""

    pid: int
    argv: tuple[str, ...]
    cwd: str | None
    started: float
    files: tuple[str, ...] = ()  # that it holds open
    environ: Mapping[str, str] = {}  # empty if it can't be read

    def may_have_written(self, time: float) -> bool:
        """False for a file that an earlier process with the same pid left behind."""
        return time >= self.started - CLOCK_SLACK


class HookSettings(NamedTuple):
    """What an agent's settings, options and environment mean for our hooks."""

    layers: Mapping[Path, Record] = {}  # all that may hold hooks, the winner first; else the user's file
    turned_off: str = ""  # the setting or option that does so
    untrusted: str = ""  # the consent that is lacking and how to give it, worded to follow "The hooks are"


class Reader(ABC):
    """Turns one session's records, in order, into events.

    It may keep state, under two conditions. It may be started anywhere in a file, since the tail is shown
    first. And each Message that isn't `held` must also come from a fresh reader that is given that record
    alone, with no `path`: that is how text is read again. Only a reader with a `path` may look at the disk.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._told = Facts()

    @abstractmethod
    def read(self, record: Record) -> Iterable[Event]:
        """The record's events: none for a kind that we don't use. Any field may have any type."""

    def aside(self) -> Iterable[Event]:
        """Events that follow the last record read and come from another file. Asked at every poll."""
        return ()

    def needs_history(self, record: Record) -> bool:
        """Whether the record refers to earlier ones, so that a reader which missed those would misread it."""
        return False

    def if_new(self, facts: Facts) -> list[Event]:
        """For facts that most records repeat."""
        before, self._told = self._told, self._told.updated(facts)
        return [] if self._told == before else [facts]

    def if_new_model(self, provider: object, model: object) -> list[Event]:
        """For an agent that names a model with its provider."""
        name = string(model)
        return self.if_new(Facts(model=name, variant=f"{string(provider)}/{name}")) if name else []


class Agent(ABC):
    """One coding agent: its records, defaults, folders and pane. Subclasses override what applies.

    `status` asks every agent about a file, so an agent imports its stores only when they are used.
    """

    name: str
    title: str
    command = "/compact"
    command_suffix = " "  # closes the completion menu, which could pick another command
    programs: tuple[str, ...] = ()  # the names it runs under
    script = ""  # a pattern in the path of the file that it runs, whatever the name
    steerable = False  # its command takes instructions for the summariser
    confirm = False  # its screen is unchecked against the real program, so the operator confirms each send
    instruction_files: tuple[str, ...] = ("AGENTS.md",)  # that it loads from a project's top, preferred first
    worktrees = ".worktrees"  # the folder in a project where it makes them
    quotes_messages = False  # by habit, its summaries quote what the operator typed

    # Variables that a scope lets through, as globs. None may open more than the model, as GITHUB_TOKEN does.
    login = ""
    private = ""  # names in `home()` of its logins, settings, logs, prompt history and shell snapshots

    # Its records

    title_marks: tuple[bytes, ...] = ()  # one is in each line that gives a title, so that a list can skim
    id_field = ""  # holds a record's id, as its Node does. A record that repeats an id is skipped as a replay

    def recognises(self, head: list[Record], path: Path) -> bool:
        """Whether a file of JSON lines is this agent's, by its first records."""
        return any(map(self.wrote, head))

    def wrote(self, record: Record) -> bool:
        """Whether the record is one that only this agent writes, of those asked so far."""
        return False

    def reader(self, path: Path | None) -> Reader:
        reader: Reader = agents.module_of(self.name, "reader").READER(path)
        return reader

    def why_unreadable(self, path: Path, start: bytes) -> str | None:
        """For a file of its own that is not JSON lines: what it is, and what to do about it."""
        return None

    def stored(self, path: Path, connection: Connection, id: str | None = None) -> list[Located] | None:
        """The sessions in an SQLite database, newest first, or None if it isn't this agent's.

        Given an `id` that is there, it may leave out the others.
        """
        store = agents.module_of(self.name, "store")
        return store.sessions_in(path, connection, id) if store else None

    def sessions_in(self, store: Path) -> list[Located]:
        """A store that can't be read is listed as one session, so that opening it tells what is wrong."""
        try:
            with connected(store) as connection:
                return self.stored(store, connection) or []
        except InputError:
            return [Located(store)]

    def store(self, located: Located) -> Store:
        """How to read one of the sessions that `stored` gave."""
        store: Store = agents.module_of(self.name, "store").SessionStore(located)
        return store

    def side_facts(self, located: Located) -> Facts | None:
        """What other files say about the session. Asked at every poll, so it must be quick."""
        return None

    def configured(self, located: Located, facts: Facts, process: Process | None) -> Facts:
        """What its settings, options and environment say of `limit`, `auto_compact_at` and `compacts`.

        Asked at every poll, so it must be quick. Each answer replaces the one before.
        """
        return Facts()

    def hear_status_line(self, located: Located, facts: Facts, payload: Record) -> None:
        """Take note of what it piped to `compactwatch status`, for `configured` to use."""
        return

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        return HookSettings()

    def hear_compaction(self, payload: Record, compactions: int | None) -> None:
        """Keep what its COMPACTING hook was told and its session won't tell. May raise OSError."""
        return

    # Its defaults

    def window(self, facts: Facts) -> int | None:
        return window(facts.variant or facts.model or "", self.name)

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        """Where it compacts by itself unless configured otherwise."""
        return None

    # Where its sessions are

    sessions_folder = ""  # within `home()`

    def home(self) -> Path:
        """The folder of its settings. Asked only of an agent with hooks or `private` names."""
        raise NotImplementedError

    def is_installed(self) -> bool:
        """An editor, or a program behind an alias, is known only by its folders."""
        on_path = any(map(shutil.which, self.programs or [self.name]))
        return on_path or any(map(os.path.isdir, (self.home(), *self.folders())))

    def private_paths(self) -> list[Path]:
        """All that it stores which may hold a credential, for a scope to hide. A name may hold `*`."""
        return [*self.folders(), *(self.home() / name for name in self.private.split())]

    def folders(self) -> list[Path]:
        """Where it keeps sessions, to tell the user where we looked."""
        return [self.home() / self.sessions_folder] if self.sessions_folder else []

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        """Its sessions, cheaply. With `cwd`, it may leave out other directories'; the caller checks."""
        return ()

    def hooked_session(self, id: str, transcript: str) -> Located | None:
        """The session that a hook's input names, as the monitor knows it."""
        return Located(Path(transcript).expanduser()) if transcript else None

    def runs(self, argv: Sequence[str]) -> bool:
        paths = [word for word in argv if not word.startswith("-")][:2]
        if self.script and any(re.search(self.script, path) for path in paths):
            return True
        words = [os.path.basename(path) for path in paths]
        if words and words[0].rstrip("0123456789.") in _RUNTIMES:
            del words[0]
        return bool(words) and words[0].removesuffix(".js").removesuffix(".exe") in self.programs

    def session_of(self, process: Process) -> Located | None:
        """The session that the process is in now, if that is certain. Its file may not exist yet."""
        return None

    def activity(self, process: Process) -> Activity | None:
        """What the process says that it is doing, if it says."""
        return None

    def successor(self, located: Located) -> Located | None:
        """The session that has taken this one's place, if one has: a gateway's next, or the file moved."""
        return None

    # Its pane

    def pane_state(self, screen: Screen, process: Process | None) -> PaneState:
        pane = agents.module_of(self.name, "pane")
        return pane.pane_state(screen) if pane else PaneState("unknown")

    def why_no_pane(self, located: Located) -> str | None:
        """For a session that no terminal shows, such as an editor's."""
        return None

    def program(self, located: Located, facts: Facts, message: str | None) -> list[str] | None:
        """For an agent with no pane: a command line that compacts the session, or sends it `message`.

        Raises InputError to say why there is none.
        """
        return None


def environment_of(process: Process | None) -> AbstractContextManager[None]:
    return environment(process.environ if process else None)


@contextmanager
def environment(environ: Mapping[str, str] | None) -> Iterator[None]:
    """Within this, `variable` and `home` answer as they would for an agent with these variables."""
    token = _environ.set(environ or _environ.get(os.environ))
    try:
        yield
    finally:
        _environ.reset(token)


def variable(name: str) -> str:
    return _environ.get(os.environ).get(name, "")


def home(name: str = "", *default: str) -> Path:
    """An agent's folder: what an environment variable says, else a path in the user's home."""
    user, chosen = Path(variable("HOME") or Path.home()), variable(name) if name else ""
    if chosen == "~" or chosen.startswith("~/"):
        return user / chosen[2:]
    return Path(chosen) if chosen else user.joinpath(*default)
