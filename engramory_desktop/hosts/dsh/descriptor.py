"""DeepSeek Harness (dsh), as the rest of the app sees it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol
from engramory_desktop.store.projects import STORE_FOLDER

if TYPE_CHECKING:
    from engramory_desktop.audience.speakers import Why
    from engramory_desktop.db.agents import AgentRecords
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.profiles import ProfileLinks
    from engramory_desktop.hosts.setup import Installation, Setup
    from engramory_desktop.settings.file import SettingsFile


class Dsh(Host):
    name = "dsh"
    title = "dsh"
    command = "dsh"
    home_folder = ".dsh"
    home_variable = "DSH_HOME"
    home_option = "--dsh-home"
    carries_chats = True
    instruction_names = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")

    def has_used_home(self, homes: Homes) -> bool:
        """The global store lies in dsh's home, so any agent's first save makes that folder. That alone is no sign."""
        try:
            return set(os.listdir(homes.of(self))) - {".DS_Store"} != {STORE_FOLDER}
        except OSError:
            return False

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.dsh.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.dsh.wiring import setup

        return setup(app, app.homes.of(self))

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading":
        from engramory_desktop.hosts.dsh.loading import DshLoading

        return DshLoading(self, homes, cwd, environ)

    def known_projects(self, homes: Homes) -> list[str]:
        from engramory_desktop.hosts.dsh.home import workspaces

        return workspaces(homes.of(self))

    def profiles(self, homes: Homes) -> list[str]:
        from engramory_desktop.hosts.dsh.home import profiles

        return profiles(homes.of(self))

    def presets(self, homes: Homes) -> list[str]:
        from engramory_desktop.hosts.dsh.presets import own_presets

        return own_presets(homes.of(self))

    def language(self, homes: Homes) -> str | None:
        from engramory_desktop.hosts.dsh.home import language

        return language(homes.of(self))

    def unstamped_speaker(self, source: Mapping[str, object]) -> "Why | None":
        from engramory_desktop.hosts.dsh.sources import unstamped_speaker

        return unstamped_speaker(source)

    def profile_links(
        self, homes: Homes, settings: "SettingsFile", records: "AgentRecords", locks: str
    ) -> "ProfileLinks":
        from engramory_desktop.hosts.dsh.linked_profiles import LinkedProfiles

        return LinkedProfiles(settings, records, homes.of(self), locks)


DSH = Dsh()
