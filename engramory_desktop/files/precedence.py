"""An agent's call goes before background work.

Python runs one thread at a time, and a call gives up its turn at every look at the disk. Beside a scan it would then
wait for its turn some thirty times. So loops over many files stand still while a call is being answered.
"""

import threading
import time

_LONGEST_SECONDS = 0.02  # A call that takes longer is waiting for something else.
_PAUSE_SECONDS = 0.001
_calls: dict[int, float] = {}  # By thread: until when it goes first.


def go_first() -> None:
    _calls.setdefault(threading.get_ident(), time.monotonic() + _LONGEST_SECONDS)


def step_back() -> None:
    _calls.pop(threading.get_ident(), None)


def give_way() -> None:
    """Only to the calls of this moment, so that calls which never let up slow the work down and do not stop it."""
    if _calls and threading.get_ident() not in _calls:
        for thread, until in _calls.copy().items():
            while _calls.get(thread) == until and time.monotonic() < until:
                time.sleep(_PAUSE_SECONDS)
