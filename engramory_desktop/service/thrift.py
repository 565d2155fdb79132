"""The memory of a process that runs all day."""

import contextlib
import gc
import sys


def spare_from_collection() -> None:
    """All that is loaded by now stays for good. Searching it for garbage held up every thread for 70 ms at a time."""
    gc.freeze()


def release_memory() -> None:
    """glibc does not hand freed memory back by itself in a process with many threads."""
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(OSError, AttributeError):  # Another C library.
            ctypes.CDLL(None).malloc_trim(0)
