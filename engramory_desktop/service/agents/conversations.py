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
from engramory_desktop.audience.characters import Origin, character_of
from engramory_desktop.audience.speakers import GUESTS, UNSTAMPED, Speaker, is_human, speaker_of, stamped
from engramory_desktop.audience.standing import Standing
from engramory_desktop.db.database import UNUSABLE, blob
from engramory_desktop.db.sessions import Session, Sessions, StoredSession
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.hosts.registry import host_named
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.schema import Settings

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
        """Say whether the conversation is known to be the owner's alone, as social mode demands."""
        if caller.session_id is None or _is_stamped_as_guest(caller):
            return False
        return self.standing(caller.session_id, owner_hosts).is_owners

    def has_outsider(self, caller: Caller, settings: Settings) -> bool:
        """Say whether a guest or a chat bridge has written in the conversation, or in one that it is a subagent of."""
        if _is_stamped_as_guest(caller):
            return True
        if caller.session_id is None:
            return caller.profile in settings.chat_profiles
        try:
            own, *ancestors = self._lineage(caller.session_id)
        except UNUSABLE:
            self._on_error()
            return True
        if own is None:
            return self._is_closed(caller.session_id) or caller.profile in settings.chat_profiles

        def has_one(record: StoredSession) -> bool:
            is_chat = (record.session.profile or caller.profile) in settings.chat_profiles
            return standing.has_outsider(self._speakers(record), record.marked, partial(is_bridged, in_chat=is_chat))

        return any(record is None or has_one(record) for record in (own, *ancestors))

    def character_of(self, caller: Caller, characters: Sequence[Character]) -> Character | None:
        """Return the character that the conversation belongs to, going by where it began.

        A subagent or a fork stays with the character of the conversation that it came from.
        """
        sessions = self._with_forebears(caller.session_id)
        origins = [Origin(session.cwd, session.profile, session.preset) for session in sessions]
        folder, profile, preset = origins.pop(0) if origins else Origin(None)
        own = Origin(folder or caller.cwd, profile or caller.profile, preset or caller.preset)
        claimants = (character_of(characters, origin) for origin in (*reversed(origins), own))
        return next(filter(None, claimants), None)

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

    def _with_forebears(self, session_id: str | None) -> list[Session]:
        """Return the session and those that it is a subagent or a fork of, newest first, as far as they are known."""
        sessions: list[Session] = []
        try:
            while session_id and len(sessions) < _MAX_ANCESTORS and (record := self._sessions.find(session_id)):
                sessions.append(record.session)
                session_id = record.session.parent or record.session.fork_of
        except UNUSABLE:
            self._on_error()
        return sessions

    def _speakers(self, record: StoredSession) -> list[Speaker]:
        speakers = [Speaker(*row) for row in record.speakers]
        if self._is_closed(record.session.id):
            speakers.append(Speaker(record.session.host, "unrecorded"))
        return speakers

    def _judge(self, record: StoredSession, owner_hosts: Collection[str], parent: Standing | None) -> Standing:
        trusted = [name for name in owner_hosts if not host_named(name).carries_chats]
        return standing.judge(self._speakers(record), record.marked, trusted, parent)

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


def is_bridged(speaker: Speaker, *, in_chat: bool) -> bool:
    """Say whether a chat bridge passed the message on without naming its speaker.

    Some bridges send what a terminal sends. So in a profile in which other people write (`in_chat`), every message that
    names no speaker counts.
    """
    if in_chat:
        return speaker.why in UNSTAMPED
    return speaker.why == "other" and (speaker.kind not in ("", "user") or host_named(speaker.host).carries_chats)


def _is_stamped_as_guest(caller: Caller) -> bool:
    stamp = stamped(Speaker(caller.host, "other"), caller.env.get(ROLE, ""))
    return stamp is not None and stamp.why in GUESTS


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
