"""Which stores there are, going by every source of projects."""

from collections.abc import Callable, Mapping

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import Stamp, is_network, resolve, shorten, stamp
from engramory_desktop.hosts.registry import host_homes
from engramory_desktop.messages import Message, cause, say
from engramory_desktop.projects.discovery import Finder, Found
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.settings.schema import Settings


class Catalog:
    def __init__(self, folders: AppFolders, environ: Mapping[str, str], on_error: Callable[[], None]) -> None:
        """`on_error` logs the exception in flight."""
        self.homes = host_homes(environ)
        self._finder = Finder(self.homes, on_error)
        self._records = AgentRecords(folders.data)
        self._read_at: Stamp | None = None
        self._seen: list[str] = []
        self._trouble: tuple[Message, ...] = ()
        self._current: Found | None = None

    def keep_current(self, settings: Settings) -> Found:
        """Find the stores, and keep the result for `store_folders`. The running app calls this every few seconds."""
        self._current = found = self.find(settings)
        return found

    def store_folders(self, settings: Settings) -> list[str]:
        """Return the folders of all usable stores. In the running app this takes no new search."""
        return [place.path for place in (self._current or self.find(settings)).places if place.usable]

    def find(self, settings: Settings) -> Found:
        if (now := stamp(self._records.database.path)) != self._read_at:
            try:
                self._seen, self._read_at, self._trouble = self._records.projects(), now, ()
            except UNUSABLE as error:
                self._complain(error)
        found = self._finder.find(settings, self._seen)
        return found._replace(notices=found.notices + self._trouble)

    def add_project(self, cwd: str) -> None:
        if is_network(cwd):
            return
        project = resolve(cwd)
        try:
            self._records.add_project(project)
        except UNUSABLE as error:
            self._seen = [project, *self._seen]
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        self._trouble = (
            say(
                "Nothing is remembered of agents' calls, because {path} cannot be used: {cause}.",
                path=shorten(self._records.database.path),
                cause=cause(error),
            ),
        )
