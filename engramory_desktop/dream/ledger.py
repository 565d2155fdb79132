"""Creates records, changes them, moves them from one status to another, and removes them.

A change names the revision that the caller last saw, and is refused if the record has changed since. Where a method
takes a `project`, it sees only that project's records and the global ones, or only a character's. A `project` of None
stands for the user, who sees all.

Dream must not replace a record that the user edited, so it has to know which they are. An older release marks no edits,
but it does count revisions. So the table `unedited` holds the revision up to which a record has only changed its status
or scope, and any revision beyond that counts as an edit.
"""

import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.records import (
    ACTIVITY_MS,
    Record,
    internal_tags,
    is_expired,
    now_ms,
    project_of,
    scope_for,
)
from engramory_desktop.dream.storage import RecordStorage, count_change, ensure_room, erase, marks, put
from engramory_desktop.messages import Refusal, say

Move = Literal["accept", "reject", "revoke", "restore", "promote"]
# For each move: the statuses that a record may have before it, and the status that it has afterwards.
MOVES: dict[Move, tuple[tuple[str, ...], str]] = {
    "accept": (("candidate",), "active"),
    "reject": (("candidate",), "rejected"),
    "revoke": (("active",), "revoked"),
    "restore": (("superseded", "revoked"), "active"),
    "promote": (("candidate", "active"), "active"),
}
EDITABLE = ("title", "content", "tags", "exceptions", "expiresAt")
_ASSIGNED = ("id", "revision", "createdAt", "updatedAt", "scope")


class Query(NamedTuple):
    project: str | None  # Its records and the global ones. Empty finds only global ones, and None finds all.
    text: str = ""
    kinds: Sequence[str] = ()
    statuses: Sequence[str] = ()
    limit: int = 100
    offset: int = 0


class Ledger:
    def __init__(self, storage: RecordStorage) -> None:
        self.storage = storage

    def find(self, query: Query) -> list[Record]:
        """Return the records that match the query, newest first. Expired records are included."""
        tests: list[tuple[str, Sequence[object]]] = [
            (f"kind IN ({marks(query.kinds)})", query.kinds),
            (f"status IN ({marks(query.statuses)})", query.statuses),
            (
                "instr(folded, ?)",
                [text] if (text := query.text.strip().casefold().encode(errors="replace").decode()) else [],
            ),
        ]
        visible = "1" if query.project is None else self.storage.visible(query.project)
        where = " AND ".join([visible, *(test for test, values in tests if values)])
        return self.storage.select(
            where, *(value for _, values in tests for value in values), limit=query.limit, offset=query.offset
        )

    def create(self, project: str, given: Mapping[str, Any]) -> Record:
        with self.storage.writing() as db:
            return add(db, project, given)

    def update(self, record_id: str, patch: Mapping[str, Any], revision: int, project: str | None = None) -> Record:
        """Change fields of a record. A value of None removes its field. Dream's internal tags are always kept."""
        if unknown := patch.keys() - {*EDITABLE, "status"}:
            raise Refusal("INVALID", f"{min(unknown)} cannot be changed.")
        with self.storage.writing() as db:
            record = self._at(record_id, revision, project)
            if isinstance(tags := patch.get("tags"), list):
                patch = {**patch, "tags": [*(tag for tag in internal_tags(record) if tag not in tags), *tags]}
            is_edit = any(patch[key] != record.get(key) for key in EDITABLE if key in patch)
            return revise(db, record, patch, is_edit=is_edit)

    def move(self, move: Move, record_id: str, revision: int, project: str | None = None) -> Record:
        """Accept, reject, revoke, restore or promote a record. Promoting makes it global."""
        starts, end = MOVES[move]
        with self.storage.writing() as db:
            record, patch = self._at(record_id, revision, project), dict[str, Any](status=end)
            if record["status"] not in starts:
                raise Refusal("INVALID", say("That cannot be done to the record in its present state."))
            if move == "restore":
                return self._restore(db, record)
            if move == "promote" and is_character(project_of(record)):
                raise Refusal("SCOPE", say("A character's record stays with that character."))
            if end == "active" and is_expired(record, now_ms()):
                raise Refusal("STALE", say("That record has expired."))
            if end == "active" and record["status"] == "candidate":
                patch["expiresAt"] = earliest_expiry([record, *(self.pinned(one) for one in record.get("basis", ()))])
                named = [one for other in record.get("supersedes", ()) for one in self.storage.select("id = ?", other)]
                supersede(db, named)
                if record["source"] == "memory":  # Another record may have taken the place of those that it names.
                    supersede(db, self.storage.active_like(project_of(record), record))
            if move == "promote" and project_of(record):  # The project that loses it has changed too.
                count_change(db, record)
            if move == "promote":
                patch["scope"] = scope_for("")
            return revise(db, record, patch)

    def remove(self, record_id: str, revision: int, project: str | None = None) -> None:
        """Erase a record, so that only its id is left."""
        with self.storage.writing() as db:
            erase(db, self._at(record_id, revision, project))
        self.storage.settle()

    def pinned(self, pin: Mapping[str, Any]) -> Record:
        """Return the record that a pin names by id and revision. Refuses if it has changed or expired since."""
        record = self.storage.get(pin["id"])
        if record["revision"] != pin["revision"] or is_expired(record, now_ms()):
            raise Refusal("STALE", say("A record that this rests on has changed or expired."))
        return record

    def _restore(self, db: sqlite3.Connection, record: Record) -> Record:
        """Make a record active again, in the place of those that are now active on the same thing.

        A merged record stays, because it also holds what its other sources said. An expiry that has passed is lifted,
        or else the record would come back and still be given to no one.
        """
        rivals = self.storage.active_like(project_of(record), record)
        supersede(db, [rival for rival in rivals if rival["source"] != "dream"])
        patch: dict[str, Any] = {"status": "active"}
        if is_expired(record, now_ms()):
            patch["expiresAt"] = now_ms() + ACTIVITY_MS if record["kind"] == "activity" else None
        return revise(db, record, patch)

    def _at(self, record_id: str, revision: int, project: str | None) -> Record:
        return at_revision(self.storage.get(record_id, project), revision)


def at_revision(thing: Record, revision: int) -> Record:
    """Return the record or plan if it is at this revision, and refuse otherwise."""
    if thing["revision"] != revision:
        raise Refusal(
            "CONFLICT", say("It was changed meanwhile, and is now at revision {number}.", number=thing["revision"])
        )
    return thing


def add(db: sqlite3.Connection, project: str, given: Mapping[str, Any]) -> Record:
    """Store a new record, with defaults for the fields that are not given."""
    if assigned := [name for name in _ASSIGNED if name in given]:
        raise Refusal("INVALID", f"{assigned[0]} is assigned by the service.")
    now = now_ms()
    record: Record = {
        "id": str(uuid.uuid4()),
        "revision": 1,
        "createdAt": now,
        "updatedAt": now,
        "scope": scope_for(project),
    }
    record |= {"status": "active", "source": "user", "tags": [], "exceptions": [], "evidence": []}
    if given.get("kind") == "activity":
        record["expiresAt"] = now + ACTIVITY_MS
    ensure_room(db, 1)
    return put(db, record | {key: value for key, value in given.items() if value is not None})


def was_edited(db: sqlite3.Connection, record: Record) -> bool:
    """Say whether the user has ever edited the record."""
    row = db.execute("SELECT revision FROM unedited WHERE id = ?", (record["id"],)).fetchone()
    # Without a row, only an older release has changed it. Ending a record's use took that release one revision.
    usual = 1 if record["status"] in ("active", "candidate") else 2
    return bool(record["revision"] > (row[0] if row else usual))


def revise(db: sqlite3.Connection, record: Record, patch: Mapping[str, Any], *, is_edit: bool = False) -> Record:
    """Store the next revision of a record. A value of None in the patch removes its field."""
    unedited = 0 if is_edit or was_edited(db, record) else record["revision"] + 1
    db.execute("REPLACE INTO unedited VALUES (?, ?)", (record["id"], unedited))
    revised = {**record, **patch, "revision": record["revision"] + 1, "updatedAt": max(now_ms(), record["updatedAt"])}
    return put(db, {key: value for key, value in revised.items() if value is not None})


def supersede(db: sqlite3.Connection, records: Sequence[Record]) -> None:
    """Mark those of the records that are active as superseded."""
    for record in records:
        if record["status"] == "active":
            revise(db, record, {"status": "superseded"})


def earliest_expiry(records: Sequence[Record]) -> int | None:
    return min((record["expiresAt"] for record in records if "expiresAt" in record), default=None)
