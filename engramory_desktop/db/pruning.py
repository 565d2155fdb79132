"""Taking out of `history.db` what is too old or too much."""

import sqlite3
import time

from engramory_desktop.db.database import BusyDatabase

_IN_USE = (
    "SELECT hash FROM heads UNION SELECT before FROM versions WHERE before NOTNULL"
    " UNION SELECT after FROM versions WHERE after NOTNULL"
)
# The deletion of a file stays, since it is the way back to that file's last known version.
_IS_LAST_WORD = (
    "after ISNULL AND EXISTS (SELECT 1 FROM changes JOIN heads USING (store) WHERE id = change"
    " AND heads.file = versions.file AND hash = before AND NOT present)"
)
_PRUNABLE = (
    "SELECT id FROM changes WHERE NOT EXISTS"
    " (SELECT 1 FROM losses WHERE open AND losses.store = changes.store AND changes.id >= first)"
)
# A change dated by a wrong clock must neither take the recent ones before it along, nor keep the old ones after it.
_AGED = (
    "SELECT coalesce(max(id), 0) FROM changes WHERE time < ?1"
    " AND id < (SELECT coalesce(min(id), 1 << 62) FROM changes WHERE time BETWEEN ?1 AND ?2)"
)


def prune(database: BusyDatabase, oldest: float, most_bytes: int) -> None:
    """The oldest changes go first. No file's last known version does, nor a change that an open alert needs."""
    if not database.rows("SELECT 1 FROM changes LIMIT 1"):
        return
    with database.writing() as db:
        (aged,) = db.execute(_AGED, (oldest, time.time())).fetchone()
        if through := max(aged, _over_size(db, most_bytes)):
            going = f"{_PRUNABLE} AND changes.id <= {through:d}"
            newest = f"SELECT max(id) FROM changes WHERE store = stores.id AND id IN ({going})"
            db.execute(f"UPDATE stores SET horizon = max(horizon, coalesce(({newest}), 0))")
            db.execute(f"DELETE FROM versions WHERE change IN ({going}) AND NOT ({_IS_LAST_WORD})")
            sweep(db)
    database.rows("PRAGMA incremental_vacuum")


def _over_size(db: sqlite3.Connection, most_bytes: int) -> int:
    """The newest change that has to go for the contents to fit."""
    excess = db.execute("SELECT total(length(data)) FROM contents").fetchone()[0] - most_bytes
    freed = (
        "SELECT max(change), length(data) FROM versions JOIN contents ON hash = before"
        " WHERE hash NOT IN (SELECT hash FROM heads) GROUP BY hash ORDER BY 1"
    )
    through = 0
    for change, size in db.execute(freed).fetchall() if excess > 0 else ():
        through, excess = change, excess - size
        if excess <= 0:
            break
    return through


def sweep(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM changes WHERE NOT EXISTS (SELECT 1 FROM versions WHERE change = id)")
    db.execute(f"DELETE FROM contents WHERE hash NOT IN ({_IN_USE})")
