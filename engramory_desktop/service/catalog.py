"""Lists the stores from every source of projects, and registers the projects that it meets on the way."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import Stamp, resolve, shorten, stamp
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.registry import OWN_MEMORIES, host_homes
from engramory_desktop.messages import Message, cause, say
from engramory_desktop.projects.discovery import Finder, Found
from engramory_desktop.projects.owners import with_projects
from engramory_desktop.projects.registry import CALL_SECONDS, PATIENT_SECONDS, ProjectRegistry
from engramory_desktop.projects.strays import Strays
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER


class Catalog:
    """Finds every store, and works out which project each belongs to."""

    def __init__(
        self,
        folders: AppFolders,
        environ: Mapping[str, str],
        on_error: Callable[[], None],
        recorded_stores: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        """`on_error` logs the exception that is being handled. `recorded_stores` gives those that history knows."""
        self._recorded_stores = recorded_stores
        self._had_stores: dict[str, None] | None = None
        self.homes = host_homes(environ)
        self._finder = Finder(self.homes, on_error)
        self._records = AgentRecords(folders.data)
        self._registry = ProjectRegistry(folders.data, self.homes.user)
        self._read_at: Stamp | None = None
        self._called_from: list[str] = []
        self._trouble: tuple[Message, ...] = ()
        self._current: Found | None = None
        self._tagged: tuple[object, tuple[Place, ...]] = None, ()
        self._environ = environ
        self._judged: dict[str, tuple[object, bool]] = {}  # By a store's path: what was judged, and if it is stranded.

    def keep_current(self, settings: Settings) -> Found:
        """Find the stores, and keep the result for `store_folders`. The running app calls this every few seconds."""
        self._current = found = self._with_strays(self._with_projects(self._search(settings)), settings)
        return found

    def store_folders(self, settings: Settings) -> list[str]:
        """Return the folders of all usable stores. In the running app this takes no new search.

        Of a folder that also holds other work, only the paths of the memory are given.
        """
        places = (place for place in (self._current or self._search(settings)).places if place.usable)
        return [os.path.normpath(place.path_of(part)) for place in places for part in place.only or ("",)]

    def find(self, settings: Settings, *, every_repository: bool = False) -> Found:
        """Find the stores for a command. Projects that have a store are registered first, so that each has an id.

        With `every_repository`, so are the repositories that hosts know and that have no store.
        """
        found = self._search(settings)
        if self._current is None:  # The running app registers them in the background.
            changed = self._finder.take_changed_folders()
            folders = [folder for folder, has_store in changed.items() if has_store or every_repository]
            changes = probed(lambda folder: self.register(folder, CALL_SECONDS), folders, 3 * CALL_SECONDS)
            if any(changes.values()):
                found = self._search(settings)
        return self._with_strays(self._with_projects(found), settings)

    def project_folders(self) -> list[str]:
        """Return the folders of all known projects, with or without a store, as of the last search."""
        return self._finder.project_folders()

    def folders_to_register(self) -> list[str]:
        """Return the projects' folders that are new, changed or gone since the last call."""
        return list(self._finder.take_changed_folders())

    def register(self, folder: str, seconds: float = PATIENT_SECONDS) -> bool:
        """Bring the registry up to date with a folder, and say whether that changed anything."""
        with contextlib.suppress(*UNUSABLE):  # `_search` reports a registry that cannot be used.
            if not os.path.isdir(folder):
                return self._registry.follow_rename(folder, seconds)
            before = self._registry.known_project_at(folder)
            return self._registry.project_at(folder, seconds) != before
        return False

    def add_project(self, cwd: str) -> None:
        """Register a project's folder and remember it, so that its store is listed from now on."""
        if is_unknown_share(cwd):
            return
        project = resolve(cwd)
        self.register(project)
        try:
            self._records.add_project(project)
        except UNUSABLE as error:
            self._called_from = [project, *self._called_from]
            self._complain(error)

    def _search(self, settings: Settings) -> Found:
        if (now := stamp(self._records.database.path)) != self._read_at:
            try:
                self._called_from, self._read_at, self._trouble = self._records.projects(), now, ()
            except UNUSABLE as error:
                self._complain(error)
        projects, notices = tuple[Project, ...](), self._trouble
        try:
            projects = tuple(self._registry.all().values())
        except UNUSABLE as error:
            path = shorten(self._registry.database.path)
            notices += (say("The list of projects in {path} cannot be used: {cause}.", path=path, cause=cause(error)),)
        registered = [path for project in projects for path in project.paths]
        found = self._finder.find(settings, self._called_from, [*registered, *self._folders_that_had_stores()])
        return Found(found.places, found.notices + notices, projects)

    def _folders_that_had_stores(self) -> dict[str, None]:
        """Return the folders in which a store was once seen. The registry does not know a project's subfolders."""
        if self._had_stores is None:
            self._had_stores = {}
            with contextlib.suppress(*UNUSABLE):  # Recording reports a history that cannot be used.
                self._had_stores = _folders_around(self._recorded_stores())
        return self._had_stores

    def _with_projects(self, found: Found) -> Found:
        """Tag each store with its project. That is only worked out again when the stores or the projects change."""
        source, places = self._tagged
        if source != (found.places, found.projects):
            places = with_projects(found.places, found.projects, self.homes)
            self._had_stores = self._folders_that_had_stores() | _folders_around(
                place.path for place in places if place.kind == "project"
            )
            self._tagged = (found.places, found.projects), places
        return found._replace(places=places)

    def _with_strays(self, found: Found, settings: Settings) -> Found:
        """Mark the stores that the doctor calls stranded.

        The doctor's check is slow. So it is only made for the stores of projects that have left a folder, and only made
        again when the store's folder, the projects or the missing folders have changed.
        """
        gone, suspects = self._finder.gone_folders(), set[str]()
        for project in found.projects:
            left = [one for one in project.checkouts if one.left_at is not None or one.path in gone]
            roots = [root for checkout in left for root in checkout.roots]
            suspects.update(
                memory.default_store(self.homes, root) for root in roots for memory in OWN_MEMORIES.values()
            )
            if len(left) == len(project.checkouts):
                suspects.update(self._registry.store_paths(project))
        places = {f"stray {one.path}": one for one in found.places if one.path in suspects and not one.stranded}
        if not places:
            return found
        strays = Strays(settings, self.homes, self._registry, self._environ)

        def judge(key: str) -> None:
            place = places[key]
            state = stamp(place.real), found.projects, gone
            if self._judged.get(place.path, (None, False))[0] != state:
                with contextlib.suppress(OSError, *UNUSABLE):
                    stray = strays.check(scanned(place))
                    self._judged[place.path] = state, stray is not None and stray.code == "stranded"

        probed(judge, places, CALL_SECONDS)
        stranded = {one.path for one in places.values() if self._judged.get(one.path, (None, False))[1]}
        marked = (one._replace(stranded=True) if one.path in stranded else one for one in found.places)
        return found._replace(places=tuple(marked))

    def _complain(self, error: Exception) -> None:
        self._trouble = (
            say(
                "Nothing is remembered of agents' calls, because {path} cannot be used: {cause}.",
                path=shorten(self._records.database.path),
                cause=cause(error),
            ),
        )


def _folders_around(stores: Iterable[str]) -> dict[str, None]:
    return dict.fromkeys(os.path.dirname(path) for path in stores if os.path.basename(path) == STORE_FOLDER)
