"""Scans a store on request, from any thread."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from engramory_desktop.store.model import Place, Store

if TYPE_CHECKING:
    from engramory_desktop.store.scan import Scanner


def scanned(place: Place) -> Store:
    """Return the store as it is on the disk now."""
    scanner, lock = _scanner(place)
    with lock:
        return scanner.scan()


@lru_cache(maxsize=16)
def _scanner(place: Place) -> "tuple[Scanner, threading.Lock]":
    """Return a store's scanner and its lock.

    The latest scanners are kept, because some hosts ask at every step and a rescan reads only what changed.
    """
    from engramory_desktop.store.scan import Scanner  # Its parsers are slow to import.

    return Scanner(place), threading.Lock()
