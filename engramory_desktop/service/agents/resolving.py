"""Resolving an agent's call once: its settings, its stores, its audience and its language.

The guard, the context, the memory tools and Dream all take the resulting `ResolvedCall`. None of them works any of this
out again.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import host_homes, host_named
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.lazy import Lazy
from engramory_desktop.service.language import language
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings, with_overrides

if TYPE_CHECKING:
    from engramory_desktop.projects.conversation_stores import ConversationStores
    from engramory_desktop.recall.phrases import Phrases

READER_REFUSAL = "This agent is connected as a reader: it may read the memory, but not write it."


class ResolvedCall:
    """Everything that follows from who is calling. It holds for one call only.

    The stores, the audience and the language each take a look at the disk, and most tool calls need none of them. So
    each is worked out when it is first read, and then kept. Record a message's speaker before you read `is_guest`.
    """

    def __init__(
        self,
        caller: Caller,
        app_settings: Settings,
        app_homes: Homes,
        databases: AgentDatabases,
        system_language: Callable[[], str],
    ) -> None:
        self.caller = caller
        self.host = host_named(caller.host)
        self.app_settings = app_settings
        self.settings = with_overrides(app_settings, caller.env)  # As they hold in the caller's environment.
        self.homes = host_homes(caller.env, app_homes)
        self._stores = Lazy(self._find_stores)
        self._is_owners = Lazy(lambda: databases.conversations().is_owners(caller, app_settings.owner_hosts))
        self._language = Lazy(lambda: language(self.settings, self.homes, system_language()))

    @property
    def stores(self) -> "ConversationStores":
        return self._stores()

    @property
    def is_guest(self) -> bool:
        """Whether the memory is closed because, in social mode, someone other than the owner may be writing."""
        return self.settings.social and not self._is_owners()

    @property
    def is_reader(self) -> bool:
        return self.caller.host in self.settings.reader_hosts

    @property
    def language(self) -> str:
        """`en` or `zh`."""
        return self._language()

    @property
    def phrases(self) -> "Phrases":
        from engramory_desktop.recall.phrases import PHRASES

        return PHRASES[self.language]

    def refusal(self, *, writes: bool) -> Refusal | None:
        """Return why this caller may not use the memory tools or Dream's records, or None if it may."""
        if self.is_guest:
            return Refusal("CLOSED", self.phrases.closed)
        return Refusal("READER", READER_REFUSAL) if writes and self.is_reader else None

    def _find_stores(self) -> "ConversationStores":
        from engramory_desktop.projects.conversation_stores import conversation_stores

        return conversation_stores(self.settings, self.homes, self.caller.cwd, self.caller.env, self.caller.host)


class CallResolver:
    def __init__(
        self, settings: SettingsFile, homes: Homes, databases: AgentDatabases, system_language: Callable[[], str]
    ) -> None:
        self._settings = settings
        self._homes = homes
        self._databases = databases
        self._system_language = system_language

    def settings(self) -> Settings:
        """Return the settings in force. A linked profile that has gone into social mode takes the app along first."""
        if self._settings.current().linked_profiles:
            for links in self._databases.profile_links().values():
                links.keep_in_step()
        return self._settings.current()

    def resolve(self, caller: Caller) -> ResolvedCall:
        return ResolvedCall(caller, self.settings(), self._homes, self._databases, self._system_language)
