"""Which stores there are, going by every source of projects."""

from collections.abc import Callable, Mapping

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import Stamp, is_network, resolve, shorten, stamp
from engramory_desktop.hosts.dsh.home import workspaces
from engramory_desktop.messages import Message, cause, say
from engramory_desktop.settings.folders import AppFolders, host_homes
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.discovery import Finder, Found


class Catalog:
    def __init__(self, folders: AppFolders, environ: Mapping[str, str], on_error: Callable[[], None]) -> None:
        """`on_error` logs the exception in flight."""
        self.homes = host_homes(environ)
        self._finder = Finder(self.homes, on_error)
        self._records = AgentRecords(folders.data)
        self._read_at: Stamp | None = None
        self._seen: list[str] = []
        self._trouble: tuple[Message, ...] = ()

    def find(self, settings: Settings) -> Found:
        if (now := stamp(self._records.database.path)) != self._read_at:
            try:
                self._seen, self._read_at, self._trouble = self._records.projects(), now, ()
            except UNUSABLE as error:
                self._complain(error)
        found = self._finder.find(settings, [*workspaces(self.homes.dsh), *self._seen])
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
