"""Command lines that ask the gateway to compact a session or to pass it a message.

Up to 2026.4.5 the call `sessions.compact` cut a transcript to its last 400 lines, and with `--max-lines` it
still cuts. So it is used only on a database, which those releases don't have. Otherwise /compact goes as a
chat message, which summarises in every release.
"""

import json
import os
import re
import uuid
from pathlib import Path

from compactwatch.agents.base import Located
from compactwatch.agents.fields import mapping
from compactwatch.agents.openclaw import entries


def command(root: Path, located: Located, message: str | None) -> list[str] | None:
    """None unless the gateway that `openclaw` would reach has this very transcript under a key."""
    entry = entries.find(located)
    if not entry or not entry.place or os.path.realpath(entry.place.root) != os.path.realpath(root):
        return None
    if mapping(entry.place.config().get("gateway")).get("mode") == "remote":
        return None
    if not re.fullmatch(rf"agent:{re.escape(entry.place.agent)}:[^\x00-\x1f]+", entry.key):
        return None
    if message is None and entry.in_database:
        return ["openclaw", "sessions", "compact", entry.key, "--json"]
    text = "/compact" if message is None else message
    params = {"sessionKey": entry.key, "message": text, "idempotencyKey": str(uuid.uuid4())}
    return ["openclaw", "gateway", "call", "chat.send", "--params", json.dumps(params, ensure_ascii=False)]
