"""Shows notifications where Qt cannot: on a Linux desktop that has no tray, and on macOS outside a bundle."""

import logging
import subprocess
import sys

from engramory_desktop.files import bundle

_SENDER = "Engramory Desktop"
_SECONDS = 5
_OSASCRIPT = "/usr/bin/osascript"
_SCRIPT = (
    "on run argv\ndisplay notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)\nend run"
)
log = logging.getLogger(__name__)


def is_needed(has_tray: bool) -> bool:
    """Say whether Qt would show nothing. On macOS it needs a bundle id, which most builds of Python lack."""
    return not has_tray or (sys.platform == "darwin" and not bundle.libraries())


def notify(title: str, body: str) -> None:
    """Show a notification. This may block for a few seconds. Some desktops read `body` as markup, but never `title`."""
    try:
        if sys.platform == "darwin":
            _through_applescript(title, body)
        elif sys.platform == "linux":
            _through_dbus(title, body)
    except (OSError, KeyError, ValueError, RuntimeError, subprocess.SubprocessError) as error:
        log.warning("No notification service: %s", type(error).__name__)


def _through_applescript(title: str, body: str) -> None:
    # The texts are arguments, so they are never run as code. The first is fixed, so none is taken for an option.
    command = [_OSASCRIPT, "-e", _SCRIPT, _SENDER, title, body]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True)


def _through_dbus(title: str, body: str) -> None:
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", bus_name=name, interface=name)
    fields: tuple[object, ...] = (_SENDER, 0, "dialog-warning", title, body, [], {}, -1)
    with open_dbus_connection() as bus:
        bus.send_and_get_reply(new_method_call(service, "Notify", "susssasa{sv}i", fields), timeout=_SECONDS)
