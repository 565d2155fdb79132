"""Connects the two changes in history that make up the move of a store, so that one Undo takes back both."""

import json
from typing import NamedTuple

from engramory_desktop.db.database import BusyDatabase


class StoreMove(NamedTuple):
    """The record that one store's notes were moved into another."""

    source: int  # The stores' numbers in history.
    departure: int | None  # The change to the source. None if that store kept its files.
    target: int
    arrival: int | None  # The change to the target. None if it held everything already.
    attachments: dict[str, str]  # The files that history does not keep, each with its name in the target.


def add_move(database: BusyDatabase, move: StoreMove) -> None:
    with database.writing() as db:
        db.execute("INSERT INTO store_moves VALUES (?, ?, ?, ?, ?)", (*move[:4], json.dumps(move.attachments)))


def read_moves(database: BusyDatabase) -> list[StoreMove]:
    """Return every move, newest first. Undoing a move counts as a move in the other direction."""
    rows = database.rows("SELECT source, departure, target, arrival, attachments FROM store_moves ORDER BY rowid DESC")
    return [StoreMove(row[0], row[1], row[2], row[3], json.loads(row[4])) for row in rows]
