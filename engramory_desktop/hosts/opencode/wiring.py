"""Connects OpenCode by putting one short file into its plugins folder. None of its own files is edited.

That file only loads the plugin from the installed app. So an upgrade needs no repair, and once the app is deleted
OpenCode is left with a plugin that does nothing.
"""

import json
import os

from engramory_desktop.hosts.config_files.part import ConfigFile, Receipt
from engramory_desktop.hosts.memory_tools import SERVER, TOOLS
from engramory_desktop.hosts.opencode.tools import FILE_TOOLS, FOLDER_TOOLS, PATCH_TOOLS, SHELL_TOOLS
from engramory_desktop.hosts.setup import HOOK_SECONDS, Installation, Setup
from engramory_desktop.messages import UserError, say

_MARK = "// Engramory Desktop rewrites this file. `engramory disconnect opencode` deletes it."
_LOADER = """\
const app = await import(config.plugin).catch(() => undefined)
export default { id: 'engramory-desktop', server: async () => ({}), setup() {}, ...app?.entryPoints(config) }
"""


def setup(app: Installation, home: str) -> Setup:
    config = {
        "plugin": app.plugin_url("opencode-plugin.mjs"),
        "hook": app.hook_arguments("opencode"),
        "seconds": HOOK_SECONDS,
        "server": SERVER,
        "tools": app.tools_arguments("opencode", bare=True),
        "checkedTools": [*FILE_TOOLS, *PATCH_TOOLS, *FOLDER_TOOLS, *(f"{SERVER}_{tool}" for tool in TOOLS)],
        "shellTools": SHELL_TOOLS,
    }
    fields = "".join(f"  {key}: {json.dumps(value)},\n" for key, value in config.items())
    text = f"{_MARK}\nconst config = {{\n{fields}}}\n{_LOADER}"
    return Setup((ConfigFile(os.path.join(home, "plugins", "engramory-desktop.js"), _WholeFile(text)),))


class _WholeFile:
    """A file that is all ours, and is known by its mark."""

    def __init__(self, text: str) -> None:
        self._text = text

    def is_in(self, text: str) -> bool:
        return _MARK in text

    def added(self, text: str, receipt: Receipt) -> str:
        if not self.is_in(text):
            if text.strip():
                raise UserError(say("it is another plugin, which must be renamed or removed first"))
            receipt["blank"] = text
        return text if text.replace("\r\n", "\n") == self._text else self._text

    def removed(self, text: str, receipt: Receipt) -> str:
        return str(receipt.get("blank", ""))
