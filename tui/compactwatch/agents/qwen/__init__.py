"""Not read yet."""

from pathlib import Path

from compactwatch.agents.base import Agent, Reader
from compactwatch.sources.base import Record


class Unread(Agent):
    name = title = "qwen"

    def recognises(self, head: list[Record], path: Path) -> bool:
        return False

    def reader(self, path: Path | None) -> Reader:
        raise NotImplementedError


AGENT = Unread()
