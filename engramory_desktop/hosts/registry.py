"""The hosts by name."""

from engramory_desktop.guard.edits import Call
from engramory_desktop.hosts.claude_code import hook as claude_hook
from engramory_desktop.hosts.claude_code import tools as claude_tools
from engramory_desktop.hosts.codex import tools as codex_tools
from engramory_desktop.hosts.dsh import tools as dsh_tools
from engramory_desktop.hosts.gemini_cli import tools as gemini_tools

CLAUDE_CODE = "claude-code"
HOOKS = {CLAUDE_CODE: claude_hook}
_TOOLS = {CLAUDE_CODE: claude_tools.read_call, "codex": codex_tools.read_call, "gemini-cli": gemini_tools.read_call}


def read_call(host: str, tool: object, arguments: object, cwd: str | None = None) -> Call:
    """An unknown host's tools are read as dsh's."""
    if not isinstance(tool, str):
        return Call(needs_path=True)
    return _TOOLS.get(host, dsh_tools.read_call)(tool, arguments if isinstance(arguments, dict) else {}, cwd)
