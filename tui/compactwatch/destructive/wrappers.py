"""Programs that run another command: `sudo`, `xargs`, `bash -c`, `ssh`, `docker exec` and their like."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from compactwatch.destructive.files import find_roots
from compactwatch.destructive.rule import PROGRAMS, TABLES, VALUED_OPTIONS
from compactwatch.tools.command import (
    UNKNOWN,
    Command,
    after_options,
    has_flag,
    operands,
    option_values,
    table,
)


@dataclass(frozen=True)
class Inner:
    """A script or a command that another command runs."""

    source: str | Command
    stdin: str = ""
    elsewhere: bool = False  # on another machine, or in a folder that we don't know


_PREFIXES, _PREFIXES_WITH_OPERAND = TABLES["prefixes"], TABLES["prefixes_with_operand"]
_PACKAGE_VERBS = table("add remove rm uninstall unlink prune store cache pm why info")
_SSH_OPTIONS = VALUED_OPTIONS["ssh"]
_TMUX_RUNS = table("send-keys send new-session new new-window split-window")
_ASSIGNMENT = r"[A-Za-z_]\w*="


def unwrap(command: Command) -> list[Inner]:
    """What `command` runs, as far as its text shows."""
    program, args = command.program, command.args
    if program == "command" and args[:1] in (["-v"], ["-V"]):
        return []
    if program == "env" and args[:1] == ["-S"]:
        return [Inner(" ".join(args[1:]))]
    if program in _PREFIXES:
        rest = after_options(args, _PREFIXES[program].split())
        options = args[: len(args) - len(rest)]
        if program == "sudo" and not rest:
            return _script(command.stdin)
        moves = program in ("nsenter", "wsl", "sail") or has_flag(options, "CDRi", "--chdir")
        return _run(command, rest, elsewhere=moves)
    if program in _PREFIXES_WITH_OPERAND:
        rest = after_options(args, _PREFIXES_WITH_OPERAND[program].split())[1:]
        return _run(command, ["sh", *rest] if rest[:1] == ["-c"] else rest, elsewhere=program == "chroot")
    if program in PROGRAMS["dashed"] and "--" in args:
        return _run(command, args[args.index("--") + 1 :], elsewhere=True)
    if re.fullmatch(r"python[\d.]*", program) and args[:1] == ["-m"]:
        return _run(command, args[1:])
    if command.words and re.match(_ASSIGNMENT, command.words[0]):
        return _run(command, command.words)
    reader = _READERS.get(program)
    return reader(command) if reader else []


def _run(outer: Command, words: list[str], *, elsewhere: bool = False) -> list[Inner]:
    assignments = len(list(takewhile(lambda word: re.match(_ASSIGNMENT, word), words)))
    command = Command(words[assignments:], outer.stdin)
    command.piped_from, command.expanded = outer.piped_from, outer.expanded
    return [Inner(command, elsewhere=elsewhere)] if command.words else []


def _script(text: str, stdin: str = "") -> list[Inner]:
    return [Inner(text, stdin)] if text else []


def _remote(*scripts: str, stdin: str = "") -> list[Inner]:
    """Scripts that run on another machine, or in a folder that we don't know."""
    return [Inner(each, stdin, elsewhere=True) for each in scripts if each]


def _shell(command: Command) -> list[Inner]:
    rest = after_options(command.args, ("-o", "-O", "--rcfile"))
    options = command.args[: len(command.args) - len(rest)]
    if has_flag(options, "n", "--noexec"):
        return []
    if has_flag(options, "c", "--command") and rest:
        script, *parameters = rest
        if "$" in script and len(parameters) > 1 and script.strip(' "').removeprefix('exec "') == "$@":
            return _run(command, parameters[1:])
        return _script(script, command.stdin)
    return _script(command.stdin) or _run(command, rest)


def _windows_shell(command: Command) -> list[Inner]:
    for index, arg in enumerate(command.args):
        rest = command.args[index + 1 :]
        if arg.lower() in ("-c", "-command", "/c", "//c", "/k"):
            return _remote(" ".join(rest))
        if arg.lower() in ("-e", "-ec", "-enc", "-encodedcommand") and rest:
            decoded = Command(["base64", "-d"], rest[0]).output()
            return _remote(decoded.replace("\0", ""))  # it is UTF-16
    return _remote(command.stdin)


def _block(command: Command) -> list[Inner]:
    """PowerShell's `ForEach-Object { ... }`."""
    return _remote(" ".join(command.args).partition("{")[2].removesuffix("}"))


def _adb(command: Command) -> list[Inner]:
    verb, *rest = after_options(command.args, ("-s", "-t", "-H", "-P", "-L")) or [""]
    script = " ".join(after_options(rest)) or command.stdin
    return _remote(script) if verb in ("shell", "exec-out") else []


def _option_script(*names: str) -> Callable[[Command], list[Inner]]:
    """For a program that takes a script as the value of an option, or on its input."""
    return lambda command: _remote(*option_values(command.args, *names) or [command.stdin])


def _ssh(command: Command) -> list[Inner]:
    remote = after_options(after_options(command.args, _SSH_OPTIONS)[1:], _SSH_OPTIONS)
    return _remote(" ".join(remote), stdin=command.stdin) if remote else _remote(command.stdin)


def _xargs(command: Command) -> list[Inner]:
    rest = after_options(command.args, VALUED_OPTIONS["xargs"])
    words = list(takewhile(lambda word: not word.startswith(":::"), rest))
    if command.program == "parallel":
        return _script(f"{' '.join(words)} '{UNKNOWN}'" if words else command.stdin)
    if command.stdin and words[-1:] == ["-c"]:
        return _run(command, [*words, command.stdin], elsewhere=True)
    if not words:
        return []
    source = command.piped_from
    is_listing = source and source.program == "find" and not {"-printf", "-exec", "-o"} & set(source.args)
    return _run(command, [*words, *(_found(source) if source and is_listing else [UNKNOWN])])


def _found(find: Command) -> list[str]:
    return find_roots(find.args) or [UNKNOWN]


def _find(command: Command) -> list[Inner]:
    inners = []
    rest = iter(command.args)
    roots = _found(command)
    for arg in rest:
        if arg in ("-exec", "-execdir", "-ok", "-okdir"):
            words = takewhile(lambda word: word not in (";", "+"), rest)
            filled = [each for word in words for each in (roots if word == "{}" else [word])]
            inners += _run(command, filled, elsewhere=arg.endswith("dir"))
    return inners


def _fd(command: Command) -> list[Inner]:
    for index, arg in enumerate(command.args):
        if arg in ("-x", "-X", "--exec", "--exec-batch"):
            return _run(command, [*command.args[index + 1 :], UNKNOWN])
    return []


def _runner(command: Command) -> list[Inner]:
    rest = after_options(command.args, VALUED_OPTIONS["runner"])
    if rest[:1] == ["workspace"]:
        rest = rest[2:]
    if rest[:1] in (["run"], ["exec"], ["dlx"], ["x"], ["run-script"]):
        rest = after_options(rest[1:], VALUED_OPTIONS["runner"])
    elif command.program not in ("yarn", "pnpm", "bun") or not _PACKAGE_VERBS.isdisjoint(rest[:1]):
        return []
    moves = len(command.args) - len(rest) > 1
    return _run(command, [word for word in rest if word != "--"], elsewhere=moves)


def _container(command: Command) -> list[Inner]:
    rest = after_options(command.args, VALUED_OPTIONS["container"])
    if rest[:1] in (["compose"], ["container"]):
        rest = after_options(rest[1:], VALUED_OPTIONS["container"])
    if rest[:1] not in (["exec"], ["run"]):
        return []
    inside = after_options(rest[1:], VALUED_OPTIONS["container"])
    entrypoint = option_values(rest[: len(rest) - len(inside)], "--entrypoint")
    words = [*entrypoint, *inside[1:]]
    if inside and not entrypoint and "/" in inside[0] and rest[0] == "run":
        # An image such as `hashicorp/terraform` runs the program that it is named after.
        image = inside[0].partition(":")[0].removesuffix("-cli")
        return _run(command, words, elsewhere=True) + _run(command, [image, *words], elsewhere=True)
    return _run(command, words, elsewhere=True)


def _kubectl(command: Command) -> list[Inner]:
    args = command.args
    if "--" in args and {"exec", "run", "debug", "rsh"} & set(args):
        return _run(command, args[args.index("--") + 1 :], elsewhere=True)
    if args[:1] in (["exec"], ["rsh"]):
        return _run(command, after_options(args[1:], ("-n", "-c"))[1:], elsewhere=True)
    return []


def _platform(command: Command) -> list[Inner]:
    """`heroku run`, `fly ssh console -C`, `gcloud compute ssh --command`, `vagrant ssh -c`."""
    args = command.args
    if args[:1] == ["run"] and command.program in ("heroku", "railway"):
        return _remote(" ".join(after_options(args[1:], ("-a", "--app", "-r"))))
    if "send-command" in args:
        listed = " ".join(option_values(args, "--parameters")).partition("commands")[2]
        return _remote("\n".join(re.findall(r'[\[,]\s*"([^"]+)"', listed)) or listed[1:])
    if "ssh" not in args and "execute-command" not in args:
        return []
    scripts = option_values(args, "--command", "-C", "-c")
    if "--" in args:
        scripts.append(" ".join(args[args.index("--") + 1 :]))
    return _remote(*scripts)


def _git(command: Command) -> list[Inner]:
    if command.args[:2] == ["submodule", "foreach"]:
        return _remote(" ".join(after_options(command.args[2:])))
    return _option_script("--exec", "-x")(command) if command.args[:1] == ["rebase"] else []


def _tmux(command: Command) -> list[Inner]:
    if _TMUX_RUNS.isdisjoint(command.args[:1]):
        return []
    keys = after_options(command.args[1:], ("-t", "-s", "-n", "-c", "-x", "-y"))
    return _remote(" ".join("\n" if key in ("Enter", "C-m") else key for key in keys))


def _ansible(command: Command) -> list[Inner]:
    return [] if has_flag(command.args, "C", "--check") else _option_script("-a", "--args")(command)


def _awk(command: Command) -> list[Inner]:
    calls = re.findall(r'\bsystem *\( *"([^"]+)"', " ".join(command.args))
    return [Inner(f"{call} '{UNKNOWN}'") for call in calls]


def _trap(command: Command) -> list[Inner]:
    return _script("".join(operands(command.args)[:1]))


_READERS: dict[str, Callable[[Command], list[Inner]]] = {
    **dict.fromkeys(PROGRAMS["shell"], _shell),
    **dict.fromkeys(PROGRAMS["runner"], _runner),
    **dict.fromkeys(PROGRAMS["container"], _container),
    **dict.fromkeys(("pwsh", "powershell", "cmd"), _windows_shell),
    **dict.fromkeys(("su", "runuser", "sg", "script"), _option_script("-c", "--command")),
    **dict.fromkeys(("xargs", "parallel"), _xargs),
    **dict.fromkeys(("fd", "fdfind"), _fd),
    **dict.fromkeys(("kubectl", "oc", "k"), _kubectl),
    **dict.fromkeys(("heroku", "railway", "fly", "flyctl", "gcloud", "vagrant", "aws"), _platform),
    "watch": lambda command: _script(" ".join(after_options(command.args, ("-n", "--interval")))),
    "nix-shell": _option_script("--run", "--command"),
    **dict.fromkeys(("foreach-object", "foreach", "%", "invoke-command"), _block),
    **dict.fromkeys(("eval", "invoke-expression", "iex"), lambda command: _script(" ".join(command.args))),
    "adb": _adb,
    "ansible": _ansible,
    "awk": _awk,
    "find": _find,
    "git": _git,
    "ssh": _ssh,
    "tmux": _tmux,
    "trap": _trap,
}
