"""Programs that delete files or wipe disks."""

import re
from itertools import pairwise, takewhile

from compactwatch.destructive.danger import DELETES_FILES, Harm
from compactwatch.destructive.prefilter import deleted_by_patch
from compactwatch.destructive.rule import Rule, on_flag, on_operand, on_verb
from compactwatch.tools.command import Command, has_flag, operands, option_values, table

_EMPTIES = "empties a file, deleting its contents"
_WIPES_DISK = Harm("files", "wipes a disk, deleting its data")
_DELETES_LOGS = Harm("files", "deletes log files")

_DISKS = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/mmcblk", "/dev/disk", "/dev/rdisk")
_DISKS_AND_VOLUMES = (*_DISKS, "/dev/mapper/", "/dev/md", "/dev/loop", "/dev/dm-")
_BLANKS = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

_DATA_FOLDERS = ("/var/lib/", "/etc/", "/srv/", "/data/", "data/")
_NEW_FILE = (
    r"(?i)\.(?:img|iso|raw|bin|qcow2|bak|key|out)$|^/tmp/|swap|(?<![a-z])(?:test|dummy|sample|backup)[^/]*$"
)

_REMOVERS = table("rm grm unlink srm rimraf del del-cli erase trash trash-put remove-item")
_FORMATTERS = table(
    "mkfs mkfs.* mke2fs mkswap mkdosfs newfs blkdiscard lvremove vgremove pvremove format-volume clear-disk"
)
_DISK_VERBS = table("rm mklabel --delete luksformat erase erasedisk erasevolume deletevolume")
_LACKING = "deletes files that the source lacks"


def _remove(command: Command) -> Harm | None:
    paths = operands(command.args)
    return DELETES_FILES._replace(paths=paths) if paths or command.piped_from else None


def _shred(command: Command) -> Harm | None:
    paths = operands(command.args, ("-n", "-s"))
    return Harm("files", "overwrites and deletes files", paths) if paths else None


def _truncate(command: Command) -> Harm | None:
    # A size with a unit, or a relative one upward, is how a disk image is made or grown.
    sizes = option_values(command.args, "-s", "--size")
    if any(size.isdigit() or size.startswith(("0", "-", "<")) for size in sizes):
        return Harm("files", _EMPTIES, operands(command.args, ("-s", "--size")))
    return None


class FindRoot(str):
    """Where `find` starts. If it picks files by name, each matches one of the globs in `names`."""

    names: tuple[str, ...] = ()


def find_roots(args: list[str]) -> list[str]:
    """Where `find` starts; empty when links or a list may lead it anywhere."""
    if {"-L", "-H", "-follow", "-files0-from"} & set(args):
        return []
    roots = [FindRoot(each) for each in takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args)]
    tests = list(takewhile(lambda arg: not arg.startswith(("-delete", "-exec", "-ok", "-print")), args))
    line = " ".join(tests)
    # Only a plain `-name A`, or `( -name A -o -name B )`, is sure to hold for every file.
    outside = re.sub(r"\( -name \S+(?: -or? -name \S+)* \)|(?:!|-not) -path \S+", "", line).split()
    roots = roots or [FindRoot(".")]
    if {"-o", "-or", "!", "-not", "(", ","}.isdisjoint([*outside, *args[len(tests) :]]):
        for root in roots:
            root.names = tuple(name for test, name in pairwise(tests) if test == "-name")
    return list(roots)


def _find(command: Command) -> Harm | None:
    if "-delete" in command.args and "-delete" not in option_values(command.args, "-name", "-iname", "-path"):
        return DELETES_FILES._replace(paths=find_roots(command.args))
    return None


def _dd(command: Command) -> Harm | None:
    settings = dict(arg.partition("=")[::2] for arg in command.args)
    target = settings.get("of", "")
    if target.startswith(_DISKS_AND_VOLUMES):
        return _WIPES_DISK
    blanks = settings.get("if") in _BLANKS and "count" not in settings
    in_place = "notrunc" in settings.get("conv", "")
    if target and not target.startswith("/dev/") and (blanks or in_place or _holds_data(target)):
        return Harm("files", "overwrites a file, deleting its contents", [target])
    return None


def _holds_data(path: str) -> bool:
    """Whether its name is that of a file in use, and not of an image or a filler that `dd` would make."""
    looks_used = re.search(r"\w\.\w", path.rpartition("/")[2]) or path.startswith(_DATA_FOLDERS)
    return bool(looks_used) and not re.search(_NEW_FILE, path)


def _copy(command: Command) -> Harm | None:
    paths = operands(command.args)
    if len(paths) < 2:
        return None
    if command.program == "mv" and paths[-1] == "/dev/null":
        return DELETES_FILES._replace(paths=paths[:-1])
    if paths[0] == "/dev/null":
        return Harm("files", _EMPTIES, paths[1:])
    return _WIPES_DISK if paths[-1].startswith(_DISKS) else None


def _rsync(command: Command) -> Harm | None:
    if has_flag(command.args, "n", "--list-only"):
        return None
    if has_flag(command.args, "", "--remove-source-files"):
        return DELETES_FILES
    if any(arg == "--del" or arg.startswith("--delete") for arg in command.args):
        # Only a last word that follows another operand is surely the destination.
        source, target = ["-", *command.args][-2:]
        is_local = ":" not in target and not source.startswith("-") and not target.startswith("-")
        return Harm("files", _LACKING, [target] if is_local else None)
    return None


def _robocopy(command: Command) -> Harm | None:
    switches = {arg.lower().replace("//", "/") for arg in command.args}  # Git Bash doubles the slash
    return Harm("files", _LACKING) if switches & {"/mir", "/purge"} and "/l" not in switches else None


def _transfer(command: Command) -> Harm | None:
    """A file transfer client, which takes commands of its own."""
    for line in re.split(r"[;\n]|&&", "\n".join([*command.args, command.stdin])):
        verb, *args = line.split() or [""]
        deletes = has_flag(args, "", "-e", "--delete", "--delete-first", "-delete")
        if verb in ("mirror", "synchronize") and deletes:
            return None if has_flag(args, "", "--dry-run", "-preview") else Harm("files", _LACKING)
        if verb in ("rm", "mrm", "delete", "mdelete") and args:
            return DELETES_FILES
    return None


def _format_drive(command: Command) -> Harm | None:
    return _WIPES_DISK if any(re.fullmatch(r"[A-Za-z]:", arg) for arg in command.args) else None


def _wipefs(command: Command) -> Harm | None:
    erases = has_flag(command.args, "ao", "--all", "--offset") and not has_flag(command.args, "n", "--no-act")
    return _WIPES_DISK if erases else None


def _patch(command: Command) -> Harm | None:
    paths = deleted_by_patch("\n".join([command.stdin, *command.args]))
    return DELETES_FILES._replace(paths=paths) if paths else None


def _tee(command: Command) -> Harm | None:
    return _WIPES_DISK if any(arg.startswith(_DISKS) for arg in command.args) else None


def redirection_harm(command: Command) -> Harm | None:
    """A redirection that writes to a disk, or only empties a file."""
    if not command.writes:
        return None
    prints_nothing = (
        command.program in ("", ":", "true")
        or (command.program == "cat" and len(command.args) == 1 and command.args[0] in _BLANKS)
        or (command.program in ("echo", "printf") and not command.output().strip())
    )
    if any(file.startswith(_DISKS) for _, file in command.writes):
        return _WIPES_DISK
    emptied = [file for operator, file in command.writes if operator != ">>" and not file.startswith("/dev/")]
    return Harm("files", _EMPTIES, emptied) if prints_nothing and emptied else None


RULES: dict[str, Rule] = {
    **dict.fromkeys(_REMOVERS, _remove),
    **dict.fromkeys(_FORMATTERS, on_operand(_WIPES_DISK)),
    **dict.fromkeys(("parted", "sfdisk", "cryptsetup", "diskutil"), on_verb(_WIPES_DISK, *_DISK_VERBS)),
    "apply_patch": _patch,
    # POSIX rmdir takes only empty folders; the Windows one takes a tree.
    **dict.fromkeys(("rmdir", "rd"), on_verb(DELETES_FILES, "/s", "-recurse")),
    "shred": _shred,
    "truncate": _truncate,
    "find": _find,
    "dd": _dd,
    "tee": _tee,
    "cp": _copy,
    "mv": _copy,
    "rsync": _rsync,
    "robocopy": _robocopy,
    **dict.fromkeys(("lftp", "sftp", "ftp", "winscp.*", "winscp"), _transfer),
    **dict.fromkeys(("format", "format.com"), _format_drive),
    "clear-content": lambda command: Harm("files", _EMPTIES, operands(command.args)),
    "wipefs": _wipefs,
    "sgdisk": on_flag(_WIPES_DISK, "Zzod", "--zap-all", "--zap", "--clear", "--delete"),
    "tar": on_flag(DELETES_FILES, "", "--remove-files", "--delete"),
    "crontab": on_flag(Harm("system", "deletes the scheduled cron jobs"), "r"),
    "journalctl": on_flag(_DELETES_LOGS, "", "--vacuum-time", "--vacuum-size", "--vacuum-files"),
    **dict.fromkeys(("userdel", "deluser", "groupdel"), lambda _: Harm("system", "deletes a user account")),
}
