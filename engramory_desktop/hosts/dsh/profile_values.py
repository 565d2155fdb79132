"""Works out what a profile's row for the dsh-engramory plugin should hold.

A row has values of its own, which the user wrote. They hold for that profile alone. Where the row has no value, the app
writes its own, so that the plugin and the app agree. It overrules the user's value for two reasons only: to keep the
plugin's audience the same as the app's or the character's, and to stop it from giving a character another store.

Each value that the app writes is recorded with the one that it replaced, so that disconnecting can put that back.
"""

import os
from collections.abc import Mapping
from typing import Any

from engramory_desktop.files.paths import resolve
from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.config_files.changes import ConfigChange
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.kinds import as_full_path, field_of
from engramory_desktop.settings.schema import Settings, is_default, parse
from engramory_desktop.store.projects import STORE_FOLDER

Values = dict[str, Any]  # By the keys of the row. None stands for a key that is absent.
Written = Mapping[str, list[Any]]  # For each key that the app wrote: the user's value, and the app's.

SOCIAL = {"companion": True, "audience": "social"}
_SHARED = ("companion", "audience", "maxLines", "maxBytes")
_KNOWN = (*_SHARED, "indexName", "indexPath", "injectIndex", "registerSkill", "skill", "language")
_DECISIVE = ("indexPath", "companion", "audience")  # A wrong guess at these would give away the wrong memory.


def read_row(path: str, *, strictly: bool = True) -> Values:
    """Read those of the plugin's settings that the app also has, leaving out invalid values.

    Raises UserError if the file cannot be read. With `strictly` it also does if JavaScript decides store or audience.
    """
    from engramory_desktop.hosts.dsh.plugin_row import read_config  # ruamel.yaml is slow to import.

    def read(text: str) -> Values:
        config = read_config(text)
        if strictly and (computed := [key for key in _DECISIVE if hasattr(config.get(key), "tag")]):
            raise ValueError(f"{computed[0]} is not a plain value")
        plain = {key: str(value) if isinstance(value, str) else value for key, value in config.items() if key in _KNOWN}
        return {key: value for key, value in plain.items() if value != "" and not parse({key: value}).complaints}

    return changes.read_with(path, read)


def plan_writing(path: str, values: Values) -> ConfigChange:
    from engramory_desktop.hosts.dsh.plugin_row import with_config

    return changes.plan_editing(path, lambda text: with_config(text, values))


def app_values(settings: Settings) -> Values:
    """Return the app's switches and caps as a row holds them, where a default has no key."""
    values = {key: getattr(settings, field_of(key)) for key in _SHARED}
    return {key: None if is_default(key, value) else value for key, value in values.items()}


def own_part(row: Values, written: Written) -> Values:
    """Return the row as the user left it. A value of the app's that the user has changed since is the user's."""
    replaced = {key: own for key, (own, ours) in written.items() if row.get(key) == ours}
    return {key: value for key, value in (row | replaced).items() if value is not None}


def with_own_values(settings: Settings, own: Values, *, is_characters: bool) -> Settings:
    """Return the settings as they hold in a profile. They cannot take it out of social mode, or move a character."""
    overruled = set(SOCIAL) if settings.social or is_characters else set()
    if is_characters:
        overruled.add("indexPath")
    values = parse(own)
    fields = {field_of(key): getattr(values, field_of(key)) for key in own if key not in overruled}
    if "indexName" in own:
        kept = (one._replace(index_name=one.index_name or settings.index_name) for one in settings.characters)
        fields["characters"] = tuple(kept)
    return settings._replace(**fields) if fields else settings


def wanted_row(own: Values, settings: Settings, character: Character | None, home: str) -> Values:
    """Return all that the row should hold."""
    ours = {key: value for key, value in app_values(settings).items() if value is not None}
    if character is None:
        return ours | own | (SOCIAL if settings.social else {})
    wanted = {key: value for key, value in ours.items() if key not in SOCIAL} | own
    if character.social:
        wanted |= SOCIAL
    elif parse(own).social:
        del wanted["audience"]
    if not is_index_of(character, plugin_index(own, home), settings):
        wanted |= {"injectIndex": False, "registerSkill": False}
    return wanted


def restored_row(row: Values, written: Written) -> Values:
    """Return the row without the app's values. A plugin in social mode stays in it, since that protects the memory."""
    return own_part(row, written) | (SOCIAL if parse(row).social else {})


def differences(before: Values, after: Values) -> Values:
    """Return the keys to set, in order to turn one row into another."""
    return {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}


def plugin_index(own: Values, home: str) -> str | None:
    """Return the index that the plugin uses with these values, or None if that depends on the conversation's folder."""
    values = parse(own)
    if values.index_path:
        return as_full_path(values.index_path)
    return os.path.join(home, STORE_FOLDER, values.index_name)


def is_index_of(character: Character, index: str | None, settings: Settings) -> bool:
    own = os.path.join(character.store, character.index_name or settings.index_name)
    return index is not None and resolve(index) == resolve(own)
