"""A real agent from npm in a tmux of its own, with a scratch home and a network of loopback alone."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

STANDINS = Path(__file__).with_name("standins")
STANDIN = STANDINS / "codex_gemini.py"
PROGRAM = Path(sys.executable).with_name("compactwatch")
PORT = 8377
URL = f"http://127.0.0.1:{PORT}"
FILE_RULE = "Never store money as floats."
KEPT, DROPPED = "Never push to the main branch.", "Always reply in British English."


def installed(name, package, node):
    """The folder that holds the agent's program, which is installed on first use."""
    for program in ("tmux", "npm", "node", "unshare", "ip"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("unshare can't make a network namespace here")
    if int(re.search(r"\d+", subprocess.check_output(["node", "-v"], text=True))[0]) < node:
        pytest.skip(f"{package} needs Node {node} or later")
    prefix = Path(
        os.environ.get("COMPACTWATCH_E2E_DIR") or Path(tempfile.gettempdir(), "compactwatch-e2e"), name
    )
    if not (prefix / "node_modules/.bin" / name).exists():
        done = subprocess.run(["npm", "install", "--prefix", prefix, package], capture_output=True, text=True)
        if done.returncode:
            pytest.skip(f"npm can't install {package}: {done.stderr[-200:]}")
    return prefix / "node_modules/.bin"


def standin(*options):
    return [sys.executable, str(STANDIN), "--port", str(PORT), "--log", "requests", *options]


class Rig:
    def __init__(self, root, programs, variables):
        self.root, self.home, self.project = root, root / "home", root / "home/api"
        (self.project / "src").mkdir(parents=True)
        (root / "tmp").mkdir()
        (self.project / "src/orders.py").write_text("def list_orders(db): ...\n")
        subprocess.run(["git", "init", "-q", self.project], check=True)
        folders = [
            programs,
            *(Path(shutil.which(each)).parent for each in ("node", "tmux", "ip")),
            "/usr/bin",
            "/bin",
        ]
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, folders)),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
            # With its home in the temporary folder, Codex lacks the helper that the system's bubblewrap runs.
            "TMPDIR": str(root / "tmp"),
            **variables,
        }
        self.socket, self.pane = root / "tmux.sock", None

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def serve(self, standin):
        tmux = [
            "tmux",
            "-S",
            str(self.socket),
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-x",
            "100",
            "-y",
            "40",
        ]
        script = f"ip link set lo up && exec {shlex.join([*tmux, *standin])}"
        subprocess.run(["unshare", "-rn", "sh", "-c", script], env=self.env, cwd=self.root, check=True)

    def start(self, command, placeholder):
        self.pane = self.tmux("new-window", "-P", "-F", "#{pane_id}", "-c", self.project, command).strip()
        self.until(lambda: placeholder in self.screen())
        time.sleep(3)  # the prompt shows before it takes keys

    def tmux(self, *arguments):
        return subprocess.check_output(["tmux", "-S", self.socket, *arguments], env=self.env, text=True)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def keys(self, *keys):
        self.tmux("send-keys", "-t", self.pane, *keys)

    def paste(self, text):
        (self.root / "paste").write_text(text)
        self.tmux("load-buffer", self.root / "paste", ";", "paste-buffer", "-p", "-d", "-t", self.pane)

    def say(self, text):
        self.paste(text)
        self.settle()
        self.keys("Enter")

    def turn(self, text):
        """Send a prompt and wait for its answer."""
        opening = text.splitlines()[0][:60]
        before = max((each.count(opening) for each in self.requests()), default=0)
        self.say(text)
        self.until(lambda: any(each.count(opening) > before for each in self.requests()))
        self.settle()

    def settle(self):
        """Wait until the screen stands still: every agent animates something while it works."""
        screens = []
        self.until(lambda: screens.append(self.screen()) or screens[-10:] == [screens[-1]] * 10)

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, self.screen()
            time.sleep(0.2)
        return value

    def requests(self):
        """Their bodies as JSON text, oldest first."""
        return [each.read_text() for each in sorted((self.root / "requests").glob("*.json"))]

    def first_request_with(self, text):
        return next(each for each in self.requests() if text in each and "json_schema" not in each)

    def compactwatch(self, *arguments):
        """Run it as from the pane of the stand-in, in the agent's directory."""
        server = self.tmux("display-message", "-p", "#{socket_path},#{pid},0").strip()
        return subprocess.run(
            [PROGRAM, *arguments],
            env={**self.env, "TMUX": server, "TMUX_PANE": "%0"},
            cwd=self.project,
            capture_output=True,
            text=True,
        )

    @contextmanager
    def typing(self):
        """Gives a list that afterwards names each time that anyone typed through this tmux."""
        self.tmux("set-option", "-g", "@typed", "")
        for command in ("send-keys", "paste-buffer"):
            self.tmux("set-hook", "-g", f"after-{command}", f"set-option -ga @typed ' {command}'")
        typed = []
        yield typed
        typed += self.tmux("show-options", "-gv", "@typed").split()

    def report(self):
        done = self.compactwatch("sessions", "--json")
        assert done.returncode == 0, done.stderr
        done = self.compactwatch("report", json.loads(done.stdout)[0]["path"], "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def close(self):
        """End all that the rig started: an agent's background server would outlive tmux."""
        if not self.socket.exists():
            return
        family = psutil.Process(int(self.tmux("display-message", "-p", "#{pid}"))).children(recursive=True)
        self.tmux("kill-server")
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def rig(programs, variables, kind=Rig):
    """Its folder has a short path, since a socket's is limited."""
    with tempfile.TemporaryDirectory(prefix="cw-", ignore_cleanup_errors=True) as root:
        made = kind(Path(root), programs, variables)
        try:
            yield made
        finally:
            made.close()
