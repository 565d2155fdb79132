"""Claude Code, as the rest of the app sees it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from engramory_desktop.files.reading import read_json_object
from engramory_desktop.hosts.claude_code.memory import NAME, ClaudeMemory, state_file
from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.hooks import Protocol

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loading
    from engramory_desktop.hosts.setup import Installation, Setup


class ClaudeCode(Host):
    name = NAME
    title = "Claude Code"
    command = "claude"
    home_folder = ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    home_option = "--claude-home"
    other_variables = ("CLAUDE_CODE_PROJECT_DIR_NAME", "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    own_memory = ClaudeMemory()
    instruction_names = (
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude/CLAUDE.md",
        ".claude/AGENTS.md",
        ".claude/rules/",
    )

    def protocol(self) -> Protocol:
        from engramory_desktop.hosts.claude_code.protocol import PROTOCOL

        return PROTOCOL

    def setup(self, app: "Installation") -> "Setup":
        from engramory_desktop.hosts.claude_code.wiring import setup

        return setup(app, app.homes.of(self))

    def loading(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> "Loading":
        from engramory_desktop.hosts.claude_code.loading import ClaudeLoading

        return ClaudeLoading(self, homes, cwd, environ)

    def known_projects(self, homes: Homes) -> list[str]:
        projects = read_json_object(state_file(homes)).get("projects")
        paths = projects if isinstance(projects, dict) else ()
        return [os.path.normpath(path) for path in paths if os.path.isabs(path) and "\0" not in path]


CLAUDE_CODE = ClaudeCode()
