"""Finds out whether a window can be shown. This must be known before Qt starts, as Qt aborts the process if not."""

import ctypes
import os
import sys
from collections.abc import Mapping


def qt_platforms(environ: Mapping[str, str]) -> list[str]:
    """Return the Qt platform plugins that can reach a display, best first. It is empty if there is no display."""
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
    """Try to connect to the X server. A DISPLAY left over in tmux or from SSH may name one that is gone."""
    if not display:
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:  # The library is missing, which is reported later with the other missing ones.
        return True
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(os.fsencode(display), None))
    try:
        return not xcb.xcb_connection_has_error(connection)
    finally:
        xcb.xcb_disconnect(connection)
