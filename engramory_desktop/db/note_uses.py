"""Records when each note was last recalled for an agent, and last read through the memory tools."""

import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from engramory_desktop.db.database import Database, blob, unblob


class Use(NamedTuple):
    """Two Unix times. 0 means never."""

    recalled: float = 0
    read: float = 0


class NoteUses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, how: Literal["recalled", "read"], notes: Iterable[tuple[str, str]]) -> None:
        """Record that notes were used just now. Each is given as its store's real path and its file."""
        with self._database.writing() as db:
            db.executemany(
                f"INSERT INTO note_uses (store, file, {how}) VALUES (?, ?, ?)"
                f" ON CONFLICT (store, file) DO UPDATE SET {how} = excluded.{how}",
                ((blob(store), blob(file), time.time()) for store, file in notes),
            )

    def in_store(self, store: str) -> dict[str, Use]:
        """Return the uses by the path that each note had at the time."""
        rows = self._database.rows("SELECT file, recalled, read FROM note_uses WHERE store = ?", blob(store))
        return {unblob(file): Use(recalled, read) for file, recalled, read in rows}

    def all_notes(self) -> list[tuple[str, str]]:
        return [
            (unblob(store), unblob(file)) for store, file in self._database.rows("SELECT store, file FROM note_uses")
        ]

    def remove(self, notes: Iterable[tuple[str, str]]) -> None:
        if keys := [(blob(store), blob(file)) for store, file in notes]:
            with self._database.writing() as db:
                db.executemany("DELETE FROM note_uses WHERE store = ? AND file = ?", keys)
