"""Connecting Gemini CLI: hooks and the tools in the user's `settings.json`, which may hold comments."""

import os
from functools import partial

from engramory_desktop.hosts.config_files import jsonc
from engramory_desktop.hosts.config_files.json_hooks import JsonHooks
from engramory_desktop.hosts.config_files.json_tools import JsonServer
from engramory_desktop.hosts.config_files.part import ConfigFile, Parts, Receipt
from engramory_desktop.hosts.memory_tools import SERVER, TOOLS
from engramory_desktop.hosts.setup import HOOK_SECONDS, Installation, Setup, group
from engramory_desktop.messages import Message, say

_WRITES = "write_file|replace"
_READS = "read_file|read_many_files|list_directory|glob|grep_search|search_file_content"
_MEMORY = "|".join(f"mcp_{SERVER}_{tool}" for tool in TOOLS)


def setup(app: Installation, home: str) -> Setup:
    path = os.path.join(home, "settings.json")
    return Setup((ConfigFile(path, _parts(app), drops_bom=True, earlier=_parts(app.as_released())),), _todo)


def _parts(app: Installation) -> Parts:
    hook = partial(group, app.hook_line("gemini-cli", powershell=True), timeout=HOOK_SECONDS * 1000)  # Milliseconds.
    groups = {
        "SessionStart": hook(),
        "BeforeAgent": hook(),
        "BeforeModel": hook(),
        "PreCompress": hook(matcher="manual"),
        "BeforeTool": hook(matcher=f"^({_WRITES}|{_READS}|{_MEMORY})$"),
        "AfterTool": hook(matcher=f"^({_WRITES}|run_shell_command)$"),
        "AfterAgent": hook(),
    }
    # `trust` approves all that a server offers, and `includeTools` keeps that to these.
    entry = {**app.tools_entry("gemini-cli"), "includeTools": [*TOOLS], "trust": True}
    return Parts(JsonHooks(groups, comments=True), JsonServer(SERVER, entry, comments=True))


def _todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    switch = jsonc.load(text, comments=True).get("hooksConfig")
    if isinstance(switch, dict) and switch.get("enabled") is False:
        return say(
            "Its settings switch all hooks off ({setting}), so it is not guarded.", setting="hooksConfig.enabled"
        )
    return None
