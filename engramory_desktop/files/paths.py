"""Compares paths, spells them for display, and tells when a file has changed."""

import os
import stat
import sys

from engramory_desktop.files.shares import allow_share, is_unknown_share

Identity = tuple[int, int]  # A file's device and inode.
Stamp = tuple[int, int, int, int]  # Its identity, its size, and the sum of its two times.
_DEVICES = {"con", "prn", "aux", "nul", "conin$", "conout$"}
_PORTS = {port + digit for port in ("com", "lpt") for digit in "0123456789¹²³"}


def resolve(path: str) -> str:
    """Return the file that the system would reach, following links before `..`. An unknown share is not looked up."""
    if is_unknown_share(path):
        return path
    real = os.path.realpath(path)
    allow_share(real)  # A mapped drive leads to a share, to which Windows has logged in by now.
    return real


def segments(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")


def is_device_name(name: str) -> bool:
    """Say whether Windows would open a device in place of a file or a folder with this name."""
    stem = name.partition(".")[0].rstrip(" ").lower()
    return stem in _DEVICES or stem in _PORTS


def is_within(path: str, folder: str) -> bool:
    """Say whether `path` is `folder` or lies below it. Only the spelling is compared; links are not followed."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_link(info: os.stat_result) -> bool:
    """Say whether a file is a symbolic link or a Windows junction. `os.path.islink` misses junctions."""
    if sys.platform == "win32" and info.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(info.st_mode)


def path_is_link(path: str) -> bool:
    try:
        return is_link(os.lstat(path))
    except OSError:
        return False


def identity(path: str) -> Identity | None:
    """Return a value that is the same for every path to one file, or None if nothing is there."""
    found = stamp(path)
    return None if found is None else found[:2]


def stamp_of(info: os.stat_result) -> Stamp:
    # A copy can keep the modification time, but not the change time. On Windows the latter is the creation time.
    return info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns + info.st_ctime_ns


def stamp(path: str) -> Stamp | None:
    """Return a value that changes when the file does, or None if nothing is there."""
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None


def for_shell(path: str) -> str:
    """Quote a path for a command that the user is to type. On Windows, cmd knows only double quotes."""
    import shlex

    return f'"{path}"' if sys.platform == "win32" else shlex.quote(path)


def shorten(path: str) -> str:
    """Return the path with the home folder written as `~`."""
    home = os.path.expanduser("~").rstrip(os.sep)
    return "~" + path[len(home) :] if home and is_within(path, home) else path
