"""Time the hook against a bare Python start-up: python benchmarks/hook.py [SESSION]

SESSION is the session that the hook is told of; by default, a generated one of 50 MB.
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import compactwatch

ROUNDS = 60
SCRIPT = str(Path(sys.executable).with_name("compactwatch"))
PATTERNS = '[guard]\npatterns = ["make deploy"]\nexempt = ["node_modules"]\n'


def generated(path: Path, megabytes: int) -> Path:
    turn = [{"role": "user", "content": "Go on."}, *[{"role": "assistant", "content": "word " * 400}] * 49]
    with path.open("w") as file:
        print(json.dumps({"role": "user", "content": "Never delete the build folder."}), file=file)
        for number in range(megabytes * 10):
            file.writelines(json.dumps(each) + "\n" for each in turn)
            if number % 8 == 7:
                print(json.dumps({"type": "compaction", "summary": "We went on."}), file=file)
    return path


def seconds(argv: list[str], stdin: bytes, home: Path) -> float:
    environ = {"HOME": str(home), "PATH": os.defpath, "XDG_CONFIG_HOME": str(home)}
    started = time.perf_counter()
    subprocess.run(argv, input=stdin, env=environ, capture_output=True, check=True)
    return time.perf_counter() - started


def compare(name: str, agent: str, payload: dict[str, object], home: Path, rounds: int = ROUNDS) -> None:
    """The two take turns, so that a busy machine slows both."""
    stdin, hook, bare = json.dumps(payload).encode(), [SCRIPT, "hook", agent], [sys.executable, "-c", "pass"]
    pairs = [(seconds(hook, stdin, home), seconds(bare, b"", home)) for _ in range(rounds + 1)][1:]
    ours, python = (statistics.median(each) for each in zip(*pairs, strict=True))
    print(f"{name:<46}{ours * 1000:7.0f} ms  {ours / python:6.1f} start-ups of {python * 1000:.0f} ms")


def main(home: Path) -> None:
    compileall.compile_dir(Path(compactwatch.__file__).parent, quiet=1)
    small = generated(home / "small.jsonl", 1)
    large = Path(sys.argv[1]).absolute() if sys.argv[1:] else generated(home / "large.jsonl", 50)
    size = f"{large.stat().st_size / 1e6:.0f} MB"

    def call(command: str, session: Path = large) -> dict[str, object]:
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        return event | {"session_id": "a", "transcript_path": str(session), "cwd": str(home)}

    compare("harmless, 1 MB session", "claude-code", call("git status && pytest -q", small), home)
    compare(f"harmless, {size} session", "claude-code", call("git status && pytest -q"), home)
    compare("harmless, searching for `rm -rf`", "claude-code", call("grep -rn 'rm -rf' ."), home)
    compare("harmless, needs the shell parser", "claude-code", call("docker run --rm app"), home)
    compare("Gemini CLI, after a tool", "gemini", call("ls") | {"hook_event_name": "AfterTool"}, home)
    compare("destructive, 1 MB session", "claude-code", call("rm -r build", small), home, 5)
    compare(f"destructive, {size} session", "claude-code", call("rm -r build"), home, 3)
    (home / "compactwatch").mkdir()
    (home / "compactwatch/config.toml").write_text(PATTERNS)
    compare("harmless, with patterns in the config", "claude-code", call("git status && pytest -q"), home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
