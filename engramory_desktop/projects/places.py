"""Describes a store of each kind as a `Place`: where it is, and how it is measured."""

import os

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import AGENT_MEMORIES, keeper_of, own_format_around
from engramory_desktop.hosts.agent_memory import AgentMemory
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import DEFAULT_HOST, OWN_MEMORIES, own_store_holding
from engramory_desktop.settings.characters import Character, default_store
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import NO_CAP, cap_for
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER, project_stores


def place_at(path: str, kind: Kind, settings: Settings, name: str | None = None, real: str | None = None) -> Place:
    """Describe the store in a folder. One that a host keeps has that host's index name and cap."""
    if kind in AGENT_MEMORIES:
        return agent_place(path, AGENT_MEMORIES[kind], None, name, real)
    own = OWN_MEMORIES.get(kind)
    index_name, cap = (own.index_name, cap_for(settings, own.cap)) if own else (settings.index_name, cap_for(settings))
    return Place(path, real or resolve(path), kind, name or _name_of(path), index_name, cap)


def agent_place(
    path: str, memory: AgentMemory, homes: Homes | None, name: str | None = None, real: str | None = None
) -> Place:
    """Describe a folder of memory that an agent keeps by rules of its own."""
    store = memory.describe(path, homes)
    place = Place(path, real or resolve(path), memory.name, name or store.name, store.index_name, store.cap)
    return place._replace(own_format=store.own_format, only=store.only, only_undo=store.own_format is not None)


def global_path(settings: Settings, homes: Homes) -> str:
    return settings.global_store or os.path.join(homes.of(DEFAULT_HOST), STORE_FOLDER)


def global_place(settings: Settings, homes: Homes) -> Place:
    place = place_at(global_path(settings, homes), "global", settings, "Global")
    return _by_keepers_rules(place, homes) if settings.global_store else place


def character_place(character: Character, settings: Settings) -> Place:
    place = place_at(character.store, "character", settings.for_character(character), character.name)
    return place if character.store == default_store(character.name) else _by_keepers_rules(place, None)


def folder_place(path: str, settings: Settings, homes: Homes) -> Place:
    """A folder that the user named. If a host loads it by itself, it is measured that host's way.

    A folder of an agent's own memory, or a part of one, stands for that whole store.
    """
    if memory := keeper_of(path, homes):
        return agent_place(path, memory, homes)
    if around := own_format_around(path, homes):
        return agent_place(around[1], around[0], homes)
    place = place_at(path, "folder", settings)
    return _with_hosts_cap(place, settings, homes)


def pinned_index(settings: Settings, cwd: str | None) -> str | None:
    """None without a pin, and for a relative one outside a conversation."""
    pin = settings.index_path
    if pin is None or os.path.isabs(pin) or is_unknown_share(pin):
        return pin
    return os.path.join(cwd, pin) if cwd else None


def pinned_place(settings: Settings, homes: Homes, cwd: str | None) -> Place | None:
    index = pinned_index(settings, cwd)
    if index is None:
        return None
    folder, name = os.path.split(index)
    path = resolve(folder) if ".." in folder else os.path.normpath(folder)
    place = _with_hosts_cap(place_at(path, "pinned", settings)._replace(index_name=name), settings, homes)
    return _by_keepers_rules(place, homes)


def project_places(cwd: str, settings: Settings) -> list[Place]:
    """Return the `.engramory-memory` stores for a directory, nearest first."""
    return [
        place_at(store.path, "project", settings, real=store.real)._replace(usable=store.usable)
        for store in project_stores(cwd, settings)
    ]


def _by_keepers_rules(place: Place, homes: Homes | None) -> Place:
    """If a setting points at an agent's own memory, the store keeps its role but is read by that agent's rules."""
    if memory := keeper_of(place.path, homes):
        own = agent_place(place.path, memory, homes, place.name, place.real)
        if own.index_name == place.index_name:
            return own._replace(kind=place.kind)
        if own.own_format:  # Agents are still given the file that the setting names, and no other.
            caps = {own.index_name: own.cap, **dict(own.own_format.caps)}
            cap = caps.pop(place.index_name, NO_CAP)
            own = own._replace(own_format=own.own_format._replace(caps=(*caps.items(),)))
            only = own.only and (*own.only, place.index_name)
            return own._replace(kind=place.kind, index_name=place.index_name, cap=cap, only=only)
    return place


def _with_hosts_cap(place: Place, settings: Settings, homes: Homes) -> Place:
    holder = own_store_holding(place.path, place.real, homes, None, {})
    if holder is None or holder[1] not in (place.path, place.real):
        return place
    return place._replace(cap=cap_for(settings, OWN_MEMORIES[holder[0].name].cap))


def _name_of(path: str) -> str:
    parent, name = os.path.split(path)
    return (os.path.basename(parent) if name == STORE_FOLDER else name) or path
