"""Looking at several paths, any of which may lie on a drive that does not answer."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
_asked: dict[str, float] = {}  # By path: since when a probe has waited. So a drive that hangs takes no further thread.


def probed(probe: Callable[[str], T], paths: Iterable[str], patience: float) -> dict[str, T]:
    """The results for the paths that answer, each within `patience`."""
    waiting, results, errors = deque(dict.fromkeys(paths)), dict[str, T](), list[Exception]()

    def work(turns: deque[str], current: list[float]) -> None:
        while turns and not errors:
            try:
                path = turns.popleft()
            except IndexError:  # It was left behind just now.
                return
            now = current[0] = time.monotonic()
            if now - _asked.setdefault(path, now) < patience:
                try:
                    results[path] = probe(path)
                except Exception as error:
                    errors.append(error)
                _asked.pop(path, None)

    while waiting and not errors:
        turns, since = waiting, [time.monotonic()]
        thread = threading.Thread(target=work, args=(turns, since), name="probe", daemon=True)
        thread.start()
        while thread.is_alive() and (left := since[0] + patience - time.monotonic()) > 0:
            thread.join(left)
        waiting = turns.copy()
        turns.clear()  # A thread that was left behind takes on no more.
    if errors:
        raise errors[0]
    return results.copy()
