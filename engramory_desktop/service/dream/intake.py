"""Dream's part in an agent's calls: taking in the user's messages, and recalling records. It never calls a model."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from engramory_desktop.audience.speakers import Speaker
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.sessions import Session
from engramory_desktop.dream.block import render
from engramory_desktop.dream.inbox import Inbox, Source, Stored
from engramory_desktop.dream.projects import character_path, is_character, project_path
from engramory_desktop.dream.ranking import LONGEST_MESSAGE, key_of, recall
from engramory_desktop.dream.storage import RecordStorage
from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller, directory
from engramory_desktop.service.agents.conversations import human_words
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.resolving import CallResolver, ResolvedCall
from engramory_desktop.service.dream.owners_words import is_owners_word, speaker_for_dream
from engramory_desktop.service.dream.projects import DreamProjects, Workplace
from engramory_desktop.service.events import Events

_MOST_SESSIONS = 1_000


class Heard(NamedTuple):
    """What this process remembers of a conversation. It is never written to disk."""

    text: str = ""  # The latest message that a person wrote.
    seq: int = 0  # The highest number of a message.
    active: float = 0  # When something last happened in it.


class DreamIntake:
    def __init__(
        self,
        data_folder: str,
        databases: AgentDatabases,
        resolver: CallResolver,
        events: Events,
        on_error: Callable[[], None],
    ) -> None:
        self.storage = RecordStorage(data_folder, events.dream_changed.emit)
        self.inbox = Inbox(self.storage)
        self.projects = DreamProjects(self.storage, databases.projects)
        self.heard: dict[str, Heard] = {}
        self._sessions, self._resolver, self._events, self._on_error = databases.sessions(), resolver, events, on_error
        self._lock = threading.Lock()

    def session(self, session_id: str | None) -> Session | None:
        record = self._sessions.find(session_id) if session_id else None
        return record.session if record else None

    def resolve(self, session: Session) -> ResolvedCall:
        """Resolve a call on behalf of a conversation, from the directory in which it began."""
        return self._resolver.resolve(Caller(session.host, directory(session.cwd), {}, session.id))

    def path_of(self, session: Session | None) -> str:
        """Return the path under which a conversation's records are filed, without looking up its project."""
        if session is None:
            return ""
        character = self.resolve(session).character
        return character_path(character.store) if character else project_path(session.cwd)

    def workplace(self, call: ResolvedCall, session: Session | None) -> Workplace:
        """Return where a conversation's records belong: to its character, or else to the directory in which it began.

        It counts as paused if that project is paused, or the one in which the agent works now.
        """
        if call.character:
            return Workplace(character_path(call.character.store), is_paused=False)
        began_in = session.cwd if session else call.caller.cwd
        first = self.resolve(session) if session and directory(began_in) != call.caller.cwd else call
        path, is_paused = self.projects.enter(began_in, first.project)
        return Workplace(path, is_paused or call.is_paused)

    def hear(self, call: ResolvedCall, text: object, source: object, seq: int | None = None) -> None:
        """Take in a message, and keep it for observing if it is the user's own and Dream may learn from it."""
        with self._harmlessly():
            if (session := self.session(call.caller.session_id)) is None:
                return
            if call.is_guest or (workplace := self.workplace(call, session)).is_paused:
                self.heard.pop(session.id, None)
                self.inbox.drop(session.id)
                return
            words = "" if session.parent else human_words(call.caller, text, source)
            number = self.heard.get(session.id, Heard()).seq + 1 if seq is None else seq
            self.note(session.id, words[:LONGEST_MESSAGE], number)
            if not self._has_observer(session):
                self.sweep()  # While the app is closed, nothing else would.
            elif words and workplace.path:
                speaker = speaker_for_dream(call.caller, source)
                if speaker and is_owners_word(speaker, in_chat=self._is_chat(session.id, call.caller.profile)):
                    origin = Source(speaker, workplace.path if call.character else "")
                    self.inbox.add(session.id, words, origin, seq, number, call.settings.dream.max_sessions)

    def screen(self, session_id: str, path: str) -> None:
        """Delete a conversation's waiting messages that must not become records under this path.

        The settings may have changed since a message was stored: its profile may now be known as a chat, or its
        character may be gone. A message that an older release stored names no speaker, so it stays only if every
        speaker of the conversation whose messages that release kept was the owner.
        """
        record, in_chat = self._sessions.find(session_id), self._is_chat(session_id)
        speakers = [Speaker(*row) for row in record.speakers] if record else []
        kept = [speaker for speaker in speakers if speaker.why not in ("guest", "group")]
        character = path if is_character(path) else ""

        def is_unwanted(message: Stored) -> bool:
            if message.source is None:
                return not all(is_owners_word(speaker, in_chat=in_chat) for speaker in kept)
            return message.source.character != character or not is_owners_word(message.source.speaker, in_chat=in_chat)

        self.inbox.drop_where(session_id, is_unwanted)

    def _is_chat(self, session_id: str, profile: str | None = None) -> bool:
        """Say whether the user has told the app that other people write in this conversation or in its profile."""
        record = self._sessions.find(session_id)
        if record is None:
            return True
        return record.is_group or (record.session.profile or profile) in self._resolver.settings().chat_profiles

    def sweep(self) -> None:
        """Delete the waiting messages that Dream will not observe, because it is off or has no model for them."""
        for session_id in self.inbox.sessions():
            if not ((session := self.session(session_id)) and self._has_observer(session)):
                self.inbox.drop(session_id)

    def _has_observer(self, session: Session) -> bool:
        dream = self._resolver.settings().dream
        return bool(dream.dream_idle_enabled and dream.resolve(dream.observe_model, session.model))

    def note(self, session_id: str, text: str = "", seq: int = 0, active: float | None = None) -> None:
        """Remember that a conversation is active. If too many are remembered, the longest silent one is forgotten."""
        with self._lock:
            before = self.heard.pop(session_id, Heard())
            self.heard[session_id] = Heard(text or before.text, max(seq, before.seq), active or time.time())
            if len(self.heard) > _MOST_SESSIONS:
                del self.heard[next(iter(self.heard))]

    def end_turn(self, session_id: str, *, was_machines: bool = False) -> None:
        """Make the turn's messages ready for observing. With `was_machines`, no person wrote them, so they go."""
        self.note(session_id)
        with self._harmlessly():
            self.inbox.end_turn(session_id, was_machines=was_machines)
        self._events.turn_ended.emit(session_id)

    def latest_text(self, caller: Caller, recent: Sequence[tuple[object, object]]) -> str:
        """Return the latest message that a person wrote in the conversation.

        `recent` holds the texts and sources of its last messages. They serve a process that has heard none of them.
        """
        known = self.heard.get(caller.session_id or "", Heard()).text
        return known or next(filter(None, (human_words(caller, *message) for message in reversed(recent))), "")

    def recall(self, call: ResolvedCall, text: str, without: Collection[str] = ()) -> tuple[str, list[str]]:
        """Return the block of records that bear on a message, and their keys, leaving out the keys in `without`.

        A guest gets none, and neither does a conversation in a paused project.
        """
        is_wanted = bool(text.strip()) and call.settings.dream.inject_enabled
        if is_wanted and os.path.exists(self.storage.database.path) and not call.is_guest:
            with self._harmlessly():
                path, is_paused = self.workplace(call, self.session(call.caller.session_id))
                records = [] if is_paused else recall(self.storage, path, text, language=call.language, without=without)
                if records and self._resolver.settings().dream.inject_enabled:
                    return render(records, call.language), [*map(key_of, records)]
        return "", []

    @contextlib.contextmanager
    def _harmlessly(self) -> Iterator[None]:
        """Log a failure and go on, so that a fault in Dream never costs an agent its answer."""
        try:
            yield
        except (UserError, *UNUSABLE):
            self._on_error()
