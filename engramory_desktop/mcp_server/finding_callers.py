"""Finds the conversation behind a call of the memory tools, and refuses the call where a guess could do harm.

The agent's hook or bridge announces each call (see `mcp_callers`). If none did, the call is taken to come from the
server's own folder, and social mode treats it as a guest's. That guess is good enough while every conversation of the
host has the same stores, or while the folder decides them. It is not where a profile or a preset can decide.
"""

from collections.abc import Mapping

from engramory_desktop.hosts.memory_tools import TICKET
from engramory_desktop.hosts.registry import host_named
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.resolving import CallResolver
from engramory_desktop.service.tools.mcp_callers import McpCallers

_UNKNOWN_CONVERSATION = "It is not certain which conversation this call belongs to, so nothing was done. Try it again."


class CallerFinder:
    """Finds the callers for one MCP server, which was started for `host` in the folder `cwd`."""

    def __init__(
        self, resolver: CallResolver, callers: McpCallers, host: str | None, cwd: str, environ: Mapping[str, str]
    ) -> None:
        self._resolver = resolver
        self._callers = callers
        self._host = host
        self._unannounced = Caller(host or "mcp", cwd, environ)
        self._serves_many = host_named(self._unannounced.host).carries_chats  # One server for all its conversations.

    def caller_of(self, tool: str, arguments: dict[str, str]) -> Caller:
        """Return who makes this call. Raises Refusal if a wrong guess could reach the wrong character's store."""
        cwd = self._unannounced.cwd
        caller = self._callers.claim(self._host, cwd, tool, arguments) if TICKET in arguments else None
        if caller is None:  # An app of the first release announces a call without its ticket.
            plain = {name: value for name, value in arguments.items() if name != TICKET}
            caller = self._callers.claim(self._host, cwd, tool, plain, self._require_one_memory)
        if caller is None and self._serves_many and self._memories_differ():
            raise Refusal("FAILED", _UNKNOWN_CONVERSATION)
        return caller or self._unannounced

    def _memories_differ(self) -> bool:
        settings = self._resolver.settings()
        return bool(settings.characters or settings.plugin_profiles)

    def _require_one_memory(self, candidates: list[Caller]) -> None:
        """Raise Refusal unless the call reaches the same memory, whichever of these callers made it."""
        if not candidates or not self._memories_differ():
            return
        if not self._serves_many:  # The server was started in its conversation's folder.
            from_here = [caller for caller in candidates if caller.cwd == self._unannounced.cwd]
            candidates = from_here or [*candidates, self._unannounced]
        calls = map(self._resolver.resolve, candidates)
        if len({call.character or call.settings.index_path for call in calls}) > 1:
            raise Refusal("FAILED", _UNKNOWN_CONVERSATION)
