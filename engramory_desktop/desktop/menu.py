"""Puts the app and its icon into the system's menu. There is one small class for each system's way of doing that."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from engramory_desktop.desktop.entries import TITLE, DesktopEntry, LaunchEntry, app_command, put, remove
from engramory_desktop.recall.skill import resource
from engramory_desktop.settings.folders import APP

_SHORTCUT_SECONDS = 60
# What macOS shows when it asks the user to let the app into one of the places that it protects.
PRIVACY_REASONS = {
    f"NS{place}UsageDescription": "Engramory Desktop looks for your agents' memory and instructions in your projects."
    for place in ("DocumentsFolder", "DesktopFolder", "DownloadsFolder", "RemovableVolumes", "NetworkVolumes")
}


class MenuFile(DesktopEntry):
    """The entry in a Linux desktop's menu, with its icon."""

    def __init__(self, data_home: str, command: list[str]) -> None:
        super().__init__(os.path.join(data_home, "applications", f"{APP}.desktop"), command)
        self.icon = os.path.join(data_home, "icons", "hicolor", "scalable", "apps", f"{APP}.svg")

    def content(self) -> bytes:
        more = f"Icon={APP}\nCategories=Utility;\nKeywords=memory;agent;\nStartupWMClass={TITLE}\n"
        return super().content() + more.encode()

    def set_on(self, on: bool) -> None:
        if on:
            put(self.icon, Path(_icon("svg")).read_bytes())
        else:
            remove(self.icon)
        super().set_on(on)


class AppStub:
    """A small macOS application that only starts the command. A real application at its path is left alone."""

    def __init__(self, path: str, command: list[str]) -> None:
        self.path = path
        self.command = command
        self._script = os.path.join(path, "Contents", "MacOS", f"{APP}-stub")

    def is_on(self) -> bool:
        return os.path.exists(self._script)

    def set_on(self, on: bool) -> None:
        import plistlib

        if not on:
            if self.is_on():
                shutil.rmtree(self.path)
            return
        info = os.path.join(self.path, "Contents", "Info.plist")
        if os.path.exists(info) and not self.is_on():
            raise FileExistsError(f"{self.path} is there already")
        facts = {
            "CFBundleName": TITLE,
            "CFBundleIdentifier": f"{APP}.stub",
            "CFBundlePackageType": "APPL",
            "CFBundleExecutable": os.path.basename(self._script),
            "CFBundleIconFile": "app.icns",
            **PRIVACY_REASONS,
        }
        put(self._script, os.fsencode(f'#!/bin/sh\nexec {shlex.join(self.command)} "$@"\n'), 0o755)
        put(os.path.join(self.path, "Contents", "Resources", "app.icns"), Path(_icon("icns")).read_bytes())
        put(info, plistlib.dumps(facts))


class Shortcut:
    """A shortcut in the Windows Start menu.

    PowerShell creates it. The values are passed as environment variables, so that no path needs quoting.
    """

    _SCRIPT = (
        "$ErrorActionPreference = 'Stop'; $s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_PATH); "
        "$s.TargetPath = $env:LINK_TARGET; $s.Arguments = [string]$env:LINK_ARGUMENTS; "
        "$s.IconLocation = $env:LINK_ICON; $s.Save()"
    )

    def __init__(self, command: list[str], environ: Mapping[str, str]) -> None:
        roaming = environ.get("APPDATA") or os.path.join(os.path.expanduser("~"), "AppData", "Roaming")
        self.path = os.path.join(roaming, "Microsoft", "Windows", "Start Menu", "Programs", f"{TITLE}.lnk")
        self.command = command
        self._environ = environ

    def is_on(self) -> bool:
        return os.path.exists(self.path)

    def set_on(self, on: bool) -> None:
        if not on:
            remove(self.path)
            return
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        system = self._environ.get("SYSTEMROOT", "C:\\Windows")
        powershell = os.path.join(system, "System32", "WindowsPowerShell", "v1.0", "powershell.exe")
        values = {
            "LINK_PATH": self.path,
            "LINK_TARGET": self.command[0],
            "LINK_ARGUMENTS": subprocess.list2cmdline(self.command[1:]),
            "LINK_ICON": _icon("ico"),
        }
        try:
            status = subprocess.run(
                [powershell, "-NoProfile", "-NonInteractive", "-Command", self._SCRIPT],
                env={**self._environ, **values},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SHORTCUT_SECONDS,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ).returncode
        except subprocess.TimeoutExpired:
            raise TimeoutError("PowerShell did not answer") from None
        if status:
            raise OSError(f"PowerShell ended with status {status}")


def for_this_system(environ: Mapping[str, str]) -> LaunchEntry:
    command = app_command(environ)
    entry: LaunchEntry
    if sys.platform == "win32":
        entry = Shortcut(command, environ)
    elif sys.platform == "darwin":
        entry = AppStub(os.path.expanduser(f"~/Applications/{TITLE}.app"), command)
    else:
        entry = MenuFile(platformdirs.user_data_dir(), command)
    return entry


def _icon(kind: str) -> str:
    return resource(os.path.join("icons", f"app.{kind}"))
