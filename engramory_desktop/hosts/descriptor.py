"""The descriptor that tells the rest of the app all it may know about a host.

A host is an agent program, such as Claude Code. Each has a folder here, whose `descriptor` module subclasses `Host`.
Code outside `hosts/` asks the descriptor, and never tests a host's name.

The hook loads every descriptor for every tool call while the app is closed. So a descriptor imports its slower parts
inside the methods that need them.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from engramory_desktop.audience.speakers import Why
    from engramory_desktop.db.agents import AgentRecords
    from engramory_desktop.hosts.hooks import Protocol
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.own_memory import OwnMemory
    from engramory_desktop.hosts.profiles import ProfileLinks
    from engramory_desktop.hosts.setup import Installation, Setup
    from engramory_desktop.settings.file import SettingsFile


class Homes(NamedTuple):
    """The user's home folder, and the folder in which each host keeps its files."""

    user: str
    by_host: Mapping[str, str]
    variables: Mapping[str, str] = {}  # The app's environment, which says where agents that are no hosts keep theirs.

    def of(self, host: "Host") -> str:
        return self.by_host[host.name]


class Host:
    """One agent program. A subclass fills in the attributes, and overrides the methods whose default does not fit."""

    name: str  # As commands, settings and the socket spell it.
    title: str  # As people know it.
    command: str
    home_folder: str  # Below the user's home folder.
    home_variable: str  # The environment variable that moves the host's home.
    home_option: str | None = None  # The option that tells our hook and MCP server about a moved home.
    other_variables: tuple[str, ...] = ()  # Further variables of the host's that bear on its memory.
    carries_chats: bool = False  # Other people can write through it, so it is never taken as the owner's alone.
    own_memory: "OwnMemory | None" = None  # Stores in our format that it loads by itself, and cuts at a cap.
    has_uncapped_memory: bool = False  # It keeps a MEMORY.md in its home, to which our cap does not apply.
    # What it looks for in a project's folder by default. A folder of rules ends in a slash.
    instruction_names: tuple[str, ...] = ()

    def moved_to(self, environ: Mapping[str, str]) -> str | None:
        """Return where the environment moves the host's home, or None if it does not."""
        return environ.get(self.home_variable)

    def home(self, user_home: str, moved_to: str | None) -> str:
        """Return the host's folder. `moved_to` is what the method of that name gave, as an absolute path."""
        return moved_to or os.path.join(user_home, self.home_folder)

    def is_installed(self, homes: Homes, environ: Mapping[str, str]) -> bool:
        """Tell whether the host has left files in its home, or its command is on the PATH."""
        import shutil

        return self.has_used_home(homes) or bool(shutil.which(self.command, path=environ.get("PATH")))

    def has_used_home(self, homes: Homes) -> bool:
        return os.path.isdir(homes.of(self))

    def loads_own_memory(self, homes: Homes) -> bool:
        """Tell whether the host gives its model a memory of its own, which the app cannot withhold from a guest."""
        return self.own_memory is not None or self.has_uncapped_memory

    def is_background_agent(self, homes: Homes, cwd: str | None) -> bool:
        """Tell whether a call from this directory comes from an agent that the host runs by itself, with no user."""
        return False

    def protocol(self) -> "Protocol":
        """Return how the host's hooks call in, and what its file tools do."""
        raise NotImplementedError

    def setup(self, app: "Installation") -> "Setup":
        """Return what Connect writes into the host's files."""
        raise NotImplementedError

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading | None":
        """Return the rules by which the host loads files for a conversation in `cwd`, or None if they are unknown."""
        return None

    def known_projects(self, homes: Homes) -> list[str]:
        """Return the project folders that the host's own files list."""
        return []

    def profiles(self, homes: Homes) -> list[str]:
        """Return the names of the host's profiles, by which a character can claim conversations."""
        return []

    def presets(self, homes: Homes) -> list[str]:
        """Return the names of the agent presets that the user has added to the host."""
        return []

    def language(self, homes: Homes) -> str | None:
        """Return the language that the user chose in the host, if it has such a setting."""
        return None

    def unstamped_speaker(self, source: Mapping[str, object]) -> "Why | None":
        """Say what a message's `source` shows about its writer when it names no speaker. None means no person."""
        return "other"

    def profile_links(
        self, homes: Homes, settings: "SettingsFile", records: "AgentRecords", locks: str
    ) -> "ProfileLinks | None":
        """Return what keeps the host's profiles in step with the app, if it has profiles with memory settings."""
        return None
