"""OpenClaw: a gateway with no pane, whose transcripts extend pi's."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compactwatch.agents.base import MODEL_PROVIDERS, Agent, HookSettings, Located, Process, home
from compactwatch.agents.disk import json_on_disk
from compactwatch.agents.fields import Record, mapping, nested, string, strings
from compactwatch.agents.openclaw import entries, gateway, hooks
from compactwatch.agents.pi.agent import AGENT as PI
from compactwatch.events import Facts

_RESERVE = 20_000
_ENTRY = "plugins.entries.compactwatch"
_SWITCHES = ("plugins.enabled", f"{_ENTRY}.enabled", f"{_ENTRY}.hooks.allowPromptInjection")
_NOT_SESSIONS = (".checkpoint.", ".reset.", ".deleted.", ".bak", ".trajectory.")


class OpenClaw(Agent):
    name = "openclaw"
    title = "OpenClaw"
    sessions_folder = "agents"
    login = f"OPENCLAW_* {MODEL_PROVIDERS}"
    private = "openclaw.json* .env credentials logs"
    confirm = True
    id_field = "id"

    def __init__(self) -> None:
        self._keys: dict[Path, str] = {}  # the key that each transcript file was last seen under

    def recognises(self, head: list[Record], path: Path) -> bool:
        is_in_pi_project = path.parent.name.startswith("--")
        if is_in_pi_project or not PI.recognises(head, path):
            return False
        return any(map(_is_own, head)) or path.with_name("sessions.json").is_file()

    def side_facts(self, located: Located) -> Facts | None:
        entry = entries.find(located)
        if entry is None:
            return None
        self._keys[located.path] = entry.key
        return entry.facts()

    def successor(self, located: Located) -> Located | None:
        """Given once for each move of a key, so that whoever goes back to the old transcript can stay."""
        if located.id is not None or located.path not in self._keys:  # a store follows its key by itself
            return None
        path = entries.transcript(located.path.parent, self._keys[located.path])
        if path is None or path == located.path:
            return None
        self._keys.pop(located.path, None)
        return Located(path)

    def auto_compact_at(self, facts: Facts, limit: int) -> int | None:
        window = facts.limit or self.window(facts) or limit
        point = window - min(_RESERVE, window // 4)
        return point if point < limit <= window else None

    def hook_settings(self, cwd: str | None, process: Process | None) -> HookSettings:
        """Without the access, the guard runs but nothing reaches the model."""
        config = json_on_disk(path := self.home() / "openclaw.json")
        allowed = strings(nested(config, "plugins", "allow"))
        causes = {
            "plugins.allow": allowed and "compactwatch" not in allowed,
            "plugins.deny": "compactwatch" in strings(nested(config, "plugins", "deny")),
            **{name: nested(config, *name.split(".")) is False for name in _SWITCHES},
            hooks.ACCESS: nested(config, *hooks.ACCESS.split(".")) is not True,
        }
        cause = next(filter(causes.get, causes), "")
        return HookSettings({path: config}, cause and f"the setting {cause}")

    def home(self) -> Path:
        return home("OPENCLAW_STATE_DIR", ".openclaw")

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        """Files beside a database are left over from before the gateway moved them into it."""
        for agent in self.home().glob("agents/*/"):
            database = agent / "agent" / "openclaw-agent.sqlite"
            stored = self.sessions_in(database) if database.is_file() else []
            yield from stored or _files(agent / "sessions")

    def hooked_session(self, id: str, transcript: str) -> Located | None:
        """A hook gives the transcript's id, and a database's current transcripts go by their key."""
        if transcript or not id:
            return super().hooked_session(id, transcript)
        found = list(self.sessions(None))
        keyed = {path: entries.find(Located(path, id)) for path in {each.path for each in found if each.id}}
        for each in found:
            entry = keyed.get(each.path)
            if each.id == entry.key if entry else each.path.name.startswith(id):
                return each
        return None

    def program(self, located: Located, facts: Facts, message: str | None) -> list[str] | None:
        return gateway.command(self.home(), located, message)


def _is_own(record: Record) -> bool:
    message = mapping(record.get("message"))
    return (
        string(record.get("customType")).startswith(("openclaw", "model-snapshot"))
        or "/.openclaw" in string(record.get("cwd"))
        or message.get("provider") == "openclaw"
        or "__openclaw" in message
    )


def _files(folder: Path) -> Iterable[Located]:
    """A key may move to a transcript without writing to it, so the gateway's own time counts too."""
    used = entries.last_used(folder)
    for path in folder.glob("*.jsonl"):
        if not any(mark in path.name for mark in _NOT_SESSIONS):
            with suppress(OSError):
                yield Located(path, updated=max(path.stat().st_mtime, used.get(path.name, 0)))


AGENT = OpenClaw()
