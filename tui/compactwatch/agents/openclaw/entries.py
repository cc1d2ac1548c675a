"""What the gateway records about a session beside its transcript, in sessions.json or the database."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from compactwatch.agents.base import Located
from compactwatch.agents.disk import json_on_disk
from compactwatch.agents.fields import Record, count, json_object, mapping, mappings, string
from compactwatch.agents.sources.database import connected
from compactwatch.errors import InputError
from compactwatch.events import Facts, Trigger

_RESERVES = {"reserveTokens": 16_384, "reserveTokensFloor": 20_000}  # the larger one counts
_TRIGGERS: dict[str, Trigger] = {"manual": "manual", "auto-threshold": "auto", "overflow-retry": "overflow"}


class AgentFolder(NamedTuple):
    """Where a transcript lies: `<root>/agents/<agent>/<folder>/<file>`."""

    root: Path
    agent: str

    @classmethod
    def of(cls, path: Path) -> "AgentFolder | None":
        agent = Path(os.path.abspath(path)).parent.parent
        return cls(agent.parent.parent, agent.name) if agent.parent.name == "agents" else None

    def config(self) -> Record:
        return json_on_disk(self.root / "openclaw.json")

    def setting(self, name: str) -> object:
        """The agent's own, else the default for all agents."""
        agents = mapping(self.config().get("agents"))
        listed = [each for each in mappings(agents.get("list")) if each.get("id") == self.agent]
        layers = [mapping(agents.get("entries")).get(self.agent), *listed, agents.get("defaults")]
        return next((each[name] for each in mappings(layers) if name in each), None)


class Entry(NamedTuple):
    """A key, such as `agent:main:main`, names a conversation. A reset gives it a new transcript."""

    key: str
    fields: Record
    folder: AgentFolder | None
    in_database: bool

    def facts(self) -> Facts:
        limit = count(self.fields.get("contextTokens")) or None  # despite its name, the window
        settled = self.fields.get("status") != "running"  # a checkpoint is saved before the count is
        return Facts(
            title=string(self.fields.get("label")) or string(self.fields.get("displayName")) or self.key,
            limit=limit,
            auto_compact_at=self._configured_auto_compact_at(limit),
            counted=count(self.fields.get("compactionCount")) if settled else None,
            checkpoints=len(self._checkpoints()) if settled else None,
            subagent="subagent" in self.key.split(":"),
        )

    def trigger_of(self, compaction: str) -> Trigger:
        for each in self._checkpoints():
            if mapping(each.get("postCompaction")).get("entryId") == compaction:
                return _TRIGGERS.get(string(each.get("reason")), "unknown")
        return "unknown"

    def _checkpoints(self) -> list[Record]:
        """A reset zeroes the count, but keeps the checkpoints of the transcript before."""
        every = mappings(self.fields.get("compactionCheckpoints"))
        return [each for each in every if each.get("sessionId") == self.fields.get("sessionId")]

    def _configured_auto_compact_at(self, limit: int | None) -> int | None:
        if not limit or not self.folder or self.in_database:  # those releases have no such settings
            return None
        settings = mapping(self.folder.setting("compaction"))
        stated = {name: settings[name] for name in _RESERVES if type(settings.get(name)) is int}
        reserve: int = max((_RESERVES | stated).values())
        return limit - reserve if stated and 0 <= reserve < limit else None


def find(located: Located) -> Entry | None:
    """None for a transcript that its key has moved on from, and while the entry can't be read."""
    path = located.path
    if located.id is None:
        for key, fields in json_on_disk(path.with_name("sessions.json")).items():
            if _file_name(mapping(fields)) == path.name:
                return Entry(key, fields, AgentFolder.of(path), in_database=False)
        return None
    with suppress(InputError), connected(path) as connection:
        for column in ("session_key", "current_session_id"):
            query = f"SELECT session_key, entry_json FROM session_nodes WHERE {column} = ?"
            for key, text in connection.execute(query, (located.id,)):
                if fields := json_object(text):
                    return Entry(string(key), fields, AgentFolder.of(path), in_database=True)
    return None


def transcript(folder: Path, key: str) -> Path | None:
    """The file that a key stands for now, once it has been written."""
    path = folder / _file_name(mapping(json_on_disk(folder / "sessions.json").get(key)))
    return path if os.path.isfile(path) else None


def last_used(folder: Path) -> dict[str, float]:
    """By file name, when the gateway last used each transcript that a key stands for."""
    listed = mappings(list(json_on_disk(folder / "sessions.json").values()))
    return {
        _file_name(each): each["updatedAt"] / 1000 for each in listed if type(each.get("updatedAt")) is int
    }


def _file_name(fields: Record) -> str:
    """The name alone, since the folder may have been copied from the gateway's machine."""
    file = string(fields.get("sessionFile")).replace("\\", "/")
    return file.rpartition("/")[2] or f"{string(fields.get('sessionId'))}.jsonl"
