"""Shares files with other programs on Windows, where one program's open file can stop another from replacing it."""

import os
import stat
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# The pauses between tries, in seconds. An editor, a virus scanner or an agent rarely holds a file for longer.
PAUSES: tuple[float, ...] = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.3) if sys.platform == "win32" else ()


def retried(step: Callable[[], T]) -> T:
    """Call `step`, which works on a file. On Windows, try again for a second while access is refused."""
    for pause in PAUSES:
        try:
            return step()
        except PermissionError:
            time.sleep(pause)
    return step()


def allow_removal(path: str) -> None:
    """Clear a file's read-only mark on Windows, where it would keep the file from being replaced or deleted."""
    if sys.platform == "win32" and os.path.isfile(path) and not os.access(path, os.W_OK):
        os.chmod(path, stat.S_IWRITE)


if sys.platform == "win32":
    import ctypes
    import msvcrt

    _GENERIC_READ, _SHARE_READ_WRITE_DELETE, _OPEN_EXISTING = 0x80000000, 7, 3
    # Python's own `_winapi.CreateFile` garbles a name that is not ASCII, in versions before 3.13.
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _DWORD, _POINTER = ctypes.c_uint32, ctypes.c_void_p
    _create_file.argtypes = [ctypes.c_wchar_p, _DWORD, _DWORD, _POINTER, _DWORD, _DWORD, _POINTER]
    _create_file.restype = ctypes.c_ssize_t

    def open_to_read(path: str, *, follow: bool = True) -> int:
        """Return a descriptor that leaves others free to rename and delete the file, which `os.open` does not."""
        handle = _create_file(path, _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == -1:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code).rstrip("."), path, code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

else:

    def open_to_read(path: str, *, follow: bool = True) -> int:
        """Return a descriptor for reading, without waiting for a FIFO. Unless `follow` is set, a link is refused."""
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK | (0 if follow else os.O_NOFOLLOW))
