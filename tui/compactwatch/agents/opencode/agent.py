"""OpenCode."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from compactwatch.agents.base import MODEL_PROVIDERS, Agent, Located, Process, home
from compactwatch.agents.opencode import settings
from compactwatch.events import Facts


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    login = f"OPENCODE_* {MODEL_PROVIDERS}"
    programs = ("opencode", ".opencode", "opencode2")
    instruction_files = ("AGENTS.md", "CLAUDE.md")
    command_suffix = ""  # a space closes the menu that runs the command, and Enter then sends it to the model

    def configured(self, located: Located, facts: Facts, process: Process | None) -> Facts:
        return settings.configured(located.path, facts)

    def private_paths(self) -> list[Path]:
        """Not the whole data folder, which also holds worktrees that another agent may work in."""
        data, names = self.folders()[0], "*.db* *auth.json storage snapshot tool-output log"
        state, chosen = home("XDG_STATE_HOME", ".local", "state"), self._database()
        others = [chosen.with_name(f"{chosen.name}*"), state / "opencode", self.home() / "opencode.json*"]
        return [*(data / name for name in names.split()), *others]

    def home(self) -> Path:
        return settings.folder()

    def folders(self) -> list[Path]:
        return [home("XDG_DATA_HOME", ".local", "share") / "opencode"]

    def _database(self) -> Path:
        folder = self.folders()[0]
        return folder / home("OPENCODE_DB", str(folder / "opencode.db"))

    def sessions(self, cwd: Path | None) -> Iterable[Located]:
        folder, chosen = self.folders()[0], self._database()
        for path in filter(Path.is_file, dict.fromkeys([chosen, *sorted(folder.glob("opencode*.db"))])):
            yield from self.sessions_in(path)

    def hooked_session(self, id: str, transcript: str) -> Located | None:
        stored = (each for each in self.sessions(None) if each.id == id)
        return super().hooked_session(id, transcript) or next(stored, None)

    def runs(self, argv: Sequence[str]) -> bool:
        """The server that 2.x starts in the background works for every terminal, and has no pane."""
        return super().runs(argv) and "serve" not in argv[1:3]


AGENT = OpenCode()
