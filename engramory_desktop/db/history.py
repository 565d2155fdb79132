"""Keeps `history.db`, which holds every version of every store's files and stores each content only once.

A change is one moment at which some of a store's files changed. It has a version for each of those files, which names
the content before and after by its hash. A head is a file's last known version. docs/formats.md describes the tables.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from engramory_desktop.db.database import BusyDatabase, blob, unblob

_FORMAT_1 = (
    "CREATE TABLE stores (id INTEGER PRIMARY KEY, real BLOB NOT NULL UNIQUE, path BLOB NOT NULL, kind TEXT NOT NULL,"
    " name BLOB NOT NULL, index_name BLOB NOT NULL, device TEXT NOT NULL, inode TEXT NOT NULL,"
    " horizon INTEGER NOT NULL DEFAULT 0, judged INTEGER NOT NULL DEFAULT 0, seen INTEGER NOT NULL DEFAULT 0)",
    "CREATE TABLE contents (hash BLOB PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE heads (store INTEGER NOT NULL, file BLOB NOT NULL, hash BLOB NOT NULL, present INTEGER NOT NULL,"
    " stamp TEXT NOT NULL, recorded REAL NOT NULL, PRIMARY KEY (store, file)) WITHOUT ROWID",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, store INTEGER NOT NULL, time REAL NOT NULL,"
    " host BLOB, cause TEXT)",
    "CREATE INDEX changes_by_store ON changes (store, id)",
    "CREATE TABLE versions (change INTEGER NOT NULL, file BLOB NOT NULL, before BLOB, after BLOB,"
    " PRIMARY KEY (change, file)) WITHOUT ROWID",
    "CREATE TABLE losses (id INTEGER PRIMARY KEY AUTOINCREMENT, store INTEGER NOT NULL, time REAL NOT NULL,"
    " rule TEXT NOT NULL, count INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    " open INTEGER NOT NULL)",
    "CREATE TABLE dismissed (real BLOB NOT NULL, key TEXT NOT NULL, PRIMARY KEY (real, key)) WITHOUT ROWID",
)
_ADDED_TABLES = {
    "dismissed_suggestions": ("CREATE TABLE dismissed_suggestions (mark TEXT PRIMARY KEY) WITHOUT ROWID",),
    "reviewed": (  # See `db.history_tables.reviewed`.
        "CREATE TABLE reviewed (change INTEGER NOT NULL, fact BLOB NOT NULL, PRIMARY KEY (change, fact)) WITHOUT ROWID",
    ),
    "store_moves": (  # See `db.history_tables.store_moves`.
        "CREATE TABLE store_moves (source INTEGER NOT NULL, departure INTEGER, target INTEGER NOT NULL,"
        " arrival INTEGER, attachments TEXT NOT NULL)",
    ),
    # A file has a row for each of its contents. A folder has one row, with an empty hash and a path that ends in `/`.
    "modes": (
        "CREATE TABLE modes (store INTEGER NOT NULL, file BLOB NOT NULL, hash BLOB NOT NULL, mode INTEGER NOT NULL,"
        " PRIMARY KEY (store, file, hash)) WITHOUT ROWID",
    ),
}

# Why the app itself made a change. These words are stored; a change by anyone else has none. `sync` came from another
# machine, and `commit` from a person who edited the sync repository.
Cause = Literal[
    "first", "init", "restore", "undo", "compact", "fix", "move", "forget", "save", "remove", "edit", "sync", "commit"
]


class RecordedStore(NamedTuple):
    """A store, as history last saw it."""

    real: str
    path: str
    kind: str
    name: str
    index_name: str
    device: str
    inode: str
    id: int = 0
    horizon: int = 0  # History knows all of the store's files only after this change.
    judged: int = 0  # The newest change that has been checked for a loss.
    seen: int = 0  # The newest change that the user has looked at.

    @property
    def folder_identity(self) -> tuple[str, str]:
        """The device and the inode of the folder, which stay the same when it is renamed."""
        return self.device, self.inode


class Head(NamedTuple):
    """A file's last known version."""

    hash: bytes
    present: bool
    stamp: str  # While the file's stamp equals this one, the file need not be read.
    recorded: float


class Version(NamedTuple):
    """What one change did to one file."""

    file: str
    before: bytes | None  # This and `after` are hashes of the content. None means that there was no file.
    after: bytes | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "deleted" if self.after is None else "modified"


class Change(NamedTuple):
    """Files of one store that changed together. `host` is the agent that did it, or the machine it came from."""

    id: int
    store: int
    time: float
    host: str | None
    cause: Cause | None
    versions: tuple[Version, ...]


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class HistoryRecords:
    """Reads and writes the tables of `history.db`."""

    def __init__(self, data_folder: str) -> None:
        self.database = BusyDatabase(os.path.join(data_folder, "history.db"), [_FORMAT_1], _ADDED_TABLES)

    def stores(self, real: str | None = None) -> list[RecordedStore]:
        columns = "real, path, kind, name, index_name, device, inode, id, horizon, judged, seen"
        where = ("WHERE real = ?", blob(real)) if real else ("",)
        rows = self.database.rows(f"SELECT {columns} FROM stores {where[0]}", *where[1:])
        return [
            RecordedStore._make(unblob(value) if isinstance(value, bytes) else value for value in row) for row in rows
        ]

    def real_paths(self) -> set[str]:
        """Return the real path of every recorded store, which is much quicker than reading the stores."""
        return {unblob(real) for (real,) in self.database.rows("SELECT real FROM stores")}

    def store(self, real: str) -> RecordedStore | None:
        return next(iter(self.stores(real)), None)

    def heads(self, store: int) -> dict[str, Head]:
        rows = self.database.rows("SELECT file, hash, present, stamp, recorded FROM heads WHERE store = ?", store)
        return {unblob(row[0]): Head._make(row[1:]) for row in rows}

    def latest_modes(self, store: int) -> dict[str, int]:
        """Return the recorded mode of each folder, and of each file's last known version."""
        query = (
            "SELECT file, mode FROM modes LEFT JOIN heads USING (store, file)"
            " WHERE store = ? AND modes.hash = coalesce(heads.hash, x'')"
        )
        return {unblob(file): mode for file, mode in self.database.rows(query, store)}

    def mode(self, store: int, path: str, content: bytes | None) -> int | None:
        """Return the mode that a file last had with this content, or that a folder last had, if it was recorded."""
        query = "SELECT mode FROM modes WHERE store = ? AND file = ? AND hash = ?"
        rows = self.database.rows(query, store, blob(path), b"" if content is None else digest(content))
        return int(rows[0][0]) if rows else None

    def content(self, key: bytes | None) -> bytes | None:
        """Return the content with this hash. Raises sqlite3.DataError if it has been pruned."""
        if key is None:
            return None
        for (data,) in self.database.rows("SELECT data FROM contents WHERE hash = ?", key):
            return bytes(data)
        raise sqlite3.DataError("that version is no longer kept")

    def changes(self, store: int, *, first: int = 0, last: int = 2**62, limit: int = -1) -> list[Change]:
        """Return a store's changes with numbers from `first` to `last`, newest first."""
        return self._changes("store = ? AND id BETWEEN ? AND ?", (store, first, last), limit)

    def changes_between(self, start: float, end: float) -> list[Change]:
        """Return the changes to all stores between two times, leaving out each store's first recording."""
        return self._changes("time BETWEEN ? AND ? AND cause IS NOT 'first'", (start, end), 2_000)

    def latest(self) -> dict[int, tuple[int, float]]:
        """Return the number and the time of each store's newest change, by the store's id."""
        newest = "SELECT max(id) FROM changes WHERE store = stores.id"
        rows = self.database.rows(f"SELECT store, changes.id, time FROM stores JOIN changes ON changes.id = ({newest})")
        return {store: (change, moment) for store, change, moment in rows}

    def unseen(self) -> dict[int, int]:
        """Return how many changes others have made since the user last looked, by the store's id."""
        join = "stores JOIN changes ON store = stores.id AND changes.id > seen AND (cause ISNULL OR host NOTNULL)"
        return {row[0]: row[1] for row in self.database.rows(f"SELECT store, count(*) FROM {join} GROUP BY 1")}

    def add(
        self,
        known: RecordedStore,
        heads: Mapping[str, Head],
        found: Mapping[str, tuple[bytes | None, str]],
        host: str | None,
        cause: Cause | None,
        modes: Mapping[str, int] | None = None,
    ) -> int | None:
        """Record what a look at a store found, and return the number of the change if any content differs.

        `found` holds the content and stamp of each file that was read. `modes` holds the modes to record for folders,
        and for the files' newest contents.
        """
        now, versions, contents, new_heads, change = time.time(), [], [], [], None
        for file, (data, stamp) in found.items():
            head, name, after = heads.get(file), blob(file), None if data is None else digest(data)
            before = head.hash if head and head.present else None
            recorded = head.recorded if head and after == before else now
            new_heads.append((name, after or before, after is not None, stamp, recorded))
            if after != before:
                versions.append((name, before, after))
                if after is not None:
                    contents.append((after, data))
        with self.database.writing() as db:
            (store,) = db.execute(
                "INSERT INTO stores (real, path, kind, name, index_name, device, inode) VALUES (?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (real) DO UPDATE SET index_name = ?5, device = ?6, inode = ?7, path = iif(?3 = 'folder',"
                " path, ?2), name = iif(?3 = 'folder', name, ?4), kind = iif(?3 = 'folder', kind, ?3) RETURNING id",
                (
                    blob(known.real),
                    blob(known.path),
                    known.kind,
                    blob(known.name),
                    blob(known.index_name),
                    *known.folder_identity,
                ),
            ).fetchall()[0]
            db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents)
            db.executemany(f"REPLACE INTO heads VALUES ({store}, ?, ?, ?, ?, ?)", new_heads)
            newest = f"coalesce((SELECT hash FROM heads WHERE store = {store} AND file = ?1), x'')"
            db.executemany(
                f"REPLACE INTO modes VALUES ({store}, ?1, {newest}, ?2)",
                ((blob(path), mode) for path, mode in (modes or {}).items()),
            )
            if versions:
                change = db.execute(
                    "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", (store, now, blob(host), cause)
                ).lastrowid
                db.executemany(f"INSERT INTO versions VALUES ({change}, ?, ?, ?)", versions)
            if change and cause == "first":
                db.execute("UPDATE stores SET horizon = ?1, judged = ?1 WHERE id = ?2", (change, store))
        return change

    def advance(self, store: int, mark: Literal["judged", "seen"], change: int) -> None:
        """Record that a store's changes up to this one have been checked for losses, or seen by the user."""
        with self.database.writing() as db:
            db.execute(f"UPDATE stores SET {mark} = max({mark}, ?) WHERE id = ?", (change, store))

    def dismissed(self, real: str) -> set[str]:
        """Return the keys of the doctor's findings that the user has dismissed in a store."""
        return {key for (key,) in self.database.rows("SELECT key FROM dismissed WHERE real = ?", blob(real))}

    def set_dismissed(self, real: str, keys: Iterable[str]) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM dismissed WHERE real = ?", (blob(real),))
            db.executemany("INSERT INTO dismissed VALUES (?, ?)", ((blob(real), key) for key in set(keys)))

    def _changes(self, where: str, values: tuple[object, ...], limit: int) -> list[Change]:
        chosen = f"SELECT * FROM changes WHERE {where} ORDER BY id DESC LIMIT {limit:d}"
        query = f"SELECT c.*, file, before, after FROM ({chosen}) c JOIN versions ON change = id ORDER BY id DESC, file"
        grouped: dict[tuple[int, int, float, bytes | None, Cause | None], list[Version]] = {}
        for number, store, moment, host, cause, file, before, after in self.database.rows(query, *values):
            grouped.setdefault((number, store, moment, host, cause), []).append(Version(unblob(file), before, after))
        return [
            Change(number, store, moment, unblob(host) if host else None, cause, tuple(versions))
            for (number, store, moment, host, cause), versions in grouped.items()
        ]
