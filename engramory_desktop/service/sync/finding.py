"""Lists the stores for sync, which must not miss one just because its project was slow to identify."""

import os

from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.discovery import Found
from engramory_desktop.service.catalog import Catalog
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER


class PatientCatalog:
    """The catalog gives git only a moment, since someone usually waits for it. This one waits for every project."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._searches = {name: memory.search(catalog.homes) for name, memory in OWN_MEMORIES.items()}

    def find(self, settings: Settings) -> Found:
        found = self._catalog.find(settings, every_repository=True)  # Memory may be waiting for one with no store.
        ownerless = (place for place in found.places if place.usable and not (place.project or place.stranded))
        folders = [folder for place in ownerless if (folder := self._folder_served_by(place))]
        checkouts = (checkout for project in found.projects for checkout in project.checkouts)
        folders += (one.path for one in checkouts if one.git_folder and not one.read_at and one.left_at is None)
        changes = [self._catalog.register(folder) for folder in folders]
        return self._catalog.find(settings) if any(changes) else found

    def _folder_served_by(self, place: Place) -> str | None:
        if place.kind in self._searches:
            return self._searches[place.kind].folder_served_by(place.path)
        if place.kind == PROJECT_MEMORY.name:
            return PROJECT_MEMORY.project_folders(self._catalog.homes).get(place.path)
        folder, name = os.path.split(place.path)
        return folder if place.kind == "project" and name == STORE_FOLDER else None
