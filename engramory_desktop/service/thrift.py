"""Handing freed memory back to the system, which glibc does not do by itself for a process with many threads."""

import contextlib
import sys


def release_memory() -> None:
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(OSError, AttributeError):  # Another C library.
            ctypes.CDLL(None).malloc_trim(0)
