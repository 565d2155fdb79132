"""Records conversations: who wrote in each, and which memory its agent has been given. No message's text is kept."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from engramory_desktop.db.agents import CALL_PRECISION_SECONDS
from engramory_desktop.db.database import Database, blob, set_aside_in, unblob

DELIVERY_SECONDS = 30 * 24 * 3600
_LONGEST_MODEL = 1024

# Someone who wrote in a conversation: the host, the reason why they count as the owner or not, and the kind of source
# that the host named. Only the first row for each host and reason is kept.
SpeakerRow = tuple[str, Any, str]


class Session(NamedTuple):
    """What a host says about a conversation. `parent` is set for a subagent, and `fork_of` for a copy of another."""

    id: str
    host: str
    cwd: str | None
    parent: str | None = None
    fork_of: str | None = None
    model: object = None
    profile: str | None = None  # The named set of the host's settings that it runs under.
    preset: str | None = None  # The host's agent preset, or persona.


class StoredSession(NamedTuple):
    """What is stored about a conversation. `marked` means that the user said that only they write in it."""

    session: Session
    active: float
    marked: bool
    speakers: list[SpeakerRow]


class Sessions:
    """Reads and writes the tables of conversations, their speakers, and what each has been given."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, session: Session, new_speakers: Callable[[StoredSession], Iterable[SpeakerRow]]) -> None:
        """Record a conversation and its speakers.

        Opening it again resets nothing. That only fills in what was not known before, and adds speakers.
        """
        with self._database.writing() as db:
            before = _record(db, session.id)
            # A fork starts with its origin's speakers, and does not follow who writes there later.
            is_new_fork = session.fork_of and not (before and before.session.fork_of)
            origin = _record(db, session.fork_of) if session.fork_of and is_new_fork else None
            _open(db, session._replace(parent=session.parent or (origin.session.parent if origin else None)))
            record = _record(db, session.id)
            assert record
            rows = [*(origin.speakers if origin else ()), *new_speakers(record)]
            db.executemany(
                "INSERT OR IGNORE INTO speakers VALUES (?, ?, ?, ?)",
                ((blob(session.id), blob(host), why, blob(kind)) for host, why, kind in dict.fromkeys(rows)),
            )

    def is_current(self, record: StoredSession, rows: Sequence[SpeakerRow]) -> bool:
        """Say whether these speakers are already recorded, and the time of activity is recent enough to keep."""
        known = {(host, why) for host, why, _ in record.speakers}
        is_recent = abs(time.time() - record.active) < CALL_PRECISION_SECONDS
        return is_recent and all((host, why) in known for host, why, _ in rows)

    def find(self, session_id: str) -> StoredSession | None:
        with self._database.reading() as db:
            return _record(db, session_id) if db else None

    def recent(self, count: int) -> list[StoredSession]:
        """Return the most recently active conversations that someone wrote in, leaving out subagents."""
        query = (
            "SELECT id FROM sessions WHERE parent IS NULL AND EXISTS (SELECT 1 FROM speakers WHERE session = id)"
            " ORDER BY active DESC LIMIT ?"
        )
        with self._database.reading() as db:
            if db is None:
                return []
            return [record for (key,) in db.execute(query, (count,)).fetchall() if (record := _record(db, unblob(key)))]

    def has_lost_records(self) -> bool:
        """Say whether a damaged database was put aside, so that some speakers may be unknown."""
        path = self._database.path
        return any(aside.startswith(path) for aside in set_aside_in(os.path.dirname(path)))

    def forget_deliveries(self) -> None:
        """Delete the record of what each conversation was given, because it holds lines of indexes.

        Each running conversation is then given its whole memory again.
        """
        if self._database.rows("SELECT 1 FROM deliveries LIMIT 1"):
            with self._database.writing() as db:
                db.execute("DELETE FROM deliveries")

    def set_marked(self, session_id: str, marked: bool) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE sessions SET marked = ? WHERE id = ?", (marked, blob(session_id)))

    def end_turn(self, session: Session) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE sessions SET turn_ended = ? WHERE id = ?", (time.time(), blob(session.id)))

    def deliver(self, session_id: str, step: Callable[[dict[str, Any]], tuple[dict[str, Any], str]]) -> str:
        """Return the text that a conversation is due, and record that it was given.

        `step` takes the saved state, and returns the next state and the text. No other hook of the conversation can
        come between reading the state and saving it.
        """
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
    model = json.dumps(session.model) if session.model else ""
    texts = session.id, session.host, session.cwd, session.parent, session.fork_of
    db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, NULL, 0) ON CONFLICT (id) DO UPDATE SET"
        " cwd = coalesce(cwd, excluded.cwd), parent = coalesce(parent, excluded.parent), active = excluded.active,"
        " fork_of = coalesce(fork_of, excluded.fork_of), model = coalesce(excluded.model, model)",
        (*map(blob, texts), model if 0 < len(model) <= _LONGEST_MODEL else None, time.time()),
    )
    if session.profile or session.preset:
        db.execute(
            "INSERT INTO session_origins VALUES (?, ?, ?) ON CONFLICT (session) DO UPDATE SET"
            " profile = coalesce(profile, excluded.profile), preset = coalesce(preset, excluded.preset)",
            (blob(session.id), blob(session.profile), blob(session.preset)),
        )


def _record(db: sqlite3.Connection, session_id: str) -> StoredSession | None:
    key = (blob(session_id),)
    row = db.execute(
        "SELECT host, cwd, parent, fork_of, profile, preset, active, marked, model"
        " FROM sessions LEFT JOIN session_origins ON session = id WHERE id = ?",
        key,
    ).fetchone()
    if row is None:
        return None
    names = "cwd", "parent", "fork_of", "profile", "preset"
    cwd, parent, fork_of, profile, preset = (None if row[name] is None else unblob(row[name]) for name in names)
    speakers = db.execute("SELECT host, why, kind FROM speakers WHERE session = ? ORDER BY rowid", key)
    return StoredSession(
        Session(
            session_id, unblob(row["host"]), cwd, parent, fork_of, json.loads(row["model"] or "null"), profile, preset
        ),
        row["active"],
        bool(row["marked"]),
        [(unblob(host), why, unblob(kind)) for host, why, kind in speakers],
    )
