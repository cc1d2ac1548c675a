"""Time the hook on harmless calls, in CPU time against a bare Python start-up: python benchmarks/hook.py

dense.py times it on a destructive one.
"""

import compileall
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import compactwatch

ROUNDS = 30
GENERATOR = Path(__file__).with_name("speed") / "make_dense_session.py"
SCRIPT = str(Path(sys.executable).with_name("compactwatch"))
PATTERNS = '[guard]\npatterns = ["make deploy"]\nexempt = ["node_modules"]\n'


def cpu(argv: list[str], stdin: bytes, home: Path) -> float:
    """In seconds."""
    environ = {"HOME": str(home), "PATH": os.defpath, "XDG_CONFIG_HOME": str(home)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(argv, input=stdin, env=environ, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def call(command: str, session: Path, event: str = "PreToolUse") -> bytes:
    fields = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps(fields | {"session_id": "a", "transcript_path": str(session), "cwd": "/srv"}).encode()


def harmless(name: str, stdin: bytes, home: Path, agent: str = "claude-code") -> None:
    """The two take turns, so that a busy machine slows both."""
    hook, bare = [SCRIPT, "hook", agent], [sys.executable, "-c", "pass"]
    pairs = [(cpu(hook, stdin, home), cpu(bare, b"", home)) for _ in range(ROUNDS + 1)][1:]
    ours, python = (statistics.median(each) for each in zip(*pairs, strict=True))
    print(f"{name:<40}{ours * 1000:6.0f} ms  {ours / python:5.1f} start-ups of {python * 1000:.0f} ms")


def main(home: Path) -> None:
    compileall.compile_dir(Path(compactwatch.__file__).parent, quiet=1)
    large = home / "dense.jsonl"
    subprocess.run([sys.executable, GENERATOR, "claude-code", "100", large], check=True)
    harmless("harmless", call("git status && pytest -q", large), home)
    harmless("harmless, searching for `rm -rf`", call("grep -rn 'rm -rf' .", large), home)
    harmless("harmless, needs the shell parser", call("docker run --rm app", large), home)
    harmless("Gemini CLI, after a tool", call("ls", large, "AfterTool"), home, "gemini")
    (home / "compactwatch").mkdir()
    (home / "compactwatch/config.toml").write_text(PATTERNS)
    harmless("harmless, with patterns in the config", call("git status && pytest -q", large), home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
