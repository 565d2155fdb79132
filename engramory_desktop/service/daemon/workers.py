"""Runs background jobs so that one which hangs on a drive does not hold up the others."""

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
    """A queue of jobs that one thread does in turn. Whenever all threads are stuck, another is started.

    Two jobs with the same key never run at once, and at most one of them waits.
    """

    def __init__(self, stuck_seconds: float = STUCK_SECONDS) -> None:
        self._stuck_seconds = stuck_seconds
        self._changed = threading.Condition()
        self._queue: OrderedDict[str, Callable[[], None]] = OrderedDict()
        self._running: dict[str, float] = {}
        self._threads = 0
        self._supervised = False

    def submit(self, key: str, job: Callable[[], None], *, first: bool = False) -> None:
        """Queue a job, replacing any waiting job with the same key. With `first`, it goes to the front."""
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
        """While jobs are waiting, start a worker whenever there is none or all are stuck."""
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
                # If a newer thread took over while this one was stuck, this one ends. Running side by side would slow
                # both down, so that they looked stuck and a third was started.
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
