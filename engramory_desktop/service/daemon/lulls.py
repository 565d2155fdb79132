"""Keeps the app's background reading out of the way of those who write a store, on Windows.

Most agents and editors save by renaming a new file over the old one. Windows refuses that while anyone has the old file
open, whatever they share, and even `stat` opens it. So a background job waits for a *lull*: a second in which the guard
has allowed no write to the store, and none of its folders has changed. A rename changes the folder, and so does making
the new file before it.

With a connected agent the two also take turns: the guard's answer waits for the jobs that are reading, and a job waits
for the write that the guard has just allowed. On other systems nothing waits.
"""

import contextlib
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from engramory_desktop.files.paths import is_within
from engramory_desktop.hosts.instruction_names import is_named_as_instructions
from engramory_desktop.service.daemon.watches import HANDLES_BLOCK
from engramory_desktop.store.listing import list_place
from engramory_desktop.store.model import INSTRUCTIONS, Place

LULL_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 10.0  # Then a job goes ahead, so that writes without end do not put history off for ever.
WRITE_SECONDS = 0.5  # From the guard's answer until the agent has usually written its file.
_POLL_SECONDS = 0.01
_GUARD_SECONDS = 1.0  # How long the guard's answer waits at most. The hook waits two seconds for the app.

Reads = Callable[[str], bool]  # Says whether a job may open the file at a path.


class Lulls:
    """Knows which writes the guard has just allowed, and which jobs are reading. Any thread may use it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._allowed: dict[str, float] = {}  # When a write to each file was last allowed.
        self._readers: list[Reads] = []
        self._put_off: dict[str, float] = {}  # Since when each job has been waiting.

    def make_way(self, files: Sequence[str]) -> None:
        """Wait until no job is reading these files, and keep jobs away while an agent writes them."""
        with self._changed:
            # An agent that asks about a file again has finished its last write to it.
            self._allowed = {file: moment for file, moment in self._allowed.items() if file not in files}
            self._changed.notify_all()
            self._changed.wait_for(lambda: not any(any(map(reads, files)) for reads in self._readers), _GUARD_SECONDS)
            now = time.monotonic()
            recent = {file: moment for file, moment in self._allowed.items() if now - moment < LULL_SECONDS}
            self._allowed = recent | dict.fromkeys(files, now)

    def attempt(self, key: str, place: Place, job: Callable[[], None]) -> float:
        """Do a job that reads a store and return 0, or return after how many seconds to attempt it again."""

        def reads(path: str) -> bool:
            return is_within(path, place.real) and (place.kind != INSTRUCTIONS or is_named_as_instructions(path))

        if HANDLES_BLOCK:
            wait, now = LULL_SECONDS - min(self._since_allowed(reads), _since_changed(place)), time.monotonic()
            if wait > 0 and now - self._put_off.setdefault(key, now) < LONGEST_WAIT_SECONDS:
                return wait
            self._put_off.pop(key, None)
            if wait > 0:
                _await_next_change(place)
        with self.turn(reads):
            job()
        return 0

    @contextlib.contextmanager
    def turn(self, reads: Reads) -> Iterator[None]:
        """Wait for the write that was just allowed to one of these files, and hold further ones back meanwhile."""
        with self._changed:
            self._readers.append(reads)
            left = WRITE_SECONDS - self._since_allowed(reads)
            self._changed.wait_for(lambda: self._since_allowed(reads) >= WRITE_SECONDS, max(left, 0))
        try:
            yield
        finally:
            with self._changed:
                self._readers.remove(reads)
                self._changed.notify_all()

    def _since_allowed(self, reads: Reads) -> float:
        moments = (moment for file, moment in self._allowed.items() if reads(file))
        return time.monotonic() - max(moments, default=-math.inf)


def _await_next_change(place: Place) -> None:
    """In a run of writes, wait until one has just been made. The next one is then furthest away."""
    end = time.monotonic() + LULL_SECONDS
    while time.monotonic() < end and 3 * _POLL_SECONDS < _since_changed(place) < LULL_SECONDS:
        time.sleep(_POLL_SECONDS)
    time.sleep(_POLL_SECONDS)  # The change may have been the new file, whose rename is still to come.


def _since_changed(place: Place) -> float:
    """Return the seconds since one of a store's folders changed. It opens none of the store's files."""
    if not place.usable or place.kind == INSTRUCTIONS:  # A project's folder changes for many other reasons.
        return math.inf
    try:
        ages = [abs(time.time() - os.stat(folder).st_mtime) for folder in list_place(place).folders]
    except OSError:
        return math.inf
    return min(ages, default=math.inf)
