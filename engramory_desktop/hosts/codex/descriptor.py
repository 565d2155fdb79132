"""Codex, as the rest of the app sees it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.setup import Installation, Setup


class Codex(Host):
    name = "codex"
    title = "Codex"
    command = "codex"
    home_folder = ".codex"
    home_variable = "CODEX_HOME"
    has_uncapped_memory = True
    instruction_names = ("AGENTS.override.md", "AGENTS.md")

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.codex.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.codex.wiring import setup

        return setup(app, app.homes.of(self))

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading":
        from engramory_desktop.hosts.codex.loading import CodexLoading

        return CodexLoading(self, homes, cwd, environ)

    def loads_own_memory(self, homes: Homes) -> bool:
        """Codex's memory is off by default, and its folder is made when the user switches it on."""
        return os.path.isdir(os.path.join(homes.of(self), "memories"))

    def is_background_agent(self, homes: Homes, cwd: str | None) -> bool:
        """Codex starts an agent to rewrite its own memory, and that agent fires the user's hooks.

        Nothing in its calls names it, but it works in the memory folder. Codex also knows a `memories_v2`.
        """
        if cwd is None or is_unknown_share(cwd):
            return False
        folder, home = os.path.normcase(resolve(cwd)), homes.of(self)
        memories = (os.path.normcase(resolve(os.path.join(home, name))) for name in ("memories", "memories_v2"))
        return any(folder == one or folder.startswith(one + os.sep) for one in memories)


CODEX = Codex()
