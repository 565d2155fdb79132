"""Human messages that wait to be observed, and how far each conversation has been."""

import re
import sqlite3
from typing import NamedTuple

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.dream.records import now_ms
from engramory_desktop.dream.storage import RecordStorage

KEPT, LONGEST = 4, 2_000
_WAIT_MS = 7 * 86_400_000  # For a turn that never ended.


class Said(NamedTuple):
    seq: int
    text: str


class Inbox:
    def __init__(self, book: RecordStorage) -> None:
        self._book = book

    def cursor(self, session: str) -> int | None:
        seq: int | None = self._book.value("SELECT seq FROM cursors WHERE session = ?", blob(session))
        return seq

    def is_full(self, most_sessions: int) -> bool:
        return bool((self._book.value("SELECT count(*) FROM cursors") or 0) >= most_sessions)

    def add(self, session: str, text: str, seq: int | None, at_least: int, most_sessions: int) -> int | None:
        """Without `seq` it takes the next, and no less than `at_least`. Returns its number, if it was kept."""
        key, text = blob(session), re.sub("[\0\ud800-\udfff]", "\ufffd", text[:LONGEST])
        with self._book.writing() as db:
            cursor = self.cursor(session)
            if seq is None:
                newest = self._book.value("SELECT max(seq) FROM messages WHERE session = ?", key)
                seq = max(at_least, (cursor or 0) + 1, (newest or 0) + 1)
            if self.is_full(most_sessions) if cursor is None else seq <= cursor:
                return None
            db.execute("REPLACE INTO messages VALUES (?, ?, ?, ?, 0)", (key, seq, text, now_ms()))
            newest = f"SELECT seq FROM messages WHERE session = ?1 ORDER BY seq DESC LIMIT {KEPT}"
            db.execute(
                f"DELETE FROM messages WHERE (session = ?1 AND seq NOT IN ({newest})) OR time < ?2",
                (key, now_ms() - _WAIT_MS),
            )
        return seq

    def end_turn(self, session: str, *, was_machines: bool = False) -> None:
        if self._book.value("SELECT 1 FROM messages WHERE session = ? AND NOT ripe", blob(session)):
            with self._book.writing() as db:
                change = "DELETE FROM messages" if was_machines else "UPDATE messages SET ripe = 1"
                db.execute(f"{change} WHERE session = ? AND NOT ripe", (blob(session),))

    def ripe(self) -> list[str]:
        """The sessions in which a turn has ended since their last observation."""
        return [unblob(key) for (key,) in self._book.rows("SELECT DISTINCT session FROM messages WHERE ripe")]

    def sessions(self) -> list[str]:
        return [unblob(key) for (key,) in self._book.rows("SELECT DISTINCT session FROM messages")]

    def waiting(self, session: str) -> list[Said]:
        """Oldest first, of turns that have ended."""
        query = "SELECT seq, text FROM messages WHERE session = ? AND ripe ORDER BY seq"
        return [Said._make(row) for row in self._book.rows(query, blob(session))]

    def drop(self, session: str | None = None) -> None:
        """A session's messages, or all."""
        where = "?1 ISNULL OR session = ?1"
        if self._book.value(f"SELECT 1 FROM messages WHERE {where}", blob(session)):
            with self._book.writing() as db:
                db.execute(f"DELETE FROM messages WHERE {where}", (blob(session),))
            self._book.settle()


def advance(db: sqlite3.Connection, session: str, seq: int) -> None:
    db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", (blob(session), seq, now_ms()))
    db.execute("DELETE FROM messages WHERE session = ? AND seq <= ?", (blob(session), seq))
