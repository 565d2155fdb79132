"""Shows the user who gets the memory, and takes their answers: marks on conversations, and what to do about a leak.

A leak is memory given in Private mode to a conversation in which a guest or a chat bridge writes. No socket method
leads to this module, because an agent must not be able to answer for the user.
"""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engramory_desktop.audience.speakers import Speaker
from engramory_desktop.audience.standing import Standing
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.leaks import Leak
from engramory_desktop.db.sessions import UNNAMED_KINDS, Session, StoredSession
from engramory_desktop.hosts.registry import TITLES, host_named
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings

PAGE_SIZE = 20
_IN_USE_SECONDS = 30 * 24 * 3600  # A conversation that has been silent for longer is not counted in the status bar.


class Conversation(NamedTuple):
    """A conversation as the window lists it."""

    session: Session
    active: float
    character: Character | None
    bridges: tuple[str, ...]  # What its messages' sources call themselves.
    marked: bool  # The user chose *Only I write here*.
    is_group: bool  # The user chose *This is a group*.
    was_given_memory: bool
    is_open: bool  # Whether its next call would get memory.
    standing: Standing
    outsider: Speaker | None


class Page(NamedTuple):
    """Some of the conversations that match a search. `start` is the position of the first among all `total`."""

    conversations: tuple[Conversation, ...] = ()
    start: int = 0
    total: int = 0


class AudienceStatus(NamedTuple):
    """What the window and the tray must say about the audience, whichever page is open."""

    leaks: tuple[Leak, ...] = ()  # Those that the user has not answered.
    closed_with_memory: int = 0  # How many chats were given memory before they were closed.


def describe_leak(leak: Leak) -> Message:
    if leak.character and leak.by_guest:
        return say("A guest's conversation was given the memory of {name}", name=leak.character)
    if leak.character:
        return say("A chat bridge's conversation was given the memory of {name}", name=leak.character)
    if leak.by_guest:
        return say("A guest's conversation was given your memory")
    return say("A chat bridge's conversation was given your memory")


class Audiences:
    """Lists conversations and leaks. The methods that only read raise what the database raises."""

    def __init__(self, settings: SettingsFile, databases: AgentDatabases) -> None:
        self._settings = settings
        self._databases = databases
        self._counted: tuple[Settings | None, dict[str, tuple[StoredSession, bool]]] = None, {}

    def page(self, query: str = "", start: int = 0) -> Page:
        """Return a page of the conversations whose details hold every word of the query, the latest first."""
        settings, sessions = self._settings.current(), self._databases.sessions()
        if words := query.casefold().split():
            judged = (self._judged(record, settings) for record in sessions.recent())
            found = [one for one in judged if all(word in _searchable(one) for word in words)]
            return Page(tuple(found[start : start + PAGE_SIZE]), start, len(found))
        records = sessions.recent(PAGE_SIZE, start)
        return Page(tuple(self._judged(record, settings) for record in records), start, sessions.count())

    def status(self) -> AudienceStatus:
        """Return the unanswered leaks, or in social mode the number of closed chats that still hold memory."""
        settings = self._settings.current()
        if not settings.is_social_anywhere:
            return AudienceStatus(self.leaks())
        self._databases.leaks().clear()  # They have ended. After a return to Private, the next one is news again.
        return AudienceStatus(closed_with_memory=self._count_closed_with_memory(settings))

    def leaks(self) -> tuple[Leak, ...]:
        """Return the leaks that still go on, and that the user has not answered."""
        settings = self._settings.current()
        if settings.is_social_anywhere:
            return ()
        names = {"", *(character.name for character in settings.characters)}
        return tuple(leak for leak in self._databases.leaks().unanswered() if leak.character in names)

    def take_unannounced(self, leaks: Sequence[Leak]) -> list[Leak]:
        """Return those of the leaks of which the user has not been notified, and record that they now are."""
        taken = []
        for leak in leaks:
            if not leak.was_announced:
                with contextlib.suppress(*UNUSABLE):  # The next look tries again, and the window shows it meanwhile.
                    self._databases.leaks().set_announced(leak.character)
                    taken.append(leak)
        return taken

    def switch_to_social(self, leak: Leak) -> None:
        """End a leak, by making its character social, or else by turning on companion mode and social mode."""
        if not leak.character:
            self._settings.update({"companion": True, "audience": "social"})
        elif any(character.name == leak.character for character in self._settings.current().characters):
            self._settings.update_character(leak.character, {"audience": "social"})

    def keep_private(self, leak: Leak) -> None:
        with self._saving():
            self._databases.leaks().accept(leak.character)

    def mark_only_owner(self, session_id: str, only_owner: bool) -> None:
        """Set or remove a conversation's mark *Only I write here*. Agents must not, so no socket method calls this."""
        with self._saving():
            self._databases.sessions().set_marked(session_id, only_owner)

    def mark_group(self, session_id: str, is_group: bool) -> None:
        """Set or remove a conversation's mark *This is a group*."""
        with self._saving():
            self._databases.sessions().set_group(session_id, is_group)

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        """Turn a failure to write the database into an error for the user."""
        try:
            yield
        except UNUSABLE as error:
            path = self._databases.records().database.path
            raise UserError(say("Could not write {path}: {cause}.", path=path, cause=cause(error))) from error

    def _count_closed_with_memory(self, settings: Settings) -> int:
        """Count the closed chats that hold memory. This runs after every message, so it judges only what changed."""
        earlier_settings, earlier = self._counted
        judged = {}
        for record in filter(
            _may_be_chat, self._databases.sessions().given_memory_since(time.time() - _IN_USE_SECONDS)
        ):
            known = earlier.get(record.session.id) if settings is earlier_settings else None
            if known is None or known[0] != record:
                known = record, self._judged(record, settings).is_open
            judged[record.session.id] = known
        self._counted = settings, judged
        return sum(1 for _, is_open in judged.values() if not is_open)

    def _judged(self, record: StoredSession, settings: Settings) -> Conversation:
        """Judge a conversation just as its next call would be."""
        session, conversations = record.session, self._databases.conversations()
        caller = Caller(session.host, None, {}, session.id, session.profile, session.preset)
        character = conversations.character_of(caller, settings.characters, record) if settings.characters else None
        access = conversations.access(caller, settings, character, record)
        return Conversation(
            session,
            record.active,
            character,
            bridges=tuple(dict.fromkeys(kind for _, _, kind in record.speakers if kind not in UNNAMED_KINDS)),
            marked=record.marked,
            is_group=record.is_group,
            was_given_memory=record.was_given_memory,
            is_open=access.is_open and not (character and character.problem),
            standing=access.standing,
            outsider=access.outsider,
        )


def _may_be_chat(record: StoredSession) -> bool:
    """Say whether anything suggests that other people write here. Plain prompts to a coding agent do not."""
    if record.is_group or record.session.profile or host_named(record.session.host).carries_chats:
        return True
    return any(why not in ("other", "earlier") or kind not in UNNAMED_KINDS for _, why, kind in record.speakers)


def _searchable(conversation: Conversation) -> str:
    session, character = conversation.session, conversation.character
    details = session.title, session.id, session.host, TITLES.get(session.host), session.cwd, session.profile
    names = session.preset, character.name if character else None, *conversation.bridges
    return "\n".join(filter(None, (*details, *names))).casefold()
