"""Where the app keeps its own files, and where the agent hosts keep theirs."""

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


class HostHomes(NamedTuple):
    user: str
    dsh: str
    claude: str


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def host_homes(environ: Mapping[str, str], otherwise: HostHomes | None = None) -> HostHomes:
    if otherwise is None:
        user = os.path.expanduser("~")
        otherwise = HostHomes(user, os.path.join(user, ".dsh"), os.path.join(user, ".claude"))
    dsh, claude = environ.get("DSH_HOME"), environ.get("CLAUDE_CONFIG_DIR")
    return HostHomes(
        otherwise.user, absolute(dsh) if dsh else otherwise.dsh, absolute(claude) if claude else otherwise.claude
    )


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


WIRED_OPTIONS = (*(f"--{name}" for name in AppFolders._fields), "--dsh-home", "--claude-home")


def as_wired(options: Mapping[str, str], environ: Mapping[str, str]) -> tuple[AppFolders, dict[str, str]]:
    """For a process that a host starts. Its options carry the app's paths, as the host's environment can differ."""
    given = [options.get(f"--{name}", "") for name in AppFolders._fields]
    found = given if all(given) else app_folders(environ)
    homes = {"DSH_HOME": options.get("--dsh-home", ""), "CLAUDE_CONFIG_DIR": options.get("--claude-home", "")}
    return AppFolders(*(path or default for path, default in zip(given, found, strict=True))), {**homes, **environ}
