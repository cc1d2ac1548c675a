"""Command-line tools that take a verb: containers, clusters, clouds, and programs we've never heard of."""

import re
from itertools import takewhile

from compactwatch.destructive import verbs
from compactwatch.destructive.danger import DELETES_FILES, Harm
from compactwatch.destructive.databases import statements_harm
from compactwatch.destructive.prefilter import name_words
from compactwatch.destructive.rule import PROGRAMS, VALUED_OPTIONS, Rule
from compactwatch.destructive.web import request_harm
from compactwatch.tools.command import (
    Command,
    after_options,
    has_flag,
    is_option,
    operands,
    option_values,
    table,
)

_CLUSTER = Harm("cluster", "deletes cluster resources")
DELETES_CLOUD = Harm("cloud", "deletes cloud resources or their data")
_MIRRORS = Harm("cloud", "deletes stored files that the source lacks")
_INFRASTRUCTURE = Harm("cloud", "destroys infrastructure, deleting its resources")
_OTHER = Harm("other", "deletes or destroys something, going by its name")

REMOTE_TOOLS = PROGRAMS["cluster"] | PROGRAMS["cloud"] | PROGRAMS["container"]  # what they create is no file
_VALUED = VALUED_OPTIONS["service"]
_HARMLESS_VERBS = table(
    "apply deploy run exec cp copy up push pull edit comment label annotate config auth wait top"
)
_ENDS_THE_SEARCH = (
    verbs.READS | verbs.BUILDS | verbs.TRIVIA | _HARMLESS_VERBS | table("cache plugin plugins extension")
)
_CONTAINER_NOUNS = table("""
    compose container image volume network system builder buildx stack service secret pod machine node config
""")
_MIRROR_FLAGS = table(
    "--delete --delete-removed --remove --delete-unmatched-destination-objects --delete-destination"
)
_TAKES_SQL = table(
    "query execute psql pg:psql shell sql execute-sql execute-statement start-query-execution connect"
)
_DESTROYING_FLAG = (
    r"--(?:(?:delete|destroy|drop|purge|wipe|erase)(?:-all|-files|-data|-db)?|remove-data|factory-reset)"
)
_OWN_VERBS = table("rb rmr deletefile forget pg:reset redis:reset")  # these destroy, in one tool or another
_RESOURCE_NOUNS = table("logs log history query search docs")  # `aws logs delete-log-group`


def _verb_destroys(args: list[str], reach: int = 5) -> bool:
    """Whether the first word that is a verb at all destroys. The words after it are names."""
    own = operands(list(takewhile("--".__ne__, args)), _VALUED)
    words = [word for word in own if re.fullmatch(r"[a-z0-9_:-]+", word)]
    for index, word in enumerate(words[:reach]):
        if verbs.name_destroys(word) or word in _OWN_VERBS:
            return True
        if word in verbs.EMPTIES and not verbs.STORES.isdisjoint(words[:index]):
            return True
        if word in _RESOURCE_NOUNS or word == "run":
            continue
        reads_or_builds = not (verbs.READS | verbs.BUILDS).isdisjoint(name_words(word)[:1])
        if reads_or_builds or word in _HARMLESS_VERBS or word in verbs.TRIVIA:
            return False
    return False


def _container(command: Command) -> Harm | None:
    rest = after_options(command.args, VALUED_OPTIONS["container"])
    noun = rest[0] if rest else ""
    if noun in _CONTAINER_NOUNS:
        rest = after_options(rest[1:], VALUED_OPTIONS["container"])
    verb = rest[0] if rest else ""
    if verb == "down" and (has_flag(rest, "v", "--volumes", "--rmi") or noun == "stack"):
        return Harm("container", "removes containers and deletes their volumes or images")
    if verb == "up" and has_flag(rest, "V", "--renew-anon-volumes"):
        return Harm("container", "replaces volumes, deleting their data")
    if verb in ("rm", "rmi", "remove", "prune", "reset"):
        has_data = noun == "volume" or "--volumes" in rest
        lost = "volumes and their data" if has_data else "containers, images or their resources"
        return Harm("container", f"deletes {lost}")
    return None


def _cluster(command: Command) -> Harm | None:
    args = command.args
    words = operands(args, _VALUED)
    is_harmless = words[:1] in (["logs"], ["history"], ["diff"], ["run"], ["repo"], ["plugin"])
    if is_harmless and command.program != "argocd":
        return None
    # Each of these deletes a resource that it can't change, and creates it anew.
    updates = words[:1] in (["replace"], ["apply"], ["upgrade"], ["rollback"]) or words[:2] == ["app", "sync"]
    replaces = updates and has_flag(args, "", "--force", "--force-replace")
    prunes = words[:1] == ["drain"] or has_flag(args, "", "--prune", "-purge")
    return _CLUSTER if replaces or prunes or _verb_destroys(args, 3) else None


def _cloud(command: Command) -> Harm | None:
    args, program = command.args, command.program
    words = operands(args, _VALUED)
    if words[:1] in (["api"], ["rest"]):
        return request_harm(command)
    if has_flag(args, "", "--preview-only", "--generate-cli-skeleton") or words[-1:] == ["help"]:
        return None
    if words[:1] in (["extension"], ["alias"], ["components"], ["plugin"], ["plugins"]):
        return None
    if program in ("rclone", "gsutil") and has_flag(args, "n"):
        return None
    if words[:3] == ["storage", "blob", "sync"]:  # it deletes unless told not to
        return None if option_values(args, "--delete-destination") == ["false"] else _MIRRORS
    if "sync" in words[:3] and has_flag(args, "", *_MIRROR_FLAGS):
        return _MIRRORS
    if "stop" in words[:1] and has_flag(args, "", "--no-backup"):
        return Harm("database", "stops a database and deletes its data volumes")
    if "sync" in words[:2] or "rsync" in words[:2] or "mirror" in words[:1]:
        mirrors = program == "rclone" or has_flag(args, "d", *_MIRROR_FLAGS)
        return _MIRRORS if mirrors else None
    if _verb_destroys(args) or (words[:1] == ["down"] and program in ("railway", "azd", "pulumi")):
        return DELETES_CLOUD
    is_rehearsal = has_flag(args, "", "--dry_run")
    return statements_harm(command) if _TAKES_SQL & set(words[:4]) and not is_rehearsal else None


def _terraform(command: Command) -> Harm | None:
    words = [word for word in operands(command.args) if word not in ("run-all", "run")]
    replaces = any(arg.lstrip("-").startswith("replace") for arg in command.args if is_option(arg))
    if words[:1] == ["apply"] and (replaces or has_flag(command.args, "", "-destroy", "--destroy")):
        return _INFRASTRUCTURE
    forces_state = words[:2] == ["state", "push"] and has_flag(command.args, "", "-force")
    if forces_state or words[:2] in (["state", "rm"], ["workspace", "delete"]):
        return Harm("cloud", "deletes infrastructure state")
    return _INFRASTRUCTURE if words[:1] in (["destroy"], ["destroy-all"]) else None


def _storage(command: Command) -> Harm | None:
    args = command.args
    if command.program in ("zfs", "borg") and has_flag(args, "n"):
        return None
    reverts = args[:1] in (["rollback"], ["revert"], ["strip"]) or "--remove-all-storage" in args
    cleans = command.program == "hg" and has_flag(args, "C", "--clean")
    if reverts or cleans or {"-rm", "-rmr"} & set(args) or _verb_destroys(args, 3):
        return Harm("system", "deletes stored data, snapshots or virtual machines")
    return None


def _task(command: Command) -> Harm | None:
    """`make db-reset`: the recipe is out of sight, so its name has to do."""
    if has_flag(command.args, "n", "--just-print", "--list", "--show") or command.args[:1] == ["uninstall"]:
        return None
    targets = [word for word in operands(command.args, ("-C", "-f", "--tests")) if "=" not in word]
    return _OTHER if any(map(_task_destroys, targets[:4])) else None


def _task_destroys(name: str) -> bool:
    words = name_words(name)
    if words == ["flyway", "clean"]:
        return True
    is_routine = words[:1] in (["test"], ["tests"], ["lint"], ["docs"], ["build"])
    if not verbs.name_destroys(name) or (is_routine and verbs.STORES.isdisjoint(words[1:2])):
        return False
    tidies = "test" in words[1:] or "spec" in words or "cache" in words
    weak = (
        verbs.DESTROYS.isdisjoint(words) and not verbs.REMOVES.isdisjoint(words) and "teardown" not in words
    )
    return not (tidies or weak) or not verbs.STORES.isdisjoint(words)


def _package_manager(command: Command) -> Harm | None:
    if {"unpublish", "yank"} & set(command.args[:1]) and "--undo" not in command.args:
        return Harm("other", "removes a published package from its registry")
    return None


def _ansible(command: Command) -> Harm | None:
    removes = any("state=absent" in arg for arg in command.args) and "file" in command.args
    return DELETES_FILES if removes and not has_flag(command.args, "C", "--check") else None


def is_passive(program: str) -> bool:
    return program in PROGRAMS["passive"] or not re.fullmatch(r"[\w.:${}-]+", program)


def unknown_program_harm(command: Command) -> Harm | None:
    """Any other program: `wipe-db.sh`, `acmectl volumes delete x`, `kafka-topics --delete`."""
    program, args = command.program, command.args
    if is_passive(program):
        return None
    is_cmdlet = re.fullmatch(r"remove-(?!(?:variable|module)$)[^.]*", program)
    if is_cmdlet or _task_destroys(program) or option_values(args, "--action") == ["delete"]:
        return _OTHER
    if any(re.fullmatch(_DESTROYING_FLAG, arg) for arg in args):
        return _OTHER
    for word in operands(args, _VALUED)[:3]:
        if not re.fullmatch(r"[a-z][a-z:_-]*", word) or word in _ENDS_THE_SEARCH:
            break
        if word in ("remove", "reset", "flush", "prune"):
            return None if verbs.STORES.isdisjoint(args[:3]) else _OTHER
        if word in ("rm", "trash") or _task_destroys(word):
            return _OTHER
    return None


RULES: dict[str, Rule] = {
    **dict.fromkeys((*PROGRAMS["container"], "crictl", "buildah"), _container),
    **dict.fromkeys(PROGRAMS["cluster"], _cluster),
    **dict.fromkeys(PROGRAMS["cloud"], _cloud),
    **dict.fromkeys(PROGRAMS["storage"], _storage),
    **dict.fromkeys(PROGRAMS["task_runner"], _task),
    **dict.fromkeys(PROGRAMS["publisher"], _package_manager),
    **dict.fromkeys(("terraform", "tofu", "terragrunt", "tf"), _terraform),
    "ansible": _ansible,
    "kubeadm": lambda command: _CLUSTER if command.args[:1] == ["reset"] else None,
}
