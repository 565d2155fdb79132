"""Connecting Claude Code: hooks in the user's `settings.json`."""

import os

from engramory_desktop.hosts.claude_code.protocol import PROTOCOL
from engramory_desktop.hosts.setup import Installation, Setup, group
from engramory_desktop.messages import Message, say
from engramory_desktop.recall.delivery import parts_needed
from engramory_desktop.wiring import jsonc
from engramory_desktop.wiring.json_hooks import JsonHooks
from engramory_desktop.wiring.part import Receipt

MAX_PARTS = 16


def setup(app: Installation) -> Setup:
    hook = app.hook_line("claude-code")
    # The limit on context is for each hook, so it takes several to carry two full indexes.
    count = min(parts_needed(app.context_size, PROTOCOL.context_limit), MAX_PARTS)
    carriers = group(*(app.hook_line("claude-code", "--part", str(part)) for part in range(1, count + 1)))
    groups = {
        "SessionStart": carriers,
        "UserPromptSubmit": carriers,
        "PreToolUse": group(hook, matcher="Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|LS"),
        "PostToolUse": group(hook, matcher="Bash"),
        "Stop": group(hook),
    }
    file = os.path.join(app.homes.claude, "settings.json")
    return Setup("claude", app.homes.claude, file, JsonHooks(groups), _todo, has_own_memory=True)


def _todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    if jsonc.load(text, comments=False).get("disableAllHooks") is True:
        return say("Its settings switch all hooks off ({setting}), so it is not guarded.", setting="disableAllHooks")
    return None
