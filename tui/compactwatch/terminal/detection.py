"""Choose the pane hosts to talk to, and list the panes that can be typed into."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import psutil

from .base import Pane, PaneError, PaneHost
from .kitty import Kitty
from .processes import ask, lineage
from .relay.host import Relays
from .tmux import Tmux

# Set in the panes of tmux, GNU screen, Zellij and WezTerm, and inherited by whatever starts there.
_MULTIPLEXERS = ("TMUX", "STY", "ZELLIJ_SESSION_NAME", "WEZTERM_PANE")


def detect(environ: Mapping[str, str] = os.environ) -> PaneHost | None:
    """The innermost multiplexer that we run in and can drive."""
    if _directly_in_kitty(environ):
        return Kitty(environ)
    return Tmux(environ) if environ.get("TMUX") else None


def for_pane(id: str, environ: Mapping[str, str] = os.environ) -> PaneHost | None:
    """The host in which to look up a pane that the user named: a relay, ours, or tmux's default server."""
    host = detect(environ)
    if (relays := Relays(host)).pane(id):
        return relays
    # kitty's panes are bare numbers, so any other name is tmux's.
    if host and (isinstance(host, Tmux) or id.strip().isdigit()):
        return host
    return Tmux(environ) if shutil.which("tmux", path=environ.get("PATH")) else host


def named_pane(id: str) -> Pane | None:
    """The pane, or the relay that runs in it. Raises PaneError."""
    host = for_pane(id)
    pane = host.pane(id) if host else None
    return _or_its_relay(pane, Relays(host).panes()) if pane and not pane.relayed else pane


def other_panes() -> list[Pane]:
    """The panes of our multiplexer, if it answers, nearby ones first; then the relays in other terminals."""
    host, outer = detect(), []
    with suppress(PaneError):
        outer = host.panes() if host else []
    relays, roots = Relays(host).panes(), {pane.pid for pane in outer}
    elsewhere = [each for each in relays if roots.isdisjoint(lineage(each.pid))]
    return [_or_its_relay(pane, relays) for pane in outer] + elsewhere


def _or_its_relay(pane: Pane, relays: list[Pane]) -> Pane:
    """A relay replaces its pane, since only the relay sees the user's keys and the agent's terminal."""
    inner = (each for each in relays if not each.closed_to_keys and pane.pid in lineage(each.pid))
    relay = None if pane.closed_to_keys else next(inner, None)
    return replace(relay, nearby=pane.nearby) if relay else pane


def _directly_in_kitty(environ: Mapping[str, str]) -> bool:
    """False under a multiplexer in kitty, where the user's "pane 2" is not kitty's."""
    # Without a socket kitty's client talks through our terminal; over TCP, text could leave the machine.
    if not (environ.get("KITTY_WINDOW_ID") and environ.get("KITTY_LISTEN_ON", "").startswith("unix:")):
        return False
    others = {name: environ[name] for name in _MULTIPLEXERS if environ.get(name)}
    pid = environ.get("KITTY_PID", "")
    # A multiplexer whose variables kitty itself has inherited runs outside kitty.
    inherited = ask(int(pid), psutil.Process.environ) if others and pid.isdecimal() else None
    return others.items() <= (inherited or {}).items()
