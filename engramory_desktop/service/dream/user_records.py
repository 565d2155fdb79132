"""What the user can do with Dream's records, from the window and the command line alike.

Wherever a method takes a `project`, the empty string means the global records and None means every record.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from engramory_desktop.dream.ledger import Move, Query
from engramory_desktop.dream.projects import project_path
from engramory_desktop.dream.records import Record, with_path
from engramory_desktop.service.dream.runs import DreamRuns


class DreamRecords:
    """Finds and changes records. A change is refused if the record has changed since the caller read it."""

    def __init__(self, runs: DreamRuns, project_folders: Callable[[], Iterable[str]]) -> None:
        """`project_folders` lists the folders in which agents have worked."""
        self._ledger, self._storage, self._projects = runs.ledger, runs.storage, runs.projects
        self._project_folders = project_folders

    def project_in(self, folder: str) -> str:
        """Return the `project` to pass to the other methods for a folder that the user named."""
        path = project_path(folder)
        self._projects.enter_as_user(path)
        self._projects.adopt_all()
        return path

    def has_records(self, project: str) -> bool:
        return bool(self._storage.select(self._storage.own(project), limit=1))

    def find(self, query: Query, *, one_path_each: bool = False) -> list[Record]:
        """Return the matching records, newest first, including those that have expired.

        With `one_path_each`, a record shows the path by which `projects` lists its project, whichever clone it is from.
        """
        self._projects.adopt_all()
        shown_path = self._projects.shown_paths(None if one_path_each else query.project, one_each=one_path_each)
        return [with_path(record, shown_path) for record in self._ledger.find(query)]

    def as_seen_from(self, project: str | None, record: Record) -> Record:
        """Return the record with the path that someone who works in this checkout should see."""
        return with_path(record, self._projects.shown_paths(project))

    def get(self, record_id: str, project: str | None = None) -> Record:
        """Return one record. Raises `Refusal` if there is none, or if it belongs to another project."""
        return self._storage.get(record_id, project)

    def starting_with(self, prefix: str, limit: int) -> list[Record]:
        """Return records whose id starts with `prefix`."""
        return self._storage.select("id >= ? AND id < ?", prefix, prefix + "z", limit=limit)

    def with_ids(self, record_ids: Iterable[str]) -> list[Record]:
        """Return these records in the order given, leaving out any that no longer exist."""
        return [record for record_id in record_ids for record in self._storage.select("id = ?", record_id)]

    def projects(self) -> list[str]:
        """List the projects that have records, each once and by its present path."""
        return sorted({*map(self._projects.shown_paths(one_each=True), self._storage.projects())})

    def possible_projects(self) -> list[str]:
        """List the projects that a new record can be given to: those with records, and those where agents worked."""
        paths = {*self._storage.projects(), *map(project_path, self._project_folders())} - {""}
        return sorted({*map(self._projects.shown_paths(one_each=True), paths)})

    def create(self, project: str, fields: Mapping[str, Any]) -> Record:
        self._projects.enter_as_user(project)
        return self._ledger.create(project, fields)

    def update(self, record: Record, fields: Mapping[str, Any]) -> Record:
        """Change some fields of a record. A value of None removes its field."""
        return self._ledger.update(record["id"], fields, record["revision"])

    def move(self, record: Record, move: Move) -> Record:
        """Accept, reject or revoke a record, or promote it to every project."""
        return self._ledger.move(move, record["id"], record["revision"])

    def remove(self, records: Sequence[Record]) -> None:
        """Remove the records, and overwrite the space that they took in the database."""
        for record in records:
            self._ledger.remove(record["id"], record["revision"])
        if records:
            self._storage.purge()
