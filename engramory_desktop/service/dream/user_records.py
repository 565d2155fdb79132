"""What the user can do with Dream's records, from the window and the command line alike.

Wherever a method takes a `project`, the empty string means the global records and None means every record.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from engramory_desktop.dream.ledger import Ledger, Move, Query
from engramory_desktop.dream.projects import project_id
from engramory_desktop.dream.records import Record


class DreamRecords:
    """Finds and changes records. A change is refused if the record has changed since the caller read it."""

    def __init__(self, ledger: Ledger, project_folders: Callable[[], Iterable[str]]) -> None:
        """`project_folders` lists the folders in which agents have worked."""
        self._ledger, self._storage = ledger, ledger.book
        self._project_folders = project_folders

    def find(self, query: Query) -> list[Record]:
        """Return the matching records, newest first, including those that have expired."""
        return self._ledger.find(query)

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
        """List the projects that have records."""
        return self._storage.projects()

    def possible_projects(self) -> list[str]:
        """List the projects that a new record can be given to: those with records, and those where agents worked."""
        return sorted({*self.projects(), *map(project_id, self._project_folders())} - {""})

    def create(self, project: str, fields: Mapping[str, Any]) -> Record:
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
