"""Works out which store the STORE argument of a command means.

It may be a store's folder, a project's folder, or the name of a listed store. Any other folder can be looked at, but
is not known to be a store, so no index may be made in it.
"""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.agent_memories import AGENT_MEMORIES
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import OWN_MEMORIES, own_store_holding
from engramory_desktop.messages import UserError, say
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.projects.places import folder_place
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.settings.folders import absolute
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER


class _NoMemoryYet(UserError):
    """Raised for a repository that has no store."""


class StoreArguments:
    def __init__(
        self,
        listed: Sequence[Place],
        settings: Settings,
        homes: Homes,
        registry: ProjectRegistry,
        environ: Mapping[str, str],
        had_index: Callable[[Place], bool],
    ) -> None:
        """`had_index` tells whether history has ever recorded an index in a folder."""
        self._listed = {place.real: place._replace(hidden=False) for place in listed if place.usable}
        self._settings = settings
        self._homes = homes
        self._registry = registry
        self._environ = environ
        self._had_index = had_index

    def resolve(self, argument: str) -> Place:
        """Return the store that is meant, or else the folder as it is, even if it is missing.

        Raises UserError if several stores fit, and for a repository that has no memory.
        """
        path = absolute(argument)
        if os.path.isfile(path):
            around = self._folder(os.path.dirname(path))
            if around.own_format or os.path.basename(path) == self._settings.index_name:
                return around
        folder = self._folder(path)
        if folder.real in self._listed or (folder.own_format and os.path.isdir(folder.real)):
            return folder
        is_repository = os.path.lexists(os.path.join(path, ".git"))
        if os.path.isdir(os.path.join(path, STORE_FOLDER)):
            return _only(argument, self._memory_of(path) or [self._folder(os.path.join(path, STORE_FOLDER))])
        if is_repository and (memory := self._memory_of(path)):
            if os.path.lexists(folder.index_path):  # The repository may be a store itself.
                memory.append(folder._replace(path=folder.index_path))
            return _only(argument, memory)
        if self.is_store(folder):
            return folder
        if named := [place for place in self._listed.values() if place.name.casefold() == argument.casefold()]:
            return _only(argument, named)
        if os.path.isdir(path) and (memory := self._memory_of(path)) and self._stands_for_its_project(path):
            return _only(argument, memory)
        if left_behind := self._left_behind(path, argument):
            return _only(argument, left_behind)
        if is_repository:
            text = say("The project {path} has no memory yet. `engramory init` there makes one.", path=shorten(path))
            raise _NoMemoryYet(text)
        return folder

    def means_a_store(self, argument: str) -> bool:
        """Whether a folder is a store, or stands for one. Raises UserError if several stores fit."""
        try:
            return self.is_store(self.resolve(argument))
        except _NoMemoryYet:
            return False

    def is_store(self, place: Place) -> bool:
        """Whether a folder is known to be a store: it is listed, has or had an index, or lies where stores do."""
        if place.kind != "folder" or place.real in self._listed or os.path.lexists(place.index_path):
            return True
        holder = own_store_holding(place.path, place.real, self._homes, None, {})
        is_hosts_own = holder is not None and holder[1] in (place.path, place.real)
        return is_hosts_own or os.path.basename(place.path) == STORE_FOLDER or self._had_index(place)

    def _folder(self, path: str) -> Place:
        place = folder_place(path, self._settings, self._homes)
        return self._listed.get(place.real, place)

    def _memory_of(self, folder: str) -> list[Place]:
        """List the stores that agents who work in this folder use for it. The global store is not among them."""
        project = None
        with contextlib.suppress(*UNUSABLE):
            project = self._registry.known_project_at(folder)
        stores = StoreChoice(self._settings, self._homes, self._registry, project, folder, self._environ, None).stores()
        own = [place for place in stores.all() if place.kind != "global" and os.path.isdir(place.real)]
        # A store that one agent keeps to itself is only meant if the project has no other.
        own = [place for place in own if place.kind not in AGENT_MEMORIES] or own
        return [self._listed.get(place.real, place) for place in own]

    def _left_behind(self, path: str, argument: str) -> list[Place]:
        """List the stores that go by a folder in which no agent loads them any more. Its name alone is enough."""
        folders, stores = [path], list[str]()
        with contextlib.suppress(*UNUSABLE):
            for project in self._registry.all().values():
                known = [
                    one.path for one in project.checkouts if one.path == path or os.path.basename(one.path) == argument
                ]
                folders += known
                stores += self._registry.store_paths(project) if path in known and not os.path.isdir(path) else ()
        stores += (memory.default_store(self._homes, folder) for memory in OWN_MEMORIES.values() for folder in folders)
        return [place for place in self._listed.values() if place.path in stores]

    def _stands_for_its_project(self, folder: str) -> bool:
        """A folder of markdown below a project's top may be meant as it is, unless the user is working in it."""
        if os.path.samefile(folder, os.curdir) or self._memory_of(folder) != self._memory_of(os.path.dirname(folder)):
            return True
        return not any(entry.name.lower().endswith(".md") for entry in list_folder(folder))


def _only(argument: str, places: Sequence[Place]) -> Place:
    if len(places) > 1:
        paths = ", ".join(shorten(place.path) for place in places)
        raise UserError(say("{name} could mean several stores. Give one of these: {paths}", name=argument, paths=paths))
    return places[0]
