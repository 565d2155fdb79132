"""Keeps `search.db`, the full-text index of every note. It is built from the notes, so it can always be deleted.

A store's index holds many facts, so each of its lines has a row, under a name such as `MEMORY.md#L12`.
"""

import contextlib
import os
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from engramory_desktop.db.database import BusyDatabase, blob, unblob

TOKENIZER = "porter unicode61 remove_diacritics 2"
_WORDS = (
    f"CREATE VIRTUAL TABLE words USING fts5 (name, description, body, spelt, tokenize = '{TOKENIZER}')",
    "INSERT INTO words (words, rank) VALUES ('rank', 'bm25(8, 3, 1, 0.5)')",
)
_FORMAT_1 = (
    "CREATE TABLE notes (id INTEGER PRIMARY KEY, store BLOB NOT NULL, file BLOB NOT NULL, stamp TEXT NOT NULL,"
    " name BLOB NOT NULL, description BLOB NOT NULL, UNIQUE (store, file))",
    *_WORDS,
)
_INDEX_LINE = re.compile(r"(.*)#L\d+", re.DOTALL)
_POINTER = re.compile(r"\]\(<?(?:\./)?([^()<>#\n]{1,500}\.md)|\[\[([^\[\]|#\n]{1,300})", re.IGNORECASE)
_COMPARED_CHARACTERS = 20_000  # Of each column, when notes are compared with other texts.
Columns = tuple[str, str, str, str]


def index_line(index_name: str, number: int) -> str:
    """Return the name of the row for a line of an index."""
    return f"{index_name}#L{number}"


def is_index_line(file: str) -> bool:
    return bool(_INDEX_LINE.fullmatch(file))


class Hit(NamedTuple):
    """A note that matches a search. If it is an index, the description is its best line."""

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


class RecordHit(NamedTuple):
    """One of Dream's records that matches a search. It has no store and no file, so those are empty."""

    store: str
    file: str
    name: str  # Its title.
    description: str  # Its content.
    record: str  # Its id.


class IndexedNote(NamedTuple):
    """A note as it goes into the search index. `columns` holds the texts that are searched."""

    file: str
    stamp: str
    name: str
    description: str
    columns: Columns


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
                hits = (Hit(*map(unblob, row)) for row in rows if unblob(row[0]) in stores)
                return [*islice(_with_each_index_once(db, query, hits), limit)]

    def columns_of(self, hit: Hit) -> Columns | None:
        """Return the start of the texts by which a note is indexed. An index has none of its own."""
        starts = (f"substr({column}, 1, {_COMPARED_CHARACTERS})" for column in ("name", "description", "body", "spelt"))
        query = (
            f"SELECT {', '.join(starts)} FROM words WHERE rowid = (SELECT id FROM notes WHERE store = ? AND file = ?)"
        )
        return next(map(tuple, self.database.rows(query, blob(hit.store), blob(hit.file))), None)

    def purge(self) -> None:
        """Remove every trace of deleted notes. FTS5 keeps their words until its index is rebuilt."""
        if os.path.exists(self.database.path):
            with self.database.writing() as db:
                db.execute("INSERT INTO words (words) VALUES ('rebuild')")
            self.database.scrub()

    def stores(self) -> list[str]:
        return [unblob(store) for (store,) in self.database.rows("SELECT DISTINCT store FROM notes")]


def ranked_together(query: str, texts: Sequence[Columns]) -> list[int]:
    """Return the positions of the texts that match a query, best first, as if they were the only notes."""
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        for statement in _WORDS:
            db.execute(statement)
        db.executemany("INSERT INTO words VALUES (?, ?, ?, ?)", texts)
        return [number - 1 for (number,) in db.execute("SELECT rowid FROM words(?) ORDER BY rank", (query,))]


def _with_each_index_once(db: sqlite3.Connection, query: str, hits: Iterable[Hit]) -> Iterator[Hit]:
    """Let an index's best line stand for it. A line is passed over if the note that it points to is found too."""

    @cache
    def matching() -> set[int]:
        return {row for (row,) in db.execute("SELECT rowid FROM words(?)", (query,))}

    def is_found(store: str, file: str) -> bool:
        row = db.execute("SELECT id FROM notes WHERE store = ? AND file = ?", (blob(store), blob(file))).fetchone()
        return row is not None and row[0] in matching()

    given = set()
    for hit in hits:
        if not (line := _INDEX_LINE.fullmatch(hit.file)):
            yield hit
        elif hit.store not in given:
            targets = (unquote(link) or f"{name}.md" for link, name in _POINTER.findall(hit.description))
            if not any(is_found(hit.store, file) for file in targets):
                given.add(hit.store)
                yield hit._replace(file=line[1])
