"""Whether a window can be shown. Qt aborts the process where it cannot, so this is asked first."""

import ctypes
import os
import sys
from collections.abc import Mapping


def qt_platforms(environ: Mapping[str, str]) -> list[str]:
    """The Qt platform plugins that have a display to go to, best first. Empty if there is no display."""
    chosen = [name.partition(":")[0] for name in environ.get("QT_QPA_PLATFORM", "").split(";") if name]
    if sys.platform in ("win32", "darwin"):
        native = "windows" if sys.platform == "win32" else "cocoa"
        return chosen or ([] if environ.get("SSH_CONNECTION") else [native])
    return [name for name in chosen or ("wayland", "xcb") if _answers(name, environ)]


def _answers(platform: str, environ: Mapping[str, str]) -> bool:
    if platform.startswith("wayland"):
        socket = environ.get("WAYLAND_DISPLAY")
        return bool(socket and os.path.exists(os.path.join(environ.get("XDG_RUNTIME_DIR", ""), socket)))
    return platform != "xcb" or _x_server_answers(environ.get("DISPLAY"))


def _x_server_answers(display: str | None) -> bool:
    """A DISPLAY left over in tmux or from a closed SSH session names a server that is gone."""
    if not display:
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:  # Reported with the other missing libraries.
        return True
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(os.fsencode(display), None))
    try:
        return not xcb.xcb_connection_has_error(connection)
    finally:
        xcb.xcb_disconnect(connection)
