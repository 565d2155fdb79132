"""Records that memory was given to an outsider's conversation in Private mode, until the user has answered."""

import time
from typing import NamedTuple

from engramory_desktop.db.database import Database, blob, unblob


class Leak(NamedTuple):
    """The first time that one memory reached someone who may not be its owner."""

    character: str  # Empty for the memory that follows the top-level switches.
    by_guest: bool  # True for a guest or a group, and False for a bridge that does not say who writes.
    was_announced: bool


class Leaks:
    """Reads and writes the table `leaks`.

    Each memory has at most two rows, one for bridges and one for guests. So a user who keeps Private mode because only
    they use their bridge is still told when a guest turns up. A row's state is `new`, `announced` or `accepted`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, character: str, by_guest: bool) -> bool:
        """Record a leak, and say whether it is news. After a guest's, a bridge's is none."""
        if self._database.rows("SELECT 1 FROM leaks WHERE character = ? AND by_guest >= ?", blob(character), by_guest):
            return False
        with self._database.writing() as db:
            # While the user has not answered about this memory, they are not notified of it again.
            waiting = db.execute("SELECT 1 FROM leaks WHERE character = ? AND state = 'announced'", (blob(character),))
            state = "announced" if waiting.fetchone() else "new"
            db.execute(
                "INSERT OR IGNORE INTO leaks VALUES (?, ?, ?, ?)", (blob(character), by_guest, time.time(), state)
            )
        return True

    def unanswered(self) -> tuple[Leak, ...]:
        """Return one leak for each memory about which the user has not yet answered, the earliest first."""
        rows = self._database.rows(
            "SELECT character, max(by_guest), max(state = 'announced') FROM leaks"
            " WHERE state != 'accepted' GROUP BY character ORDER BY min(time)"
        )
        return tuple(Leak(unblob(name), bool(guest), bool(told)) for name, guest, told in rows)

    def set_announced(self, character: str) -> None:
        with self._database.writing() as db:
            db.execute("UPDATE leaks SET state = 'announced' WHERE character = ? AND state = 'new'", (blob(character),))

    def accept(self, character: str) -> None:
        """Record that the user keeps this memory in Private mode."""
        with self._database.writing() as db:
            db.execute("UPDATE leaks SET state = 'accepted' WHERE character = ?", (blob(character),))

    def clear(self) -> None:
        """Forget all leaks and answers, so that the next leak is again the first."""
        if self._database.rows("SELECT 1 FROM leaks LIMIT 1"):
            with self._database.writing() as db:
                db.execute("DELETE FROM leaks")
