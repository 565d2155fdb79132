"""Watches a set of folders for changes, and notices when a watch has silently died."""

import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from engramory_desktop.files.paths import Identity, Stamp, identity, is_within, resolve
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER

# On Linux a recursive watch crawls the whole tree, so each folder that the scan read gets a watch of its own.
RECURSIVE = sys.platform != "linux"
# On Windows an open file cannot be replaced, and no folder around a watched one can be renamed or deleted.
HANDLES_BLOCK = sys.platform == "win32"
MAX_FOLDERS = 64
# The events that our own reads cause are left out. An overflow of events is reported only if it is asked for.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
log = logging.getLogger(__name__)


if sys.platform == "win32":
    from watchdog.observers.read_directory_changes import WindowsApiEmitter

    class _Emitter(WindowsApiEmitter):
        """Says only that something changed. Watchdog's own opens each changed file to see whether it is a folder."""

        def queue_events(self, timeout: float) -> None:
            if (reader := self._reader) and (changes := reader.get_events(timeout)):
                self.queue_event(events.EventsLostEvent(self.watch.path))
                if any(change.is_removed_self for change in changes):
                    self.stop()

    def new_observer() -> BaseObserver:
        return BaseObserver(_Emitter)

else:

    def new_observer() -> BaseObserver:
        return Observer()


def may_watch(place: Place) -> bool:
    """Say whether a store can be watched without getting in the user's way. One that cannot is polled.

    On Windows that is so only in the agents' and the app's own folders, which are the dot-folders of the home folder.
    """
    if not HANDLES_BLOCK:
        return True
    if place.kind == "project" and os.path.basename(place.path) == STORE_FOLDER:  # Agents keep worktrees there too.
        return False
    home = resolve(os.path.expanduser("~"))
    return is_within(place.real, home) and place.real[len(home) :].lstrip(os.sep).startswith(".")


class Watches(events.FileSystemEventHandler):
    """Calls `on_change` for any event in its folders. Only one thread at a time may call `cover`."""

    def __init__(self, observer: BaseObserver, on_change: Callable[[], None], *, recursive: bool = RECURSIVE) -> None:
        self._observer = observer
        self._on_change = on_change
        self._recursive = recursive
        self._armed: dict[str, tuple[Identity | None, ObservedWatch]] = {}
        self.is_complete = False  # Whether every folder got a watch.
        self._warned = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._on_change()

    def are_sound(self, known: Mapping[str, Stamp | None]) -> bool:
        """Say whether every folder has a live watch, so that no change goes unseen. `known` holds fresh stamps."""
        return self.is_complete and not self._dead(known)

    def cover(self, folders: Sequence[str]) -> bool:
        """Watch these folders and no others. Returns whether a watch is new, and so may have missed something."""
        needed = folders[:1] if self._recursive else folders
        wanted = needed[:MAX_FOLDERS]
        for folder in {*self._dead({}), *(self._armed.keys() - wanted)}:
            # Scheduling a folder again does nothing until its dead watch is gone.
            self._release(self._armed.pop(folder)[1])
        added = [self._arm(folder) for folder in wanted if folder not in self._armed]
        self.is_complete = len(self._armed) == len(needed) > 0
        return any(added)

    def _dead(self, known: Mapping[str, Stamp | None]) -> list[str]:
        """Return the folders whose watch no longer works."""
        # Both checks are needed: a renamed folder keeps its emitter, and a re-created one may get its old inode.
        dead = []
        for folder, (was, watch) in self._armed.copy().items():
            if fresh_stamp := known.get(folder):
                device, inode, _size, _times = fresh_stamp
                is_same_folder = (device, inode) == was
            else:
                is_same_folder = identity(folder) == was
            if not is_same_folder or not self._is_alive(watch):
                dead.append(folder)
        return dead

    def _is_alive(self, watch: ObservedWatch) -> bool:
        # The public `emitters` would have to be searched for each watch.
        emitter = self._observer._emitter_for_watch.get(watch)
        return emitter is not None and emitter.is_alive() and emitter.should_keep_running()

    def _arm(self, folder: str) -> bool:
        """Start watching a folder, and say whether that worked."""
        found = identity(folder)
        try:
            watch = self._observer.schedule(self, folder, recursive=self._recursive, event_filter=_EVENTS)
        except (OSError, RuntimeError) as error:
            if os.path.isdir(folder) and not self._warned:
                self._warned = True
                log.warning("Cannot watch %s, so it is polled: %s", folder, error)
            return False
        self._armed[folder] = found, watch
        return True

    def _release(self, watch: ObservedWatch) -> None:
        # Nested stores share a watch. The other store finds it dead at its next check, and arms it again.
        try:
            self._observer.unschedule(watch)
        except KeyError:
            return
