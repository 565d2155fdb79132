"""Keeps in `history.db` which facts the user has kept or undone on the Review page.

A store's `seen` covers all its changes up to a number. Above that, each fact of a change has a mark of its own. A mark
holds only a short hash of what names the fact, so it keeps no text of a note.
"""

from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.db.database import Database, blob
from engramory_desktop.db.history import digest

Mark = tuple[int, bytes]  # A change, and one of its facts.


class Unseen(NamedTuple):
    """Sums up a store's changes above its `seen`. It differs whenever they or their marks do."""

    versions: int
    fingerprint: int


def mark_of(change: int, fact: str) -> Mark:
    return change, digest(blob(fact) or b"")[:8]


class ReviewRecords:
    """Reads and writes the marks."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def marks(self, store: int) -> set[Mark]:
        query = "SELECT change, fact FROM reviewed JOIN changes ON id = change WHERE store = ?"
        return {(change, fact) for change, fact in self._database.rows(query, store)}

    def unseen(self) -> dict[int, Unseen]:
        """Return a summary for each store that has changes above its `seen`, by the store's id."""
        rows = self._database.rows(
            "SELECT stores.id, count(*), min(changes.id), max(changes.id),"
            " (SELECT count(*) FROM reviewed JOIN changes c ON c.id = reviewed.change WHERE c.store = stores.id),"
            " group_concat(hex(substr(coalesce(after, before), 1, 2)), '')"  # Forgetting a note rewrites versions.
            " FROM stores JOIN changes ON store = stores.id AND changes.id > seen AND cause IS NOT 'first'"
            " CROSS JOIN versions ON change = changes.id GROUP BY 1"
        )
        return {row[0]: Unseen(row[1], hash(tuple(row[2:]))) for row in rows}

    def add(self, marks: Iterable[Mark], store: int) -> None:
        """Add marks, and drop those whose change is pruned or covered by this store's `seen`."""
        with self._database.writing() as db:
            db.execute(
                "DELETE FROM reviewed WHERE NOT EXISTS (SELECT 1 FROM changes JOIN stores ON stores.id = store"
                " WHERE changes.id = change AND (changes.id > seen OR store != ?))",
                (store,),
            )
            db.executemany("INSERT OR IGNORE INTO reviewed VALUES (?, ?)", marks)

    def remove(self, marks: Iterable[Mark], store: int, seen: int) -> None:
        """Remove marks, and put the store's `seen` back to what it was before they were added."""
        with self._database.writing() as db:
            db.executemany("DELETE FROM reviewed WHERE change = ? AND fact = ?", marks)
            db.execute("UPDATE stores SET seen = min(seen, ?) WHERE id = ?", (seen, store))
