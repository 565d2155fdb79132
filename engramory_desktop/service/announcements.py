"""Only for an app of version 0.1.0 that is still running after an upgrade.

It imports this name when an agent first calls a memory tool. Without it, the MCP server would not learn who calls, and
in social mode the owner could not save.
"""

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.tools.mcp_callers import McpCallers


class Announcements(McpCallers):
    """Accepts the callers of version 0.1.0, which have only four fields."""

    def leave(self, caller: Caller, tool: str, arguments: object, pin: str | None = None) -> None:
        super().leave(Caller(caller.host, caller.cwd, caller.env, caller.session_id), tool, arguments, pin)
