"""Decides when a model that could not answer is tried again.

The wait doubles with each failure in a row, and is never shorter than the provider asked for. It is kept in the
database, so that a restart does not cut it short. Each model has its own, so picking another one ends the wait.
"""

import json
from typing import NamedTuple

from engramory_desktop.dream.records import now_ms
from engramory_desktop.dream.storage import RecordStorage, set_state
from engramory_desktop.settings.dream import Provider, Route

STATE = "retries"  # The name in the `state` table. It is there for as long as messages are held back.
_FIRST_WAIT_SECONDS = 5
_LONGEST_WAIT_SECONDS = 1_800
_LONGEST_ASKED_SECONDS = 86_400


class _Wait(NamedTuple):
    failures: int = 0
    since: int = 0
    until: int = 0

    def is_over(self) -> bool:
        return not self.since <= now_ms() < self.until  # A clock that was set back ends it too.


class Retries:
    def __init__(self, storage: RecordStorage) -> None:
        self._storage = storage

    def is_holding(self) -> bool:
        """Say whether messages have been held back since a model failed."""
        return bool(self._waits())

    def is_any_due(self) -> bool:
        return any(wait.is_over() for wait in self._waits().values())

    def may_ask(self, model: tuple[Provider, Route]) -> bool:
        return self._waits().get(json.dumps(model), _Wait()).is_over()

    def note_failure(self, model: tuple[Provider, Route], asked_seconds: float) -> None:
        with self._storage.writing() as db:
            waits, key, now = self._waits(), json.dumps(model), now_ms()
            failures = waits.get(key, _Wait()).failures
            doubled = min(_FIRST_WAIT_SECONDS * 2 ** min(failures, 16), _LONGEST_WAIT_SECONDS)
            seconds = max(doubled, min(asked_seconds, _LONGEST_ASKED_SECONDS))
            set_state(db, STATE, waits | {key: _Wait(failures + 1, now, now + int(seconds * 1000))})

    def end_wait(self, model: tuple[Provider, Route]) -> None:
        """Let a model be asked at once, because it has answered or was given a new key."""
        if (key := json.dumps(model)) in self._waits():
            with self._storage.writing() as db:
                set_state(db, STATE, self._waits() | {key: _Wait()})

    def clear(self) -> None:
        """Forget all failures, because no message waits any more."""
        with self._storage.writing() as db:
            db.execute("DELETE FROM state WHERE name = ?", (STATE,))

    def _waits(self) -> dict[str, _Wait]:
        return {key: _Wait(*wait) for key, wait in (self._storage.state(STATE) or {}).items()}
