"""Starting the app at login: one small class for each system's mechanism."""

import contextlib
import os
import re
import sys
from collections.abc import Mapping
from typing import Protocol

import platformdirs

from engramory_desktop.files.writing import replace_file
from engramory_desktop.settings.folders import APP

_CARRIED = ("ENGRAMORY_HOME", "ENGRAMORY_SOCKET", "DSH_HOME", "CLAUDE_CONFIG_DIR")
_ARGUMENTS = ("-P", "-m", "engramory_desktop", "--hidden")


class Autostart(Protocol):
    def is_on(self) -> bool: ...

    def set_on(self, on: bool) -> None:
        """Raises OSError if that fails."""


class _FileEntry:
    def __init__(self, path: str, command: list[str]) -> None:
        self.path = path
        self.command = command

    def content(self) -> bytes:
        raise NotImplementedError

    def is_on(self) -> bool:
        return os.path.exists(self.path)

    def set_on(self, on: bool) -> None:
        if on:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            replace_file(self.path, self.content(), 0o644)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self.path)


class DesktopEntry(_FileEntry):
    def content(self) -> bytes:
        # Escaped twice, as the desktop entry specification has it: for the command line, then for the file.
        quoted = " ".join('"' + re.sub(r'(["`$\\])', r"\\\1", part) + '"' for part in self.command)
        line = quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
        return os.fsencode(f"[Desktop Entry]\nType=Application\nName=Engramory Desktop\nExec={line}\nTerminal=false\n")


class LaunchAgent(_FileEntry):
    def content(self) -> bytes:
        import plistlib

        return plistlib.dumps({"Label": APP, "ProgramArguments": self.command, "RunAtLoad": True})


if sys.platform == "win32":
    import subprocess
    import winreg

    class RunKey:
        _KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"

        def is_on(self) -> bool:
            with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                return bool(winreg.QueryValueEx(key, APP)[0])
            return False

        def set_on(self, on: bool) -> None:
            windowless = os.path.join(os.path.dirname(sys.executable), "pythonw.exe")
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self._KEY) as key:
                if on:
                    winreg.SetValueEx(key, APP, 0, winreg.REG_SZ, subprocess.list2cmdline([windowless, *_ARGUMENTS]))
                elif self.is_on():
                    winreg.DeleteValue(key, APP)


def for_this_system(environ: Mapping[str, str]) -> Autostart:
    # A login session does not read the shell profile in which these are usually set.
    carried = [f"{name}={environ[name]}" for name in _CARRIED if environ.get(name)]
    command = [*(["/usr/bin/env", *carried] if carried else []), sys.executable, *_ARGUMENTS]
    entry: Autostart
    if sys.platform == "win32":
        entry = RunKey()
    elif sys.platform == "darwin":
        entry = LaunchAgent(os.path.expanduser(f"~/Library/LaunchAgents/{APP}.plist"), command)
    else:
        entry = DesktopEntry(os.path.join(platformdirs.user_config_dir("autostart"), f"{APP}.desktop"), command)
    return entry
