"""Keeps `sync/state.db`: how sync is set up, and what this machine last agreed on with the repository.

docs/formats.md lists the keys.
"""

import json
import os
from collections.abc import Mapping
from typing import Any

from engramory_desktop.db.database import BusyDatabase, blob, unblob

_FORMAT_1 = ("CREATE TABLE state (key BLOB PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",)


def sync_folder(data_folder: str) -> str:
    return os.path.join(data_folder, "sync")


def setup_file(data_folder: str) -> str:
    return os.path.join(sync_folder(data_folder), "setup.json")


def is_set_up(data_folder: str) -> bool:
    return os.path.exists(setup_file(data_folder))


class SyncState:
    """Values by key. All of them can be lost without harm: the next sync then joins afresh."""

    def __init__(self, data_folder: str, file: str = "state.db") -> None:
        self.database = BusyDatabase(os.path.join(sync_folder(data_folder), file), [_FORMAT_1], is_only_copy=True)

    def get(self, key: str) -> Any:
        """Return a key's value, or None if it has none."""
        rows = self.database.rows("SELECT json FROM state WHERE key = ?", blob(key))
        return json.loads(rows[0][0]) if rows else None

    def starting_with(self, prefix: str) -> dict[str, Any]:
        """Return the values whose keys start with `prefix`, by the rest of their keys."""
        rows = self.database.rows("SELECT key, json FROM state WHERE key >= ? AND key < ?", *_range(prefix))
        return {unblob(key).removeprefix(prefix): json.loads(value) for key, value in rows}

    def put(self, values: Mapping[str, object], dropping: str | None = None) -> None:
        """Store all of these values or none. None deletes a key. Keys that start with `dropping` are deleted first."""
        with self.database.writing() as db:
            if dropping is not None:
                db.execute("DELETE FROM state WHERE key >= ? AND key < ?", _range(dropping))
            for key, value in values.items():
                if value is None:
                    db.execute("DELETE FROM state WHERE key = ?", (blob(key),))
                else:
                    db.execute("REPLACE INTO state VALUES (?, ?)", (blob(key), json.dumps(value)))


def _range(prefix: str) -> tuple[bytes, bytes]:
    return prefix.encode(), prefix.encode() + b"\xff"
