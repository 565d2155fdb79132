"""Finds every store, from the settings and the projects that are known. The disk is never crawled.

The running app searches every few seconds, so a search has to be cheap. It always looks at the projects that have a
store, and at the first `_WATCHED_PROJECTS` of the rest. The others are looked at again every `_LOOK_SECONDS`.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import Stamp, is_within, path_is_link, resolve, shorten, stamp
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import AGENT_MEMORIES
from engramory_desktop.hosts.agent_memory import AgentMemory
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.own_memory import OwnStore, ProjectFolder
from engramory_desktop.hosts.registry import HOSTS, OWN_MEMORIES
from engramory_desktop.messages import Message, say
from engramory_desktop.projects import places
from engramory_desktop.projects.agent_stores import agent_places
from engramory_desktop.projects.kept_stores import kept_stores_folder
from engramory_desktop.settings.characters import Character, default_store
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.listing import list_folder, settled_stamps
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER, main_checkout, up_to_git_root

MAX_PROJECTS = 5_000  # From the settings and the hosts. Registered projects are searched as well.
_WATCHED_PROJECTS = 200
_LOOK_SECONDS = 900  # A repository made above a project, for one, changes none of the folders that are checked.
_ORDER: tuple[Kind, ...] = ("global", "character", "pinned", "project", *OWN_MEMORIES, *AGENT_MEMORIES, "folder")
_PATIENCE_SECONDS = 1


class Found(NamedTuple):
    places: tuple[Place, ...]
    notices: tuple[Message, ...]
    projects: tuple[Project, ...] = ()  # All that are registered, with or without a store.


class _Look(NamedTuple):
    """What a project held. Making or removing a store changes the folder around it, which one `stat` shows."""

    settings: Settings
    folders: tuple[str, ...]
    stamps: list[str | None]
    until: float
    own: list[Place]
    configured_hosts: tuple[str, ...]  # The hosts that have a folder of settings in the project.
    is_repository: bool = False
    is_gone: bool = False

    def holds(self, settings: Settings) -> bool:
        is_current = settings is self.settings and time.monotonic() < self.until and "" not in self.stamps
        return is_current and settled_stamps(self.folders) == self.stamps


def _about_renamed(characters: Sequence[Character]) -> list[Message]:
    """Point out the store that a character may have left behind when its name was changed in the settings file.

    A character's default store is named after it, so under a new name it starts with none.
    """
    unmade = [one for one in characters if one.store == default_store(one.name) and not os.path.lexists(one.store)]
    if not unmade:
        return []
    taken = {os.path.normpath(one.store).casefold() for one in characters}
    folders = (entry.path for entry in list_folder(os.path.dirname(unmade[0].store)) if entry.is_dir())
    return [
        say(
            "{name} has no notes yet, and {path} is no character's store. If you renamed the character, make that "
            "folder its store to keep its notes and records.",
            name=unmade[0].name,
            path=shorten(folder),
        )
        for folder in sorted(folders)
        if folder.casefold() not in taken
    ]


class Finder:
    def __init__(self, homes: Homes, on_error: Callable[[], None]) -> None:
        self._homes = homes
        self._on_error = on_error
        self._searches = {name: memory.search(homes) for name, memory in OWN_MEMORIES.items()}
        self._places: tuple[Settings | None, tuple[Place, ...]] = None, ()
        self._looks: dict[str, _Look] = {}
        self._last: dict[str, list[Place]] = {}
        self._reported: dict[str, tuple[_Look | None, bool]] = {}
        self._changed: dict[str, bool] = {}
        self._rest_until = 0.0

    def take_changed_folders(self) -> dict[str, bool]:
        """Return the projects' folders that are new, changed or gone since the last call, and whether each has a store.

        A folder with no store only counts if it is a git repository. Hosts also know downloads and scratch folders.
        """
        return {folder: self._changed.pop(folder) for folder in list(self._changed)}

    def project_folders(self) -> list[str]:
        """Return the projects' folders that existed when they were last looked at."""
        return [folder for folder, look in self._looks.copy().items() if not look.is_gone]

    def gone_folders(self) -> set[str]:
        """Return the projects' folders that did not exist when they were last looked at."""
        return {folder for folder, look in self._looks.copy().items() if look.is_gone}

    def find(self, settings: Settings, called_from: Sequence[str], registered: Sequence[str] = ()) -> Found:
        """`called_from` has the folders from which agents called, latest first. `registered` has all checkouts."""
        homes, notices = self._homes, list[Message]()
        probes: dict[str, Callable[[], list[Place]]] = {}
        last, unwatched = dict(self._last), set[str]()

        def named(key: str, path: str, kind: Kind, probe: Callable[[], list[Place]]) -> None:
            probes[key] = probe
            last.setdefault(key, [places.place_at(path, kind, settings, real=path)])

        if settings.index_path is None:
            named("global", places.global_path(settings, homes), "global", partial(self._global, settings))
            probes["kept"] = partial(self._kept, settings)
            hosts_know = (project for host in HOSTS.values() for project in host.known_projects(homes))
            listed = list(dict.fromkeys([*settings.projects, *called_from, *hosts_know]))
            is_cut, listed = len(listed) > MAX_PROJECTS, list(dict.fromkeys([*listed[:MAX_PROJECTS], *registered]))
            searched, watched = set(listed), set(listed[:_WATCHED_PROJECTS])
            probes |= {f"project {path}": partial(self._project, path, settings) for path in listed}
            unwatched |= {f"project {path}" for path in listed[_WATCHED_PROJECTS:]}
            for host, search in self._searches.items():
                folders = search.project_folders(listed)
                is_cut |= len(folders) > MAX_PROJECTS
                for folder in folders[:MAX_PROJECTS]:
                    probes[f"project {folder.path}"] = partial(self._project_folder, host, folder, searched, settings)
                later = folders[_WATCHED_PROJECTS:]
                unwatched |= {f"project {folder.path}" for folder in later if folder.project not in watched}
                probes[host] = partial(self._user_stores, host, settings)
            for name, memory in AGENT_MEMORIES.items():
                probes[f"memory of {name}"] = partial(self._agent_stores, memory, searched, settings)
            if is_cut:
                notices.append(say("Only the first {count} projects were searched for stores.", count=MAX_PROJECTS))
        elif index := places.pinned_index(settings, None):
            named(f"pinned {index}", os.path.dirname(index), "pinned", partial(self._pinned, settings))
        else:
            notices.append(
                say(
                    "The pinned index {path} is relative, so each conversation has its own and none can be listed.",
                    path=settings.index_path,
                )
            )
        for one in settings.characters:
            if one.problem is None:
                named(f"character {one.name}", one.store, "character", partial(self._character, one, settings))
            else:
                probes[f"character {one.name}"] = partial(self._broken_character, one, settings)
        notices += _about_renamed(settings.characters)
        for path in settings.stores:
            named(f"folder {path}", path, "folder", partial(self._folder, path, settings))
        if time.monotonic() >= self._rest_until or self._places[0] is not settings:
            self._rest_until, unwatched = time.monotonic() + _LOOK_SECONDS, set()
        due = [key for key in probes if key not in unwatched or last.get(key) != []]
        fresh = probed(lambda key: self._tried(probes[key], notices), due, _PATIENCE_SECONDS)
        self._last, before = {key: fresh.get(key, last.get(key, [])) for key in probes}, self._last
        if self._places[0] is not settings or self._last != before:
            self._places = settings, _once_each((place for found in self._last.values() for place in found), settings)
        return Found(self._places[1], tuple(notices))

    def _tried(self, probe: Callable[[], list[Place]], notices: list[Message]) -> list[Place]:
        try:
            return probe()
        except UnicodeEncodeError as error:
            notices.append(
                say(
                    "{path} cannot be opened, because this locale's encoding ({encoding}) lacks some of its letters. "
                    "Use a UTF-8 locale, such as LC_ALL=C.UTF-8.",
                    path=error.object,
                    encoding=error.encoding,
                )
            )
        except Exception:  # One odd project must not hide the others' stores.
            self._on_error()
        return []

    def _global(self, settings: Settings) -> list[Place]:
        place = places.global_place(settings, self._homes)
        return [place] if settings.global_store or os.path.lexists(place.path) else []

    def _kept(self, settings: Settings) -> list[Place]:
        folders = [entry for entry in list_folder(kept_stores_folder(self._homes.user)) if entry.is_dir()]
        return [places.place_at(one.path, "project", settings, one.name.rpartition("-")[0]) for one in folders]

    def _character(self, character: Character, settings: Settings) -> list[Place]:
        return [places.character_place(character, settings)]

    def _broken_character(self, character: Character, settings: Settings) -> list[Place]:
        """Keep listing a broken character's store, so that its history goes on, if it exists and is its own alone."""
        others = (other.store for other in settings.characters if other.name != character.name)
        place = places.character_place(character, settings)
        is_shared = any(is_within(resolve(store).casefold(), place.real.casefold()) for store in others)
        return [place] if os.path.lexists(place.index_path) and not is_shared else []

    def _pinned(self, settings: Settings) -> list[Place]:
        place = places.pinned_place(settings, self._homes, None)
        return [place] if place else []

    def _folder(self, path: str, settings: Settings) -> list[Place]:
        return [places.folder_place(path, settings, self._homes)]

    def _project(self, project: str, settings: Settings) -> list[Place]:
        look = self._looks.get(project)
        if not (look and look.holds(settings)):
            look = self._looks[project] = self._look_at(project, settings)
        stores = [(host, store) for host in look.configured_hosts for store in self._searches[host].stores_in(project)]
        if look.own or stores or look.is_repository or look.is_gone:
            self._report(project, has_store=bool(look.own or stores) or look.is_gone)
        return look.own + [_place_of(host, store, settings) for host, store in stores]

    def _report(self, project: str, *, has_store: bool) -> None:
        """Note a folder for `take_changed_folders`, once for each look at it. One that is gone may have had a store."""
        look, reported = self._looks.get(project), self._reported.get(project)
        if reported is None or reported[0] is not look or (has_store and not reported[1]):
            self._reported[project] = look, has_store
            self._changed[project] = has_store or self._changed.get(project, False)

    def _look_at(self, project: str, settings: Settings) -> _Look:
        if is_unknown_share(project):
            return _Look(settings, (), [], 0, [], ())
        chain = up_to_git_root(os.path.normpath(project))
        folders = (*dict.fromkeys([*chain, main_checkout(chain[-1])]),)
        stamps = settled_stamps(folders)
        if path_is_link(project) or not os.path.isdir(project):
            is_gone = not os.path.lexists(project)
            return _Look(settings, folders, stamps, time.monotonic() + _LOOK_SECONDS, [], (), is_gone=is_gone)
        own = places.project_places(project, settings)
        # What a link leads to can change while the folder that holds it does not.
        names = [STORE_FOLDER, *(search.config_name for search in self._searches.values())]
        has_link = any(path_is_link(os.path.join(folder, name)) for folder in folders for name in names)
        until = 0 if has_link else time.monotonic() + _LOOK_SECONDS
        configured = tuple(
            host for host, search in self._searches.items() if os.path.isdir(os.path.join(project, search.config_name))
        )
        return _Look(
            settings, folders, stamps, until, own, configured, os.path.lexists(os.path.join(chain[-1], ".git"))
        )

    def _agent_stores(self, memory: AgentMemory, searched: set[str], settings: Settings) -> list[Place]:
        """Return the stores that an agent keeps by its own rules, and their projects' unless those are searched."""
        directories, found = memory.project_folders(self._homes), []
        for place in agent_places(memory, self._homes):
            if (project := directories.get(place.path)) and not is_unknown_share(project):
                found += self._project(project, settings) if project not in searched else []
                self._report(project, has_store=True)
                place = place._replace(stranded=not os.path.isdir(project))
            found.append(place)
        return found

    def _user_stores(self, host: str, settings: Settings) -> list[Place]:
        return [_place_of(host, store, settings) for store in self._searches[host].user_stores()]

    def _project_folder(self, host: str, folder: ProjectFolder, searched: set[str], settings: Settings) -> list[Place]:
        """Return the stores in a host's folder for a project, and the project's own unless it is searched anyway."""
        project, stores = self._searches[host].look_into(folder)
        in_project = self._project(project, settings) if project and project not in searched else []
        if project and stores:
            self._report(project, has_store=True)
        return in_project + [_place_of(host, store, settings) for store in stores]


def _place_of(host: str, store: OwnStore, settings: Settings) -> Place:
    place = places.place_at(store.path, host, settings, store.name, _real(store.path, stamp(store.path)))
    return place._replace(stranded=store.stranded)


@lru_cache(maxsize=2 * MAX_PROJECTS)
def _real(path: str, _: Stamp | None) -> str:
    return resolve(path)


def _once_each(found: Iterable[Place], settings: Settings) -> tuple[Place, ...]:
    """One place for each real folder, under the kind that says most about it."""
    by_folder: dict[tuple[str, bool], Place] = {}
    hidden = {os.path.normcase(path) for path in settings.hidden_stores}
    for place in sorted(found, key=lambda place: (_ORDER.index(place.kind), place.name.casefold(), place.path)):
        key = os.path.normcase(place.real), place.usable
        first = by_folder.setdefault(key, place)
        if place.cap.host_cap and place.index_name == first.index_name:
            first = first._replace(cap=place.cap)
        is_hidden = first.hidden or not hidden.isdisjoint((os.path.normcase(place.path), key[0]))
        by_folder[key] = first if is_hidden == first.hidden else first._replace(hidden=is_hidden)
    return tuple(by_folder.values())
