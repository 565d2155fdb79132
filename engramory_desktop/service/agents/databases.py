"""Opens the databases about agents, each when it is first used.

Loading SQLite takes a sixth of a hook call, and most tool calls need no database.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.service.agents.lazy import Lazy
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders

if TYPE_CHECKING:
    from engramory_desktop.db.agents import AgentRecords
    from engramory_desktop.db.leaks import Leaks
    from engramory_desktop.db.sessions import Sessions
    from engramory_desktop.hosts.profiles import ProfileLinks
    from engramory_desktop.projects.registry import ProjectRegistry
    from engramory_desktop.service.agents.conversations import Conversations


class AgentDatabases:
    """Each attribute is a function that returns a database, and opens it on the first call."""

    def __init__(self, folders: AppFolders, settings: SettingsFile, homes: Homes, on_error: Callable[[], None]) -> None:
        def records() -> "AgentRecords":
            from engramory_desktop.db.agents import AgentRecords

            return AgentRecords(folders.data)

        def sessions() -> "Sessions":
            from engramory_desktop.db.sessions import Sessions

            return Sessions(self.records().database)

        def leaks() -> "Leaks":
            from engramory_desktop.db.leaks import Leaks

            return Leaks(self.records().database)

        def conversations() -> "Conversations":
            from engramory_desktop.service.agents.conversations import Conversations

            return Conversations(self.sessions(), folders.data, on_error)

        def projects() -> "ProjectRegistry":
            from engramory_desktop.projects.registry import ProjectRegistry

            return ProjectRegistry(folders.data, homes.user)

        def profile_links() -> "dict[str, ProfileLinks]":
            made = {
                name: host.profile_links(homes, settings, self.records(), folders.locks) for name, host in HOSTS.items()
            }
            return {name: links for name, links in made.items() if links}

        self.records = Lazy(records)
        self.sessions = Lazy(sessions)
        self.leaks = Lazy(leaks)
        self.conversations = Lazy(conversations)
        self.projects = Lazy(projects)
        self.profile_links = Lazy(profile_links)  # By host, for those that have profiles.
