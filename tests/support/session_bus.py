"""A D-Bus session bus of the test's own, on which the test plays a service of the desktop."""

import contextlib
import shutil
import subprocess

import pytest

from tests.support.sandbox import write

_RULES = '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>'


@contextlib.contextmanager
def session_bus(sandbox, service_name):
    """Point the sandbox at a new bus, and yield a connection to it that owns this name."""
    if not shutil.which("dbus-daemon"):
        pytest.skip("needs dbus-daemon")
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    sandbox.env["DBUS_SESSION_BUS_ADDRESS"] = address = f"unix:path={sandbox.root / 'bus'}"
    config = write(sandbox.root / "bus.conf", f"<busconfig><listen>{address}</listen>{_RULES}</busconfig>")
    command = ["dbus-daemon", f"--config-file={config}", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as daemon:
        try:
            daemon.stdout.readline()
            with open_dbus_connection(address) as bus:
                bus.send_and_get_reply(message_bus.RequestName(service_name))
                yield bus
        finally:
            daemon.kill()
