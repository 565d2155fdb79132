"""Shows notifications through the desktop's own service, on a Linux desktop that has no tray."""

import logging
import sys

log = logging.getLogger(__name__)


def notify(title: str, body: str) -> None:
    """Show a notification. This may block for a few seconds. Some desktops read `body` as markup, but never `title`."""
    if sys.platform == "linux":
        from jeepney import DBusAddress, new_method_call
        from jeepney.io.blocking import open_dbus_connection

        name = "org.freedesktop.Notifications"
        service = DBusAddress("/org/freedesktop/Notifications", bus_name=name, interface=name)
        fields: tuple[object, ...] = ("Engramory Desktop", 0, "dialog-warning", title, body, [], {}, -1)
        try:
            with open_dbus_connection() as bus:
                bus.send_and_get_reply(new_method_call(service, "Notify", "susssasa{sv}i", fields), timeout=5)
        except (OSError, KeyError, ValueError, RuntimeError) as error:
            log.warning("No notification service: %s", error)
