"""Looks at several paths, any of which may lie on a drive that does not answer.

A call into a hung drive cannot be interrupted, so the looking is done on a thread that can be left behind. One thread
works through the paths. When it is stuck on one, a new thread takes over the rest, and the stuck thread ends once its
call returns.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
STUCK_SECONDS = 0.05
# When the unanswered probe of each path began. A path that has hung for too long is not probed again, so it cannot use
# up one thread after another.
_asked: dict[str, float] = {}


def probed(
    probe: Callable[[str], T],
    paths: Iterable[str],
    patience: float,
    last_progress: Callable[[str], float] = lambda path: -math.inf,
) -> dict[str, T]:
    """Call `probe` on each path, and return the results of those that answer within `patience` seconds.

    For a probe that takes many steps, `last_progress` returns the `time.monotonic()` of its latest step, and the
    patience counts from then. If a probe raises an exception, it is raised here.
    """
    waiting, results, errors = deque(dict.fromkeys(paths)), dict[str, T](), list[Exception]()
    begun: dict[threading.Thread, float] = {}  # When each thread began its latest probe.
    current: dict[threading.Thread, str] = {}  # The path of that probe.

    def work() -> None:
        while thread is threading.current_thread() and not errors:  # Stop once a newer thread has taken over.
            try:
                path = waiting.popleft()
            except IndexError:
                return
            now = begun[threading.current_thread()] = time.monotonic()
            current[threading.current_thread()] = path
            if now - _asked.setdefault(path, now) < patience:
                try:
                    results[path] = probe(path)
                except Exception as error:
                    errors.append(error)
                _asked.pop(path, None)

    def last_step(of: threading.Thread) -> float:
        return max(begun[of], last_progress(current[of])) if of in current else begun[of]

    def await_probe(of: threading.Thread, seconds: float) -> None:
        while of.is_alive() and (left := last_step(of) + seconds - time.monotonic()) > 0:
            of.join(left)

    while waiting and not errors:
        thread = threading.Thread(target=work, name="probe", daemon=True)
        begun[thread] = time.monotonic()
        thread.start()
        await_probe(thread, STUCK_SECONDS)
    for one in begun:
        await_probe(one, patience)
    if errors:
        raise errors[0]
    return results.copy()
