"""Reads and writes the records in `dream.db`, and provides the transactions that all of Dream writes in.

Wherever Dream takes a `project`, that is the path of one of the project's checkouts. It stands for all the paths that
the project owns; `dream.owners` explains that. It can also be a character's path, which `dream.projects` spells.
"""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from engramory_desktop.db.database import UNUSABLE, blob, unblob
from engramory_desktop.db.dream import dream_database
from engramory_desktop.dream.block import least_tokens
from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.records import OBSERVED_TAG, Record, identity, now_ms, project_of, scope_for, validate
from engramory_desktop.messages import Refusal, cause, say
from engramory_desktop.recall.terms import indexed

MOST_RECORDS = 50_000
_RENEWED_AT_ONCE = 500  # Records. An agent may be waiting meanwhile.
UNEXPIRED = "(expires ISNULL OR expires > ?)"


class RecordStorage:
    def __init__(self, data_folder: str, on_change: Callable[[], None] = lambda: None) -> None:
        self.database = dream_database(data_folder)
        self.storage_failed = False
        self.is_closed = False
        self._on_change = on_change

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction, which saves everything or nothing.

        Reads through this object see what the transaction has written so far. Other threads wait until it ends.
        """
        if self.is_closed:
            raise Refusal("DISABLED", say("The app is shutting down."))
        try:
            with self.database.writing() as db:
                before = db.total_changes
                yield db
                has_saved = db.total_changes != before
        except UNUSABLE as error:
            self.storage_failed = True
            self._on_change()
            raise Refusal("SAVE_FAILED", say("Dream could not save: {cause}.", cause=cause(error))) from error
        if has_saved:
            self.storage_failed = False
            self._on_change()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self.database.rows(query, *values)
        except UNUSABLE as error:
            raise Refusal("FAILED", say("Dream's records cannot be read: {cause}.", cause=cause(error))) from error

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the query's first row, or None if there is no row."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def select(self, where: str, *values: object, limit: int = -1, offset: int = 0) -> list[Record]:
        """Return the records that meet an SQL condition, newest first."""
        source = "records JOIN texts USING (n)" if "folded" in where else "records"
        chosen = f"SELECT n, updated FROM {source} WHERE {where} ORDER BY updated DESC, n DESC LIMIT ? OFFSET ?"
        query = f"SELECT json FROM ({chosen}) JOIN texts USING (n) ORDER BY updated DESC, n DESC"
        return [json.loads(text) for (text,) in self.rows(query, *values, limit, offset)]

    def get(self, record_id: str, project: str | None = None) -> Record:
        """Return a record by its id.

        If a project is given, even the empty one, other projects' records are not found.
        """
        found = self.select("id = ?", record_id)
        if found and (project is None or project_of(found[0]) in self.visible_paths(project)):
            return found[0]
        if self.value("SELECT 1 FROM tombstones WHERE id = ?", record_id):
            raise Refusal("TOMBSTONE", say("That record was removed."))
        raise Refusal("NOT_FOUND", say("There is no such record."))

    def owner(self, path: str) -> str | None:
        """Return the id of the project that owns a path, if one does."""
        owner: str | None = self.value("SELECT project FROM owners WHERE path = ?", blob(path))
        return owner

    def paths(self, project: str) -> list[str]:
        """Return every path under which the project's records may be filed. The given one comes first."""
        query = "SELECT path FROM owners WHERE project = (SELECT project FROM owners WHERE path = ?1) AND path != ?1"
        return [project, *(unblob(path) for (path,) in self.rows(query, blob(project)))]

    def visible_paths(self, project: str) -> list[str]:
        """Return the paths whose records a project sees: its own, and the global one unless it is a character."""
        return [project] if is_character(project) else [*self.paths(project), ""]

    def own(self, project: str) -> str:
        """Return the SQL condition for the project's own rows."""
        return _filed_under(self.paths(project))

    def visible(self, project: str) -> str:
        """Return the SQL condition for the project's visible rows."""
        return _filed_under(self.visible_paths(project))

    def active_like(self, project: str, record: Record) -> list[Record]:
        """Return the project's active records that have the same identity as this one."""
        keys = [identity_key(record | {"scope": scope_for(path)}) for path in self.paths(project)]
        return self.select(f"identity IN ({marks(keys)})", *keys)

    def projects(self) -> list[str]:
        """Return the paths under which records are filed."""
        return [unblob(name) for (name,) in self.rows("SELECT DISTINCT project FROM records WHERE project != x''")]

    def changes(self, project: str) -> int:
        """Return a count that goes up with each change to one of the project's records, lessons aside."""
        return int(self.value(f"SELECT sum(changes) FROM projects WHERE {self.own(project)}") or 0)

    def state(self, name: str) -> Any:
        return json.loads(self.value("SELECT json FROM state WHERE name = ?", name) or "null")

    def settle(self) -> None:
        """Empty the write-ahead log, which still holds the text of what was just deleted."""
        with contextlib.suppress(*UNUSABLE):
            self.database.settle()

    def renew_words(self) -> None:
        """Index anew some of the records that an earlier release indexed. If that fails, their old terms serve."""
        stale = f"SELECT n, json FROM stale_words JOIN texts USING (n) ORDER BY n DESC LIMIT {_RENEWED_AT_ONCE}"
        with contextlib.suppress(*UNUSABLE):
            if self.database.rows(stale) and not self.database.is_being_scrubbed():
                with self.database.writing() as db:
                    for n, text in db.execute(stale).fetchall():
                        _index_words(db, n, json.loads(text))

    def purge(self) -> None:
        """Rebuild the full-text index, which otherwise keeps the words of removed records."""
        with self.writing() as db:
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
        self.settle()


def _filed_under(paths: Sequence[str]) -> str:
    literals = ", ".join(f"x'{(blob(path) or b'').hex()}'" for path in paths)
    return f"project IN ({literals})"


def set_state(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))


def marks(values: Sequence[object]) -> str:
    """Return one SQL placeholder for each value."""
    return ", ".join("?" * len(values))


def identity_key(record: Record) -> str | None:
    return json.dumps(found) if (found := identity(record)) else None


def ensure_room(db: sqlite3.Connection, count: int) -> None:
    """Refuse if adding this many records would pass the limit."""
    if db.execute("SELECT count(*) FROM records").fetchone()[0] + count > MOST_RECORDS:
        raise Refusal("CAPACITY", say("Dream holds its limit of {count} records. Remove some.", count=MOST_RECORDS))


def put(db: sqlite3.Connection, record: Record) -> Record:
    """Validate a record, then store it and index its words. It replaces any record with the same id."""
    validate(record)
    is_active = record["status"] == "active"
    columns = blob(project_of(record)), record["kind"], record["status"], record["updatedAt"], record.get("expiresAt")
    n = db.execute(
        "REPLACE INTO records VALUES ((SELECT n FROM records WHERE id = ?7), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        (
            *columns,
            least_tokens(record),
            record["id"],
            identity_key(record) if is_active else None,
        ),
    ).lastrowid
    db.execute("REPLACE INTO texts VALUES (?, ?, ?)", (n, "\n".join(_listed(record)).casefold(), json.dumps(record)))
    _index_words(db, n, record)
    count_change(db, record)
    return record


def searched_texts(record: Record) -> list[str]:
    """Return the texts by which a record is found."""
    # The labels that every observed record has are left out, or "user" in a message would match them all.
    labels = (record.get("context", {}).get(name) for name in ("key", "subject", "domain"))
    return [part for part in (*_listed(record), *record["exceptions"], *labels) if part not in _BOILERPLATE]


def _listed(record: Record) -> list[str]:
    return [record["title"], record["content"], *record["tags"], *record.get("context", {}).get("aliases", ())]


def _index_words(db: sqlite3.Connection, n: int | None, record: Record) -> None:
    db.execute("DELETE FROM words WHERE rowid = ?", (n,))
    db.execute("DELETE FROM stale_words WHERE n = ?", (n,))
    if record["status"] == "active":
        db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (n, indexed("\n".join(searched_texts(record)))))


def erase(db: sqlite3.Connection, record: Record) -> None:
    """Delete a record, remove its words from every plan, and leave a tombstone with its id."""
    (n,) = db.execute("SELECT n FROM records WHERE id = ?", (record["id"],)).fetchone()
    for table in ("records", "texts", "words", "stale_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", (n,))
    for plan_n, text in db.execute(
        "SELECT n, json FROM plans WHERE instr(json, ?) OR instr(json, ?)",
        (record["id"], record.get("supersedes", [record["id"]])[0]),
    ).fetchall():
        db.execute("UPDATE plans SET json = ? WHERE n = ?", (json.dumps(_without(json.loads(text), record)), plan_n))
    db.execute("DELETE FROM unedited WHERE id = ?", (record["id"],))
    db.execute("INSERT INTO tombstones VALUES (?, ?, ?)", (record["id"], now_ms(), record["revision"]))
    count_change(db, record)


def _without(plan: dict[str, Any], record: Record) -> dict[str, Any]:
    """Return the plan with none of the record's words.

    It keeps the record's id, so that it can tell that it is stale.
    """
    for pin in plan["snapshot"]:
        if pin["id"] == record["id"]:
            pin.pop("context", None)
    made_of = [record["id"], *record.get("supersedes", ())]
    return plan | {"proposals": [one for one in plan["proposals"] if not {*one["sourceIds"]} & {*made_of}]}


_BOILERPLATE = (None, "user", "general", OBSERVED_TAG)


def count_change(db: sqlite3.Connection, record: Record) -> None:
    """Count a change to the record's project. The count decides when the project is next merged."""
    if record["kind"] != "lesson":
        counted = (
            "INSERT INTO projects (project, changes) VALUES (?, 1) ON CONFLICT DO UPDATE SET changes = changes + 1"
        )
        db.execute(counted, (blob(project_of(record)),))
