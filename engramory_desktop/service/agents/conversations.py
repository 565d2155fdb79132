"""Records who wrote in each conversation, and decides from that whether the conversation may have memory.

Each message's source is stored as a speaker, and the `audience` package judges the speakers. A subagent's conversation
is judged together with its ancestors. If a message cannot be recorded, a guest may have written unnoticed, so the
conversation counts as a guest's.

There are two tests. A conversation that is itself in social mode needs proof that only the owner writes in it. Any
other conversation is closed only if it has an outsider, which is a guest or a bridge's unstamped message, and only
while social mode is on somewhere: for a character, or at the top level. With no social mode at all, nothing is closed.
"""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from engramory_desktop.audience import standing
from engramory_desktop.audience.characters import Origin, character_of
from engramory_desktop.audience.speakers import GUESTS, UNSTAMPED, Speaker, is_human, speaker_of, stamped
from engramory_desktop.audience.standing import Standing
from engramory_desktop.db.database import UNUSABLE, blob
from engramory_desktop.db.sessions import UNNAMED_KINDS, Session, Sessions, StoredSession
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.hosts.registry import host_named
from engramory_desktop.messages import say
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.schema import Settings

_MAX_ANCESTORS = 32
ROLE = "ENGRAMORY_SPEAKER"
_UNRECORDED = Speaker("", "unrecorded")
# A conversation's record, followed by those of the conversations that it is a subagent of. None is an unknown one.
Lineage = Sequence[StoredSession | None]


class Access(NamedTuple):
    """Whether a conversation may have memory, and what that rests on."""

    is_open: bool
    standing: Standing
    outsider: Speaker | None


class Conversations:
    """Records and judges conversations.

    The methods that record raise OSError only if recording failed and the conversation could not be closed either.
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

    def note_memory_given(self, session_id: str | None) -> bool:
        """Record that a conversation holds memory, and say whether that is news.

        A subagent reports to its parent, so its ancestors count as holding the memory too.
        """
        records = filter(None, self.lineage(session_id))
        if new := [record.session.id for record in records if not record.was_given_memory]:
            self._sessions.set_given_memory(new)
        return bool(new)

    def access(
        self, caller: Caller, settings: Settings, character: Character | None, record: StoredSession | None = None
    ) -> Access:
        """Decide whether a conversation may have memory. `settings` are the app's own, not the character's.

        Pass the `record` of a conversation that is no subagent to save reading it again.
        """
        try:
            lineage = [record] if record else self.lineage(caller.session_id)
            judged, outsider = self._standing(lineage, settings.owner_hosts), self._outsider(caller, settings, lineage)
            is_doubtful = settings.is_social_anywhere and self._may_hide_outsider(caller, settings, lineage)
        except UNUSABLE:
            self._on_error()
            return Access(not settings.is_social_anywhere, standing.standing_with(_UNRECORDED), None)
        is_social = character.social if character else settings.social
        # With only the top-level switch on, `ownerHosts` vouches even for a bridge's messages in that agent.
        is_vouched_for = judged.is_owners and is_social and not settings.has_social_character
        if outsider and (outsider.why in GUESTS or not is_vouched_for):
            return Access(not settings.is_social_anywhere, standing.standing_with(outsider), outsider)
        return Access(judged.is_owners if is_social else not is_doubtful, judged, None)

    def has_outsider(self, caller: Caller, settings: Settings) -> bool:
        """Say whether a guest or a chat bridge has written in the conversation, or in one that it is a subagent of."""
        try:
            lineage = self.lineage(caller.session_id)
            has_unknown_ancestor = len(lineage) > 1 and lineage[-1] is None
            return has_unknown_ancestor or self._outsider(caller, settings, lineage) is not None
        except UNUSABLE:
            self._on_error()
            return True

    def character_of(
        self, caller: Caller, characters: Sequence[Character], record: StoredSession | None = None
    ) -> Character | None:
        """Return the character that the conversation belongs to, going by where it began.

        A subagent or a fork stays with the character of the conversation that it came from. If the records that could
        tell cannot be read, the result is a broken character, so that the conversation gets nobody's memory.
        """
        try:
            record = record or (self._sessions.find(caller.session_id) if caller.session_id else None)
            sessions = self._with_forebears(record)
        except UNUSABLE:
            self._on_error()
            sessions = []
            by_name = next((one for one in characters if one.profiles or one.presets), None)
            if by_name and host_named(caller.host).carries_chats:
                return by_name._replace(problem=say("the record of conversations cannot be read"))
        origins = [Origin(session.cwd, session.profile, session.preset) for session in sessions]
        folder, profile, preset = origins.pop(0) if origins else Origin(None)
        own = Origin(folder or caller.cwd, profile or caller.profile, preset or caller.preset)
        claimants = (character_of(characters, origin) for origin in (*reversed(origins), own))
        return next(filter(None, claimants), None)

    def standing(self, session_id: str, owner_hosts: Collection[str]) -> Standing:
        """Judge a conversation by its own speakers and by those of its ancestors."""
        try:
            return self._standing(self.lineage(session_id), owner_hosts)
        except UNUSABLE:
            self._on_error()
            return standing.standing_with(_UNRECORDED)

    def lineage(self, session_id: str | None) -> Lineage:
        """Return a conversation's record and its ancestors'. The last is None if one is unknown or they are a loop."""
        records: list[StoredSession] = []
        while session_id and len(records) < _MAX_ANCESTORS and (record := self._sessions.find(session_id)):
            records.append(record)
            if (session_id := record.session.parent) is None:
                return records
        return [*records, None]

    def _standing(self, lineage: Lineage, owner_hosts: Collection[str]) -> Standing:
        trusted = [name for name in owner_hosts if not host_named(name).carries_chats]
        result = None
        for record in reversed(lineage):
            if record is None:
                result = standing.UNKNOWN
            else:
                result = standing.judge(self._speakers(record), record.marked, trusted, result)
        return result or standing.UNKNOWN

    def _outsider(self, caller: Caller, settings: Settings, lineage: Lineage) -> Speaker | None:
        """Return the outsider who has written in a conversation or in one of its ancestors, if there is one."""
        stamp = stamped(Speaker(caller.host, "other"), caller.env.get(ROLE, ""))
        if stamp and stamp.why in GUESTS:
            return stamp
        if lineage[0] is None:
            if caller.session_id and self._is_closed(caller.session_id):
                return _UNRECORDED
            return Speaker(caller.host, "bare") if caller.profile in settings.chat_profiles else None
        for record in filter(None, lineage):
            bridged = partial(is_bridged, in_chat=self._is_in_chat(record, caller, settings))
            if outsider := standing.first_outsider(self._speakers(record), record.marked, bridged):
                return outsider
        return None

    def _may_hide_outsider(self, caller: Caller, settings: Settings, lineage: Lineage) -> bool:
        """Say whether so little is known of a conversation that an outsider may have written in it unnoticed."""
        own, first = lineage[0], lineage[-1]
        if caller.session_id is None:  # A bridge names no conversation while it has messages left to report.
            speakers = [Speaker(*row) for row in self._sessions.speakers_of_host(caller.host)]
            had_outsider = standing.first_outsider(speakers, False, partial(is_bridged, in_chat=False)) is not None
            return had_outsider or host_named(caller.host).carries_chats
        if own is None:
            return host_named(caller.host).carries_chats and self._sessions.has_lost_records()
        return first is None or (not first.speakers and self._is_in_chat(first, caller, settings))

    def _is_in_chat(self, record: StoredSession, caller: Caller, settings: Settings) -> bool:
        """Say whether a conversation runs in a profile in which other people write, or began in one."""
        if not settings.chat_profiles:
            return False
        profiles = [caller.profile, *(session.profile for session in self._with_forebears(record))]
        return any(profile in settings.chat_profiles for profile in profiles)

    def _with_forebears(self, record: StoredSession | None) -> list[Session]:
        """Return the session and those that it is a subagent or a fork of, newest first, as far as they are known."""
        sessions: list[Session] = []
        while record and len(sessions) < _MAX_ANCESTORS:
            sessions.append(record.session)
            earlier = record.session.parent or record.session.fork_of
            record = self._sessions.find(earlier) if earlier else None
        return sessions

    def _speakers(self, record: StoredSession) -> list[Speaker]:
        """Return the stored speakers, and those that a failed recording or the user's mark as a group stand for."""
        speakers = [Speaker(*row) for row in record.speakers]
        if self._is_closed(record.session.id):
            speakers.append(Speaker(record.session.host, "unrecorded"))
        if record.is_group:
            speakers.append(Speaker(record.session.host, "marked_group"))
        return speakers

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
    if speaker.why == "api":  # This is how a program that relays other people's words is told to use dsh's web API.
        return True
    return speaker.why == "other" and (speaker.kind not in UNNAMED_KINDS or host_named(speaker.host).carries_chats)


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
