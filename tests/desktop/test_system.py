import ctypes
import importlib.util
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engramory_desktop.desktop import autostart, dock, notifier, opener, qt_libraries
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


def test_start_at_login_warns_of_a_key_in_a_variable_and_does_not_keep_the_key(sandbox):
    assert sandbox.run("engramory", "autostart", "on").stderr == ""
    write(sandbox.settings, '[providers.mine]\nbaseUrl = "http://127.0.0.1:1/v1"\napiKeyEnv = "MY_KEY"\n')
    variables = {"MY_KEY": "the key", "CODEX_HOME": "/codex", "GEMINI_CLI_HOME": "/gemini"}
    assert "If MY_KEY is set only there" in sandbox.run("engramory", "autostart", "on", env=variables).stderr
    entry = Path(autostart.for_this_system(sandbox.env).path).read_text()
    assert [name for name, value in variables.items() if value in entry] == ["CODEX_HOME", "GEMINI_CLI_HOME"]
    assert sandbox.run("engramory", "autostart", "off").stderr == ""


def test_on_macos_a_notification_is_given_to_applescript_as_arguments(sandbox, monkeypatch, caplog):
    given = sandbox.root / "given"
    write(program := sandbox.root / "osascript", f"#!/bin/sh\nprintf '%s\\0' \"$@\" > {given}\n").chmod(0o755)
    title, body = '-e "记忆"', 'a" & (do shell script "id") & "\nb'
    with monkeypatch.context() as patch:
        patch.setattr(notifier, "_OSASCRIPT", str(program))
        patch.setattr(sys, "platform", "darwin")
        assert notifier.is_needed(has_tray=True)
        notifier.notify(title, body)
        write(program, "#!/bin/sh\nexit 1\n")
        notifier.notify(title, body)
        patch.setattr(sys, "_MEIPASS", "/bundle", raising=False)
        assert not notifier.is_needed(has_tray=True)
    option, script, *texts, _ = given.read_text().split("\0")
    assert (option, texts) == ("-e", ["Engramory Desktop", title, body])
    assert "do shell script" not in script
    assert caplog.messages == ["No notification service: CalledProcessError"]


def test_on_macos_the_dock_icon_is_switched_by_the_activation_policy(monkeypatch):
    """The functions of the Objective-C runtime are played by Python ones, with the signatures that the app gives."""
    sent, prototype = [], ctypes.CFUNCTYPE
    names = {b"NSApplication": 2**40, b"sharedApplication": 2**41, b"setActivationPolicy:": 2**42}
    runtime = {
        "objc_getClass": names.get,
        "sel_registerName": names.get,
        "objc_msgSend": lambda *arguments: sent.append(arguments) or 2**43,
    }
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(ctypes, "CDLL", lambda path: runtime)
        patch.setattr(ctypes, "CFUNCTYPE", lambda *types: lambda named: prototype(*types)(named[1][named[0]]))
        dock.show_icon(True)
        dock.show_icon(False)
    assert sent == [(2**40, 2**41), (2**43, 2**42, 0), (2**40, 2**41), (2**43, 2**42, 1)]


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
