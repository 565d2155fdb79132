"""The real process under a headless Wayland compositor, with a tray of the kind that KDE and GNOME have."""

import re
import shutil
import subprocess
import sys

import pytest

from engramory_desktop.desktop import menu
from tests.support import quick
from tests.support.sandbox import make_store, wait_for
from tests.support.session_bus import session_bus

WATCHER = "org.kde.StatusNotifierWatcher"


@pytest.fixture
def wayland(sandbox):
    """Yield the variables that lead to the compositor. They also make a program log its requests to it."""
    quick.needs("a display")
    if sys.platform != "linux" or not shutil.which("weston"):
        pytest.skip("needs weston")
    # The kiosk shell starts no helper programs, which could outlive the compositor.
    options = ["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--socket=wayland-test", "--no-config"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(["weston", *options], env=sandbox.env, stdout=quiet, stderr=quiet) as weston:
        try:
            wait_for((sandbox.root / "run" / "wayland-test").exists)
            yield {"WAYLAND_DISPLAY": "wayland-test", "WAYLAND_DEBUG": "client"}
        finally:
            weston.kill()


def registered_item(bus):
    """Play the tray until an icon registers, and return that icon's address."""
    from jeepney import DBusAddress, HeaderFields, MessageType, new_error, new_method_return

    while True:
        call = bus.receive(timeout=60)
        if call.header.message_type != MessageType.method_call:
            continue
        member = call.header.fields[HeaderFields.member]
        if member == "RegisterStatusNotifierItem":
            bus.send(new_method_return(call))
            return DBusAddress("/StatusNotifierItem", call.body[0], "org.kde.StatusNotifierItem")
        if member == "Get" and call.body[1] == "IsStatusNotifierHostRegistered":
            bus.send(new_method_return(call, "v", (("b", True),)))
        else:
            bus.send(new_error(call, "org.freedesktop.DBus.Error.UnknownMethod"))


def test_the_icon_opens_a_window_that_is_named_after_the_menu_entry(sandbox, wayland):
    from jeepney import Properties, new_method_call

    make_store(sandbox.global_store)
    with (
        session_bus(sandbox, WATCHER) as bus,
        sandbox.running("engramory-desktop", "--hidden", env=wayland, ready="wl_display") as app,
    ):
        item = registered_item(bus)
        wait_for(sandbox.is_running, 60)

        def tooltip():
            return bus.send_and_get_reply(Properties(item).get("ToolTip"), timeout=15).body[0][1][2]

        wait_for(lambda: "1 / 200 lines" in tooltip())
        assert "set_app_id" not in app.output()
        bus.send(new_method_call(item, "Activate", "ii", (0, 0)))
        (app_id,) = wait_for(lambda: set(re.findall(r'set_app_id\("(.*)"\)', app.output())), 60)
        assert menu.for_this_system(sandbox.env).path.endswith(f"/{app_id}.desktop")
