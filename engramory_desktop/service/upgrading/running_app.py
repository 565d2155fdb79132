"""Asks the running app whether it is outdated. A hook loads this module, so it imports little."""

import json

from engramory_desktop import __version__
from engramory_desktop.ipc.client import exchange
from engramory_desktop.messages import say

RESTART_NEEDED = say(
    "Engramory Desktop was upgraded, but the earlier version is still running. Restart the app, and then your agents."
)
ASKED_FOLDER = "restart-asked"  # Holds an empty file for each conversation that was told. A new start removes it.
_HELLO = b'{"jsonrpc": "2.0", "id": 1, "method": "hello"}\n'


def is_outdated(address: str, seconds: float) -> bool:
    """Return whether an app answers in time, and is older than this code or says that its files were replaced."""
    try:
        hello = json.loads(exchange(address, _HELLO, seconds))["result"]
        return hello.get("restartNeeded") is True or _numbers(hello["version"]) < _numbers(__version__)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
