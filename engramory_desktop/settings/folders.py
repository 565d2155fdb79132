"""Locates the folders in which the app keeps its own files."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.files.shares import allow_share

APP = "engramory-desktop"
MEMORY_FOLDER = ".engramory"  # In the user's home folder. It holds the stores of projects and characters.
_SOCKET_PATH_BYTES = 100  # The longest socket path is about 104 bytes on macOS and 107 on Linux.


class AppFolders(NamedTuple):
    """The app's folders for settings, data and logs, and the address of its socket."""

    config: str
    data: str
    logs: str
    socket: str

    @property
    def settings(self) -> str:
        return os.path.join(self.config, "settings.toml")

    @property
    def locks(self) -> str:
        return os.path.join(self.data, "locks")


def absolute(path: str) -> str:
    """Spell out a path that the user gave. If it is on a network share, the app may now open that share."""
    allow_share(full := os.path.abspath(os.path.expanduser(path)))
    return full


def app_folders(environ: Mapping[str, str]) -> AppFolders:
    """Return the system's usual folders, unless `ENGRAMORY_HOME` or `ENGRAMORY_SOCKET` names others."""
    if home := environ.get("ENGRAMORY_HOME"):
        config = data = absolute(home)
        logs = os.path.join(data, "logs")
    else:
        import platformdirs

        config = platformdirs.user_config_dir(APP, appauthor=False)
        data = platformdirs.user_data_dir(APP, appauthor=False)
        logs = platformdirs.user_log_dir(APP, appauthor=False)
    return AppFolders(config, data, logs, environ.get("ENGRAMORY_SOCKET") or _default_socket(data))


def _default_socket(data: str) -> str:
    """Return the socket's address: in the data folder if that path is short enough, or else named by its hash."""
    # The runtime folder is not used, because the app and a host's hook can see different values of XDG_RUNTIME_DIR.
    beside_data = os.path.join(data, "guard.sock")
    if sys.platform != "win32" and len(os.fsencode(beside_data)) <= _SOCKET_PATH_BYTES:
        return beside_data
    import hashlib

    digest = hashlib.sha256(os.fsencode(os.path.normcase(data))).hexdigest()[:16]
    if sys.platform == "win32":
        return rf"\\.\pipe\{APP}-{digest}"
    return f"/tmp/{APP}-{os.getuid()}/{digest}.sock"
