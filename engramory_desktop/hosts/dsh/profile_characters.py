"""Turns a profile whose plugin is in companion mode into a character, and undoes that on disconnecting."""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from engramory_desktop.files.paths import resolve, shorten
from engramory_desktop.hosts.dsh.profile_values import Values, is_index_of, plugin_index
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.schema import Settings, parse

Tables = dict[str, dict[str, Any] | None]  # The keys to set, by the character's name. None removes the character.


def claimant(characters: Sequence[Character], profile: str) -> Character | None:
    return next((character for character in characters if profile in character.profiles), None)


def with_companions(settings: Settings, rows: Mapping[str, Values], home: str) -> Settings:
    """Return the settings with a character for each of these profiles that is a companion's.

    The character keeps the index that the plugin used, and profiles with the same index and audience become the same
    character. Two characters cannot share a store. So any other profile with that store stays a plain profile and goes
    by its own values, as does one whose index depends on the conversation's folder.
    """
    characters = {character.name: character for character in settings.characters}
    # Social ones go first, so that where two profiles share a store, the character is the one that guests reach.
    for profile, row in sorted(rows.items(), key=lambda item: not parse(item[1]).social):
        values, index = parse(row), plugin_index(row, home)
        if owner := claimant(list(characters.values()), profile):
            if values.social:
                characters[owner.name] = owner._replace(audience="social")
            continue
        if not values.companion or index is None:
            continue
        audience = "social" if settings.social else values.audience  # Connecting must not open what is closed now.
        store, index_name = os.path.split(index)
        twin = next((one for one in characters.values() if resolve(one.store) == resolve(store)), None)
        if twin is None:
            name = _free_name(profile, characters)
            own_index_name = None if index_name == settings.index_name else index_name
            characters[name] = Character(name, store, audience, profiles=(profile,), index_name=own_index_name)
        elif twin.audience == audience and is_index_of(twin, index, settings):
            characters[twin.name] = twin._replace(profiles=(*twin.profiles, profile))
    return settings._replace(characters=tuple(characters.values()))


def without_companions(settings: Settings, receipts: Mapping[str, Mapping[str, Any]]) -> Settings:
    """Return the settings without what `with_companions` added for these profiles, going by their receipts.

    A character stays if the user has since given it other conversations or another store.
    """
    characters = {character.name: character for character in settings.characters}
    for profile, receipt in receipts.items():
        character = characters.get(receipt.get("character", ""))
        if character is None or character.problem or profile not in character.profiles:
            continue
        rest = tuple(name for name in character.profiles if name != profile)
        is_as_made = receipt.get("store") == character.store
        if rest or character.folders or character.presets or "store" not in receipt:
            characters[character.name] = character._replace(profiles=rest)
        elif is_as_made:
            del characters[character.name]
    return settings._replace(characters=tuple(characters.values()))


def changed_tables(before: Settings, after: Settings) -> Tables:
    """Return the edits to the settings file that turn one set of characters into another."""
    old = {character.name: _table(character) for character in before.characters}
    tables: Tables = dict.fromkeys(old.keys() - {character.name for character in after.characters})
    for character in after.characters:
        known = old.get(character.name, {})
        if changed := {key: value for key, value in _table(character).items() if known.get(key) != value}:
            tables[character.name] = changed
    return tables


def _table(character: Character) -> dict[str, Any]:
    return {
        "store": shorten(character.store),
        "indexName": character.index_name,
        "audience": "social" if character.social else None,
        "profiles": list(character.profiles) or None,
    }


def _free_name(wanted: str, characters: Mapping[str, Character]) -> str:
    names = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in characters)
