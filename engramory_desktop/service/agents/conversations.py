"""Records who wrote in each conversation, and works out from that whether it is the owner's.

Each message's source is stored as a speaker, and the `audience` package judges the speakers. A subagent's conversation
is judged together with its ancestors. If a message cannot be recorded, a guest may have written unnoticed, so the
conversation is closed and gets no memory.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from engramory_desktop.audience import standing
from engramory_desktop.audience.speakers import GUESTS, Speaker, is_human, speaker_of, stamped
from engramory_desktop.audience.standing import Standing
from engramory_desktop.db.database import UNUSABLE, blob
from engramory_desktop.db.sessions import Session, Sessions, StoredSession
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.hosts.registry import host_named
from engramory_desktop.service.agents.calls import Caller

SHOWN = 12
_MAX_ANCESTORS = 32
ROLE = "ENGRAMORY_SPEAKER"


class Conversation(NamedTuple):
    """A recent conversation as the window lists it."""

    session: Session
    active: float
    marked: bool
    standing: Standing


class Conversations:
    """The record of conversations. Recording raises OSError only if it failed and closing the
    conversation failed too.
    """

    def __init__(self, sessions: Sessions, data_folder: str, on_error: Callable[[], None]) -> None:
        self._sessions = sessions
        self._on_error = on_error
        # This folder holds an empty file for each conversation in which a message could not be recorded. Such a file
        # can still be made when the database cannot be written.
        self._closed_folder = os.path.join(data_folder, "closed")
        self._closed: set[str] = set()

    def open(self, session: Session, history: Sequence[object] = ()) -> None:
        """Record the start of a conversation. `history` holds the sources of its earlier messages."""
        speakers = [speaker for source in history if (speaker := speaker_of(host_named(session.host), source))]
        matters = bool(speakers or session.fork_of or session.parent)
        self._record(session, partial(_with_task, speakers, is_whole=True), closes=matters)

    def resume(self, session: Session) -> None:
        """Record that a conversation goes on in a host that cannot say who wrote its earlier messages."""
        self._record(session, lambda record: [] if record.speakers else [Speaker(session.host, "earlier")], closes=True)

    def hear(self, session: Session, source: object, caller: Caller) -> None:
        """Record who wrote one message."""
        speaker = speaker_of(host_named(session.host), source)

        def speakers(record: StoredSession) -> list[Speaker]:
            heard = _with_task([speaker] if speaker else [], record, is_whole=False)
            role = caller.env.get(ROLE, "")
            return [known for one in heard if (known := one if one.why == "task" else stamped(one, role))]

        self._record(session, speakers, closes=speaker is not None, may_skip=True)

    def is_owners(self, caller: Caller, owner_hosts: Collection[str]) -> bool:
        """Say whether the caller's conversation is known to be the owner's."""
        stamp = stamped(Speaker(caller.host, "other"), caller.env.get(ROLE, ""))
        if caller.session_id is None or (stamp and stamp.why in GUESTS):
            return False
        return self.standing(caller.session_id, owner_hosts).is_owners

    def standing(self, session_id: str, owner_hosts: Collection[str]) -> Standing:
        """Judge a conversation by its own speakers and by those of its ancestors."""
        try:
            result = None
            for record in reversed(list(self._lineage(session_id))):
                result = self._judge(record, owner_hosts, result) if record else standing.UNKNOWN
        except UNUSABLE:
            self._on_error()
            return standing.judge([Speaker("", "unrecorded")], False, (), None)
        return result or standing.UNKNOWN

    def recent(self, owner_hosts: Collection[str]) -> tuple[Conversation, ...]:
        return tuple(
            Conversation(record.session, record.active, record.marked, self._judge(record, owner_hosts, None))
            for record in self._sessions.recent(SHOWN)
        )

    def _lineage(self, session_id: str) -> Iterator[StoredSession | None]:
        """Yield a session and its ancestors. The last value is None if one is unknown or they form a circle."""
        for _ in range(_MAX_ANCESTORS):
            yield (record := self._sessions.find(session_id))
            if record is None or record.session.parent is None:
                return
            session_id = record.session.parent
        yield None

    def _judge(self, record: StoredSession, owner_hosts: Collection[str], parent: Standing | None) -> Standing:
        speakers = [Speaker(*row) for row in record.speakers]
        if self._is_closed(record.session.id):
            speakers.append(Speaker(record.session.host, "unrecorded"))
        trusted = [name for name in owner_hosts if not host_named(name).carries_chats]
        return standing.judge(speakers, record.marked, trusted, parent)

    def _record(
        self,
        session: Session,
        speakers: Callable[[StoredSession], list[Speaker]],
        *,
        closes: bool,
        may_skip: bool = False,
    ) -> None:
        """Store a session's speakers. With `closes`, a failure to store them closes the conversation."""
        try:
            if session.fork_of and self._is_closed(session.fork_of):
                self._close(session.id)
            known = self._sessions.find(session.id) if may_skip else None
            if may_skip and known is None and self._sessions.has_lost_records():  # A guest may have written before.
                self._sessions.open(session, lambda _: [Speaker(session.host, "earlier")])
            if not (known and self._sessions.is_current(known, speakers(known))):
                self._sessions.open(session, speakers)
        except UNUSABLE:
            self._on_error()
            if closes:
                self._close(session.id)

    def _close(self, session_id: str) -> None:
        self._closed.add(session_id)
        make_private_folder(self._closed_folder)
        os.close(os.open(self._marker(session_id), os.O_CREAT | os.O_WRONLY, 0o600))

    def _is_closed(self, session_id: str) -> bool:
        if session_id in self._closed:
            return True
        return os.path.isdir(self._closed_folder) and os.path.exists(self._marker(session_id))

    def _marker(self, session_id: str) -> str:
        import hashlib

        return os.path.join(self._closed_folder, hashlib.sha256(blob(session_id) or b"").hexdigest())


def _with_task(speakers: list[Speaker], record: StoredSession, is_whole: bool) -> list[Speaker]:
    """Mark a subagent's first plain message as the task that its parent gave it."""
    had_task = not is_whole and any(why == "task" for _, why, _ in record.speakers)
    first = next((at for at, speaker in enumerate(speakers) if speaker.why == "bare"), None)
    if record.session.parent is None or had_task or first is None:
        return speakers
    return [*speakers[:first], speakers[first]._replace(why="task"), *speakers[first + 1 :]]


def human_words(caller: Caller, text: object, source: object) -> str:
    """Return the part of a message that a person typed, or an empty text if none did."""
    if not (isinstance(text, str) and is_human(host_named(caller.host), source, caller.env.get(ROLE, ""))):
        return ""
    words = host_named(caller.host).protocol().human_part(text)
    return words if words.strip() else ""
