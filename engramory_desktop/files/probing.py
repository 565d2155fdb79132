"""Looking at several paths, any of which may lie on a drive that does not answer."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
STUCK_SECONDS = 0.05
_asked: dict[str, float] = {}  # By path: since when a probe has waited. So a drive that hangs takes no further thread.


def probed(probe: Callable[[str], T], paths: Iterable[str], patience: float) -> dict[str, T]:
    """The results for the paths that answer, each within `patience`. When one is slow, a new thread does the rest."""
    waiting, results, errors = deque(dict.fromkeys(paths)), dict[str, T](), list[Exception]()
    begun: dict[threading.Thread, float] = {}  # When each began its latest probe.

    def work() -> None:
        while thread is threading.current_thread() and not errors:
            try:
                path = waiting.popleft()
            except IndexError:
                return
            now = begun[threading.current_thread()] = time.monotonic()
            if now - _asked.setdefault(path, now) < patience:
                try:
                    results[path] = probe(path)
                except Exception as error:
                    errors.append(error)
                _asked.pop(path, None)

    def await_probe(of: threading.Thread, seconds: float) -> None:
        while of.is_alive() and (left := begun[of] + seconds - time.monotonic()) > 0:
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
