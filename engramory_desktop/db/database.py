"""Opening a SQLite file that several processes share, and bringing its format up to date."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence

from engramory_desktop.files.writing import make_private_folder

BUSY_SECONDS = 2


@contextlib.contextmanager
def transaction(path: str, migrations: Sequence[Sequence[str]]) -> Iterator[sqlite3.Connection]:
    """`migrations[n]` holds the statements that turn format n into n + 1; `PRAGMA user_version` is the format."""
    if not os.path.exists(path):
        make_private_folder(os.path.dirname(path))
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    with contextlib.closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise sqlite3.DatabaseError(f"format {version} comes from a newer release")
        for number, statements in enumerate(migrations[version:], version + 1):
            for statement in statements:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")
        yield db
