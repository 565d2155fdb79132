"""Removes old changes from `history.db`, so that it stays within its limits of age and size.

Some things are never removed: the last known version of each file, the changes that have not yet been checked for a
loss, and the changes that an open loss alert needs for its Undo.

Of the rest, changes past the age limit go first. If history is still too large, changes older than a week go, oldest
first. A store loses changes of its last week only if that store alone is too large, so one store's bulk never costs
another its recent history. History can therefore stay above its size limit, which `size_after_pruning` shows.
"""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable

from engramory_desktop.db.database import BusyDatabase

_WEEK_SECONDS = 7 * 86_400
_IN_USE = (
    "SELECT hash FROM heads UNION SELECT before FROM versions WHERE before NOTNULL"
    " UNION SELECT after FROM versions WHERE after NOTNULL"
)
# The deletion of a file stays, since it is the way back to that file's last known version.
_IS_LAST_DELETION = (
    "after ISNULL AND EXISTS (SELECT 1 FROM changes JOIN heads USING (store) WHERE id = change"
    " AND heads.file = versions.file AND hash = before AND NOT present)"
)
# Oldest first. The parameter says whether changes that are not yet judged are included.
_PRUNABLE = (
    "SELECT changes.id, store FROM changes JOIN stores ON stores.id = store WHERE (changes.id <= judged OR ?)"
    " AND NOT EXISTS (SELECT 1 FROM losses WHERE open AND losses.store = changes.store AND changes.id >= first)"
    " ORDER BY changes.id"
)
# A change dated by a wrong clock must neither take the recent ones before it along, nor keep the old ones after it.
_NEWEST_BEFORE = (
    "SELECT coalesce(max(id), 0) FROM changes WHERE time < ?1"
    " AND id < (SELECT coalesce(min(id), 1 << 62) FROM changes WHERE time BETWEEN ?1 AND ?2)"
)


def prune(database: BusyDatabase, oldest: float, most_bytes: int) -> None:
    """Remove the changes from before the time `oldest`, and as many more as may go to get down to `most_bytes`."""
    if not database.rows("SELECT 1 FROM changes LIMIT 1"):
        return
    with database.writing() as db:
        prunable, aged = dict(db.execute(_PRUNABLE, (False,)).fetchall()), _newest_before(db, oldest)
        going = {change for change in prunable if change <= aged}
        if _size(db) > most_bytes:
            going = _make_room(db, prunable, aged, most_bytes).removed
        for change in going:
            db.execute("UPDATE stores SET horizon = max(horizon, ?) WHERE id = ?", (change, prunable[change]))
            db.execute(f"DELETE FROM versions WHERE change = ? AND NOT ({_IS_LAST_DELETION})", (change,))
        if going:
            sweep(db)
    database.rows("PRAGMA incremental_vacuum")


def size_after_pruning(database: BusyDatabase, most_bytes: int) -> int:
    """Work out how many bytes history will hold once all changes are judged and it is pruned. Nothing is changed."""
    with database.reading() as db:
        if db is None:
            return 0
        if (size := _size(db)) <= most_bytes:
            return size
        return _make_room(db, dict(db.execute(_PRUNABLE, (True,)).fetchall()), 0, most_bytes).total


def sweep(db: sqlite3.Connection) -> None:
    """Remove the changes that have no versions left, and the contents and modes to which nothing refers."""
    db.execute("DELETE FROM changes WHERE NOT EXISTS (SELECT 1 FROM versions WHERE change = id)")
    db.execute(f"DELETE FROM contents WHERE hash NOT IN ({_IN_USE})")
    db.execute(
        "DELETE FROM modes WHERE hash != x''"
        " AND (hash NOT IN (SELECT hash FROM contents) OR (store, file) NOT IN (SELECT store, file FROM heads))"
    )
    db.execute(
        "DELETE FROM modes WHERE hash = x'' AND file != CAST('./' AS BLOB) AND NOT EXISTS (SELECT 1 FROM heads"
        " WHERE store = modes.store AND file > modes.file AND substr(file, 1, length(modes.file)) = modes.file)"
    )


class _Usage:
    """Counts the bytes that history would hold, in all and for each store, as changes are removed one by one."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.removed: set[int] = set()
        self.total = 0
        self.of_store = Counter[int]()
        self._sizes: dict[bytes, int] = dict(db.execute("SELECT hash, length(data) FROM contents").fetchall())
        self._uses = Counter[bytes]()
        self._uses_in_store = Counter[tuple[int, bytes]]()
        self._hashes_of_change = defaultdict[int, list[bytes]](list)
        for store, key in db.execute("SELECT store, hash FROM heads"):
            self._add(store, [key])
        self.of_last_versions = self.of_store.copy()
        for change, store, *sides in db.execute(
            "SELECT id, store, before, after FROM changes JOIN versions ON change = id"
        ):
            keys = [key for key in sides if key]
            self._hashes_of_change[change] += keys
            self._add(store, keys)

    def remove(self, change: int, store: int) -> None:
        self.removed.add(change)
        for key in self._hashes_of_change.pop(change, ()):
            self._uses[key] -= 1
            self._uses_in_store[store, key] -= 1
            if not self._uses[key]:
                self.total -= self._sizes.get(key, 0)
            if not self._uses_in_store[store, key]:
                self.of_store[store] -= self._sizes.get(key, 0)

    def _add(self, store: int, keys: Iterable[bytes]) -> None:
        for key in keys:
            if not self._uses[key]:
                self.total += self._sizes.get(key, 0)
            if not self._uses_in_store[store, key]:
                self.of_store[store] += self._sizes.get(key, 0)
            self._uses[key] += 1
            self._uses_in_store[store, key] += 1


def _make_room(db: sqlite3.Connection, prunable: dict[int, int], aged: int, most_bytes: int) -> _Usage:
    """Choose the changes to remove. `prunable` gives the store of each candidate; those up to `aged` go in any case."""
    usage, week_old = _Usage(db), _newest_before(db, time.time() - _WEEK_SECONDS)
    for change, store in prunable.items():
        allowed = most_bytes
        if usage.of_last_versions[store] > most_bytes:
            # No pruning can make this store fit. Its older versions are only kept from growing without end.
            allowed += usage.of_last_versions[store]
        is_in_the_way = usage.total > most_bytes and (change <= week_old or usage.of_store[store] > allowed)
        if change <= aged or is_in_the_way:
            usage.remove(change, store)
    return usage


def _newest_before(db: sqlite3.Connection, moment: float) -> int:
    """Return the number of the newest change from before this time, or 0."""
    return int(db.execute(_NEWEST_BEFORE, (moment, time.time())).fetchone()[0])


def _size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT total(length(data)) FROM contents").fetchone()[0])
