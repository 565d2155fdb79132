"""Keeps the memory use and the garbage collection pauses of the long-running app low."""

import contextlib
import gc
import sys

_M_ARENA_MAX = -8


def spare_from_collection() -> None:
    """Exempt everything that is loaded by now from garbage collection.

    Those objects stay for good, and searching them for garbage held up every thread for 70 ms at a time.
    """
    gc.freeze()


def share_one_heap() -> None:
    """Make all threads share one heap. Call this before any thread starts.

    Otherwise glibc gives each thread a heap of its own, although Python runs only one at a time.
    """
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand freed memory back to the system, which glibc does not do by itself in a process with many threads."""
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(OSError, AttributeError):  # The system uses a C library other than glibc.
            getattr(ctypes.CDLL(None), function)(*arguments)
