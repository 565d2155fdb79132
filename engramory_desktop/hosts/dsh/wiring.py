"""Connects dsh by adding rows for the bridge and the tools to its home patch file, which all its profiles read.

If only some profiles are chosen, both rows get a `disabled` expression that names them, so dsh loads neither row in any
other profile. The rows are the only record of that choice. Rows without the expression connect every profile.

The YAML editor takes 3 MB, so it is imported only once there is a patch file to read or to write.
"""

import json
import re
from typing import Any

from engramory_desktop.hosts.config_files.part import ConfigFile, Parts, Receipt
from engramory_desktop.hosts.dsh.home import home_patch
from engramory_desktop.hosts.memory_tools import SERVER
from engramory_desktop.hosts.profiles import EVERY_PROFILE
from engramory_desktop.hosts.setup import Installation, Setup

_BRIDGE, _TOOLS = "engramory-bridge", "engramory-tools"
_INCLUDES_THIS_PROFILE = ".includes(ctx.get('profileContext')?.name)"
_CHOICE = re.compile(r"!(\[.*\])" + re.escape(_INCLUDES_THIS_PROFILE), re.DOTALL)


def setup(app: Installation, home: str) -> Setup:
    return Setup((ConfigFile(home_patch(home), _rows(app), earlier=_rows(app.as_released())),))


def _rows(app: Installation) -> "_Rows":
    # The bridge has tried the socket itself by the time it runs this command.
    config = {"socket": app.socket, "command": app.hook_arguments("dsh", "--ask-app", "no")}
    bridge = {"id": _BRIDGE, "name": app.plugin_url("dsh-bridge.mjs"), "config": config}
    server = {"transport": "stdio", "serverName": SERVER, **app.tools_entry("dsh")}
    tools = {"id": _TOOLS, "name": "@deepseek-ai/dsh-mcp-client", "config": server}
    return _Rows(bridge, tools, app.profiles)


def connected_profiles(text: str) -> tuple[str, ...] | None:
    """Return the profiles that our rows in a patch file are for, or None if it has no such rows."""
    if not text:
        return None
    from engramory_desktop.hosts.dsh.inserted_row import inserted_rows

    rows = [row for row in inserted_rows(text) if row.get("id") in (_BRIDGE, _TOOLS)]
    for row in rows:
        if choice := _CHOICE.fullmatch(str(getattr(row.get("disabled"), "value", ""))):
            return tuple(map(str, json.loads(choice[1])))
    return EVERY_PROFILE if rows else None


class _Rows:
    """Our two rows, for the given profiles. With None, they keep the choice that the file already holds."""

    def __init__(self, bridge: dict[str, Any], tools: dict[str, Any], profiles: tuple[str, ...] | None) -> None:
        self._bridge = bridge
        self._tools = tools
        self._profiles = profiles

    def is_in(self, text: str) -> bool:
        return bool(text) and self._parts().is_in(text)

    def added(self, text: str, receipt: Receipt) -> str:
        profiles = connected_profiles(text) if self._profiles is None else self._profiles
        return self._parts(profiles).added(text, receipt)

    def removed(self, text: str, receipt: Receipt) -> str:
        return self._parts().removed(text, receipt)

    def _parts(self, profiles: tuple[str, ...] | None = None) -> Parts:
        from engramory_desktop.hosts.dsh.inserted_row import InsertedRow, ServerRow
        from engramory_desktop.hosts.dsh.patch_text import javascript

        def limited(row: dict[str, Any]) -> dict[str, Any]:
            if not profiles:
                return row
            names = json.dumps(list(profiles), ensure_ascii=False)
            return row | {"disabled": javascript(f"!{names}{_INCLUDES_THIS_PROFILE}")}

        return Parts(InsertedRow(limited(self._bridge)), ServerRow(limited(self._tools)))
