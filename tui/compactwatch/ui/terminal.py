"""Escapes that reach an operator who is looking away. Only our own words go into them."""

from collections.abc import Mapping

from compactwatch.text import one_line

SAVE_TITLE, RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


def title(text: str) -> str:
    return f"\x1b]2;{one_line(text)}\x07"


def notification(text: str, environ: Mapping[str, str]) -> str:
    """Terminals know one of two escapes, and a few would show both."""
    text = one_line(text).replace(";", ",")
    knows_777 = "VTE_VERSION" in environ or environ.get("TERM", "").startswith(("rxvt", "foot"))
    escape = f"\x1b]777;notify;compactwatch;{text}\x07" if knows_777 else f"\x1b]9;compactwatch: {text}\x07"
    return f"\x1bPtmux;\x1b{escape}\x1b\\" if environ.get("TMUX") else escape
