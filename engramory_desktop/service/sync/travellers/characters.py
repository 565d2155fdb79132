"""Lets characters travel: each has a folder with its card and its store.

A folder and a character here first meet by name. From then on the folder goes with the character's store, so that a
change of name can travel. Which conversations a character claims never does. Removing a character removes it on this
machine only, and adding one of its name again picks the folder up.
"""

import re
from collections.abc import Callable, Collection
from itertools import count
from typing import NamedTuple

from engramory_desktop.files.paths import is_device_name
from engramory_desktop.messages import UserError, say
from engramory_desktop.projects.places import character_place
from engramory_desktop.service.characters import table_of
from engramory_desktop.service.sync.pairing import why_it_stays
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.sync import layout
from engramory_desktop.sync.reports import Notice

_KNOWN = "character/"
_CARD, _STORE = "character.json", "notes"
_LONGEST_NAME, _MOST_CHARACTERS = 200, 200


class _Known(NamedTuple):
    """A folder's character as of the last sync."""

    store: str
    name: str  # Here. It differs from `their_name` if that was taken.
    is_social: bool
    their_name: str
    is_social_there: bool


def folder_name(name: str, taken: Collection[str] = ()) -> str:
    """Return a folder's name that recalls this one, and that every system can hold."""
    stem = "-".join(re.findall(r"\w+", name.casefold()))[:60] or "unnamed"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(one for one in names if one not in taken and not is_device_name(one))


class TravellingCharacters:
    def __init__(self, settings: SettingsFile, store_for: Callable[[str], str]) -> None:
        """`store_for` proposes the store of a new character with this name."""
        self._settings, self._store_for = settings, store_for

    def pairs(self, round_: Round) -> list[Pair]:
        folders = round_.tree.subfolders(layout.CHARACTERS)
        round_.tree.jsons(f"{folder}/{_CARD}" for folder in folders)
        known = {folder: _Known(*one) for folder, one in round_.machine.state.starting_with(_KNOWN).items()}
        free = {character.store: character for character in self._settings.current().characters}
        owners = {folder: free.pop(known[folder].store, None) for folder in folders if folder in known}
        pairs = []
        for folder in folders:
            try:
                if character := owners.get(folder) or self._meet(round_, folder, free, is_new=folder not in known):
                    pairs += self._pair(round_, folder, character, known.get(folder) if owners.get(folder) else None)
            except UserError as error:
                message = say("{folder} in the repository is not synced. {why}", folder=folder, why=error.message)
                round_.notices.append(Notice("refused", message))
        taken = {folder.rpartition("/")[2] for folder in folders}
        for character in free.values():
            taken.add(name := folder_name(character.name, taken))
            pairs += self._pair(round_, f"{layout.CHARACTERS}/{name}", character, None)
        return pairs

    def exchange(self, round_: Round) -> None:
        """The cards have been exchanged together with the pairing."""

    def _meet(self, round_: Round, folder: str, free: dict[str, Character], is_new: bool) -> Character | None:
        """Take the folder's namesake out of `free`. If there is none, add a character, unless one was removed."""
        name, is_social = _read_card(round_, folder)
        if namesake := next((one for one in free.values() if one.name.casefold() == name.casefold()), None):
            return free.pop(namesake.store)
        if not is_new:
            return None
        if len(self._settings.current().characters) >= _MOST_CHARACTERS:
            raise UserError(say("There are {count} characters here, which is the limit.", count=_MOST_CHARACTERS))
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        name = next(one for one in names if not self._is_taken(one))
        character = Character(name, self._store_for(name), "social" if is_social else "private")
        self._settings.replace_character(None, name, table_of(character))
        round_.received += 1
        return character

    def _pair(self, round_: Round, folder: str, character: Character, known: _Known | None) -> list[Pair]:
        if character.problem:  # Its store and its audience may not be what the user meant.
            return []
        pair = Pair(f"{folder}/{_STORE}", character_place(character, round_.settings))
        if not (round_.is_left_out(pair) or why_it_stays(pair.place)):
            self._exchange_card(round_, folder, character, known)
            round_.character_stores[folder] = character.store
        return [pair]

    def _exchange_card(self, round_: Round, folder: str, character: Character, known: _Known | None) -> None:
        path, is_sent = f"{folder}/{_CARD}", folder in round_.tree.folder_ids
        theirs = name, is_social = _read_card(round_, folder) if is_sent else (character.name, character.social)
        last = known or _Known(character.store, character.name, False, name, False)
        if is_social and not last.is_social_there and not character.social:
            self._settings.update_character(character.name, {"audience": "social"})
            character = character._replace(audience="social")
            last = last._replace(is_social=True)
        if name != last.their_name and character.name == last.name and not self._is_taken(name, but=character):
            self._settings.replace_character(character.name, name, table_of(character := character._replace(name=name)))
            last = last._replace(name=name)
        ours = (
            name if character.name == last.name else character.name,
            is_social if character.social == last.is_social else character.social,
        )
        now = _Known(character.store, character.name, character.social, *ours)
        if is_sent and (seen := now if ours == theirs else _Known(*last[:3], *theirs)) != known:
            round_.machine.state.put({_KNOWN + folder: seen})
        if ours != theirs or not is_sent:
            fields = {"name": ours[0], "audience": "social" if ours[1] else "private"}
            round_.outgoing[path] = layout.json_file(round_.tree.json(path) | fields)
            round_.once_pushed[_KNOWN + folder] = now
            round_.sent += 1

    def _is_taken(self, name: str, but: Character | None = None) -> bool:
        others = (one for one in self._settings.current().characters if not (but and one.name == but.name))
        return any(one.name.casefold() == name.casefold() for one in others)


def _read_card(round_: Round, folder: str) -> tuple[str, bool]:
    """Return a character's name, and whether it is social. An audience that cannot be understood counts as that."""
    card = round_.tree.json(f"{folder}/{_CARD}")
    name = card.get("name")
    if not (isinstance(name, str) and name.strip() and len(name) <= _LONGEST_NAME and min(name) >= " "):
        raise UserError(say("Its {file} gives no name that a character can have.", file=_CARD))
    return name.encode(errors="replace").decode(), card.get("audience") != "private"
