"""Connecting Gemini CLI: hooks in the user's `settings.json`, which may hold comments."""

import os
from functools import partial

from engramory_desktop.hosts.setup import HOOK_SECONDS, Installation, Setup, group
from engramory_desktop.messages import Message, say
from engramory_desktop.wiring import jsonc
from engramory_desktop.wiring.json_hooks import JsonHooks
from engramory_desktop.wiring.part import Receipt

_WRITES = "write_file|replace"
_READS = "read_file|read_many_files|list_directory|glob|grep_search|search_file_content"


def setup(app: Installation) -> Setup:
    hook = partial(group, app.hook_line("gemini-cli", powershell=True), timeout=HOOK_SECONDS * 1000)  # Milliseconds.
    groups = {
        "SessionStart": hook(),
        "BeforeAgent": hook(),
        "BeforeModel": hook(),
        "PreCompress": hook(matcher="manual"),
        "BeforeTool": hook(matcher=f"^({_WRITES}|{_READS})$"),
        "AfterTool": hook(matcher=f"^({_WRITES}|run_shell_command)$"),
        "AfterAgent": hook(),
    }
    folder = os.path.join(app.environ.get("GEMINI_CLI_HOME") or app.homes.user, ".gemini")
    file = os.path.join(folder, "settings.json")
    return Setup("gemini", folder, file, JsonHooks(groups, comments=True), _todo, has_own_memory=True, drops_bom=True)


def _todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
    switch = jsonc.load(text, comments=True).get("hooksConfig")
    if isinstance(switch, dict) and switch.get("enabled") is False:
        return say(
            "Its settings switch all hooks off ({setting}), so it is not guarded.", setting="hooksConfig.enabled"
        )
    return None
