"""Adds and edits characters for the window, and says what is wrong with one before it is saved.

Nothing here deletes or moves a note. A renamed character keeps its store, and with it its history and Dream's records.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from engramory_desktop.audience.characters import clashes
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.sessions import Sessions
from engramory_desktop.files.naming import words_of
from engramory_desktop.files.paths import is_device_name, is_within, resolve, shorten
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.projects.places import character_place
from engramory_desktop.service.history.recording import History
from engramory_desktop.settings.characters import Character, can_name_folder, default_store
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.store.creating import create_store
from engramory_desktop.store.model import Place

_CONVERSATIONS_LOOKED_AT = 500


class Claimable(NamedTuple):
    """The profiles and agent presets that exist, from which a character's can be picked."""

    profiles: tuple[str, ...] = ()
    presets: tuple[str, ...] = ()


class Characters:
    """The methods that take `former` mean by it the name under which the character is saved, or None for a new one."""

    def __init__(
        self, folders: AppFolders, settings: SettingsFile, homes: Homes, sessions: Sessions, history: History
    ) -> None:
        self._folders = folders
        self._settings = settings
        self._homes = homes
        self._sessions = sessions
        self._history = history

    def claimable(self) -> Claimable:
        """Return what the hosts' files define, and what recent conversations have run under."""
        profiles, presets = list[str | None](), list[str | None]()
        for host in HOSTS.values():
            profiles += host.profiles(self._homes)
            presets += host.presets(self._homes)
        with contextlib.suppress(*UNUSABLE):
            for record in self._sessions.recent(_CONVERSATIONS_LOOKED_AT):
                profiles.append(record.session.profile)
                presets.append(record.session.preset)
        return Claimable(tuple(dict.fromkeys(filter(None, profiles))), tuple(dict.fromkeys(filter(None, presets))))

    def store_for(self, name: str) -> str:
        """Propose a new character's store: a folder of its name, unless another character has that one."""
        stem = name if can_name_folder(name) else "-".join(words_of(name, also="_"))[:60] or "character"
        taken = {character.store.casefold() for character in self._settings.current().characters}
        stores = (default_store(stem if number == 1 else f"{stem}-{number}") for number in count(1))
        return next(one for one in stores if one.casefold() not in taken and not is_device_name(os.path.basename(one)))

    def obstacles(self, character: Character, former: str | None, places: Sequence[Place]) -> list[Message]:
        """Return why a character cannot be saved as it is. `places` are the stores that are listed."""
        everyone = self._settings.current().characters
        others = [other for other in everyone if other.name != former]
        found = []
        if not character.name:
            found.append(say("A character needs a name."))
        if any(other.name.casefold() == character.name.casefold() for other in others):
            found.append(say("There is already a character named {name}.", name=character.name))
        found += clashes(character, others)
        store = resolve(character.store)
        for other in others:
            if not other.problem and resolve(other.store).casefold() == store.casefold():
                found.append(
                    say("That folder is the store of {other}. Each character needs its own.", other=other.name)
                )
        old_store = next((resolve(one.store) for one in everyone if one.name == former and not one.problem), None)
        paths = [*(place.real for place in places), *(resolve(other.store) for other in others)]
        for path in paths if store != old_store else ():
            if path not in (store, old_store) and (is_within(path, store) or is_within(store, path)):
                text = say("That folder overlaps the store {path}, so their notes would mix.", path=shorten(path))
                return [*found, text]
        return found

    def remarks(self, character: Character, former: str | None, places: Sequence[Place]) -> Iterator[Message]:
        """Yield what the user should know before saving, though it does not stand in the way."""
        old = next((one for one in self._settings.current().characters if one.name == former), None)
        if old and old.social and not character.social:
            yield say("Everyone who writes to this character will get its memory again, guests too.")
        if old and old.store == character.store:
            return
        if old:
            yield say("Its notes so far stay in {path}.", path=shorten(old.store))
        shared = _listed(character, places)
        if shared and shared.kind not in ("folder", "character"):
            yield say(
                "That folder is the store {name}. Agents that use it see this character's notes.", name=shared.label
            )
        elif os.path.isdir(character.store):
            yield say("The folder exists. Any notes in it become this character's memory.")

    def save(self, character: Character, former: str | None, places: Sequence[Place], *, chinese: bool) -> Place:
        """Save a character, and give its store a companion's index if it has none. Raises UserError if that fails."""
        if obstacles := self.obstacles(character, former, places):
            raise UserError(obstacles[0])
        settings = self._settings.current()
        if listed := _listed(character, places):
            is_usual = listed.index_name == settings.index_name
            character = character._replace(index_name=None if is_usual else listed.index_name)
        place = character_place(character, settings)
        create_store(place, self._folders.locks, chinese, companion=True)
        self._settings.replace_character(former, character.name, table_of(character))
        with contextlib.suppress(UserError):  # The character is saved all the same.
            self._history.record(place)
        return place


def table_of(character: Character) -> dict[str, object]:
    """Return a character's keys in the settings file. Those that need not be written are None."""
    is_default = can_name_folder(character.name) and character.store == default_store(character.name)
    return {
        "audience": character.audience,
        "store": None if is_default else shorten(character.store),
        "indexName": character.index_name,
        "profiles": list(character.profiles) or None,
        "presets": list(character.presets) or None,
        "folders": [shorten(folder) for folder in character.folders] or None,
    }


def _listed(character: Character, places: Sequence[Place]) -> Place | None:
    real = resolve(character.store)
    return next((place for place in places if place.real == real), None)
