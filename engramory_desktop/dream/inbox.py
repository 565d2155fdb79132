"""Keeps the user's messages until Dream has observed them.

A message is stored when it arrives, and becomes "ripe" when its turn ends. Only ripe messages are observed. After that
they are deleted, and the conversation's cursor records the number of the last one, so that none is observed twice.

The table `message_sources` says who wrote each message, and to which character. An older release stores no such row,
and knows no characters: it would file what a character was told under a project. So a character's message is never
marked as ripe in `messages`, where that release looks. Only its row in `message_sources` says that its turn has ended.
"""

import json
import re
import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.audience.speakers import Speaker
from engramory_desktop.db.database import blob, unblob
from engramory_desktop.dream import retries
from engramory_desktop.dream.records import now_ms
from engramory_desktop.dream.storage import RecordStorage

KEPT = 4  # Messages for each conversation. Older ones are dropped.
KEPT_WHILE_FAILING = 100  # The same while the model cannot answer.
LONGEST = 2_000  # Characters of a message.
_WAIT_MS = 7 * 86_400_000  # A message whose turn never ended is dropped after this long.
_JOINED = "messages LEFT JOIN message_sources USING (session, seq, time)"
_IS_RIPE = "(ripe OR coalesce(ended, 0))"


class Said(NamedTuple):
    seq: int
    text: str


class Source(NamedTuple):
    """Who wrote a message, and to whom."""

    speaker: Speaker
    character: str  # The path under which the character's records are filed, or empty.


class Stored(NamedTuple):
    """A message that has not been observed yet."""

    text: str
    source: Source | None  # None if an older release stored it.
    is_ripe: bool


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

    def add(
        self, session: str, text: str, source: Source, seq: int | None, at_least: int, most_sessions: int
    ) -> int | None:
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
            now = now_ms()
            db.execute("REPLACE INTO messages VALUES (?, ?, ?, ?, 0)", (key, seq, text, now))
            db.execute(
                "REPLACE INTO message_sources VALUES (?, ?, ?, ?, ?, 0)",
                (key, seq, now, json.dumps(source.speaker), blob(source.character)),
            )
            kept = KEPT_WHILE_FAILING if self._storage.state(retries.STATE) else KEPT
            newest = f"SELECT seq FROM messages WHERE session = ?1 ORDER BY seq DESC LIMIT {kept}"
            db.execute(
                f"DELETE FROM messages WHERE (session = ?1 AND seq NOT IN ({newest})) OR time < ?2",
                (key, now - _WAIT_MS),
            )
            db.execute("DELETE FROM message_sources WHERE (session, seq) NOT IN (SELECT session, seq FROM messages)")
        return seq

    def end_turn(self, session: str, *, was_machines: bool = False) -> None:
        """Mark the turn's messages as ripe. If the turn came from a program and not the user, delete them."""
        key = blob(session)
        if was_machines:
            self.drop_where(session, lambda message: not message.is_ripe)
        elif self._storage.value(f"SELECT 1 FROM {_JOINED} WHERE session = ? AND NOT {_IS_RIPE}", key):
            with self._storage.writing() as db:
                to_no_character = f"SELECT seq FROM {_JOINED} WHERE session = ?1 AND coalesce(character, x'') = x''"
                db.execute(f"UPDATE messages SET ripe = 1 WHERE session = ?1 AND seq IN ({to_no_character})", (key,))
                db.execute("UPDATE message_sources SET ended = 1 WHERE session = ?", (key,))

    def ripe(self) -> list[str]:
        """Return the conversations in which a turn has ended since they were last observed."""
        return [
            unblob(key) for (key,) in self._storage.rows(f"SELECT DISTINCT session FROM {_JOINED} WHERE {_IS_RIPE}")
        ]

    def count_ripe(self) -> int:
        return int(self._storage.value(f"SELECT count(*) FROM {_JOINED} WHERE {_IS_RIPE}") or 0)

    def sessions(self) -> list[str]:
        """Return the conversations that have any stored message."""
        return [unblob(key) for (key,) in self._storage.rows("SELECT DISTINCT session FROM messages")]

    def waiting(self, session: str) -> list[Said]:
        """Return the messages of the turns that have ended, oldest first."""
        query = f"SELECT seq, text FROM {_JOINED} WHERE session = ? AND {_IS_RIPE} ORDER BY seq"
        return [Said._make(row) for row in self._storage.rows(query, blob(session))]

    def times(self, session: str) -> dict[int, int]:
        """Return when each of a conversation's stored messages arrived, by its number."""
        rows = self._storage.rows("SELECT seq, time FROM messages WHERE session = ?", blob(session))
        return {row[0]: row[1] for row in rows}

    def drop_where(self, session: str, is_unwanted: Callable[[Stored], bool]) -> None:
        """Delete those of a conversation's messages that meet a condition."""
        key, unwanted = blob(session), []
        query = f"SELECT seq, text, speaker, character, {_IS_RIPE} FROM {_JOINED} WHERE session = ?"
        for seq, text, speaker, character, is_ripe in self._storage.rows(query, key):
            source = Source(Speaker(*json.loads(speaker)), unblob(character)) if speaker else None
            if is_unwanted(Stored(text, source, bool(is_ripe))):
                unwanted.append((key, seq))
        if unwanted:
            with self._storage.writing() as db:
                db.executemany("DELETE FROM messages WHERE session = ? AND seq = ?", unwanted)
            self._storage.settle()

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
