"""What suggestions keep in `history.db`, and read from it."""

from collections import defaultdict
from collections.abc import Iterable

from engramory_desktop.db.database import BusyDatabase, blob, unblob


def dismissed_marks(database: BusyDatabase) -> set[str]:
    return {mark for (mark,) in database.rows("SELECT mark FROM dismissed_suggestions")}


def set_dismissed(database: BusyDatabase, marks: Iterable[str], is_dismissed: bool) -> None:
    add, remove = "REPLACE INTO dismissed_suggestions VALUES (?)", "DELETE FROM dismissed_suggestions WHERE mark = ?"
    with database.writing() as db:
        db.executemany(add if is_dismissed else remove, ((mark,) for mark in marks))


def versions_by_file(database: BusyDatabase, real: str) -> dict[str, list[bytes]]:
    """Return the hashes of the contents that each file of a store has had, newest first."""
    query = (
        "SELECT file, after, before FROM stores JOIN changes ON store = stores.id JOIN versions ON change = changes.id"
        " WHERE real = ? ORDER BY change DESC"
    )
    found = defaultdict[str, list[bytes]](list)
    for file, *hashes in database.rows(query, blob(real)):
        found[unblob(file)] += filter(None, hashes)
    return found
