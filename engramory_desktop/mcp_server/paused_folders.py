"""A small file that lists the folders of the paused projects, for an MCP server that is starting.

The server has no time to open the list of projects then. The file only decides whether it advises the agent to fetch
its memory. Whether a tool may be used is always decided from the list of projects.
"""

import json
import os

FILE = "paused-folders.json"


def is_in_paused_folder(data_folder: str | None, cwd: str) -> bool:
    """Say whether a directory lies in one of the listed folders. Without a readable list, it does not."""
    if data_folder is None:
        return False
    try:
        with open(os.path.join(data_folder, FILE), "rb") as file:
            real = _comparable(os.path.realpath(cwd))  # Windows gives a directory as it was typed.
            return any(real.startswith(_comparable(folder)) for folder in json.load(file))
    except (OSError, ValueError, TypeError):
        return False


def _comparable(folder: str) -> str:
    return os.path.normcase(os.path.join(folder, ""))
