"""Dream's part in an agent's calls: taking in human messages, and recalling records. It never calls a model."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.sessions import Session, Sessions
from engramory_desktop.dream.block import render
from engramory_desktop.dream.inbox import Inbox
from engramory_desktop.dream.projects import project_id
from engramory_desktop.dream.ranking import LONGEST_MESSAGE, key_of, recall
from engramory_desktop.dream.storage import RecordStorage
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.conversations import human_words
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.events import Events
from engramory_desktop.settings.schema import Settings

_MOST_SESSIONS = 1_000


class Heard(NamedTuple):
    """Of one conversation, in memory only."""

    text: str = ""  # Its latest human message.
    seq: int = 0
    active: float = 0


class DreamIntake:
    def __init__(
        self,
        data_folder: str,
        sessions: Sessions,
        settings: Callable[[], Settings],
        events: Events,
        on_error: Callable[[], None],
    ) -> None:
        self.book = RecordStorage(data_folder, events.dream_changed.emit)
        self.inbox = Inbox(self.book)
        self.heard: dict[str, Heard] = {}
        self._sessions, self._settings, self._events, self._on_error = sessions, settings, events, on_error
        self._lock = threading.Lock()

    def session(self, session_id: str | None) -> Session | None:
        record = self._sessions.find(session_id) if session_id else None
        return record.session if record else None

    def hear(self, call: ResolvedCall, text: object, source: object, seq: int | None = None) -> None:
        with self._harmlessly():
            if (session := self.session(call.caller.session_id)) is None:
                return
            before = self.heard.get(session.id, Heard())
            words = "" if session.parent else human_words(call.caller, text, source)
            if call.is_guest:
                self.heard.pop(session.id, None)
                self.inbox.drop(session.id)
                return
            number, dream = before.seq + 1 if seq is None else seq, call.settings.dream
            self.note(session.id, words[:LONGEST_MESSAGE], number)
            if not self._is_observed(session):
                self.sweep()  # With no app, nothing else would.
            elif words and project_id(session.cwd):
                self.inbox.add(session.id, words, seq, number, dream.max_sessions)

    def sweep(self) -> None:
        """No message is kept while Dream is off, or has no model for its conversation."""
        for session_id in self.inbox.sessions():
            if not ((session := self.session(session_id)) and self._is_observed(session)):
                self.inbox.drop(session_id)

    def _is_observed(self, session: Session) -> bool:
        dream = self._settings().dream
        return bool(dream.dream_idle_enabled and dream.resolve(dream.observe_model, session.model))

    def note(self, session_id: str, text: str = "", seq: int = 0, active: float | None = None) -> None:
        with self._lock:
            before = self.heard.pop(session_id, Heard())
            self.heard[session_id] = Heard(text or before.text, max(seq, before.seq), active or time.time())
            if len(self.heard) > _MOST_SESSIONS:
                del self.heard[next(iter(self.heard))]

    def end_turn(self, session_id: str, *, was_machines: bool = False) -> None:
        self.note(session_id)
        with self._harmlessly():
            self.inbox.end_turn(session_id, was_machines=was_machines)
        self._events.turn_ended.emit(session_id)

    def latest_text(self, caller: Caller, recent: Sequence[tuple[object, object]]) -> str:
        """`recent` holds the texts and sources of messages, for a process that has heard none of them."""
        known = self.heard.get(caller.session_id or "", Heard()).text
        return known or next(filter(None, (human_words(caller, *message) for message in reversed(recent))), "")

    def recall(self, call: ResolvedCall, text: str, without: Collection[str] = ()) -> tuple[str, list[str]]:
        """Return the block of records that bear on a message, and their keys. A guest gets none."""
        caller, is_wanted = call.caller, bool(text.strip()) and call.settings.dream.inject_enabled
        if is_wanted and os.path.exists(self.book.database.path) and not call.is_guest:
            with self._harmlessly():
                session = self.session(caller.session_id)
                project = project_id(session.cwd if session else caller.cwd)
                records = recall(self.book, project, text, language=call.language, without=without)
                if records and self._settings().dream.inject_enabled:
                    return render(records, call.language), [*map(key_of, records)]
        return "", []

    @contextlib.contextmanager
    def _harmlessly(self) -> Iterator[None]:
        """Dream never costs an agent its answer."""
        try:
            yield
        except (UserError, *UNUSABLE):
            self._on_error()
