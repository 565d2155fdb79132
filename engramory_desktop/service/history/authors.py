"""Works out which agent made a write, from the writes that the guard allowed just before.

They are logged in a file, because the guard and the recorder of history may be different processes.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable, Mapping

from engramory_desktop.files.reading import read_whole
from engramory_desktop.files.writing import make_private_folder

_FILE = "writes.log"
_LARGEST = 64 * 1024
_PATIENCE_SECONDS = 120  # A host may wait for the user's permission between the guard's answer and the write.


def announce(data_folder: str, host: str, paths: Iterable[str]) -> None:
    """Log that this host is about to write these files."""
    log, lines = os.path.join(data_folder, _FILE), ("\n" + json.dumps([time.time(), host, path]) for path in paths)
    make_private_folder(data_folder)
    with open(log, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write("".join(lines).encode())
        is_full = file.tell() > _LARGEST
    if is_full:
        with contextlib.suppress(PermissionError):  # On Windows, while another has it open. The next write tries again.
            os.replace(log, log + ".1")


def author_of(data_folder: str, written: Mapping[str, tuple[float, float]]) -> str | None:
    """Return the host that announced these writes, or None unless exactly one did.

    For each path, `written` gives when its previous version was recorded and when the new one was written.
    """
    hosts = set()
    for log in (_FILE + ".1", _FILE):
        lines = []
        with contextlib.suppress(OSError):
            lines = read_whole(os.path.join(data_folder, log), 64 * _LARGEST).split(b"\n")
        for line in filter(None, lines):
            with contextlib.suppress(ValueError, TypeError):  # A full disk can cut a line short.
                moment, host, path = json.loads(line)
                since, at = written.get(path, (0, 0))
                if max(since, at - _PATIENCE_SECONDS) < moment <= at + 2:
                    hosts.add(str(host))
    return hosts.pop() if len(hosts) == 1 else None


def forget_authors(data_folder: str) -> None:
    """Delete the log, since it may hold the name of a forgotten note."""
    for log in (_FILE, _FILE + ".1"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(data_folder, log))
