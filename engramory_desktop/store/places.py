"""The stores that a conversation uses, and the `Place` of each kind."""

import os
from collections.abc import Mapping

from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.settings.folders import HostHomes
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store import claude_memory
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER, project_store


def place_at(path: str, kind: Kind, settings: Settings, name: str | None = None, real: str | None = None) -> Place:
    by_claude = kind == "claude-code"
    index_name = claude_memory.INDEX_NAME if by_claude else settings.index_name
    return Place(path, real or resolve(path), kind, name or _name_of(path), index_name, cap_for(settings, by_claude))


def global_path(settings: Settings, homes: HostHomes) -> str:
    return settings.global_store or os.path.join(homes.dsh, STORE_FOLDER)


def global_place(settings: Settings, homes: HostHomes) -> Place:
    return place_at(global_path(settings, homes), "global", settings, "Global")


def folder_place(path: str, settings: Settings, homes: HostHomes) -> Place:
    """A folder that the user named. If Claude Code loads it, it is measured Claude Code's way."""
    place = place_at(path, "folder", settings)
    return _claude_measure_if_own(place, settings, homes)


def pinned_index(settings: Settings, cwd: str | None) -> str | None:
    """None without a pin, and for a relative one outside a conversation."""
    pin = settings.index_path
    if pin is None or os.path.isabs(pin) or is_network(pin):
        return pin
    return os.path.join(cwd, pin) if cwd else None


def pinned_place(settings: Settings, homes: HostHomes, cwd: str | None) -> Place | None:
    index = pinned_index(settings, cwd)
    if index is None:
        return None
    folder, name = os.path.split(index)
    path = resolve(folder) if ".." in folder else os.path.normpath(folder)
    return _claude_measure_if_own(place_at(path, "pinned", settings)._replace(index_name=name), settings, homes)


def project_place(cwd: str, settings: Settings) -> Place | None:
    found = project_store(cwd, settings)
    return found and place_at(found.path, "project", settings, real=found.real)._replace(usable=found.usable)


def conversation_places(
    settings: Settings, homes: HostHomes, cwd: str | None, environ: Mapping[str, str], with_auto_memory: bool
) -> list[Place]:
    """The project's store and then the global one, or the pinned one alone. They need not exist yet."""
    if settings.index_path:
        pinned = pinned_place(settings, homes, cwd)
        return [pinned] if pinned else []
    shared = global_place(settings, homes)
    if cwd is None or is_network(cwd):
        return [shared]
    own = project_place(cwd, settings)
    if own is None or not own.usable:
        if not with_auto_memory:
            return [shared]
        own = place_at(claude_memory.auto_memory(homes.claude, cwd, environ), "claude-code", settings)
    return [shared] if own.real == shared.real else [own, shared]


def _claude_measure_if_own(place: Place, settings: Settings, homes: HostHomes) -> Place:
    own = claude_memory.own_folder_of(place.path, place.real, homes.claude, None, {})
    return place._replace(cap=cap_for(settings, True)) if own in (place.path, place.real) else place


def _name_of(path: str) -> str:
    parent, name = os.path.split(path)
    return (os.path.basename(parent) if name == STORE_FOLDER else name) or path
