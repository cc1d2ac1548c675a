"""Which host is chosen, above all when one runs inside another."""

import pytest

from compactwatch.terminal.base import PaneError
from compactwatch.terminal.detection import detect, for_pane
from terminal.rig import TmuxServer, end_with_children, need, report, script

KITTY = {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": "unix:/nonexistent"}


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"TMUX": "", "TMUX_PANE": "%1"},
        {"KITTY_WINDOW_ID": "1"},
        KITTY | {"KITTY_LISTEN_ON": "tcp:host.invalid:1"},
        KITTY | {"KITTY_LISTEN_ON": "fd:7"},
        KITTY | {"STY": "1.pts-0"},
        KITTY | {"ZELLIJ_SESSION_NAME": "work"},
        KITTY | {"WEZTERM_PANE": "0"},
    ],
)
def test_no_host_that_we_can_drive(variables):
    assert detect(variables) is None


def test_a_named_pane_is_looked_up_on_the_default_server(default_tmux, environ):
    default_tmux.start()
    host = for_pane("work:main", environ)
    assert (host.own_pane, host.pane("work:main").id) == (None, "%0")


def test_our_own_server_comes_before_the_default_one(tmux, default_tmux):
    default_tmux.start()
    id = tmux.recorder().id
    assert for_pane(id, tmux.inside).pane(id).pid == int(tmux.ask(id, "pane_pid"))


def test_in_kitty_a_number_is_kittys_and_a_target_is_tmuxs(environ):
    need("tmux")
    assert [for_pane(id, environ | KITTY).name for id in ("2", "%2", "work:1")] == ["kitty", "tmux", "tmux"]


def test_no_host_for_a_named_pane_without_tmux(home):
    assert for_pane("%1", {"PATH": str(home)}) is None


@pytest.mark.e2e
def test_tmux_in_kitty_is_tmux(kitty, home):
    need("tmux")
    server = TmuxServer(home, kitty.inside, home / "socket")
    try:
        server.start()
        server.open(script("reporter", home / "facts"))
        environ = report(home / "facts")["environ"]
        assert "KITTY_LISTEN_ON" in environ
        assert detect(environ).name == "tmux"
    finally:
        server.stop()


@pytest.mark.e2e
def test_kitty_started_from_tmux_is_kitty(tmux, start_kitty):
    kitty = start_kitty(inherited=tmux.inside)
    assert "TMUX" in kitty.inside
    assert detect(kitty.inside).name == "kitty"


@pytest.mark.e2e
def test_screen_in_kitty_is_no_host(kitty, home):
    need("screen")
    screen = ["env", f"SCREENDIR={home}/screens", "screen", "-D", "-m", "-c", "/dev/null"]
    shell = ["sh", "-c", '"$@"; :', "sh"]  # screen lets go of the terminal, and kitty would then hang up
    kitty.open([*shell, *screen, *script("reporter", home / "facts")])
    facts = report(home / "facts")
    end_with_children(facts["pid"])
    assert "KITTY_LISTEN_ON" in facts["environ"]
    assert detect(facts["environ"]) is None


@pytest.mark.e2e
def test_a_kitty_that_refuses_remote_control_is_an_error_not_a_silent_paste(start_kitty):
    kitty = start_kitty(remote_control="no")
    host = detect(kitty.inside | {"KITTY_LISTEN_ON": kitty.address})
    with pytest.raises(PaneError, match=r"^kitty"):
        host.paste("2", "text")
