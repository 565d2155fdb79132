"""Taking things out of `history.db`: what is too old or too much, and what the user wants forgotten."""

import sqlite3
import time
from collections.abc import Callable, Mapping

from engramory_desktop.db.database import BusyDatabase, blob, unblob
from engramory_desktop.db.history import digest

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


def prune(database: BusyDatabase, days: int, most_bytes: int) -> None:
    """The oldest changes go first. No file's last known version does, nor a change that an open alert needs."""
    if not database.rows("SELECT 1 FROM changes LIMIT 1"):
        return
    with database.writing() as db:
        oldest = time.time() - min(days, 100_000) * 86_400
        (aged,) = db.execute("SELECT coalesce(max(id), 0) FROM changes WHERE time < ?", (oldest,)).fetchone()
        if through := max(aged, _over_size(db, most_bytes)):
            going = f"{_PRUNABLE} AND changes.id <= {through:d}"
            newest = f"SELECT max(id) FROM changes WHERE store = stores.id AND id IN ({going})"
            db.execute(f"UPDATE stores SET horizon = max(horizon, coalesce(({newest}), 0))")
            db.execute(f"DELETE FROM versions WHERE change IN ({going}) AND NOT ({_IS_LAST_WORD})")
            _sweep(db)
    database.rows("PRAGMA incremental_vacuum")


def forget(
    database: BusyDatabase, store: int, file: str, cleaners: Mapping[int, Callable[[str, bytes], bytes]]
) -> None:
    """Takes out a file under all its earlier names, and rewrites each version of the other files in its stores."""
    with database.writing() as db:
        for owner, name in aliases(db, store, file):
            db.execute("DELETE FROM heads WHERE store = ? AND file = ?", (owner, blob(name)))
            mine = "SELECT id FROM changes WHERE store = ?"
            db.execute(f"DELETE FROM versions WHERE file = ? AND change IN ({mine})", (blob(name), owner))
        for owner, cleaned in cleaners.items():
            for name, keys in _hashes(db, owner).items():
                for old in keys:
                    data = _content(db, old)
                    if (clean := cleaned(name, data)) != data:
                        _swap(db, owner, name, old, clean)
        db.execute("DELETE FROM versions WHERE before IS after")
        _sweep(db)
    database.scrub()


def versions_of(database: BusyDatabase, store: int, file: str) -> dict[int, dict[str, list[bytes]]]:
    """All that is kept of a file, by each store that it has been in and each name that it has had there."""
    found: dict[int, dict[str, list[bytes]]] = {}
    with database.reading() as db:
        for owner, name in aliases(db, store, file) if db else ():
            assert db
            found.setdefault(owner, {})[name] = [_content(db, key) for key in _hashes(db, owner).get(name, ())]
    return found


def aliases(db: sqlite3.Connection, store: int, file: str) -> set[tuple[int, str]]:
    """The file, and each that is gone and once had the same content: it was renamed, archived or moved here."""
    everything = {owner: _hashes(db, owner) for (owner,) in db.execute("SELECT id FROM stores").fetchall()}
    rows = db.execute("SELECT store, file FROM heads WHERE NOT present")
    gone = {(owner, unblob(name)) for owner, name in rows}
    found, keys = {(store, file)}, everything.get(store, {}).get(file, set()) - {digest(b"")}
    while more := {(owner, name) for owner, name in gone - found if not keys.isdisjoint(everything[owner][name])}:
        found |= more
        keys = keys.union(*(everything[owner][name] for owner, name in more)) - {digest(b"")}
    return found


def _hashes(db: sqlite3.Connection, store: int) -> dict[str, set[bytes]]:
    found: dict[str, set[bytes]] = {}
    query = (
        "SELECT file, hash, NULL FROM heads WHERE store = ?1 UNION ALL"
        " SELECT file, before, after FROM changes JOIN versions ON change = id WHERE store = ?1"
    )
    for name, *keys in db.execute(query, (store,)).fetchall():
        found.setdefault(unblob(name), set()).update(filter(None, keys))
    return found


def _content(db: sqlite3.Connection, key: bytes) -> bytes:
    return bytes(db.execute("SELECT data FROM contents WHERE hash = ?", (key,)).fetchone()[0])


def _swap(db: sqlite3.Connection, store: int, file: str, old: bytes, data: bytes) -> None:
    values = digest(data), old, blob(file), store
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest(data), data))
    db.execute("UPDATE heads SET hash = ?, stamp = '' WHERE hash = ? AND file = ? AND store = ?", values)
    for side in ("before", "after"):
        mine = "SELECT id FROM changes WHERE store = ?"
        db.execute(f"UPDATE versions SET {side} = ? WHERE {side} = ? AND file = ? AND change IN ({mine})", values)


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


def _sweep(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM changes WHERE NOT EXISTS (SELECT 1 FROM versions WHERE change = id)")
    db.execute(f"DELETE FROM contents WHERE hash NOT IN ({_IN_USE})")
