"""Keeps `search.db`, the full-text index of every note. It is built from the notes, so it can always be deleted."""

import contextlib
import os
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from engramory_desktop.db.database import BusyDatabase, blob, unblob

TOKENIZER = "porter unicode61 remove_diacritics 2"
_FORMAT_1 = (
    "CREATE TABLE notes (id INTEGER PRIMARY KEY, store BLOB NOT NULL, file BLOB NOT NULL, stamp TEXT NOT NULL,"
    " name BLOB NOT NULL, description BLOB NOT NULL, UNIQUE (store, file))",
    f"CREATE VIRTUAL TABLE words USING fts5 (name, description, body, spelt, tokenize = '{TOKENIZER}')",
    "INSERT INTO words (words, rank) VALUES ('rank', 'bm25(8, 3, 1, 0.5)')",
)


class Hit(NamedTuple):
    """A note that matches a search."""

    store: str  # The store's real path.
    file: str
    name: str
    description: str


class DatedHit(NamedTuple):
    """A hit that is a moment or a plan, with its day as YYYY-MM-DD. The day is not kept in the database."""

    store: str
    file: str
    name: str
    description: str
    date: str


class IndexedNote(NamedTuple):
    """A note as it goes into the search index. `columns` holds the texts that are searched."""

    file: str
    stamp: str
    name: str
    description: str
    columns: tuple[str, str, str, str]


class SearchIndex:
    """Reads and writes the tables of `search.db`."""

    def __init__(self, data_folder: str) -> None:
        self.database = BusyDatabase(os.path.join(data_folder, "search.db"), [_FORMAT_1], is_disposable=True)

    def stamps(self, store: str) -> dict[str, str]:
        """Return, for each indexed file of the store, the stamp that it had when it was indexed."""
        rows = self.database.rows("SELECT file, stamp FROM notes WHERE store = ?", blob(store))
        return {unblob(file): stamp for file, stamp in rows}

    def update(self, store: str, entries: Sequence[IndexedNote], gone: Iterable[str] = ()) -> None:
        """Index these notes in place of their earlier versions, and drop the files in `gone`."""
        keys = [(blob(store), blob(file)) for file in (*gone, *(entry.file for entry in entries))]
        with self.database.writing() as db:
            db.executemany("DELETE FROM words WHERE rowid = (SELECT id FROM notes WHERE store = ? AND file = ?)", keys)
            db.executemany("DELETE FROM notes WHERE store = ? AND file = ?", keys)
            first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM notes").fetchone()[0]
            db.executemany(
                "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (at, blob(store), blob(one.file), one.stamp, blob(one.name), blob(one.description))
                    for at, one in enumerate(entries, first)
                ),
            )
            db.executemany(
                "INSERT INTO words (rowid, name, description, body, spelt) VALUES (?, ?, ?, ?, ?)",
                ((at, *entry.columns) for at, entry in enumerate(entries, first)),
            )

    def find(self, query: str, stores: Collection[str], limit: int) -> list[Hit]:
        """Return the notes of these stores that match an FTS5 query, best first."""
        ranked = (
            "SELECT store, file, notes.name, notes.description FROM words JOIN notes ON id = words.rowid"
            " WHERE words MATCH ? ORDER BY rank"
        )
        with self.database.reading() as db:
            if db is None:
                return []
            with contextlib.closing(db.execute(ranked, (query,))) as rows:
                return [
                    Hit(*map(unblob, row)) for row in islice((row for row in rows if unblob(row[0]) in stores), limit)
                ]

    def purge(self) -> None:
        """Remove every trace of deleted notes. FTS5 keeps their words until its index is rebuilt."""
        if os.path.exists(self.database.path):
            with self.database.writing() as db:
                db.execute("INSERT INTO words (words) VALUES ('rebuild')")
            self.database.scrub()

    def stores(self) -> list[str]:
        return [unblob(store) for (store,) in self.database.rows("SELECT DISTINCT store FROM notes")]
