"""Reads the `[characters.NAME]` tables of the settings.

A mistake in most settings gives way to a default. That would be unsafe here: a misspelt `audience` would open a
character's memory to its guests, and a misspelt `folders` would give its conversations the global store. So a character
with any mistake is kept, with as much of its claims as can be made out, and is marked as broken. Its conversations then
get no memory until the mistake is mended.
"""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from engramory_desktop.files.paths import is_device_name
from engramory_desktop.messages import Message, say
from engramory_desktop.settings.folders import MEMORY_FOLDER
from engramory_desktop.settings.kinds import AUDIENCE, FILE_NAME, FULL_PATH, NAMES, PATHS, TABLE, complaint, field_of

_KINDS = {
    "store": FULL_PATH,
    "indexName": FILE_NAME,
    "audience": AUDIENCE,
    "folders": PATHS,
    "profiles": NAMES,
    "presets": NAMES,
}
_NOT_IN_FOLDER_NAMES = '<>:"/\\|?*'  # On Windows. Settings should mean the same on every system.
_LONGEST_NAME = 80


class Character(NamedTuple):
    """A persona with a store, an audience, and the conversations that are its own."""

    name: str
    store: str
    audience: str = "private"
    folders: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()
    presets: tuple[str, ...] = ()
    index_name: str | None = None  # Set only if it differs from that of other stores.
    problem: Message | None = None  # What is wrong with its settings.

    @property
    def social(self) -> bool:
        return self.audience == "social"


def default_store(name: str) -> str:
    return os.path.join(os.path.expanduser("~"), MEMORY_FOLDER, "characters", name)


def can_name_folder(name: str) -> bool:
    """Say whether a character's name can be the name of its store's folder on every system."""
    has_bad_mark = any(mark in _NOT_IN_FOLDER_NAMES or mark < " " for mark in name)
    return 0 < len(name) <= _LONGEST_NAME and name == name.strip(". ") and not (has_bad_mark or is_device_name(name))


def parse_characters(raw: Mapping[str, object], complaints: list[Message]) -> tuple[Character, ...]:
    """Return the characters, and add to `complaints` why any of them is broken."""
    tables = raw.get("characters", {})
    if not isinstance(tables, dict):
        complaints.append(complaint("characters", tables, TABLE))
        return ()
    characters = _without_shared_stores([_parse_character(name, table) for name, table in tables.items()])
    characters += tuple(one for one in _under_misspelt_headings(raw) if one.name not in tables)
    complaints += [
        say("The character {name} gets no memory, because {problem}.", name=one.name, problem=one.problem)
        for one in characters
        if one.problem
    ]
    return characters


def _under_misspelt_headings(raw: Mapping[str, object]) -> Iterator[Character]:
    """Yield a broken character for each table such as `[character.NAME]`, so that it does not go unnoticed."""
    for heading, tables in raw.items():
        if heading != "characters" and heading.lower().removesuffix("s") == "character" and isinstance(tables, dict):
            problem = say("its heading says {heading} in place of characters", heading=heading)
            yield from (_parse_character(name, table)._replace(problem=problem) for name, table in tables.items())


def _parse_character(name: str, table: object) -> Character:
    if not isinstance(table, dict):
        return Character(name, default_store("unnamed"), problem=say("it is not written as a table"))
    values: dict[str, Any] = {}
    problems = []
    for spelt, given in table.items():
        key = _key_meant_by(spelt)
        if key != spelt:
            problems.append(say("it has no setting named {key}", key=spelt))
        if key is None:
            continue
        kind = _KINDS[key]
        items = [kind.read(item) for item in (given if kind.many and isinstance(given, list) else [given])]
        if None in items or kind.many != isinstance(given, list):
            problems.append(say("its {key} should be {expected}", key=key, expected=kind.expected))
        if kind.many:
            values[field_of(key)] = tuple(item for item in items if item is not None)
        elif items[0] is not None:
            values[field_of(key)] = items[0]
        elif key == "audience":
            values["audience"] = "social"  # The safer of the two, since it also closes other conversations to guests.
    if "store" not in values and not can_name_folder(name):
        problems.append(say("its name cannot be a folder's name, so it needs a store"))
    values.setdefault("store", default_store(name if can_name_folder(name) else "unnamed"))
    return Character(name, **values, problem=next(iter(problems), None))


def _key_meant_by(spelt: str) -> str | None:
    """Return the key that a spelling stands for, allowing for letter case and a missing plural."""
    plain = spelt.lower().replace("_", "").removesuffix("s")
    return next((key for key in _KINDS if key.lower().removesuffix("s") == plain), None)


def _without_shared_stores(characters: list[Character]) -> tuple[Character, ...]:
    """Mark as broken each character whose store is an earlier one's, or holds another's.

    With one store, each would become the other. And a store's notes include those in its subfolders.
    """
    folders = {one.name: os.path.normpath(one.store).casefold() for one in characters if not one.problem}
    owners: dict[str, str] = {}
    checked = []
    for character in characters:
        if folder := folders.get(character.name):
            owner = owners.setdefault(folder, character.name)
            inner = next((name for name, other in folders.items() if other.startswith(folder + os.sep)), None)
            if owner != character.name:
                character = character._replace(problem=say("its store is also that of {other}", other=owner))
            elif inner:
                character = character._replace(problem=say("its store holds that of {other}", other=inner))
        checked.append(character)
    return tuple(checked)
