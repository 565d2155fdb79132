"""Where the app keeps its own files."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

APP = "engramory-desktop"
_SOCKET_PATH_BYTES = 100  # macOS binds about 104 and Linux 107.


class AppFolders(NamedTuple):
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
    return os.path.abspath(os.path.expanduser(path))


def app_folders(environ: Mapping[str, str]) -> AppFolders:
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
    # Not the runtime folder: that follows XDG_RUNTIME_DIR, on which the app and a host's hook can disagree.
    beside_data = os.path.join(data, "guard.sock")
    if sys.platform != "win32" and len(os.fsencode(beside_data)) <= _SOCKET_PATH_BYTES:
        return beside_data
    import hashlib

    digest = hashlib.sha256(os.fsencode(os.path.normcase(data))).hexdigest()[:16]
    if sys.platform == "win32":
        return rf"\\.\pipe\{APP}-{digest}"
    return f"/tmp/{APP}-{os.getuid()}/{digest}.sock"
