"""Where Codex compacts, and whether it runs hooks, as its config files and its command line say."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from hashlib import sha256
from os.path import getmtime
from pathlib import Path

from compactwatch.agents.base import HookSettings
from compactwatch.agents.codex.folders import home_of
from compactwatch.agents.disk import json_on_disk, parsed_once, project_folders
from compactwatch.agents.fields import Record, count, first_set, mapping, mappings, nested, string
from compactwatch.agents.options import option_values
from compactwatch.events import Facts

_MANAGED = (Path("/etc/codex/managed_config.toml"), Path("/etc/codex/requirements.toml"))
_USABLE, _COMPACTS_AT = 95, 90  # percent of the model's window; sessions state the usable part
_INSTRUCTION_LIMIT = 32_768


def default_auto_compact_at(limit: int) -> int:
    return limit * _COMPACTS_AT // _USABLE


def auto_compact_at(session: Path, facts: Facts, argv: Sequence[str]) -> int | None:
    """None if the settings leave it at the default."""
    if not facts.limit or not (home := home_of(session)):
        return None
    settings, default = _settings(home, facts.cwd, argv), default_auto_compact_at(facts.limit)
    chosen = count(settings.get("model_auto_compact_token_limit"))
    if settings.get("model_auto_compact_token_limit_scope") == "body_after_prefix":
        point = min((facts.first_size or 0) + (chosen or default), facts.limit)
    else:
        point = chosen and min(chosen, default)
    if 0 < (percent := count(settings.get("model_post_turn_compact_threshold_percent"))) <= 100:
        point = min(point or default, facts.limit * percent // 100)
    return point or None


def instruction_limits(session: Path | None, cwd: str | None) -> set[int]:
    """The sizes in bytes at which AGENTS.md may have been cut: the default, and today's setting."""
    home = session and home_of(session)
    chosen = count(_settings(home, cwd, ()).get("project_doc_max_bytes")) if home else 0
    return {_INSTRUCTION_LIMIT, chosen or _INSTRUCTION_LIMIT}


def for_hooks(home: Path, cwd: str | None, argv: Sequence[str]) -> HookSettings:
    configs = [*layers(home, cwd, argv), *((path, _file(path)) for path in _MANAGED)][::-1]
    is_off = first_set((each for _, each in configs), "features", "hooks") is False
    turned_off = "the setting features.hooks" * (is_off and "hooks" not in option_values(argv, "--enable"))
    turned_off = "--disable hooks" if "hooks" in option_values(argv, "--disable") else turned_off
    files = [path.with_name("hooks.json") for path, _ in configs if path.name == "config.toml"]
    hooks = {path: json_on_disk(path) for path in files}
    config = home / "config.toml"
    is_trusted = "--dangerously-bypass-hook-trust" in argv or all(_trusted(config, each) for each in hooks)
    untrusted = "" if is_trusted else "not trusted: restart Codex and trust them, or use its /hooks"
    return HookSettings(hooks | dict(configs), turned_off, untrusted)


def _trusted(config: Path, path: Path) -> bool:
    """The config holds a digest of each hook that the user has trusted, by the hook's file and place."""
    from compactwatch.config.program import program_of  # `status` needs none of that module

    states = mapping(nested(_file(config), "hooks", "state"))
    for event, groups in mapping(json_on_disk(path).get("hooks")).items():
        name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        for at, group in enumerate(mappings(groups)):
            for place, handler in enumerate(mappings(group.get("hooks"))):
                if not program_of(handler):
                    continue
                keys = (f"{each}:{name}:{at}:{place}" for each in (path, path.parent.resolve() / path.name))
                state = next((mapping(states[key]) for key in keys if key in states), {})
                if not state.get("trusted_hash") or state.get("enabled") is False:
                    return False
                # Another release may digest otherwise, so a mismatch counts only if the hooks are the newer.
                hook = group | {"event_name": name, "hooks": [{"async": False, "timeout": 600} | handler]}
                digest = sha256(json.dumps(hook, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
                if state["trusted_hash"] != f"sha256:{digest}" and getmtime(path) > getmtime(config):
                    return False
    return True


def _settings(home: Path, cwd: str | None, argv: Sequence[str]) -> Record:
    return {key: value for _, layer in layers(home, cwd, argv) for key, value in layer.items()}


def layers(home: Path, cwd: str | None, argv: Sequence[str]) -> Iterator[tuple[Path, Record]]:
    """The user's, then the profile's, a trusted project's and the command line's."""
    yield home / "config.toml", (user := _file(home / "config.toml"))
    for name in option_values(argv, "-p", "--profile")[-1:] or filter(None, [string(user.get("profile"))]):
        path = home / f"{name}.config.toml"
        yield path, mapping(nested(user, "profiles", name)) | _file(path)
    trusted = False
    for folder in project_folders(cwd) if "projects" in user else ():
        level = nested(user, "projects", str(folder), "trust_level")
        if (trusted := level == "trusted" if level else trusted) and folder / ".codex" != home:
            yield folder / ".codex/config.toml", _file(folder / ".codex/config.toml")
    for at, each in enumerate(option_values(argv, "-c", "--config")):
        yield Path(f"-c {at}"), override(each)


def override(option: str) -> Record:
    """`-c key=value` as settings. Every dot divides the key, and a value that is no TOML is a string."""
    key, _, spelled = option.partition("=")
    try:
        value = tomllib.loads(f"value = {spelled}")["value"]
    except tomllib.TOMLDecodeError:
        value = spelled.strip().strip("\"'")
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return mapping(value)


def _file(path: Path) -> Record:
    return parsed_once(path, tomllib.loads) or {}
