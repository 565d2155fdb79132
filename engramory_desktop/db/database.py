"""Opens a SQLite file that several processes share, and brings its format up to date.

A file that SQLite reports as damaged is renamed and kept. The use that found the damage fails, and the next write
starts a new file.
"""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence

from engramory_desktop.files.paths import Identity, identity
from engramory_desktop.files.writing import locked, make_private_folder

BUSY_SECONDS = 1
# What can go wrong with a database: locked, damaged, from a newer release, or on a full or read-only disk.
UNUSABLE = (sqlite3.Error, OSError)
_SET_ASIDE = ".damaged-"

AddedTables = Mapping[str, Sequence[str]]  # Maps a table's name to the statements that create it.
_NONE: AddedTables = {}


class Database:
    """A database for the small records that are written during an agent's call. Each use opens its own connection."""

    def __init__(self, path: str, migrations: Sequence[Sequence[str]], added_tables: AddedTables = _NONE) -> None:
        """`migrations[n]` holds the statements that turn format n into n + 1; `PRAGMA user_version` is the format.

        `added_tables` are made where they are missing, and leave the format's number as it is. Prefer them to a
        migration: an older app that still runs during an upgrade stops using a database with a higher number. That app
        does not fill an added table, so its readers must cope with missing rows.
        """
        self.path = path
        self._migrations = migrations
        self._added_tables = added_tables

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as db:
            return db.execute(query, values).fetchall() if db else []

    def reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection | None]:
        """Open the database for reading, with no write lock. Gives None if the file does not exist yet."""
        return self._using() if os.path.exists(self.path) else contextlib.nullcontext()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that saves everything or nothing. A missing file is created, for this user alone."""
        if not os.path.exists(self.path):
            make_private_folder(os.path.dirname(self.path))
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        with self._using() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        """Close the connection, if one is kept open. The database opens again when it is next used."""

    def _connection(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        return contextlib.closing(self._connect(BUSY_SECONDS))

    def _connect(self, wait_seconds: float) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=wait_seconds, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        return db

    @contextlib.contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        """Open a connection to an up-to-date database, and put the file aside if it turns out to be damaged."""
        opened = identity(self.path)
        try:
            with self._connection() as db:
                db.execute("PRAGMA secure_delete = ON")
                if _format(db) != len(self._migrations) or self._missing_tables(db):
                    self._migrate(db)
                yield db
        except sqlite3.DatabaseError as error:
            is_damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            if is_damaged and identity(self.path) == opened:  # Another process may have replaced it already.
                self.close()
                self._put_aside()
            raise

    def _put_aside(self) -> None:
        aside = f"{self.path}{_SET_ASIDE}{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        for ending in ("-wal", "-shm", "-journal", ""):
            with contextlib.suppress(FileNotFoundError):
                os.rename(self.path + ending, aside + ending)

    def _migrate(self, db: sqlite3.Connection) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            version = _format(db)  # Read again under the lock: another process may have just migrated.
            if version > len(self._migrations):
                raise sqlite3.DatabaseError(f"format {version} comes from a newer release")
            additions = [self._added_tables[name] for name in self._missing_tables(db)]
            for statements in (*self._migrations[version:], *additions):
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _missing_tables(self, db: sqlite3.Connection) -> list[str]:
        if not self._added_tables:
            return []
        present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        return [name for name in self._added_tables if name not in present]


class BusyDatabase(Database):
    """A database for frequent writes. It stays open and has a write-ahead log, so a commit does not wait for the disk.

    A commit survives the process being killed. It is sure to survive a power cut only after `settle`, unless
    `is_only_copy` is set, which makes every commit wait for the disk. With `is_disposable`, a damaged file is deleted
    and not kept.
    """

    _WAIT_SECONDS = 10
    _SCRUB_SECONDS = 120
    _NOTICE_SECONDS = 0.3
    _QUICKLY_SCRUBBED_BYTES = 4 * 1024 * 1024

    def __init__(
        self,
        path: str,
        migrations: Sequence[Sequence[str]],
        added_tables: AddedTables = _NONE,
        *,
        is_disposable: bool = False,
        is_only_copy: bool = False,
    ) -> None:
        super().__init__(path, migrations, added_tables)
        self._is_disposable = is_disposable
        self._synchronous = "FULL" if is_only_copy else "NORMAL"
        self._scrub_marker = f"{path}.scrubbing"
        self._lock = threading.RLock()
        self._open: tuple[Identity | None, sqlite3.Connection] | None = None

    def __del__(self) -> None:
        self.close()

    def drop_cache(self) -> None:
        """Free the pages that the open connection keeps in memory, which are up to 2 MB."""
        with self._lock:
            if self._open:
                self._open[1].execute("PRAGMA shrink_memory")

    def settle(self) -> bool:
        """Move the write-ahead log into the file and empty it. Returns False if another process was in the way."""
        return not any(row[0] for row in self.rows("PRAGMA wal_checkpoint(TRUNCATE)"))

    def scrub(self) -> None:
        """Rewrite the database, so that no deleted text is left in the unused parts of its pages or in the log.

        Nobody can write meanwhile, and a large file takes seconds. So the scrub is announced, for writers that would
        rather come back later, and it has a connection of its own, so that this process can go on reading.
        """
        if not os.path.exists(self.path):
            return
        with self.announcing_scrub(), contextlib.closing(self._connect(self._WAIT_SECONDS)) as db:
            if os.path.getsize(self.path) > self._QUICKLY_SCRUBBED_BYTES:
                time.sleep(self._NOTICE_SECONDS)  # Lets the writes that were already under way finish first.
            db.execute("PRAGMA secure_delete = ON")
            db.execute("VACUUM")
            # SQLite does not wait for another process that is emptying the log, as every save to a store does.
            deadline = time.monotonic() + self._WAIT_SECONDS
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise sqlite3.OperationalError("database is locked")
                time.sleep(0.02)

    @contextlib.contextmanager
    def announcing_scrub(self) -> Iterator[None]:
        """Tell all threads and processes that a scrub is running.

        A marker file makes the question cheap to ask. A lock shows that the marker is not left from a killed process.
        """
        with self._scrub_lock(self._SCRUB_SECONDS):
            os.close(os.open(self._scrub_marker, os.O_CREAT | os.O_WRONLY, 0o600))
            try:
                yield
            finally:
                os.unlink(self._scrub_marker)

    def is_being_scrubbed(self) -> bool:
        return not self._scrub_ends_within(0)

    def wait_for_scrub(self) -> None:
        """Wait until a running scrub has ended. Call this before taking a lock that others may need meanwhile."""
        self._scrub_ends_within(self._SCRUB_SECONDS)

    def writing(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:  # type: ignore[override]
        self.wait_for_scrub()  # Waiting inside SQLite would hold this process's connection, and so stop its readers.
        return super().writing()

    def _scrub_ends_within(self, seconds: float) -> bool:
        if not os.path.exists(self._scrub_marker):
            return True
        try:
            with self._scrub_lock(seconds):
                os.unlink(self._scrub_marker)  # If it is still there, its process was killed.
        except OSError as error:
            return not isinstance(error, TimeoutError)
        return True

    def _scrub_lock(self, seconds: float) -> contextlib.AbstractContextManager[object]:
        return locked(self._scrub_marker, os.path.join(os.path.dirname(self.path), "locks"), seconds)

    def close(self) -> None:
        with self._lock:
            if self._open:
                self._open[1].close()
            self._open = None

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._open is None or self._open[0] != identity(self.path):
                self.close()
                self._open = identity(self.path), self._connect(self._WAIT_SECONDS)
                try:
                    self._prepare(self._open[1])
                except sqlite3.Error:
                    self.close()
                    raise
            yield self._open[1]

    def _put_aside(self) -> None:
        if not self._is_disposable:
            super()._put_aside()
            return
        # Keeping the damaged file would only preserve text that is later forgotten.
        for ending in ("-wal", "-shm", ""):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self.path + ending)

    def _prepare(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
            # SQLite fails on this step if another process is at it too, so a file lock makes them take turns.
            with locked(self.path, os.path.join(os.path.dirname(self.path), "locks")):
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
                db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {self._synchronous}")


def set_aside_in(folder: str) -> list[str]:
    """Return the paths of the damaged databases that were put aside in this folder."""
    with contextlib.suppress(OSError):
        found = (file for file in os.listdir(folder) if _SET_ASIDE in file and file[-1].isdigit())
        return sorted(os.path.join(folder, file) for file in found)
    return []


def blob(text: str | None) -> bytes | None:
    """Encode a path or a caller's text for a BLOB column.

    These need not be valid Unicode, which a TEXT column requires.
    """
    return None if text is None else text.encode("utf-8", "surrogatepass")


def unblob(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
