"""Connecting Codex: hooks in `hooks.json`, which it skips until the user approves them; the tools in `config.toml`."""

import os
import re
import tomllib

from engramory_desktop.files.reading import MIB, as_text, read_whole
from engramory_desktop.hosts.config_files.json_hooks import Group, JsonHooks
from engramory_desktop.hosts.config_files.part import ConfigFile, Parts, Receipt, Retired
from engramory_desktop.hosts.config_files.toml_default import TomlDefault
from engramory_desktop.hosts.config_files.toml_server import TomlServer
from engramory_desktop.hosts.memory_tools import SERVER, TOOLS
from engramory_desktop.hosts.setup import Installation, Setup, group
from engramory_desktop.messages import Message, say


def setup(app: Installation, home: str) -> Setup:
    # Any change to a hook voids the user's approval of it, so hooks that the first release wrote stay as they are.
    hooks = JsonHooks(_groups(app), keep=_groups(app.as_released()))
    file, config = os.path.join(home, "hooks.json"), os.path.join(home, "config.toml")

    def todo(text: str, receipt: Receipt, has_called: bool) -> Message | None:
        # An approval is a hash of the hook. One from before our last change is void, unless Codex has called since.
        approvals, void = _approvals(config, file), () if has_called else receipt.get("void", ())
        hashes = (approvals.get(f"{_snake(event)}:{at}:{place}") for event, at, place in hooks.positions(text))
        if all(found and found not in void for found in hashes):
            return None
        return say("Open Codex, type /hooks, and approve Engramory's hooks. Until then Codex skips them.")

    def receipt() -> Receipt:
        return {"void": [*_approvals(config, file).values()]}

    approved = {tool: {"approval_mode": "approve"} for tool in TOOLS}
    # Deferred tools are hidden behind a search.
    server = TomlServer(SERVER, {**app.tools_entry("codex"), "omit_tools_from": ["deferred"], "tools": approved})
    # The first release's server needed more than the second that Codex waits by default.
    grace = TomlDefault("mcp_optional_startup_grace_ms", 5000, "time for the memory tools to start")
    tools = ConfigFile(config, Parts(server, Retired(grace)), is_busy=True, earlier=Parts(server, grace))
    return Setup((ConfigFile(file, hooks, drops_bom=True), tools), todo, receipt)


def _groups(app: Installation) -> dict[str, Group]:
    hook = app.hook_line("codex", powershell=True)
    carrier = group(hook, additionalContextLimit=0)  # Without this, a long context loses its middle.
    tools = [f"mcp__{SERVER}__{tool}" for tool in TOOLS]
    return {
        "SessionStart": carrier,
        "UserPromptSubmit": carrier,
        "PreToolUse": group(hook, matcher="|".join(["apply_patch|view_image", *tools])),
        "PostToolUse": group(hook, matcher="Bash"),
        "Stop": group(hook),
    }


def _approvals(config: str, file: str) -> dict[str, str]:
    """Return the hash of each approved hook in `file`, under the key `event:group:place`."""
    try:
        states = tomllib.loads(as_text(read_whole(config, MIB)))["hooks"]["state"].items()
        prefixes = (f"{file}:", f"{os.path.realpath(file)}:")
        return {
            ":".join(key.split(":")[-3:]): str(state["trusted_hash"])
            for key, state in states
            if key.startswith(prefixes) and "trusted_hash" in state and state.get("enabled") is not False
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _snake(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
