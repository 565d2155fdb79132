"""Works out which project each listed store belongs to.

The global store, a subagent's store and a folder that several projects share belong to no project.
"""

import os
from collections import defaultdict
from collections.abc import Sequence

from engramory_desktop.db.projects import Project
from engramory_desktop.files.probing import probed
from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.agent_stores import project_of_store
from engramory_desktop.projects.checkouts import checkout_at
from engramory_desktop.projects.host_stores import host_store
from engramory_desktop.projects.kept_stores import kept_stores_folder
from engramory_desktop.store.model import Place, ProjectTag
from engramory_desktop.store.projects import STORE_FOLDER

_PATIENCE_SECONDS = 1


def with_projects(places: Sequence[Place], projects: Sequence[Project], homes: Homes) -> tuple[Place, ...]:
    """Return the places, each tagged with its project if it has one. A project's own stores take its current name."""
    if not projects:
        return tuple(places)
    owners, by_path = _Owners(projects, homes), {place.path: place for place in places}
    found = probed(lambda key: owners.of(by_path[key.removeprefix("owner ")]), _keys(places), _PATIENCE_SECONDS)
    return tuple(_tagged(place, found.get(f"owner {place.path}")) for place in places)


def _keys(places: Sequence[Place]) -> list[str]:
    kinds = "project", PROJECT_MEMORY.name, *OWN_MEMORIES
    return [f"owner {place.path}" for place in places if place.usable and place.kind in kinds]


def _tagged(place: Place, project: Project | None) -> Place:
    if project is None:
        return place
    name = place.name if os.path.basename(place.path) == STORE_FOLDER else project.name
    return place._replace(name=name, project=ProjectTag(project.id, project.name, project.paused, project.is_waiting))


class _Owners:
    def __init__(self, projects: Sequence[Project], homes: Homes) -> None:
        self._projects = projects
        self._homes = homes
        folder = kept_stores_folder(homes.user)
        self._by_kept_store = {os.path.join(folder, store): one for one in projects for store in one.stores}
        self._by_checkout = {path: project for project in projects for path in project.paths}
        self._by_default_store = defaultdict[str, list[Project]](list)
        self._by_root = defaultdict[str, list[Project]](list)
        for project in projects:
            for root in (root for checkout in project.checkouts for root in checkout.roots):
                self._by_root[os.path.normcase(root)].append(project)
                for memory in OWN_MEMORIES.values():
                    self._by_default_store[memory.default_store(homes, root)].append(project)
        self._by_configured_store: dict[str, list[Project]] | None = None

    def of(self, place: Place) -> Project | None:
        if place.kind == PROJECT_MEMORY.name:
            return project_of_store(place.path, self._by_root, self._homes)
        if place.kind not in OWN_MEMORIES:
            return self._by_kept_store.get(place.path) or self._around(os.path.dirname(place.path))
        if users := self._by_default_store.get(place.path):
            return self._only_user(users, place)
        if OWN_MEMORIES[place.kind].store_by_spelling(place.path, self._homes):
            return None
        users_by_setting = {project.id: project for project in self._configured().get(place.path, ())}
        return next(iter(users_by_setting.values())) if len(users_by_setting) == 1 else None

    def _around(self, folder: str) -> Project | None:
        if project := self._by_checkout.get(folder):
            return project
        checkout = checkout_at(folder, self._homes.user)
        return self._by_checkout.get(checkout.path) if checkout else None

    def _only_user(self, users: Sequence[Project], place: Place) -> Project | None:
        """Return the one project whose notes a host's folder holds, or None if they may be those of several."""
        if len({project.id for project in users}) == 1:
            return users[0]
        for project in users:
            for path in project.paths:
                store = host_store(OWN_MEMORIES[place.kind], path, project, self._projects, self._homes, {})
                if store and store.path == place.path and not store.is_shared:
                    return project
        return None

    def _configured(self) -> dict[str, list[Project]]:
        """Return the projects by the folder that their own settings name for a host's memory."""
        if self._by_configured_store is None:
            paths = {f"settings {path}": path for path in self._by_checkout}
            by_store = defaultdict[str, list[Project]](list)
            for key, stores in probed(lambda key: self._named_in(paths[key]), paths, _PATIENCE_SECONDS / 2).items():
                for store in stores:
                    by_store[store].append(self._by_checkout[paths[key]])
            self._by_configured_store = by_store
        return self._by_configured_store

    def _named_in(self, checkout: str) -> list[str]:
        memories = (one for one in OWN_MEMORIES.values() if one.folder_setting(self._homes, checkout, {}) == "project")
        return [memory.project_store(self._homes, checkout, {}) for memory in memories]
