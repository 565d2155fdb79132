"""Connecting Claude Code: hooks and approvals in the user's `settings.json`, the tools in `.claude.json`."""

import os

from engramory_desktop.hosts.claude_code.protocol import PROTOCOL
from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.json_hooks import JsonHooks
from engramory_desktop.hosts.config_files.json_tools import JsonApprovals, JsonServer
from engramory_desktop.hosts.config_files.part import Parts, Receipt, Target
from engramory_desktop.hosts.memory_tools import SERVER, TOOLS
from engramory_desktop.hosts.setup import Installation, Setup, group
from engramory_desktop.messages import Message, say
from engramory_desktop.recall.delivery import parts_needed

MAX_PARTS = 16


def setup(app: Installation, home: str) -> Setup:
    hook = app.hook_line("claude-code")
    # The limit on context is for each hook, so it takes several to carry two full indexes.
    count = min(parts_needed(app.context_size, PROTOCOL.context_limit), MAX_PARTS)
    carriers = group(*(app.hook_line("claude-code", "--part", str(part)) for part in range(1, count + 1)))
    tools = [f"mcp__{SERVER}__{tool}" for tool in TOOLS]
    groups = {
        "SessionStart": carriers,
        "UserPromptSubmit": carriers,
        "PreToolUse": group(hook, matcher="|".join(["Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|LS", *tools])),
        "PostToolUse": group(hook, matcher="Bash"),
        "Stop": group(hook),
    }
    # Without `alwaysLoad` the tools are hidden behind a search, and the first request does not wait for them.
    server = JsonServer(SERVER, {"type": "stdio", **app.tools_entry("claude-code"), "alwaysLoad": True})
    targets = (
        Target(os.path.join(home, "settings.json"), Parts(JsonHooks(groups), JsonApprovals(tools))),
        Target(_state_file(app, home), server, is_busy=True),
    )
    return Setup(targets, _todo)


def _state_file(app: Installation, home: str) -> str:
    if os.path.exists(older := os.path.join(home, ".config.json")):  # Claude Code prefers it.
        return older
    return os.path.join(home if app.environ.get("CLAUDE_CONFIG_DIR") else app.homes.user, ".claude.json")


def _todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    if jsonc.load(text, comments=False).get("disableAllHooks") is True:
        return say("Its settings switch all hooks off ({setting}), so it is not guarded.", setting="disableAllHooks")
    return None
