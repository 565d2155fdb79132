"""The hosts by name. Each has a folder with a `protocol` and a `wiring` module, loaded only when it is needed."""

import sys
from functools import cache
from types import ModuleType

from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.hooks import Protocol

DSH, CLAUDE_CODE = "dsh", "claude-code"
TITLES = {DSH: "dsh", CLAUDE_CODE: "Claude Code", "codex": "Codex", "gemini-cli": "Gemini CLI"}


@cache
def module_of(host: str, part: str) -> ModuleType:
    name = f"{__package__}.{host.replace('-', '_')}.{part}"
    __import__(name)
    return sys.modules[name]


def protocol_of(host: str) -> Protocol:
    """An unknown host is read as dsh."""
    protocol: Protocol = module_of(host if host in TITLES else DSH, "protocol").PROTOCOL
    return protocol


def read_call(host: str, tool: object, arguments: object, cwd: str | None = None) -> Call:
    if not isinstance(tool, str):
        return Call(needs_path=True)
    return protocol_of(host).read_call(tool, arguments if isinstance(arguments, dict) else {}, cwd)
