"""Runs sync in the running app: soon after a change, and every few minutes. While sync is off, it loads nothing."""

import math
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from engramory_desktop.db.sync import is_set_up
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.memory_tuning import release_memory
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.history.losses import QUIET_SECONDS

if TYPE_CHECKING:
    from engramory_desktop.service.sync.syncing import Sync
    from engramory_desktop.sync.reports import Overview

SOON_SECONDS = 3.0  # Lets a note and its line in the index leave together.
REST_SECONDS = 10.0  # The least time between two runs.
RETRY_SECONDS = 60.0
EVERY_SECONDS = 300.0


class SyncJobs:
    """Keeps `overview` up to date, which is None while sync is off. `on_change` is called when it changes."""

    def __init__(self, data_folder: str, sync: Callable[[], "Sync"], on_change: Callable[[], None]) -> None:
        self.overview: Overview | None = None
        self._data_folder, self._sync, self._on_change = data_folder, sync, on_change
        self._workers = Workers()  # Sync has its own, because a server can take minutes.
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._due, self._ended = math.inf, -math.inf
        self._followed: object = None
        self._is_stopped = False

    def changed(self) -> None:
        """Sync soon, because something here may have changed."""
        if is_set_up(self._data_folder):
            self._run_in(max(SOON_SECONDS, self._ended + REST_SECONDS - time.monotonic()))

    def follow(self, *values: object) -> None:
        """Sync soon if these values differ from those of the last call."""
        if values != self._followed:
            self._followed = values
            self.changed()

    def look(self) -> None:
        """Read again how sync stands. The window or a command may have set it up, run it or switched it off."""
        if self.overview or is_set_up(self._data_folder):
            self._workers.submit("look", self._look)

    def stop(self) -> None:
        """Start no further run. One that is under way may be cut short at any point."""
        with self._lock:
            self._is_stopped = True
            if self._timer:
                self._timer.cancel()

    def _run_in(self, seconds: float) -> None:
        with self._lock:
            if not self._is_stopped and (due := time.monotonic() + seconds) < self._due:
                if self._timer:
                    self._timer.cancel()
                self._due, self._timer = due, threading.Timer(seconds, self._start)
                self._timer.daemon = True
                self._timer.start()

    def _start(self) -> None:
        with self._lock:
            self._due = math.inf
        self._workers.submit("run", self._run)

    def _run(self) -> None:
        if self._is_stopped or not is_set_up(self._data_folder):
            return
        wait = RETRY_SECONDS
        try:
            status = self._sync().run(waits_for_quiet=True)
            if any(store.state == "settling" for store in status.stores):
                wait = QUIET_SECONDS
            elif status.error is None:
                wait = EVERY_SECONDS
        except UserError:  # The overview says why.
            pass
        finally:
            self._ended = time.monotonic()
            self._run_in(wait)
        self._workers.submit("look", self._look)
        release_memory()

    def _look(self) -> None:
        overview = self._sync().overview() if is_set_up(self._data_folder) else None
        if overview and not self.overview:
            self._run_in(EVERY_SECONDS)
        if overview != self.overview:
            self.overview = overview
            self._on_change()
