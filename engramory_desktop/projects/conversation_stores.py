"""The stores that one conversation uses, each in its role.

A conversation gets every store of its project that its agent may use, and then the global store. A project can have:

- `.engramory-memory` folders, in the directory or above it, and in its other checkouts;
- the memory folder that a host such as Claude Code keeps for each checkout. That host may use it, and so may the agents
  that the user agreed to share it with;
- the store that the app keeps for it, and the stand-ins that it keeps for stores of other machines;
- the stores that Gemini CLI keeps for its folders, which other agents get by a consent of their own.

A new fact about the project goes to the first of the first three that is fit for it.
"""

import os
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import resolve
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import HOSTS, OWN_MEMORIES
from engramory_desktop.projects.agent_stores import stores_of_project
from engramory_desktop.projects.host_stores import HostStore, host_store
from engramory_desktop.projects.places import global_place, pinned_place, place_at, project_places
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.projects.slots import FOLDER, NOTES, Slot, slot_of_kept, subfolder_name
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.git.tracked import is_tracked
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import up_to_git_root

_PATIENCE_SECONDS = 0.5  # For the drive of another checkout.


class ConversationStores(NamedTuple):
    project: tuple[Place, ...] = ()  # For what holds in this project only. All of these exist.
    # For everything else: the global store, or the pinned one that replaces all others. It need not exist yet.
    general: Place | None = None

    def all(self) -> list[Place]:
        """Return the stores in the order in which an agent is given them."""
        return [*self.project, self.general] if self.general else [*self.project]

    def local(self) -> "ConversationStores":
        """Leave out a general store on a network share that this system cannot open."""
        return self._replace(general=None) if self.general and is_unknown_share(self.general.real) else self


class StoreChoice(NamedTuple):
    """Chooses the stores for an agent that works in a directory."""

    settings: Settings
    homes: Homes
    registry: ProjectRegistry
    project: Project | None  # None in the home folder, and wherever else there is no project.
    directory: str | None
    environ: Mapping[str, str]
    host: str | None  # None stands for the user, who may use every store.

    def stores(self) -> ConversationStores:
        """Return every store that the agent is given, and can search, read and update."""
        if self.settings.index_path:
            return ConversationStores(general=pinned_place(self.settings, self.homes, self.directory))
        general, by_folder = global_place(self.settings, self.homes), dict[str, Place]()
        for place in (*self._here(), *self._in_other_checkouts(), *self._kept(), *self._of_other_agent()):
            if place.real != general.real:
                by_folder.setdefault(place.real, place)
        return ConversationStores(tuple(by_folder.values()), general)

    def store_for_new_facts(self) -> Place | None:
        """Return the store for a new fact about the project, or None if there is no project or the index is pinned.

        Call it only to save: it may give the project a store of the app's.
        """
        if self.settings.index_path:
            return None
        if place := self.own_store_for_new_facts():
            return place
        return self.project and self._kept_place(self.registry.store_for_saving(self.project))

    def own_store_for_new_facts(self) -> Place | None:
        """Return the store for a new fact if that is the repository's or a host's. This changes nothing."""
        general = global_place(self.settings, self.homes)
        candidates = chain(
            filter(self._is_private, self._in_repository(self._local_directory())), self.hosts_for_saving()
        )
        return next((place for place in candidates if place.real != general.real), None)

    def _here(self) -> list[Place]:
        directory = self._local_directory()
        return [*self._in_repository(directory), *self._of_hosts(directory, self.environ)] if directory else []

    def _in_other_checkouts(self) -> list[Place]:
        """A host's folder stays behind when a checkout moves, so the paths that the project has left count too."""
        paths = [root for checkout in self.project.checkouts for root in checkout.roots] if self.project else []
        if self.project is None or len(paths) < 2:
            return []
        present = self.project.paths

        def stores_of(path: str) -> list[Place]:
            # A store that git tracks is in this checkout too, and would be given twice.
            own = (
                [place for place in self._in_repository(path) if not is_tracked(place.path)] if path in present else []
            )
            return [*own, *self._of_hosts(path, self.environ, is_elsewhere=True)]

        found = probed(stores_of, paths, _PATIENCE_SECONDS)
        return [place for path in paths for place in found.get(path, ())]

    def _kept(self) -> list[Place]:
        paths = self.registry.store_paths(self.project) if self.project else ()
        return [self._kept_place(path) for path in paths if self._may_use(slot_of_kept(path)) and os.path.isdir(path)]

    def _may_use(self, slot: Slot) -> bool:
        """A stand-in is given to the conversations that would get the store that it stands for."""
        if self.host is None or slot.kind in (NOTES, self.host):
            return True
        if slot.kind == FOLDER:
            chain = up_to_git_root(directory) if (directory := self._local_directory()) else []
            return slot.subfolder in ("", *(subfolder_name(folder, chain[-1]) for folder in chain))
        if slot.kind == PROJECT_MEMORY.name:
            return self.host in self.settings.share_gemini_memory_with
        return slot.kind in OWN_MEMORIES and self.settings.shares_memory_with(self.host)

    def _of_other_agent(self) -> list[Place]:
        """Return the stores that an agent keeps for the project by its own rules, if this agent may use them."""
        is_own = self.host in (None, PROJECT_MEMORY.name)
        if self.project is None or not (is_own or self.host in self.settings.share_gemini_memory_with):
            return []
        stores = stores_of_project(self.project, self.registry.all().values(), self.homes)
        here = self._local_directory()
        return [
            place_at(store, PROJECT_MEMORY.name, self.settings, self.project.name)
            for store, is_shared in stores
            if not is_shared or (is_own and here and store == PROJECT_MEMORY.loaded_in(self.homes, here))
        ]

    def _kept_place(self, path: str) -> Place:
        return place_at(path, "project", self.settings, self.project and self.project.name)

    def _local_directory(self) -> str | None:
        return None if self.directory is None or is_unknown_share(self.directory) else self.directory

    def _in_repository(self, directory: str | None) -> list[Place]:
        return [place for place in project_places(directory, self.settings) if place.usable] if directory else []

    def _is_private(self, place: Place) -> bool:
        """A store that git tracks would carry a new note to everyone who clones it, unless the user listed it."""
        return any(resolve(listed) == place.real for listed in self.settings.stores) or not is_tracked(place.path)

    def _host_stores(self, directory: str, environ: Mapping[str, str]) -> Iterator[tuple[str, HostStore]]:
        """Yield the hosts' stores for a directory that this agent may use, each with its host's name."""
        for name, memory in OWN_MEMORIES.items():
            if self.host in (None, name) or self.settings.shares_memory_with(self.host):
                others = self.registry.all().values() if self.project else ()
                if store := host_store(memory, directory, self.project, others, self.homes, environ):
                    yield name, store

    def _of_hosts(self, directory: str, environ: Mapping[str, str], *, is_elsewhere: bool = False) -> Iterator[Place]:
        for name, store in self._host_stores(directory, environ):
            # The host loads a shared folder anyway, and `shareClaudeMemory` has always given it to every agent.
            gets_shared = not is_elsewhere and (self.host in (None, name) or self.settings.share_claude_memory)
            if (gets_shared or not store.is_shared) and list_folder(store.path):
                yield self._host_place(name, store)

    def hosts_for_saving(self) -> Iterator[Place]:
        """Yield the installed hosts' stores that serve this project alone. They need not exist yet."""
        directory = self._local_directory()
        if not (directory and self.project and os.path.isdir(directory)):
            return
        for name, store in self._host_stores(directory, self.environ):
            is_installed = name == self.host or HOSTS[name].is_installed(self.homes, self.environ)
            if is_installed and not store.is_shared and not self._may_come_to_be_shared(name, store):
                yield self._host_place(name, store)

    def _may_come_to_be_shared(self, name: str, store: HostStore) -> bool:
        """The checks that are too slow, or too strict, to make before every step of a conversation."""
        memory, own = OWN_MEMORIES[name], self.project.paths if self.project else []
        if not store.is_configured:
            return any(memory.is_easily_confused(path) for path in own)
        others = [path for project in self.registry.all().values() for path in project.paths if path not in own]
        found = probed(lambda path: memory.project_store(self.homes, path, {}), others, _PATIENCE_SECONDS)
        return store.path in found.values()

    def _host_place(self, name: str, store: HostStore) -> Place:
        return place_at(store.path, name, self.settings, self.project and self.project.name)
