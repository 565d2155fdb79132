"""Describes a store of each kind as a `Place`: where it is, and how it is measured."""

import os

from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import DEFAULT_HOST, OWN_MEMORIES, own_store_holding
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER, project_stores


def place_at(path: str, kind: Kind, settings: Settings, name: str | None = None, real: str | None = None) -> Place:
    """Describe the store in a folder. One that a host keeps has that host's index name and cap."""
    own = OWN_MEMORIES.get(kind)
    index_name, cap = (own.index_name, cap_for(settings, own.cap)) if own else (settings.index_name, cap_for(settings))
    return Place(path, real or resolve(path), kind, name or _name_of(path), index_name, cap)


def global_path(settings: Settings, homes: Homes) -> str:
    return settings.global_store or os.path.join(homes.of(DEFAULT_HOST), STORE_FOLDER)


def global_place(settings: Settings, homes: Homes) -> Place:
    return place_at(global_path(settings, homes), "global", settings, "Global")


def character_place(character: Character, settings: Settings) -> Place:
    return place_at(character.store, "character", settings.for_character(character), character.name)


def folder_place(path: str, settings: Settings, homes: Homes) -> Place:
    """A folder that the user named. If a host loads it by itself, it is measured that host's way."""
    place = place_at(path, "folder", settings)
    return _with_hosts_cap(place, settings, homes)


def pinned_index(settings: Settings, cwd: str | None) -> str | None:
    """None without a pin, and for a relative one outside a conversation."""
    pin = settings.index_path
    if pin is None or os.path.isabs(pin) or is_network(pin):
        return pin
    return os.path.join(cwd, pin) if cwd else None


def pinned_place(settings: Settings, homes: Homes, cwd: str | None) -> Place | None:
    index = pinned_index(settings, cwd)
    if index is None:
        return None
    folder, name = os.path.split(index)
    path = resolve(folder) if ".." in folder else os.path.normpath(folder)
    return _with_hosts_cap(place_at(path, "pinned", settings)._replace(index_name=name), settings, homes)


def project_places(cwd: str, settings: Settings) -> list[Place]:
    """Return the `.engramory-memory` stores for a directory, nearest first."""
    return [
        place_at(store.path, "project", settings, real=store.real)._replace(usable=store.usable)
        for store in project_stores(cwd, settings)
    ]


def _with_hosts_cap(place: Place, settings: Settings, homes: Homes) -> Place:
    holder = own_store_holding(place.path, place.real, homes, None, {})
    if holder is None or holder[1] not in (place.path, place.real):
        return place
    return place._replace(cap=cap_for(settings, OWN_MEMORIES[holder[0].name].cap))


def _name_of(path: str) -> str:
    parent, name = os.path.split(path)
    return (os.path.basename(parent) if name == STORE_FOLDER else name) or path
