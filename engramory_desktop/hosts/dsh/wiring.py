"""Connecting dsh: one row that loads the bridge, in the patch file that every profile reads and dsh never rewrites."""

import os
from pathlib import Path

from engramory_desktop.hosts.dsh.inserted_row import InsertedRow
from engramory_desktop.hosts.setup import Installation, Setup
from engramory_desktop.recall.skill import resource


def setup(app: Installation) -> Setup:
    # The bridge has tried the socket itself by the time it runs this command.
    config = {"socket": app.socket, "command": app.hook_arguments("dsh", "--ask-app", "no")}
    row = {"id": "engramory-bridge", "name": Path(resource("dsh-bridge.mjs")).as_uri(), "config": config}
    return Setup("dsh", app.homes.dsh, os.path.join(app.homes.dsh, "cordis.patch.yml"), InsertedRow(row))
