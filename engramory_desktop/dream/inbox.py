"""Keeps the user's messages until Dream has observed them.

A message is stored when it arrives, and becomes "ripe" when its turn ends. Only ripe messages are observed. After that
they are deleted, and the conversation's cursor records the number of the last one, so that none is observed twice.
"""

import re
import sqlite3
from typing import NamedTuple

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.dream.records import now_ms
from engramory_desktop.dream.storage import RecordStorage

KEPT = 4  # Messages for each conversation. Older ones are dropped.
LONGEST = 2_000  # Characters of a message.
_WAIT_MS = 7 * 86_400_000  # A message whose turn never ended is dropped after this long.


class Said(NamedTuple):
    seq: int
    text: str


class Inbox:
    def __init__(self, storage: RecordStorage) -> None:
        self._storage = storage

    def cursor(self, session: str) -> int | None:
        """Return the number of the last observed message, or None if the conversation was never observed."""
        seq: int | None = self._storage.value("SELECT seq FROM cursors WHERE session = ?", blob(session))
        return seq

    def is_full(self, most_sessions: int) -> bool:
        """Say whether the limit on the number of observed conversations is reached."""
        return bool((self._storage.value("SELECT count(*) FROM cursors") or 0) >= most_sessions)

    def add(self, session: str, text: str, seq: int | None, at_least: int, most_sessions: int) -> int | None:
        """Store a message and return its number, or None if it was not kept.

        Without `seq` it gets the next number, which is at least `at_least`. A message is not kept if it has been
        observed already, or if it starts a new conversation when the limit on conversations is reached.
        """
        key, text = blob(session), re.sub("[\0\ud800-\udfff]", "\ufffd", text[:LONGEST])
        with self._storage.writing() as db:
            cursor = self.cursor(session)
            if seq is None:
                newest = self._storage.value("SELECT max(seq) FROM messages WHERE session = ?", key)
                seq = max(at_least, (cursor or 0) + 1, (newest or 0) + 1)
            if cursor is None and self.is_full(most_sessions):
                return None
            if cursor is not None and seq <= cursor:
                return None
            db.execute("REPLACE INTO messages VALUES (?, ?, ?, ?, 0)", (key, seq, text, now_ms()))
            newest = f"SELECT seq FROM messages WHERE session = ?1 ORDER BY seq DESC LIMIT {KEPT}"
            db.execute(
                f"DELETE FROM messages WHERE (session = ?1 AND seq NOT IN ({newest})) OR time < ?2",
                (key, now_ms() - _WAIT_MS),
            )
        return seq

    def end_turn(self, session: str, *, was_machines: bool = False) -> None:
        """Mark the turn's messages as ripe. If the turn came from a program and not the user, delete them."""
        if self._storage.value("SELECT 1 FROM messages WHERE session = ? AND NOT ripe", blob(session)):
            with self._storage.writing() as db:
                change = "DELETE FROM messages" if was_machines else "UPDATE messages SET ripe = 1"
                db.execute(f"{change} WHERE session = ? AND NOT ripe", (blob(session),))

    def ripe(self) -> list[str]:
        """Return the conversations in which a turn has ended since they were last observed."""
        return [unblob(key) for (key,) in self._storage.rows("SELECT DISTINCT session FROM messages WHERE ripe")]

    def sessions(self) -> list[str]:
        """Return the conversations that have any stored message."""
        return [unblob(key) for (key,) in self._storage.rows("SELECT DISTINCT session FROM messages")]

    def waiting(self, session: str) -> list[Said]:
        """Return the messages of the turns that have ended, oldest first."""
        query = "SELECT seq, text FROM messages WHERE session = ? AND ripe ORDER BY seq"
        return [Said._make(row) for row in self._storage.rows(query, blob(session))]

    def drop(self, session: str | None = None) -> None:
        """Delete one conversation's messages, or everyone's if no conversation is named."""
        where = "?1 ISNULL OR session = ?1"
        if self._storage.value(f"SELECT 1 FROM messages WHERE {where}", blob(session)):
            with self._storage.writing() as db:
                db.execute(f"DELETE FROM messages WHERE {where}", (blob(session),))
            self._storage.settle()


def advance(db: sqlite3.Connection, session: str, seq: int) -> None:
    """Record that the conversation is observed up to this message, and delete the messages up to it."""
    db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", (blob(session), seq, now_ms()))
    db.execute("DELETE FROM messages WHERE session = ? AND seq <= ?", (blob(session), seq))
