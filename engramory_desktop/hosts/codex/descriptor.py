"""Codex, as the rest of the app sees it."""

import os
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol

if TYPE_CHECKING:
    from engramory_desktop.hosts.setup import Installation, Setup


class Codex(Host):
    name = "codex"
    title = "Codex"
    command = "codex"
    home_folder = ".codex"
    home_variable = "CODEX_HOME"
    has_uncapped_memory = True

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.codex.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.codex.wiring import setup

        return setup(app, app.homes.of(self))

    def loads_own_memory(self, homes: Homes) -> bool:
        """Codex's memory is off by default, and its folder is made when the user switches it on."""
        return os.path.isdir(os.path.join(homes.of(self), "memories"))


CODEX = Codex()
