"""Background jobs that may hang on a drive without holding up the others."""

import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from engramory_desktop.files.probing import STUCK_SECONDS

_RETRY_SECONDS = 1
log = logging.getLogger(__name__)


def _start_thread(target: Callable[[], None], name: str) -> bool:
    """Start a thread, and say whether that worked. The system can run out of threads for a while."""
    try:
        threading.Thread(target=target, name=name, daemon=True).start()
    except RuntimeError:
        log.exception("A thread could not be started")
        return False
    return True


class Workers:
    """One thread does the jobs in turn, and another takes over whenever all are stuck.

    Two jobs with the same key never run at once, and at most one waits.
    """

    def __init__(self, stuck_seconds: float = STUCK_SECONDS) -> None:
        self._stuck_seconds = stuck_seconds
        self._changed = threading.Condition()
        self._queue: OrderedDict[str, Callable[[], None]] = OrderedDict()
        self._running: dict[str, float] = {}
        self._threads = 0
        self._supervised = False

    def submit(self, key: str, job: Callable[[], None], *, first: bool = False) -> None:
        with self._changed:
            self._queue[key] = job
            if first:
                self._queue.move_to_end(key, last=False)
            if key not in self._running:
                self._keep_supervised()

    def has_job(self, key_start: str) -> bool:
        with self._changed:
            return any(key.startswith(key_start) for key in (*self._queue, *self._running))

    def seconds_running(self, key: str) -> float:
        now = time.monotonic()
        return now - self._running.get(key, now)

    def _next(self) -> str | None:
        return next((key for key in self._queue if key not in self._running), None)

    def _keep_supervised(self) -> None:
        if not self._supervised:
            self._supervised = _start_thread(self._supervise, "supervisor")

    def _supervise(self) -> None:
        with self._changed:
            while self._next() is not None:
                newest = max(self._running.values(), default=-math.inf)
                if self._threads == len(self._running) and time.monotonic() - newest >= self._stuck_seconds:
                    if _start_thread(self._work, "worker"):
                        self._threads += 1
                    else:
                        self._changed.wait(_RETRY_SECONDS)
                self._changed.wait(STUCK_SECONDS / 2)
            self._supervised = False

    def _work(self) -> None:
        key = None
        while True:
            with self._changed:
                began = time.monotonic() if key is None else self._running.pop(key)
                # Going on beside its relief would slow both down, so that they looked stuck and got a third.
                is_relieved = any(since > began for since in self._running.values())
                if (key := self._next()) is None or is_relieved:
                    self._threads -= 1
                    if key is not None:
                        self._keep_supervised()
                    return
                job = self._queue.pop(key)
                self._running[key] = time.monotonic()
            try:
                job()
            except Exception:
                log.exception("A background job failed")
