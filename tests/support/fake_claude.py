"""Plays Claude Code's prompt box in a pane: fake_claude.py SESSION SCREEN_FILE TYPED_LOG.

It shows the screen in the file, with pasted text in the box, and answers Enter as the real one does.
"""

import json
import os
import re
import select
import sys
import tty
from pathlib import Path

session, screen_file, log = map(Path, sys.argv[1:])


def submit(text):
    if "refuse" in text:
        content = "<local-command-stderr>Error during compaction: refused</local-command-stderr>"
        records = [{"type": "system", "subtype": "local_command", "content": content}]
    elif text.startswith("/compact"):
        records = [
            {"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": "manual"}},
            {"type": "user", "isCompactSummary": True, "message": {"content": "The login page is broken."}},
        ]
    else:
        records = [] if text.startswith("/") else [{"type": "user", "message": {"content": text}}]
    with session.open("a") as file:
        file.write("".join(json.dumps(each) + "\n" for each in records))


tty.setraw(0)
log.touch()
pasted, shown, unread = "", None, b""
while True:
    draft = pasted if len(pasted) < 60 else re.sub(r"^(/\w+ )?.*", r"\1[Pasted text #1]", pasted, count=1)
    above, prompt, below = screen_file.read_text().rpartition("❯\u00a0")
    screen = above + prompt + (draft + below[below.index("\n") :] if draft and prompt else below)
    if screen != shown:
        shown = screen
        os.write(1, ("\x1b[?2004h\x1b[0m\x1b[H\x1b[2J" + screen.strip("\n").replace("\n", "\r\n")).encode())
    if select.select([0], [], [], 0.02)[0]:
        data = os.read(0, 65536)
        with log.open("ab") as file:
            file.write(data)
        unread += data
        while paste := re.match(rb"(?s)\x1b\[200~(.*?)\x1b\[201~", unread):
            pasted, unread = pasted + paste[1].decode(), unread[paste.end() :]
        if unread == b"\r":
            submit(pasted)
            pasted, unread = "", b""
