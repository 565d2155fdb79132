"""Notices that the app's own files were replaced while it was running."""

import contextlib
import os
import sys
import time

import engramory_desktop


class InstalledCode:
    """Remembers the app's files as they are when it starts."""

    def __init__(self) -> None:
        self.was_replaced = False  # As of the latest look. Once true, it stays true.
        self._at_start = _file_stamps()
        self._looked_at = time.monotonic()

    def look(self, every: float) -> bool:
        """Return whether the files were replaced. The disk is read at most once in `every` seconds."""
        if not self.was_replaced and time.monotonic() - self._looked_at >= every:
            self._looked_at = time.monotonic()
            self.was_replaced = _file_stamps() != self._at_start
        return self.was_replaced


def _file_stamps() -> dict[str, tuple[int, int]]:
    """Return the size and time of each source file. A bundle has no source files, so there its program counts."""
    paths = [sys.executable] if getattr(sys, "frozen", False) else []
    for folder, subfolders, files in os.walk(os.path.dirname(engramory_desktop.__file__)):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        paths += [os.path.join(folder, name) for name in files if name.endswith(".py")]
    stamps = {}
    for path in paths:
        with contextlib.suppress(OSError):  # An upgrade has just removed it.
            info = os.stat(path)
            stamps[path] = info.st_size, info.st_mtime_ns
    return stamps
