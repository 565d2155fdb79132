"""What start at login and the menu entry share: the command that starts the app, and entries that are files."""

import contextlib
import os
import re
import sys
from collections.abc import Mapping
from typing import Protocol

from engramory_desktop.files import bundle
from engramory_desktop.files.writing import replace_file
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.settings.folders import APP

TITLE = "Engramory Desktop"
_CARRIED = ("ENGRAMORY_HOME", "ENGRAMORY_SOCKET", *(host.home_variable for host in HOSTS.values()))


class LaunchEntry(Protocol):
    """Something in the system that starts the app, and can be switched on and off."""

    def is_on(self) -> bool: ...

    def set_on(self, on: bool) -> None:
        """Create or remove the entry. Raises OSError if that fails."""


def app_command(environ: Mapping[str, str]) -> list[str]:
    """Return the command that starts this copy of the app. On Windows it opens no console."""
    python = bundle.program("pythonw") if sys.platform == "win32" else sys.executable
    command = [bundle.program(APP)] if bundle.libraries() else [python, "-P", "-m", "engramory_desktop"]
    # A login session does not read the shell profile in which these are usually set.
    carried = [f"{name}={environ[name]}" for name in _CARRIED if environ.get(name)]
    return ["/usr/bin/env", *carried, *command] if carried and sys.platform != "win32" else command


def put(path: str, data: bytes, mode: int = 0o644) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    replace_file(path, data, mode)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


class FileEntry:
    """An entry that is on while its file exists."""

    def __init__(self, path: str, command: list[str]) -> None:
        self.path = path
        self.command = command

    def content(self) -> bytes:
        raise NotImplementedError

    def is_on(self) -> bool:
        return os.path.exists(self.path)

    def set_on(self, on: bool) -> None:
        if on:
            put(self.path, self.content())
        else:
            remove(self.path)


class DesktopEntry(FileEntry):
    """A `.desktop` file, as Linux desktops read it."""

    def content(self) -> bytes:
        # Escaped twice, as the desktop entry specification has it: for the command line, then for the file.
        quoted = " ".join('"' + re.sub(r'(["`$\\])', r"\\\1", part) + '"' for part in self.command)
        line = quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
        return os.fsencode(f"[Desktop Entry]\nType=Application\nName={TITLE}\nExec={line}\nTerminal=false\n")
