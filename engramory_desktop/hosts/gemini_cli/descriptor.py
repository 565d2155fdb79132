"""Gemini CLI, as the rest of the app sees it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.setup import Installation, Setup


class GeminiCli(Host):
    name = "gemini-cli"
    title = "Gemini CLI"
    command = "gemini"
    home_folder = ".gemini"
    home_variable = "GEMINI_CLI_HOME"
    has_uncapped_memory = True
    instruction_names = ("GEMINI.md",)

    def home(self, user_home: str, moved_to: str | None) -> str:
        """Its variable stands in for the user's home folder, so `.gemini` lies below it."""
        return os.path.join(moved_to or user_home, self.home_folder)

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.gemini_cli.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.gemini_cli.wiring import setup

        return setup(app, app.homes.of(self))

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading":
        from engramory_desktop.hosts.gemini_cli.loading import GeminiLoading

        return GeminiLoading(self, homes, cwd, environ)


GEMINI_CLI = GeminiCli()
