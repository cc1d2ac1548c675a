"""The relay as a pane host."""

import os
import shlex
import signal
import socket
import sys
from pathlib import Path

import pytest
from avt import Vt

from compactwatch.agents.screen import Screen
from compactwatch.terminal.base import PaneError
from compactwatch.terminal.detection import for_pane, named_pane, other_panes
from compactwatch.terminal.relay import socket_path
from compactwatch.terminal.relay.shadow import Shadow
from support.sessions import FIXTURES
from support.terminal import PROGRAM
from terminal.rig import PROMPT, Recorder, eventually, plain, script

START, END = b"\x1b[200~", b"\x1b[201~"


class Wrapped(Recorder):
    def __init__(self, window, home, screen=PROMPT, **options):
        log = home / f"typed-{len(list(home.glob('typed-*')))}"
        self.window = window(PROGRAM, "wrap", "--", *script("recorder", log, screen), **options)
        eventually(self.window.screen)
        super().__init__(f"wrap:{self.window.process.pid}", log)
        self.host = for_pane(self.id)


@pytest.fixture
def agent(window, home):
    return Wrapped(window, home, f"\x1b]0;✳ a;b\x07{PROMPT}")


def test_it_is_listed_described_and_read(agent, home):
    (pane,) = other_panes()
    assert (pane.id, pane.cwd, pane.title, pane.closed_to_keys) == (agent.id, str(home), "✳ a;b", False)
    assert pane.command.lower().startswith("python")
    screen = Screen(agent.host.read(agent.id))
    assert (screen.lines[0], screen.typed[0]) == ("❯ Try 日本語", "❯")


def test_pastes_arrive_whole_and_enter_only_when_told(agent, window, home):
    bystander = Wrapped(window, home)
    texts = ["/compact ", "a\nb\tc\n", "nie 日本語 🙂\n" * 600]
    for text in texts:
        agent.host.paste(agent.id, text)
    agent.host.enter(agent.id)
    assert agent.typed(b"\r") == b"".join(START + text.encode() + END for text in texts) + b"\r"
    with pytest.raises(PaneError, match="U\\+001B"):
        agent.host.paste(agent.id, "\x1b[201~")
    assert bystander.log.read_bytes() == b""


@pytest.mark.parametrize("key", [b"x", b"\x1b", b"\x1b[A", b"\x1b[97u", b"\x1b[<0;3;4M", b"\x1b[Ix"])
def test_a_key_since_the_last_look_stops_the_paste(agent, key):
    agent.host.read(agent.id)
    agent.window.type(key)
    agent.typed(key)
    with pytest.raises(PaneError, match="a key was pressed"):
        agent.host.paste(agent.id, "text")
    agent.host.read(agent.id)
    agent.host.paste(agent.id, "text")
    assert agent.typed(END) == key + START + b"text" + END


def test_a_key_after_the_paste_stops_enter_even_if_we_have_looked_again(agent):
    agent.host.paste(agent.id, "text")
    agent.window.type("x")
    agent.typed(b"x")
    agent.host.read(agent.id)
    with pytest.raises(PaneError, match="a key was pressed"):
        agent.host.enter(agent.id)


def test_what_the_terminal_itself_sends_is_no_key(agent):
    reports = b"\x1b[O\x1b[I\x1b[<35;10;4M\x1b[?62;22c\x1b[12;1R\x1b[?1u\x1b[?2026;2$y\x1b[?997;1n"
    reports += b"\x1b]11;rgb:0/0/0\x1b\\\x1bP>|term 1.0\x1b\\\x1b[48;30;100;600;800t"
    agent.window.type(reports)
    agent.typed(reports)
    agent.host.enter(agent.id)
    assert agent.typed(b"\r") == reports + b"\r"


def test_without_bracketed_paste_one_line_goes_bare_and_more_are_refused(window, home):
    agent = Wrapped(window, home, "\x1b[?25;2004l>")
    with pytest.raises(PaneError, match="each newline as Enter"):
        agent.host.paste(agent.id, "first\nsecond")
    agent.host.paste(agent.id, "/summarize")
    agent.host.enter(agent.id)
    assert agent.typed(b"\r") == b"/summarize\r"


def test_a_stopped_relay_is_refused_at_once_and_types_nothing_later(agent):
    agent.window.process.send_signal(signal.SIGSTOP)
    os.waitpid(agent.window.process.pid, os.WUNTRACED)
    assert agent.host.pane(agent.id).closed_to_keys
    for use in (agent.host.read, agent.host.enter):
        with pytest.raises(PaneError, match=r"suspended|stopped"):
            use(agent.id)
    agent.window.process.send_signal(signal.SIGCONT)
    agent.window.type("fence")
    assert agent.typed(b"fence") == b"fence"


def test_a_bad_or_silent_client_harms_neither_the_agent_nor_the_next_client(agent):
    late = b'{"do": "enter", "presses": 0, "until": 1}\n'
    with socket.socket(socket.AF_UNIX) as silent:
        silent.connect(str(socket_path(agent.window.process.pid)))
        for request in (b"", b"\xff\n", b"[]\n", b'{"do": "paste"}\n', b"[" * 5000 + b"\n", late):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(str(socket_path(agent.window.process.pid)))
                client.sendall(request)
        eventually(lambda: agent.host.pane(agent.id))
    agent.window.type("fence")
    assert agent.typed(b"fence") == b"fence"


def test_a_dead_relays_socket_is_cleared_away_and_no_other_taken_for_it(agent):
    gone = socket_path(2**22 + 1)
    gone.touch()
    assert [pane.id for pane in other_panes()] == [agent.id] and not gone.exists()
    assert [agent.host.pane(id) for id in ("wrap:", "wrap:1", "wrap:" + "9" * 30, agent.id[:-1])] == [
        None
    ] * 4


def test_a_home_too_long_for_a_sockets_path(window, home, monkeypatch):
    long = home / ("someone.with-a-long-name" * 4)
    monkeypatch.setenv("HOME", str(long))
    agent = Wrapped(window, home, variables={"HOME": str(long)})
    agent.host.enter(agent.id)
    assert agent.typed(b"\r") == b"\r"


def test_in_tmux_it_stands_in_for_its_pane(tmux, home, monkeypatch):
    for name in ("HOME", "TMUX", "TMUX_PANE"):
        monkeypatch.setenv(name, tmux.inside[name])
    near, far = (
        tmux.open([PROGRAM, "wrap", "--", "sh", "-c", "echo ready; cat"], nearby) for nearby in (1, 0)
    )
    eventually(lambda: all("ready" in tmux.screen(each) for each in (near, far)))
    ids = [f"wrap:{tmux.ask(each, 'pane_pid')}" for each in (near, far)]
    assert [(pane.id, pane.nearby) for pane in other_panes()] == [(ids[0], True), (ids[1], False)]
    pane = named_pane(far)
    pane.host.focus(pane.id)
    assert (pane.id, tmux.ask("work:", "pane_id")) == (ids[1], far)
    tmux.scroll_up(near)
    assert named_pane(near).closed_to_keys


def test_elsewhere_it_cannot_be_switched_to(agent):
    with pytest.raises(PaneError, match="can't switch"):
        agent.host.focus(agent.id)


def test_it_never_types_into_the_relay_that_it_runs_in(window, home):
    session = shlex.quote(str(FIXTURES / "plain/session.jsonl"))
    line = f"{shlex.quote(PROGRAM)} compact {session} --pane wrap:$(ps -o ppid= $PPID | tr -d ' ')"
    window(PROGRAM, "wrap", "--", "sh", "-c", line).shows("compactwatch's own")


def drawn(*chunks, size=(20, 3)):
    shadow = Shadow()
    shadow.resize(*size)
    for chunk in chunks:
        shadow.feed(chunk)
    return shadow


def test_the_shadow_is_the_same_however_the_output_is_cut():
    output = "\x1b[?1004;2004h\x1b]2;✳ one\x1b\\\x1b_Gi=31\x1b\\\x1b[>4;?m\x1b[<u日本 \x1b[2mhint".encode()
    for cut in range(len(output)):
        shadow = drawn(output[:cut], output[cut:])
        assert (shadow.title, shadow.bracketed_paste) == ("✳ one", True), cut
        assert shadow.screen() == "日本 \x1b[2mhint\x1b[0m\n\n\n"
    assert not drawn(output, b"\x1bc").bracketed_paste


def test_a_combining_mark_takes_no_column():
    text = "e\u0301 ห้ามลบ か\u3099⚠\ufe0f"
    assert plain(drawn(f"{text}\x1b[12G|".encode(), size=(12, 2)).screen()) == f"{text}|\n\n"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("**/screens/*.*")), ids=lambda path: str(path)[-30:])
def test_a_recorded_screen_reads_as_it_does_from_tmux(path: Path):
    text = path.read_text().rstrip("\n")
    copy = Screen(drawn(text.replace("\n", "\r\n").encode(), size=(300, text.count("\n") + 1)).screen())
    assert "\n".join(copy.typed).rstrip() == "\n".join(Screen(text).typed).rstrip()


@pytest.mark.parametrize("size", [(1, 1), (1, 24), (2, 1), (3, 2), (0, 0), (80, 0), (65535, 1), (1, 65535)])
def test_the_shadow_takes_wide_characters_at_any_size(size):
    shadow = drawn("日本 🙂\r\n".encode() * 3, size=size)
    shadow.feed("\x1b[?7l\x1b[5B日本か\u3099".encode())
    assert shadow.screen()
    shadow.resize(20, 3)
    shadow.feed("\x1b[H\x1b[K❯ 日本".encode())
    assert shadow.screen().startswith("❯ 日本\n")


def panic(shadow):
    shadow._terminal = Vt(1, 2, 0)
    shadow.feed("\x1b[?2004h\x1b[?7l\x1b[5B日本".encode())


@pytest.mark.parametrize("clear", [b"\x1b[2J\x1b[H", b"\x1b[H\x1b[J", None])
def test_after_a_fault_the_shadow_is_not_read_until_the_agent_has_drawn_anew(clear):
    shadow = drawn(b"Allow? [y/n]")
    panic(shadow)
    shadow.resize(20, 3)  # as it was
    shadow.feed(b"\r.\r")
    if not clear:
        shadow.resize(21, 3)
    with pytest.raises(PaneError, match="lost track"):
        shadow.screen()
    shadow.feed((clear or b"") + b"> ready")
    assert (shadow.screen(), shadow.bracketed_paste) == ("> ready\n\n\n", True)


def test_a_panic_of_the_emulator_is_not_printed(window):
    faulty = (
        "import sys; from compactwatch import cli; from compactwatch.terminal.relay import shadow;"
        "shadow.Vt = lambda *_, real=shadow.Vt: real(1, 2, 0); shadow.Shadow.resize = lambda *_: None;"
        "cli.main(sys.argv[1:])"
    )
    agent = r"printf '\033[?7l\033[5B日本'; echo complaint >&2; read line"
    opened = window(sys.executable, "-c", faulty, "wrap", "--", "sh", "-c", agent)
    opened.shows("complaint")
    with pytest.raises(PaneError, match="lost track"):
        for_pane(id := f"wrap:{opened.process.pid}").read(id)
    assert "panicked" not in opened.screen()
