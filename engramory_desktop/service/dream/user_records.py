"""What the user can do with Dream's records, from the window and the command line alike.

Wherever a method takes a `project`, the empty string means the global records and None means every record. A
character's path stands for its records alone.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from engramory_desktop.db.search import Columns, RecordHit
from engramory_desktop.dream.ledger import Move, Query
from engramory_desktop.dream.projects import character_name, character_path, is_character, project_path
from engramory_desktop.dream.records import Record, with_path
from engramory_desktop.dream.searching import records_matching
from engramory_desktop.messages import UserError, say
from engramory_desktop.service.dream.runs import DreamRuns


class DreamRecords:
    """Finds and changes records. A change is refused if the record has changed since the caller read it."""

    def __init__(self, runs: DreamRuns, project_folders: Callable[[], Iterable[str]]) -> None:
        """`project_folders` lists the folders in which agents have worked."""
        self._ledger, self._storage, self._projects = runs.ledger, runs.storage, runs.projects
        self._project_folders, self._settings = project_folders, runs.settings

    def project_in(self, folder: str) -> str:
        """Return the `project` to pass to the other methods for a folder that the user named."""
        path = project_path(folder)
        self._projects.enter_as_user(path)
        self._projects.adopt_all()
        return path

    def character_named(self, name: str) -> str:
        """Return the `project` to pass to the other methods for a character. Raises `UserError` if there is none."""
        characters = self._settings.current().characters
        named = [one for one in characters if one.name == name]
        named = named or [one for one in characters if one.name.casefold() == name.casefold()]
        if not named:
            raise UserError(say("There is no character named {name}.", name=name))
        return character_path(named[0].store)

    def name_of_character(self, project: str) -> str | None:
        """Return the name of the character that a `project` stands for, or None if it stands for none."""
        return character_name(project, self._settings.current().characters) if is_character(project) else None

    def has_records(self, project: str) -> bool:
        return bool(self._storage.select(self._storage.own(project), limit=1))

    def find(self, query: Query, *, one_path_each: bool = False) -> list[Record]:
        """Return the matching records, newest first, including those that have expired.

        With `one_path_each`, a record shows the path by which `projects` lists its project, whichever clone it is from.
        """
        self._projects.adopt_all()
        shown_path = self._projects.shown_paths(None if one_path_each else query.project, one_each=one_path_each)
        return [with_path(record, shown_path) for record in self._ledger.find(query)]

    def matching(self, query: str, limit: int) -> list[tuple[RecordHit, Columns]]:
        """Find the active records of all projects and characters for the search."""
        return records_matching(self._storage, None, query, limit)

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
        """List all characters, and the projects that have records. Each project is there once, by its present path."""
        characters = (character_path(one.store) for one in self._settings.current().characters)
        return sorted({*map(self._projects.shown_paths(one_each=True), self._storage.projects()), *characters})

    def possible_projects(self) -> list[str]:
        """List what a new record can be given to: all that `projects` lists, and the projects where agents worked."""
        paths = {*self.projects(), *map(project_path, self._project_folders())} - {""}
        return sorted({*map(self._projects.shown_paths(one_each=True), paths)})

    def create(self, project: str, fields: Mapping[str, Any]) -> Record:
        self._projects.enter_as_user(project)
        return self._ledger.create(project, fields)

    def update(self, record: Record, fields: Mapping[str, Any]) -> Record:
        """Change some fields of a record. A value of None removes its field."""
        return self._ledger.update(record["id"], fields, record["revision"])

    def move(self, record: Record, move: Move) -> Record:
        """Accept, reject, revoke or restore a record, or promote it to every project."""
        return self._ledger.move(move, record["id"], record["revision"])

    def remove(self, records: Sequence[Record]) -> None:
        """Remove the records, and overwrite the space that they took in the database."""
        for record in records:
            self._ledger.remove(record["id"], record["revision"])
        if records:
            self._storage.purge()
