"""Reads dsh's own files for its workspaces, its profiles and its user's language."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from engramory_desktop.files.reading import MIB, as_text, read_json_object, read_whole
from engramory_desktop.store.listing import list_folder

BUILT_IN_PROFILES = ("desktop", "web", "headless", "sdk", "sdk-minimal", "acp")  # dsh makes each when it is first used.


def workspaces(home: str) -> list[str]:
    table = _at(read_json_object(os.path.join(home, "storages", "workspace.json")), "tables", "workspaces")
    found = (_at(row, "path") for row in (table.values() if isinstance(table, dict) else ()))
    return [
        os.path.normpath(path) for path in found if isinstance(path, str) and os.path.isabs(path) and "\0" not in path
    ]


def profiles(home: str) -> list[str]:
    """List the profiles that exist. The desktop and web profiles come first."""
    folders = list_folder(os.path.join(home, "profiles"))
    names = (entry.name for entry in folders if os.path.isfile(os.path.join(entry.path, "package.json")))
    return sorted(names, key=_interactive_first)


def home_patch(home: str) -> str:
    return os.path.join(home, "cordis.patch.yml")


def plugin_profiles(home: str) -> list[str]:
    """List the profiles that run the dsh-engramory plugin. The desktop and web profiles come first."""
    found = []
    for entry in list_folder(os.path.join(home, "profiles")):
        bundles = _at(read_json_object(os.path.join(entry.path, "package.json")), "dsh", "profile", "bundles")
        if isinstance(bundles, list) and "dsh-engramory" in bundles:
            found.append(entry.name)
    return sorted(found, key=_interactive_first)


def profile_patch(home: str, profile: str) -> str:
    return os.path.join(home, "profiles", profile, "cordis.patch.yml")


def language(home: str) -> str | None:
    return next((found for found in _preferences(home) if isinstance(found, str) and found.strip()), None)


def row_config(home: str, row_id: str) -> dict[str, Any]:
    """Return the config that the user has given one of dsh's rows, for all profiles or else in the first with one."""
    return next(_configs(home, row_id), {})


def _configs(home: str, row_id: str) -> Iterator[dict[str, Any]]:
    profiles = sorted((entry.path for entry in list_folder(os.path.join(home, "profiles"))), key=_interactive_first)
    for folder in (home, *profiles):  # The home's patch is applied last, so it wins.
        rows = _yaml_about(row_id, os.path.join(folder, "cordis.patch.yml"))
        for row in reversed(rows) if isinstance(rows, list) else ():
            if _at(row, "id") == row_id and isinstance(config := _at(row, "config"), dict):
                yield config


def _preferences(home: str) -> Iterator[object]:
    yield from (config.get("preference") for config in _configs(home, "locale"))
    yield _at(_yaml_about("locale", os.path.join(home, "settings.yaml")), "locale", "preference")


def _interactive_first(profile: str) -> tuple[bool, str]:
    return os.path.basename(profile) not in ("desktop", "web"), profile


def _yaml_about(word: str, path: str) -> Any:
    try:
        text = as_text(read_whole(path, MIB))
    except OSError:
        return None
    return _parsed(text) if word in text else None  # The check spares most launches the slow YAML import.


@lru_cache(maxsize=8)
def _parsed(text: str) -> Any:
    from ruamel.yaml.error import YAMLError

    from engramory_desktop.hosts.dsh.patch_text import new_yaml

    try:
        return new_yaml().load(text)
    except (YAMLError, ValueError):
        return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
