"""Keeps the loss alerts in `history.db`. Each names a run of changes, from which its Undo is worked out afresh."""

import time
from typing import Literal, NamedTuple

from engramory_desktop.db.database import Database

# The first release looks these names up and fails on any other, so no name may be added.
Rule = Literal["store", "notes", "index", "note", "pointers"]


class Loss(NamedTuple):
    """An alert that a run of changes lost memory. `rule` names the kind of loss."""

    id: int
    store: int
    time: float
    rule: Rule
    number: int  # How many notes are concerned.
    first: int  # The first and the last change of the run.
    last: int


class LossRecords:
    """Reads and writes the table of alerts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self) -> list[Loss]:
        """Return the open alerts of all stores, oldest first."""
        rows = self._database.rows(
            "SELECT id, store, time, rule, count, first, last FROM losses WHERE open ORDER BY id"
        )
        return [Loss._make(row) for row in rows]

    def latest(self, store: int, before: int) -> Loss | None:
        """Return a store's newest alert, open or closed, that ends before this change."""
        rows = self._database.rows(
            "SELECT id, store, time, rule, count, first, last FROM losses"
            " WHERE store = ? AND last < ? ORDER BY last DESC LIMIT 1",
            store,
            before,
        )
        return next(map(Loss._make, rows), None)

    def add(self, store: int, rule: Rule, number: int, first: int, last: int) -> None:
        with self._database.writing() as db:
            values = store, time.time(), rule, number, first, last
            db.execute("INSERT INTO losses VALUES (NULL, ?, ?, ?, ?, ?, ?, 1)", values)

    def extend(self, loss: int, rule: Rule, number: int, last: int) -> None:
        """Let an alert take in later changes."""
        with self._database.writing() as db:
            db.execute("UPDATE losses SET rule = ?, count = ?, last = ? WHERE id = ?", (rule, number, last, loss))

    def close(self, loss: int) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE losses SET open = 0 WHERE id = ?", (loss,))
