"""Conversations: where each message came from, and what a host with hooks was given. No message's text is kept."""

import json
import sqlite3
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from engramory_desktop.db.agents import blob
from engramory_desktop.db.database import Database

MAX_SOURCE = 4096
DELIVERY_SECONDS = 30 * 24 * 3600


class Session(NamedTuple):
    id: str
    host: str
    cwd: str | None
    parent: str | None = None
    fork_of: str | None = None
    model: object = None


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, session: Session, history: Sequence[tuple[int, object]] = ()) -> None:
        """Opening a session again resets nothing: it only fills in what was not known."""
        with self._database.writing() as db:
            _open(db, session)
            rows = ((blob(session.id), seq, _source(source)) for seq, source in history)
            db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?)", rows)

    def add_message(self, session: Session, seq: int | None, source: object) -> None:
        """Two sources that claim the same number are both kept, so that none can hide another."""
        with self._database.writing() as db:
            _open(db, session)
            following = "SELECT coalesce(max(seq) + 1, 0) FROM messages WHERE session = ?1"
            db.execute(
                f"INSERT OR IGNORE INTO messages VALUES (?1, coalesce(?2, ({following})), ?3)",
                (blob(session.id), seq, _source(source)),
            )

    def end_turn(self, session: Session) -> None:
        with self._database.writing() as db:
            _open(db, session)
            db.execute("UPDATE sessions SET turn_ended = ? WHERE id = ?", (time.time(), blob(session.id)))

    def deliver(self, session_id: str, step: Callable[[dict[str, Any]], tuple[dict[str, Any], str]]) -> str:
        """Advance a conversation's delivery state by `step`, with no other hook of it in between."""
        key = blob(session_id)
        query = "SELECT state FROM deliveries WHERE session = ?"
        before: dict[str, Any] = next((json.loads(state) for (state,) in self._database.rows(query, key)), {})
        if step(before) == (before, ""):  # The usual prompt: nothing to give, so nothing to write.
            return ""
        with self._database.writing() as db:
            after, text = step(next((json.loads(state) for (state,) in db.execute(query, (key,))), {}))
            db.execute("REPLACE INTO deliveries VALUES (?, ?, ?)", (key, time.time(), json.dumps(after)))
            db.execute("DELETE FROM deliveries WHERE updated < ?", (time.time() - DELIVERY_SECONDS,))
        return text


def _open(db: sqlite3.Connection, session: Session) -> None:
    model = None if session.model is None else _source(session.model)
    db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (id) DO UPDATE SET"
        " cwd = coalesce(cwd, excluded.cwd), parent = coalesce(parent, excluded.parent),"
        " fork_of = coalesce(fork_of, excluded.fork_of), model = coalesce(excluded.model, model)",
        (*map(blob, session[:5]), model, time.time()),
    )


def _source(value: object) -> str:
    text = json.dumps(value, sort_keys=True)
    return text if len(text) <= MAX_SOURCE else "null"
