"""Reads files up to a size limit, and never opens a FIFO or a device, on which a read could wait for ever."""

import errno
import json
import os
import stat
from typing import Any, BinaryIO

from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.files.sharing import open_to_read

MIB = 1024 * 1024
CONFIG_LIMIT = 32 * MIB


def open_regular(path: str, *, follow: bool = True) -> tuple[BinaryIO, os.stat_result]:
    """Open a file for reading, and return it with its status. Raises OSError unless it is a regular file."""
    if stat.S_ISREG(os.stat(path, follow_symlinks=follow).st_mode):
        # Checked again on the descriptor, since the file may have been swapped in between.
        descriptor = open_to_read(path, follow=follow)
        info = os.fstat(descriptor)
        if stat.S_ISREG(info.st_mode):
            return open(descriptor, "rb", buffering=0), info
        os.close(descriptor)
    raise OSError(errno.EINVAL, "not a regular file", path)


def read_head(path: str, limit: int, *, follow: bool = True) -> tuple[bytes, os.stat_result]:
    """Return the first `limit` bytes of a regular file, and its status."""
    file, info = open_regular(path, follow=follow)
    with file:
        return (file.read() if info.st_size <= limit else file.read(limit)), info


def read_whole(path: str, limit: int) -> bytes:
    """Return all bytes of a regular file. Raises OSError if it is larger than `limit`."""
    data, info = read_head(path, limit)
    if info.st_size > limit:
        raise OSError(errno.EFBIG, f"larger than {limit // MIB} MiB", path)
    return data


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


_json_cache: dict[str, tuple[Stamp, dict[str, Any]]] = {}


def read_json_object(path: str) -> dict[str, Any]:
    """Return the object in another program's JSON file, or an empty one if the file is missing or broken.

    The file is parsed again only after it has changed.
    """
    now = stamp(path)
    if now is None:
        return {}
    cached = _json_cache.get(path)
    if cached is None or cached[0] != now:
        try:
            value = json.loads(read_whole(path, CONFIG_LIMIT))
        except (OSError, ValueError, RecursionError):
            value = None
        cached = _json_cache[path] = now, value if isinstance(value, dict) else {}
    return cached[1]
