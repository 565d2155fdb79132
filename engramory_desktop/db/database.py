"""Opening a SQLite file that several processes share, and bringing its format up to date."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence

from engramory_desktop.files.writing import make_private_folder

BUSY_SECONDS = 1
# What can go wrong with a database: locked, damaged, from a newer release, or on a full or read-only disk.
UNUSABLE = (sqlite3.Error, OSError)


class Database:
    def __init__(self, path: str, migrations: Sequence[Sequence[str]]) -> None:
        """`migrations[n]` holds the statements that turn format n into n + 1; `PRAGMA user_version` is the format."""
        self.path = path
        self._migrations = migrations

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as db:
            return db.execute(query, values).fetchall() if db else []

    def reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection | None]:
        """Reading makes no file, and takes no write lock."""
        return self._connect() if os.path.exists(self.path) else contextlib.nullcontext()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        if not os.path.exists(self.path):
            make_private_folder(os.path.dirname(self.path))
            with contextlib.suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        with self._connect() as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextlib.contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            if _format(db) != len(self._migrations):
                self._migrate(db)
            yield db

    def _migrate(self, db: sqlite3.Connection) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            version = _format(db)  # Again, now that no other process can be doing the same.
            if version > len(self._migrations):
                raise sqlite3.DatabaseError(f"format {version} comes from a newer release")
            for statements in self._migrations[version:]:
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(self._migrations)}")


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
