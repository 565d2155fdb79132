"""Connects dsh by adding rows for the bridge and the tools to its home patch file, which all its profiles read."""

import os
from pathlib import Path

from engramory_desktop.hosts.config_files.part import Parts, Target
from engramory_desktop.hosts.dsh.inserted_row import InsertedRow, ServerRow
from engramory_desktop.hosts.memory_tools import SERVER
from engramory_desktop.hosts.setup import Installation, Setup
from engramory_desktop.recall.skill import resource


def setup(app: Installation, home: str) -> Setup:
    # The bridge has tried the socket itself by the time it runs this command. The row names the bridge's file inside
    # the package, so nothing would be gained by a command that outlasts a new version of Python.
    config = {"socket": app.socket, "command": app.as_released().hook_arguments("dsh", "--ask-app", "no")}
    row = {"id": "engramory-bridge", "name": Path(resource("dsh-bridge.mjs")).as_uri(), "config": config}
    server = {"transport": "stdio", "serverName": SERVER, **app.tools_entry("dsh")}
    tools = {"id": "engramory-tools", "name": "@deepseek-ai/dsh-mcp-client", "config": server}
    target = Target(os.path.join(home, "cordis.patch.yml"), Parts(InsertedRow(row), ServerRow(tools)))
    return Setup((target,))
