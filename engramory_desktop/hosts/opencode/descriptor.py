"""OpenCode, as the rest of the app sees it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.setup import Installation, Setup


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    command = "opencode"
    home_folder = os.path.join(".config", "opencode")  # On macOS and Windows too.
    home_variable = "OPENCODE_CONFIG_DIR"
    instruction_names = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")

    def moved_to(self, environ: Mapping[str, str]) -> str | None:
        """Without its own variable, OpenCode follows XDG_CONFIG_HOME."""
        configs = environ.get("XDG_CONFIG_HOME")
        return super().moved_to(environ) or (os.path.join(configs, "opencode") if configs else None)

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.opencode.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.opencode.wiring import setup

        return setup(app, app.homes.of(self))

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading":
        from engramory_desktop.hosts.opencode.loading import OpenCodeLoading

        return OpenCodeLoading(self, homes, cwd, environ)


OPENCODE = OpenCode()
