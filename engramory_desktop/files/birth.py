"""Tells whether a folder is the one that was seen before, even after it was moved or renamed.

An inode number alone cannot tell: most file systems give a deleted folder's number to the next one that is made. So the
number is paired with the time at which the folder was made.
"""

import os
import struct
import sys

_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_SIZE, _BTIME_OFFSET = 256, 80


def birth_mark(path: str) -> str:
    """Return `INODE:TIME`. The time is left out where the file system keeps none. Empty if nothing is there."""
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{info.st_ino}:{_birth_time(path, info) or ''}"


def is_dated(mark: str) -> bool:
    """Say whether the mark holds a time, and so cannot belong to another folder."""
    return bool(mark.partition(":")[2])


def birth_time(path: str) -> float | None:
    """Return when a folder was made, or None if it is missing or the file system keeps no such time."""
    if not (time := birth_mark(path).partition(":")[2]):
        return None
    return int(time) / (10**9 if sys.platform == "linux" else 1000)


def _birth_time(path: str, info: os.stat_result) -> int:
    if sys.platform == "linux":
        return _linux_birth_time(path)
    # Before Python 3.12, Windows gives the time of creation as `st_ctime`.
    fallback = info.st_ctime if sys.platform == "win32" else 0
    return round(getattr(info, "st_birthtime", fallback) * 1000)


def _linux_birth_time(path: str) -> int:
    """Ask the C library, because Python's `stat` does not give this time on Linux."""
    import ctypes

    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_SIZE)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, result) != 0:
        return 0
    (filled,) = struct.unpack_from("I", result.raw)
    seconds, nanoseconds = struct.unpack_from("qI", result.raw, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if filled & _STATX_BTIME else 0
