"""Connects Claude Code: hooks and approvals go into the user's `settings.json`, and the tools into `.claude.json`.

Claude Code takes 10,000 characters from one hook, so it needs a dozen hooks to receive several full indexes. Starting
that many processes would double the time of a short run. So each event has one hook that runs a command, and the rest
are "carriers": hooks that call our MCP server, which is running anyway.

Carriers cannot run while Claude Code is starting. They run at each prompt, which is still before the first request to
the model, and after a compaction, which can happen in the middle of a turn.
"""

import os

from engramory_desktop.hosts.claude_code.protocol import PROTOCOL
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.json_hooks import Group, Groups, JsonHooks
from engramory_desktop.hosts.config_files.json_tools import JsonApprovals, JsonServer
from engramory_desktop.hosts.config_files.part import ConfigFile, Parts, Receipt
from engramory_desktop.hosts.memory_tools import CARRIER, SERVER, TOOLS
from engramory_desktop.hosts.setup import HOOK_SECONDS, Installation, Setup, group
from engramory_desktop.messages import Message, say
from engramory_desktop.recall.delivery import parts_needed

MAX_PARTS = 32
_RELEASED_MAX_PARTS = 16
_CARRIER_SECONDS = 30  # The server answers the carriers one after another, so the last one waits for all the others.
_TOOLS = [f"mcp__{SERVER}__{tool}" for tool in TOOLS]
_GUARDED = "|".join(["Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|LS", *_TOOLS])


def setup(app: Installation, home: str) -> Setup:
    approvals = JsonApprovals(_TOOLS)
    earlier = Parts(JsonHooks(_released_groups(app)), approvals) if _has_posix_shell(app) else None
    targets = (
        ConfigFile(os.path.join(home, "settings.json"), Parts(JsonHooks(_groups(app)), approvals), earlier=earlier),
        ConfigFile(_state_file(app, home), _server(app, bare=True), is_busy=True, earlier=_server(app, bare=False)),
    )
    return Setup(targets, _todo)


def _server(app: Installation, *, bare: bool) -> JsonServer:
    # Without `alwaysLoad` the tools are hidden behind a search, and the first request does not wait for them.
    return JsonServer(SERVER, {"type": "stdio", **app.tools_entry("claude-code", bare=bare), "alwaysLoad": True})


def _groups(app: Installation) -> Groups:
    # With `args`, Claude Code starts the program itself. No shell is involved, so this works on every system.
    program, *arguments = app.hook_arguments("claude-code", quiet=True)
    command = {"type": "command", "command": program, "args": arguments, "timeout": HOOK_SECONDS}
    count = min(parts_needed(2 * app.context_size, PROTOCOL.context_limit), MAX_PARTS)  # For four full indexes.
    carriers = [_carrier(part) for part in range(2, count + 1)]
    return {
        "SessionStart": [{"hooks": [command]}, {"matcher": "compact", "hooks": carriers}],
        "UserPromptSubmit": {"hooks": [command, *carriers]},
        "PreToolUse": {"matcher": _GUARDED, "hooks": [command]},
        "PostToolUse": {"matcher": "Bash|PowerShell", "hooks": [command]},
        "Stop": {"hooks": [command]},
    }


def _carrier(part: int) -> dict[str, object]:
    fields = {name: "${" + name + "}" for name in ("hook_event_name", "source", "session_id", "cwd")}
    given = {"part": str(part), **fields}
    return {"type": "mcp_tool", "server": SERVER, "tool": CARRIER, "input": given, "timeout": _CARRIER_SECONDS}


def _released_groups(app: Installation) -> dict[str, Group]:
    """Return the hooks as the first release wrote them: shell lines, with a process for each part."""
    line = app.as_released().hook_line
    count = min(parts_needed(app.context_size, PROTOCOL.context_limit), _RELEASED_MAX_PARTS)
    parts = group(*(line("claude-code", "--part", str(part)) for part in range(1, count + 1)))
    return {
        "SessionStart": parts,
        "UserPromptSubmit": parts,
        "PreToolUse": group(line("claude-code"), matcher=_GUARDED),
        "PostToolUse": group(line("claude-code"), matcher="Bash"),
        "Stop": group(line("claude-code")),
    }


def _has_posix_shell(app: Installation) -> bool:
    """Tell whether Claude Code can run a shell line. On Windows that takes Git Bash, which comes with git."""
    if os.name != "nt" or app.environ.get("CLAUDE_CODE_GIT_BASH_PATH"):
        return True
    return any(os.path.isfile(os.path.join(folder, "git.exe")) for folder in os.get_exec_path(app.environ))


def _state_file(app: Installation, home: str) -> str:
    if os.path.exists(older := os.path.join(home, ".config.json")):  # Claude Code prefers it.
        return older
    return os.path.join(home if app.environ.get("CLAUDE_CONFIG_DIR") else app.homes.user, ".claude.json")


def _todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    if jsonc.load(text, comments=False).get("disableAllHooks") is True:
        return say("Its settings switch all hooks off ({setting}), so it is not guarded.", setting="disableAllHooks")
    return None
