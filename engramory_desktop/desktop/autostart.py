"""Starts the app at login. There is one small class for each system's way of doing that."""

import contextlib
import os
import sys
from collections.abc import Mapping

import platformdirs

from engramory_desktop.desktop.entries import DesktopEntry, FileEntry, LaunchEntry, app_command
from engramory_desktop.messages import Message, say
from engramory_desktop.settings.dream import DreamSettings
from engramory_desktop.settings.folders import APP


class LaunchAgent(FileEntry):
    """The file that makes macOS start the app at login."""

    def content(self) -> bytes:
        import plistlib

        return plistlib.dumps({"Label": APP, "ProgramArguments": self.command, "RunAtLoad": True})


if sys.platform == "win32":
    import subprocess
    import winreg

    class RunKey:
        """The registry value that makes Windows start the app at login."""

        _KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"

        def __init__(self, command: list[str]) -> None:
            self.command = command

        def is_on(self) -> bool:
            with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                return bool(winreg.QueryValueEx(key, APP)[0])
            return False

        def set_on(self, on: bool) -> None:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                if on:
                    winreg.SetValueEx(key, APP, 0, winreg.REG_SZ, subprocess.list2cmdline(self.command))
                elif self.is_on():
                    winreg.DeleteValue(key, APP)


def key_warning(variable: str) -> Message:
    """Warn that a key in this variable may be missing. The key itself is never written into the entry."""
    return say(
        "When the app starts at login, it does not get the variables of your shell. If {variable} is set only there, "
        "Dream will have no key. Save the key in the keyring instead, or set the variable for your whole desktop.",
        variable=variable,
    )


def key_warnings(dream: DreamSettings) -> list[Message]:
    """Return a warning for each variable from which a model's key is read."""
    return [*map(key_warning, dict.fromkeys(one.api_key_env for one in dream.providers if one.api_key_env))]


def for_this_system(environ: Mapping[str, str]) -> LaunchEntry:
    """Return this system's entry for starting the app at login, in the tray and with no window."""
    command = [*app_command(environ), "--hidden"]
    entry: LaunchEntry
    if sys.platform == "win32":
        entry = RunKey(command)
    elif sys.platform == "darwin":
        entry = LaunchAgent(os.path.expanduser(f"~/Library/LaunchAgents/{APP}.plist"), command)
    else:
        entry = DesktopEntry(os.path.join(platformdirs.user_config_dir("autostart"), f"{APP}.desktop"), command)
    return entry
