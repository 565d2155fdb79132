"""Keeps `agents.db`: the agents' projects, their latest calls, their denied writes, and the files that connect them.

docs/formats.md describes the format.
"""

import json
import os
import time
from typing import Any, NamedTuple

from engramory_desktop.db.database import Database, blob, unblob

KEPT_PROJECTS = 200
KEPT_DENIALS = 50
# The time of the latest call is saved at most this often, because calls are frequent and each save waits for the disk.
CALL_PRECISION_SECONDS = 30

_FORMAT_1 = (
    "CREATE TABLE projects (path BLOB PRIMARY KEY, seen REAL NOT NULL)",
    "CREATE TABLE hosts (name BLOB PRIMARY KEY, last_call REAL NOT NULL)",
    "CREATE TABLE denials (id INTEGER PRIMARY KEY, time REAL NOT NULL, host BLOB NOT NULL, summary TEXT NOT NULL,"
    " path BLOB, exemptible INTEGER NOT NULL)",
    "CREATE TABLE wiring (file BLOB PRIMARY KEY, host TEXT NOT NULL, written REAL NOT NULL, receipt TEXT NOT NULL)",
    "CREATE TABLE sessions (id BLOB PRIMARY KEY, host BLOB NOT NULL, cwd BLOB, parent BLOB, fork_of BLOB, model TEXT,"
    " active REAL NOT NULL, turn_ended REAL, marked INTEGER NOT NULL DEFAULT 0)",
    "CREATE INDEX sessions_by_activity ON sessions (active)",
    "CREATE TABLE speakers (session BLOB NOT NULL, host BLOB NOT NULL, why TEXT NOT NULL, kind BLOB NOT NULL,"
    " UNIQUE (session, host, why))",
    "CREATE TABLE deliveries (session BLOB PRIMARY KEY, updated REAL NOT NULL, state TEXT NOT NULL)",
)
_ADDED_TABLES = {
    "session_origins": ["CREATE TABLE session_origins (session BLOB PRIMARY KEY, profile BLOB, preset BLOB)"],
    "session_details": [
        "CREATE TABLE session_details (session BLOB PRIMARY KEY, title BLOB, is_group INTEGER NOT NULL DEFAULT 0,"
        " was_given_memory INTEGER NOT NULL DEFAULT 0)",
        # An earlier release did not record this. In every mode, it gave memory if the owner was the first to write.
        "INSERT INTO session_details (session, was_given_memory) SELECT session, 1 FROM speakers"
        " WHERE rowid IN (SELECT min(rowid) FROM speakers GROUP BY session) AND why IN ('owner', 'typed')",
    ],
    "note_uses": [
        "CREATE TABLE note_uses (store BLOB NOT NULL, file BLOB NOT NULL, recalled REAL NOT NULL DEFAULT 0,"
        " read REAL NOT NULL DEFAULT 0, PRIMARY KEY (store, file))"
    ],
    "leaks": [
        "CREATE TABLE leaks (character BLOB NOT NULL, by_guest INTEGER NOT NULL, time REAL NOT NULL,"
        " state TEXT NOT NULL, PRIMARY KEY (character, by_guest))"
    ],
}


class Denial(NamedTuple):
    """A write that the guard denied."""

    time: float
    host: str
    summary: str  # The reason without its advice, which quotes the index.
    path: str | None
    exemptible: bool  # Whether the user may mark the file as not being a memory index.


class Wired(NamedTuple):
    """The record of a host's configuration file that the app has added its part to."""

    host: str
    written: float
    receipt: dict[str, Any]  # How the file was before, as far as disconnecting needs that to restore it.


class AgentRecords:
    """Reads and writes what the app remembers about agents: their calls, denials and configuration files."""

    def __init__(self, data_folder: str) -> None:
        self.database = Database(os.path.join(data_folder, "agents.db"), [_FORMAT_1], _ADDED_TABLES)

    def add_project(self, project: str) -> None:
        """Remember that an agent worked in this project. Only the most recent projects are kept."""
        with self.database.writing() as db:
            db.execute("REPLACE INTO projects VALUES (?, ?)", (blob(project), time.time()))
            latest = "SELECT path FROM projects ORDER BY seen DESC LIMIT ?"
            db.execute(f"DELETE FROM projects WHERE path NOT IN ({latest})", (KEPT_PROJECTS,))

    def projects(self) -> list[str]:
        return [unblob(path) for (path,) in self.database.rows("SELECT path FROM projects ORDER BY seen DESC")]

    def add_call(self, host: str) -> None:
        now = time.time()
        if abs(now - self.last_calls().get(host, 0)) >= CALL_PRECISION_SECONDS:
            with self.database.writing() as db:
                db.execute("REPLACE INTO hosts VALUES (?, ?)", (blob(host), now))

    def last_calls(self) -> dict[str, float]:
        """Return the time of each host's latest call."""
        return {unblob(name): moment for name, moment in self.database.rows("SELECT name, last_call FROM hosts")}

    def add_denial(self, denial: Denial) -> None:
        with self.database.writing() as db:
            values = denial.time, blob(denial.host), denial.summary, blob(denial.path), denial.exemptible
            latest = db.execute("INSERT INTO denials VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
            db.execute("DELETE FROM denials WHERE id <= ? - ?", (latest, KEPT_DENIALS))

    def denials(self) -> tuple[Denial, ...]:
        rows = self.database.rows("SELECT time, host, summary, path, exemptible FROM denials ORDER BY id DESC")
        return tuple(
            Denial(moment, unblob(host), summary, path and unblob(path), bool(exemptible))
            for moment, host, summary, path, exemptible in rows
        )

    def set_wired(self, file: str, host: str, receipt: dict[str, Any] | None) -> None:
        """Record that the app has added its part to a file. A receipt of None records that it was removed."""
        with self.database.writing() as db:
            db.execute("DELETE FROM wiring WHERE file = ?", (blob(file),))
            if receipt is not None:
                values = blob(file), host, time.time(), json.dumps(receipt)
                db.execute("INSERT INTO wiring VALUES (?, ?, ?, ?)", values)

    def wired(self) -> dict[str, Wired]:
        rows = self.database.rows("SELECT file, host, written, receipt FROM wiring ORDER BY file")
        return {unblob(file): Wired(host, written, json.loads(receipt)) for file, host, written, receipt in rows}
