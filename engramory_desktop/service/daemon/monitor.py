"""Keeps the scan of every store up to date.

A file-system event only marks a store as dirty, and a worker then rescans it. From time to time the stores are found
again and their watches are checked. That look catches what sends no event, such as a renamed store, a new store, or a
watch that died. It happens every few seconds while the window is open or something is going on, and otherwise every
two minutes, because it is nearly all that an idle app costs.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import Stamp, is_within, resolve, stamp
from engramory_desktop.files.probing import probed
from engramory_desktop.messages import Message, say
from engramory_desktop.projects.discovery import Found
from engramory_desktop.service.daemon.lulls import Lulls
from engramory_desktop.service.daemon.watches import Watches, may_watch, new_observer
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.scan import Scanner

RECONCILE_SECONDS = 8.5  # In an open window, a change that sends no event must show within ten seconds.
_IDLE_TICKS = 14  # While nothing is going on, only one tick in this many looks at every store.
_BUSY_TICKS = 3  # This many ticks look at every store after the start, an agent's call or a change in a store.
TIMEOUT_SECONDS = 5.0
_SETTLE_SECONDS = 0.02  # Lets the several events of one save arrive together.
_RETRY_SECONDS = 1  # The pause after a turn that failed.
_CHECK_SECONDS = 0.2  # A store that takes longer gets a scan, which can time out.
TIMED_OUT = say("Timed out: the drive of this store does not answer.")
log = logging.getLogger(__name__)


class Survey(NamedTuple):
    """The latest scan of every store, with the notices and the projects that were found on the way."""

    stores: tuple[Store, ...] = ()
    notices: tuple[Message, ...] = ()
    complete: bool = False  # True once every store has been scanned at least once.
    projects: tuple[Project, ...] = ()


class _Tracked:
    """The monitor's state for one store: its scanner, its watches and its latest scan."""

    def __init__(self, place: Place, watches: Watches) -> None:
        self.scanner = Scanner(place)
        self.watches = watches
        self.store: Store | None = None
        # The stamps of the folder and its index at the last scan. On a network drive they change without any event.
        self.marks: tuple[Stamp | None, ...] = ()
        self.dirty = True
        self.retired = False

    def watch(self, folders: Sequence[str]) -> bool:
        """Watch these folders if the store may be watched, and return whether a watch is new."""
        return self.watches.cover(folders if may_watch(self.scanner.place) else ())

    def index_stamp(self) -> Stamp | None:
        place = self.scanner.place
        return stamp(f"{place.real}{os.sep}{place.index_name}")

    def must_be_polled(self) -> bool:
        """Say whether the store's folder was there at the last scan, but could not be watched whole."""
        return self.marks != (None, None) and not self.watches.is_complete

    def is_quiet(self) -> bool:
        """Say whether the store needs no rescan, because its stamps are unchanged and its watches are alive."""
        if self.dirty:
            return True  # A scan is waiting already.
        place = self.scanner.place
        folder = stamp(place.real)
        # The index comes second, because on Windows a look at it is in the way of a writer, whom the folder shows.
        if self.marks[:1] != (folder,) or self.marks[1:] != (self.index_stamp(),):
            return False
        return folder is None or self.watches.are_sound({place.real: folder})


class Monitor:
    """Watches all stores from a thread of its own, and has workers rescan those that change."""

    def __init__(
        self,
        settings: SettingsFile,
        find: Callable[[Settings], Found],
        workers: Workers,
        lulls: Lulls,
        on_turn: Callable[[Survey], None],
        on_scan: Callable[[Place], None],
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_turn` is called on the monitor's thread after any change, and `on_tick` by a worker every few seconds."""
        self.is_window_open = False
        self._on_tick = on_tick
        self._settings = settings
        self._find = find
        self._workers = workers
        self._lulls = lulls
        self._on_turn = on_turn
        self._on_scan = on_scan
        self._observer = new_observer()
        self._settings_watches = Watches(self._observer, self.wake, recursive=False)
        self._tracked: dict[str, _Tracked] = {}
        self._found: Found | None = None
        self._followed: Found | None = None
        self._settings_in_use: Settings | None = None
        self._woken = threading.Event()
        self._due = 0.0
        self._quiet_ticks = 0  # How many ticks have passed since anything happened.
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name="monitor", daemon=True)

    def start(self) -> None:
        self._observer.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self._thread.join()
        # A watch on a drive that hangs must not keep the app from ending.
        stopping = threading.Thread(target=self._observer.stop, daemon=True)
        stopping.start()
        stopping.join(2)

    def look_again(self) -> None:
        """Find the stores again now, without waiting for the next regular search."""
        self._due = self._quiet_ticks = 0
        self.wake()

    def expect_writes(self, files: Sequence[str]) -> None:
        """Scan the stores in which an agent is about to write these files. On Windows, some of them have no watch."""
        for path, tracked in self._tracked.copy().items():
            if any(is_within(file, tracked.scanner.place.real) for file in files):
                self._mark_dirty(path)

    def wake(self) -> None:
        """Have the monitor's thread take a turn and report the state of the stores."""
        self._woken.set()

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                self._take_turn()
            except Exception:  # If this thread ended, watching and history would stop while the app looked well.
                log.exception("A turn of the watching loop failed")
                self._woken.wait(_RETRY_SECONDS)
            else:
                # While a scan is under way, wake in time to show it as timed out.
                patience = TIMEOUT_SECONDS if self._workers.has_job("scan ") else RECONCILE_SECONDS
                self._woken.wait(min(max(self._due - time.monotonic(), 0), patience + _SETTLE_SECONDS))
            time.sleep(_SETTLE_SECONDS)

    def _take_turn(self) -> None:
        """Start the jobs that are due, and report the state of all stores."""
        settings = self._settings.current()
        if settings is not self._settings_in_use:
            self._settings_in_use, self._due, self._quiet_ticks = settings, 0, 0
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + RECONCILE_SECONDS
            self._tick()
        self._follow(self._found)
        for path, tracked in self._tracked.items():
            if tracked.dirty:
                self._workers.submit(f"scan {path}", partial(self._refresh, tracked), first=bool(tracked.store))
        self._on_turn(self._survey())

    def _tick(self) -> None:
        """Look at every store if that is due, and otherwise only at those that could not be watched."""
        quiet_ticks = self._quiet_ticks
        self._quiet_ticks += 1
        if self.is_window_open or quiet_ticks <= _BUSY_TICKS or quiet_ticks % _IDLE_TICKS == 0:
            self._workers.submit("find", self._find_stores)
            self._workers.submit("check", partial(self._check, self._tracked.copy()))
        elif unwatched := {path: one for path, one in self._tracked.items() if one.must_be_polled()}:
            self._workers.submit("check unwatched", partial(self._check, unwatched))
        self._workers.submit("tick", self._on_tick)

    def _find_stores(self) -> None:
        path = self._settings.path
        self._settings_watches.cover(list({resolve(os.path.dirname(path)), os.path.dirname(resolve(path))}))
        found = self._find(self._settings.current())
        if found != self._found:
            self._found = found
            self.wake()

    def _follow(self, found: Found | None) -> None:
        """Start tracking the stores that are new, and stop tracking those that are gone."""
        if found is self._followed:
            return
        places = {place.path: place for place in found.places} if found else {}
        for path in self._tracked.keys() - places.keys():
            gone = self._tracked.pop(path)
            gone.retired = True
            self._workers.submit(f"scan {path}", partial(self._refresh, gone))
        for path, place in places.items():
            tracked = self._tracked.get(path)
            if tracked is None:
                self._tracked[path] = _Tracked(place, Watches(self._observer, partial(self._mark_dirty, path)))
            elif tracked.scanner.place != place:
                tracked.scanner, tracked.dirty = Scanner(place), True
        self._tracked = {path: self._tracked[path] for path in places}
        self._followed = found

    def _mark_dirty(self, path: str) -> None:
        if tracked := self._tracked.get(path):
            tracked.dirty = True
            self.wake()

    def _check(self, tracked: dict[str, _Tracked]) -> None:
        """Mark the stores that changed without an event. It is one job, as a job for each would cost more."""
        quiet = probed(lambda path: tracked[path].is_quiet(), tracked, _CHECK_SECONDS)
        for path in tracked:
            if not quiet.get(path):
                self._mark_dirty(path)

    def _refresh(self, tracked: _Tracked) -> None:
        """Rescan a dirty store and update its watches, or release the watches of one that is no longer tracked."""
        if tracked.retired or self._stopped:
            tracked.watches.cover(())
            return
        if not tracked.dirty:
            return
        place = tracked.scanner.place
        if wait := self._lulls.attempt(f"scan {place.path}", place, partial(self._scan, tracked)):
            self._on_scan(place)  # History then waits for the same lull, and no longer than the scan.
            time.sleep(wait)
            self.wake()

    def _scan(self, tracked: _Tracked) -> None:
        tracked.dirty, tracked.marks = False, ()  # If the scan fails, the next check finds no marks and tries again.
        scanner = tracked.scanner
        marks = stamp(scanner.place.real), tracked.index_stamp()
        if scanner.place.usable and not scanner.folders:
            tracked.watch([scanner.place.real])
        store = scanner.scan()
        self._on_scan(scanner.place)
        if tracked.watch(scanner.folders):
            tracked.dirty = True
        tracked.marks = marks
        if (store is not tracked.store and store != tracked.store) or tracked.dirty:
            if tracked.store:
                self._quiet_ticks = 0
            tracked.store = store
            self.wake()

    def _survey(self) -> Survey:
        stores = []
        for path, tracked in self._tracked.items():
            has_stalled = time.monotonic() - tracked.scanner.last_progress > TIMEOUT_SECONDS
            if has_stalled and self._workers.seconds_running(f"scan {path}") > TIMEOUT_SECONDS:
                stores.append(Store(tracked.scanner.place, problem=TIMED_OUT))
            elif tracked.store:
                stores.append(tracked.store)
        found = self._found
        complete = found is not None and len(stores) == len(found.places)
        return Survey(tuple(stores), found.notices if found else (), complete, found.projects if found else ())
