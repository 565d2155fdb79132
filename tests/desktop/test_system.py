import importlib.util
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engramory_desktop.desktop import autostart, opener, qt_libraries
from engramory_desktop.messages import UserError
from tests.support.sandbox import write


def test_the_login_entry_quotes_its_command_and_carries_the_home(sandbox):
    entry = autostart.DesktopEntry(str(sandbox.root / "new/a.desktop"), ['/a "b"/$c 100%', "--hidden"])
    entry.set_on(True)
    assert r'Exec="/a \\"b\\"/\\$c 100%%" "--hidden"' in Path(entry.path).read_text()
    agent = autostart.LaunchAgent(str(sandbox.root / "a.plist"), autostart.for_this_system(sandbox.env).command)
    command = plistlib.loads(agent.content())["ProgramArguments"]
    assert f"ENGRAMORY_HOME={sandbox.app}" in command
    assert subprocess.run([*command, "--version"], env={}, capture_output=True).returncode == 0


def test_a_missing_launcher_is_named(sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(sandbox.root / "bin"))
    with pytest.raises(UserError, match="open: No such file"):
        opener.open_file("/a.md")


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "apt-get install libegl1 libxcb-cursor0 libdbus-1-3 libxkbcommon-x11-0 libx11-xcb1"),
        ("dnf", "dnf install 'libEGL.so.1()(64bit)' 'libxcb-cursor.so.0()(64bit)'"),
        ("pacman", "pacman -S libglvnd xcb-util-cursor dbus libxkbcommon-x11 libx11"),
        ("unknown", "packages that provide them"),
    ],
)
def test_the_install_command_fits_the_system(monkeypatch, manager, command):
    monkeypatch.setattr(shutil, "which", lambda name: name == manager)
    libraries = ["libEGL.so.1", "libxcb-cursor.so.0", "libdbus-1.so.3", "libxkbcommon-x11.so.0", "libX11-xcb.so.1"]
    assert command in qt_libraries.advice(libraries)


def test_a_missing_library_is_named_in_place_of_qts_abort(sandbox):
    """With a copy of Qt's plugin that asks for a library which no system has."""
    if sys.platform != "linux":
        pytest.skip("only Linux leaves Qt's libraries to the system")
    real, copy = Path(importlib.util.find_spec("PySide6").origin).parent / "Qt", sandbox.root / "site/PySide6"
    write(copy / "__init__.py", "")
    plugin = (real / "plugins/platforms/libqoffscreen.so").read_bytes()
    write(copy / "Qt/plugins/platforms/libqoffscreen.so", plugin.replace(b"libGL.so.1", b"libZZ.so.1"))
    os.symlink(real / "lib", copy / "Qt/lib")
    done = sandbox.run("engramory-desktop", env={"PYTHONPATH": str(copy.parent), "QT_QPA_PLATFORM": "offscreen"})
    assert (done.returncode, done.stderr.count("\n")) == (1, 2)
    assert "libZZ.so.1" in done.stderr
