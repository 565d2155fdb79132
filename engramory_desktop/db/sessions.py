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
_LONGEST_TITLE = 120
UNNAMED_KINDS = ("", "user")  # The kinds of source that do not name a bridge.
_SESSIONS = (
    "sessions LEFT JOIN session_origins ON session_origins.session = id"
    " LEFT JOIN session_details ON session_details.session = id"
)
_IS_LISTED = "parent IS NULL AND EXISTS (SELECT 1 FROM speakers WHERE speakers.session = id)"

# Someone who wrote in a conversation: the host, the reason why they count as the owner or not, and the kind of source
# that the host named. One row is kept for each host and reason: the first that names a bridge, or else the first.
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
    title: str | None = None  # The name that its host shows for it. A bridge must not send a message's text as one.


class StoredSession(NamedTuple):
    """What is stored about a conversation."""

    session: Session
    active: float
    marked: bool  # The user chose *Only I write here*.
    speakers: list[SpeakerRow]
    is_group: bool = False  # The user chose *This is a group*.
    was_given_memory: bool = False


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
            if origin and origin.is_group:
                _set_detail(db, session.id, "is_group", True)
            if origin and origin.was_given_memory:
                _set_detail(db, session.id, "was_given_memory", True)
            record = _record(db, session.id)
            assert record
            rows = [*(origin.speakers if origin else ()), *new_speakers(record)]
            db.executemany(
                "INSERT INTO speakers VALUES (?, ?, ?, ?) ON CONFLICT (session, host, why)"
                " DO UPDATE SET kind = excluded.kind WHERE kind IN (?, ?)",
                (
                    (blob(session.id), blob(host), why, blob(kind), *map(blob, UNNAMED_KINDS))
                    for host, why, kind in dict.fromkeys(rows)
                ),
            )

    def is_current(self, record: StoredSession, rows: Sequence[SpeakerRow]) -> bool:
        """Say whether these speakers are already recorded, and the time of activity is recent enough to keep."""
        kinds = {(host, why): kind for host, why, kind in record.speakers}

        def is_known(host: str, why: str, kind: str) -> bool:
            return (host, why) in kinds and (kind in UNNAMED_KINDS or kinds[host, why] not in UNNAMED_KINDS)

        return abs(time.time() - record.active) < CALL_PRECISION_SECONDS and all(is_known(*row) for row in rows)

    def find(self, session_id: str) -> StoredSession | None:
        with self._database.reading() as db:
            return _record(db, session_id) if db else None

    def recent(self, count: int = -1, skip: int = 0) -> list[StoredSession]:
        """Return the conversations that someone wrote in, the latest first and without subagents. -1 means all."""
        with self._database.reading() as db:
            return _records(db, f"{_IS_LISTED} ORDER BY active DESC LIMIT ? OFFSET ?", count, skip) if db else []

    def count(self) -> int:
        """Return how many conversations `recent` can list."""
        return sum(count for (count,) in self._database.rows(f"SELECT count(*) FROM sessions WHERE {_IS_LISTED}"))

    def given_memory_since(self, moment: float) -> list[StoredSession]:
        """Return the listed conversations that were ever given memory and have been active since this time."""
        with self._database.reading() as db:
            return _records(db, f"active >= ? AND was_given_memory AND {_IS_LISTED}", moment) if db else []

    def speakers_of_host(self, host: str) -> list[SpeakerRow]:
        """Return each kind of speaker that has written in any conversation of a host."""
        rows = self._database.rows("SELECT DISTINCT why, kind FROM speakers WHERE host = ?", blob(host))
        return [(host, why, unblob(kind)) for why, kind in rows]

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

    def set_group(self, session_id: str, is_group: bool) -> None:
        with self._database.writing() as db:
            _set_detail(db, session_id, "is_group", is_group)

    def set_given_memory(self, session_ids: Iterable[str]) -> None:
        with self._database.writing() as db:
            for session_id in session_ids:
                _set_detail(db, session_id, "was_given_memory", True)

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
    if session.title:
        _set_detail(db, session.id, "title", blob(session.title[:_LONGEST_TITLE]))


def _set_detail(db: sqlite3.Connection, session_id: str, column: str, value: object) -> None:
    db.execute(
        f"INSERT INTO session_details (session, {column}) VALUES (?, ?)"
        f" ON CONFLICT (session) DO UPDATE SET {column} = excluded.{column}",
        (blob(session_id), value),
    )


def _record(db: sqlite3.Connection, session_id: str) -> StoredSession | None:
    return next(iter(_records(db, "id = ?", blob(session_id))), None)


def _records(db: sqlite3.Connection, condition: str, *values: object) -> list[StoredSession]:
    """Return the conversations that meet an SQL condition, each with its speakers."""
    columns = (
        "id, host, cwd, parent, fork_of, profile, preset, title, model, active, marked, is_group, was_given_memory"
    )
    records = []
    for key, *row in db.execute(f"SELECT {columns} FROM {_SESSIONS} WHERE {condition}", values).fetchall():
        *texts, model, active, marked, is_group, was_given_memory = row
        host, cwd, parent, fork_of, profile, preset, title = (unblob(text) if text else None for text in texts)
        session = Session(
            unblob(key), host or "", cwd, parent, fork_of, model and json.loads(model), profile, preset, title
        )
        rows = db.execute("SELECT host, why, kind FROM speakers WHERE session = ? ORDER BY rowid", (key,))
        speakers = [(unblob(through), why, unblob(kind)) for through, why, kind in rows]
        records.append(StoredSession(session, active, bool(marked), speakers, bool(is_group), bool(was_given_memory)))
    return records
