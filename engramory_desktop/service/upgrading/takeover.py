"""Ends an outdated app in good order, so that the installed version can start in its place."""

import os
import signal
import socket
import struct
import sys

from engramory_desktop.ipc.jsonrpc import call

LAUNCH_METHOD = "instance.launch"
_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # From macOS's <sys/un.h>. Python has no names for them.


def end_outdated_app(address: str, *, has_display: bool) -> bool:
    """Tell the app on this socket to end, and return whether it will. Raises OSError if it does not answer.

    An app without a tray makes way when it is asked. A tray app is ended only for another tray app, and not on Windows,
    which has no signal that lets it finish its work.
    """
    if call(address, LAUNCH_METHOD, {"display": True, "window": False}, 2)["leaving"]:
        return True
    process = _listening_process(address) if has_display else 0
    if process > 1:  # The id is 0 if that process lives in another container.
        os.kill(process, signal.SIGTERM)
    return process > 1


def _listening_process(address: str) -> int:
    """Return the id of the process that listens on a socket, or 0 where the system does not tell."""
    if sys.platform not in ("linux", "darwin"):
        return 0
    else:  # noqa: RET505 (mypy skips only a branch)
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(2)
            connection.connect(address)
            if sys.platform == "darwin":
                return connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
            credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
            return int(struct.unpack("3i", credentials)[0])
