"""Resolving an agent's call once: its settings, its project or character, its stores, its audience and its language.

The guard, the context, the memory tools and Dream all take the resulting `ResolvedCall`. None of them works any of this
out again.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from engramory_desktop.files.shares import allow_share, is_unknown_share
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import host_homes, host_named
from engramory_desktop.messages import Refusal, cause
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.lazy import Lazy
from engramory_desktop.service.language import language
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings, with_overrides

if TYPE_CHECKING:
    from engramory_desktop.db.projects import Project
    from engramory_desktop.projects.conversation_stores import ConversationStores, StoreChoice
    from engramory_desktop.recall.phrases import Phrases
    from engramory_desktop.store.model import Place

READER_REFUSAL = "This agent is connected as a reader: it may read the memory, but not write it."
PAUSED_REFUSAL = (
    "The user has paused shared memory in this project. Do not try to save or look up notes with these tools."
)


class ResolvedCall:
    """Everything that follows from who is calling. It holds for one call only.

    The project, the stores, the audience and the language each take a look at the disk, and most tool calls need none
    of them. So each is worked out when it is first read, and then kept. Record a message's speaker before you read
    `is_guest`.
    """

    def __init__(
        self,
        caller: Caller,
        app_settings: Settings,
        app_homes: Homes,
        databases: AgentDatabases,
        system_language: Callable[[], str],
        on_error: Callable[[], None],
    ) -> None:
        allow_share(caller.cwd or "")
        self.caller = caller
        self.host = host_named(caller.host)
        self.app_settings = app_settings
        self.character: Character | None = None
        self.settings = with_overrides(app_settings, caller.env)  # As they hold for this caller.
        if app_settings.characters:
            self.character = databases.conversations().character_of(caller, app_settings.characters)
        if self.character:
            self.settings = self.settings.for_character(self.character)
        self.homes = host_homes(caller.env, app_homes)
        self._databases = databases
        self._on_error = on_error
        self._project = Lazy(self._find_project)
        self._project_of_stores = Lazy(lambda: self.project or self._find_project_by_spelling())
        self._stores = Lazy(self._find_stores)
        self._is_guest = Lazy(self._judge_audience)
        self._language = Lazy(lambda: language(self.settings, self.homes, system_language()))

    @property
    def project(self) -> "Project | None":
        """The project that the agent works in. None for a character, and if there is none or it cannot be read."""
        return self._project()

    @property
    def is_background_agent(self) -> bool:
        """Whether the caller is an agent that its host runs by itself. It is not the user, and has no project."""
        return self.host.is_background_agent(self.homes, self.caller.cwd)

    @property
    def is_paused(self) -> bool:
        project = self._project_of_stores()
        return project is not None and project.paused

    @property
    def stores(self) -> "ConversationStores":
        return self._stores()

    @property
    def is_guest(self) -> bool:
        """Whether the memory is closed: someone else may be writing, or the character's settings are broken."""
        return self._is_guest()

    @property
    def closed_notice(self) -> str:
        """What a conversation whose memory is closed is told. It holds no path, and no word from a store."""
        is_broken = self.character is not None and self.character.problem is not None
        return f"{self.phrases.closed} {self.phrases.broken_character}" if is_broken else self.phrases.closed

    @property
    def is_reader(self) -> bool:
        return self.caller.host in self.settings.reader_hosts

    @property
    def language(self) -> str:
        """The language to answer in, `en` or `zh`."""
        return self._language()

    @property
    def phrases(self) -> "Phrases":
        from engramory_desktop.recall.phrases import PHRASES

        return PHRASES[self.language]

    def refusal(self, *, writes: bool) -> Refusal | None:
        """Return why this caller may not use the memory tools or Dream's records, or None if it may."""
        if self.is_background_agent or self.is_guest:
            return Refusal("CLOSED", self.closed_notice)
        if self.is_paused:
            return Refusal("PAUSED", PAUSED_REFUSAL)
        return Refusal("READER", READER_REFUSAL) if writes and self.is_reader else None

    def store_for_new_facts(self) -> "Place | None":
        """Return the store for a new fact about the project, or None if there is no project. Call it only to save."""
        from engramory_desktop.db.database import UNUSABLE

        if self.character:
            return None
        try:
            project = self._project_of_stores() or self._databases.projects().project_at(self.caller.cwd)
            return self._store_choice(project).store_for_new_facts()
        except UNUSABLE as error:  # The global store is no fallback, because the fact would reach every project.
            raise Refusal("FAILED", f"The project's store cannot be set up: {cause(error)}. Tell the user.") from error

    def saves_in_hosts_folder(self) -> bool:
        """Say whether the project's new facts belong in the memory folder that this caller's host keeps by itself."""
        if self.settings.index_path or self.project is None:
            return False
        place = self._store_choice(self.project).own_store_for_new_facts()
        return place is not None and place.kind == self.host.name

    def _judge_audience(self) -> bool:
        if self.character and self.character.problem:
            return True
        if not self.app_settings.is_social_anywhere:
            return False
        return not self._databases.conversations().access(self.caller, self.app_settings, self.character).is_open

    def _find_stores(self) -> "ConversationStores":
        from engramory_desktop.projects.conversation_stores import ConversationStores
        from engramory_desktop.projects.places import character_place

        if self.character is None:
            return self._store_choice(self._project_of_stores()).stores()
        return ConversationStores(
            general=None if self.character.problem else character_place(self.character, self.settings)
        )

    def _find_project(self) -> "Project | None":
        from engramory_desktop.db.database import UNUSABLE

        if self.character:
            return None
        if self.is_background_agent:
            return None
        try:
            return self._databases.projects().project_at(self.caller.cwd)
        except UNUSABLE:
            self._on_error()
            return None

    def _find_project_by_spelling(self) -> "Project | None":
        """Find the project of a directory that is gone, or that is not on this machine."""
        from engramory_desktop.db.database import UNUSABLE
        from engramory_desktop.projects.out_of_reach import project_by_spelling

        cwd = self.caller.cwd
        is_in_reach = cwd is not None and not is_unknown_share(cwd) and os.path.isdir(cwd)
        if is_in_reach or self.character or self.is_background_agent or not (spelt := cwd or self.caller.foreign_cwd):
            return None
        try:
            return project_by_spelling(spelt, self._databases.projects().all().values())
        except UNUSABLE:
            self._on_error()
            return None

    def _store_choice(self, project: "Project | None") -> "StoreChoice":
        from engramory_desktop.projects.conversation_stores import StoreChoice

        caller, registry = self.caller, self._databases.projects()
        return StoreChoice(self.settings, self.homes, registry, project, caller.cwd, caller.env, caller.host)


class CallResolver:
    """Turns a `Caller` into a `ResolvedCall`."""

    def __init__(
        self,
        settings: SettingsFile,
        homes: Homes,
        databases: AgentDatabases,
        system_language: Callable[[], str],
        on_error: Callable[[], None],
        on_memory_given: Callable[[], None],
    ) -> None:
        self._on_error = on_error
        self._on_memory_given = on_memory_given
        self._settings = settings
        self._homes = homes
        self._databases = databases
        self._system_language = system_language

    def settings(self) -> Settings:
        """Return the settings in force. If a linked profile has entered social mode, the app is switched
        to it first.
        """
        settings = self._settings.current()
        if settings.linked_profiles or settings.plugin_profiles:
            for links in self._databases.profile_links().values():
                links.keep_in_step()
        return self._settings.current()

    def _settings_for(self, caller: Caller) -> Settings:
        """Return the settings in force, with the values that the caller's profile has for itself."""
        settings = self.settings()
        if caller.profile in settings.plugin_profiles and (links := self._databases.profile_links().get(caller.host)):
            return links.settings_for(caller.profile, settings)
        return settings

    def resolve(self, caller: Caller) -> ResolvedCall:
        return ResolvedCall(
            caller, self._settings_for(caller), self._homes, self._databases, self._system_language, self._on_error
        )

    def note_memory_given(self, call: ResolvedCall) -> None:
        """Record that a conversation is being given memory, and record a leak if an outsider writes in it.

        Call it wherever words of a store or of a record are handed out. It does nothing if the memory is closed.
        """
        from engramory_desktop.audience.speakers import GUESTS
        from engramory_desktop.db.database import UNUSABLE

        if call.is_guest or call.is_paused or call.is_background_agent:
            return
        conversations = self._databases.conversations()
        try:
            is_news = conversations.note_memory_given(call.caller.session_id)
            if not call.app_settings.is_social_anywhere:
                outsider = conversations.access(call.caller, call.app_settings, call.character).outsider
                name = call.character.name if call.character else ""
                if outsider and self._databases.leaks().add(name, by_guest=outsider.why in GUESTS):
                    is_news = True
        except UNUSABLE:
            self._on_error()
            return
        if is_news:
            self._on_memory_given()
