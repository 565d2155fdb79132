"""The memory of a process that runs all day."""

import contextlib
import gc
import sys

_M_ARENA_MAX = -8


def spare_from_collection() -> None:
    """All that is loaded by now stays for good. Searching it for garbage held up every thread for 70 ms at a time."""
    gc.freeze()


def share_one_heap() -> None:
    """Before threads start. glibc would give each a heap of its own, though Python runs only one at a time."""
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    """glibc does not hand freed memory back by itself in a process with many threads."""
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(OSError, AttributeError):  # Another C library.
            getattr(ctypes.CDLL(None), function)(*arguments)
