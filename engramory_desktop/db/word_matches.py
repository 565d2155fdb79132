"""Asks `search.db` which notes hold which words, for recall. It writes nothing there."""

import contextlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.db.search import TOKENIZER

_NO_INDEX_LINE = "instr(file, CAST('.md#L' AS BLOB)) = 0"


class WordMatches:
    """Looks up words among the notes of some stores. Use it inside one transaction, as the notes' ids may change.

    The connection must be one that never writes.
    """

    def __init__(self, db: sqlite3.Connection, stores: Collection[str], lines: Mapping[str, Collection[str]]) -> None:
        """`lines` names, for each store, those lines of its index that count as notes."""
        self._db = db
        self.notes = _notes_of(db, db.execute("PRAGMA data_version").fetchone()[0], frozenset(stores))
        query = "SELECT id, file FROM notes WHERE store = ? AND NOT " + _NO_INDEX_LINE
        for store, names in lines.items():
            if names:
                self.notes |= {line for line, name in db.execute(query, (blob(store),)) if unblob(name) in names}

    def holding(self, query: str) -> frozenset[int]:
        """Return the notes that match an FTS5 query."""
        return self.notes.intersection(_ids(self._db, "SELECT group_concat(rowid) FROM words(?)", query))

    def holding_in_heading(self, query: str) -> frozenset[int]:
        return self.holding(f"{{name description}}: {query}")

    def ranked(self, query: str, among: Collection[int]) -> Iterator[tuple[int, str, str, str, int]]:
        """Yield the id, store, file, name and text's length of these notes, in the order of a search for the query."""
        # Without the plus signs, FTS5 would search once for each id, and rank every note that matches.
        ranking = f"SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN ({','.join(map(str, among))})"
        details = "SELECT store, file, name, (SELECT length(body) FROM words WHERE rowid = ?1) FROM notes WHERE id = ?1"
        for (note,) in self._db.execute(f"{ranking} ORDER BY +rank, rowid", (query,)).fetchall():
            store, file, name, length = self._db.execute(details, (note,)).fetchone()
            yield note, unblob(store), unblob(file), unblob(name), length


@lru_cache(maxsize=2)
def _notes_of(db: sqlite3.Connection, data_version: int, stores: frozenset[str]) -> frozenset[int]:
    """Return the ids of the stores' notes. `data_version` changes whenever another connection has written."""
    query = f"SELECT group_concat(id) FROM notes WHERE store = ? AND {_NO_INDEX_LINE}"
    return frozenset(note for store in stores for note in _ids(db, query, blob(store)))


def _ids(db: sqlite3.Connection, query: str, value: object) -> list[int]:
    """Run a query that joins ids by commas. For thousands of ids, that is several times faster than rows."""
    return list(json.loads(f"[{db.execute(query, (value,)).fetchone()[0] or ''}]"))


def stems_of(terms: Sequence[str]) -> list[str]:
    """Return each term as the search index spells it. Only FTS5 knows that, so they go through a table in memory."""
    stems = [""] * len(terms)
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE asked USING fts5 (text, content = '', tokenize = '{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (asked, instance)")
        db.executemany("INSERT INTO asked (rowid, text) VALUES (?, ?)", enumerate(terms))
        for at, stem in db.execute("SELECT doc, term FROM stems ORDER BY doc, offset"):
            stems[at] = f"{stems[at]} {stem}".lstrip()
    return stems


@lru_cache(maxsize=1)
def stems_in(text: str) -> frozenset[str]:
    return frozenset(stems_of([text])[0].split())
