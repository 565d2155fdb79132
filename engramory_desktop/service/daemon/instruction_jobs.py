"""Follows the instruction files while the app runs.

Nothing in a repository is watched or held open. All files are checked with `stat` at the app's periodic look, and those
of one project whenever an agent calls from it, so that history has a version before the agent can replace it.
"""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial

from engramory_desktop.files.paths import is_within
from engramory_desktop.files.probing import probed
from engramory_desktop.hosts.instruction_names import is_named_as_instructions
from engramory_desktop.service.daemon.lulls import Lulls
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.instructions import Instructions
from engramory_desktop.store.listing import settled_stamp
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.other_formats.instructions import scan_instructions

_PATIENCE_SECONDS = 1
_CALL_SECONDS = 1  # An agent that calls more often than this causes no further checks.
_MOST_CALLERS = 1000

_Marks = tuple[str | None, ...]


class InstructionJobs:
    """Keeps `scans` up to date. `on_seen` gets each place whose files may have changed."""

    def __init__(
        self, instructions: Instructions, lulls: Lulls, on_seen: Callable[[Place], None], on_change: Callable[[], None]
    ) -> None:
        self.scans: tuple[Store, ...] = ()
        self._instructions, self._lulls = instructions, lulls
        self._on_seen, self._on_change = on_seen, on_change
        self._workers = Workers()
        self._folders: Sequence[str] = ()
        self._seen: dict[str, tuple[_Marks, Store]] = {}  # By a place's real path.
        self._callers: set[str] = set()  # Folders in which a call has shown a change that is not yet followed.
        self._called: dict[str, float] = {}

    def look(self, folders: Sequence[str]) -> None:
        """Check the files of all these projects soon."""
        self._folders = folders
        self._submit("all", self._check_all)

    def called_from(self, folder: str) -> None:
        """Check soon the files that an agent in this folder loads."""
        now = time.monotonic()
        if now - self._called.get(folder, now - _CALL_SECONDS) >= _CALL_SECONDS:
            if len(self._called) >= _MOST_CALLERS:
                self._called.clear()
            self._called[folder] = now
            self._submit(f"call {folder}", partial(self._check_project, folder), first=True)

    def _submit(self, key: str, check: Callable[[], None], *, first: bool = False) -> None:
        def in_turn() -> None:
            with self._lulls.turn(is_named_as_instructions):  # The call that led here may be about to write one.
                check()

        self._workers.submit(key, in_turn, first=first)

    def _check_project(self, folder: str) -> None:
        loaded = self._instructions.loaded_in(folder)
        near = [
            place
            for place in (scan.place for scan in self.scans)
            if is_within(folder, place.path) or any(path.startswith(place.path) for path in loaded)
        ]
        is_listed = loaded <= {place.path_of(file) for place in near for file in place.files or ()}
        if not is_listed or any(self._has_changed(place, _marks_of(place)) for place in near):
            self._callers.add(folder)
            self._submit("all", self._check_all)

    def _has_changed(self, place: Place, marks: _Marks) -> bool:
        seen = self._seen.get(place.real)
        return seen is None or seen[1].place != place or seen[0] != marks or "" in marks

    def _check_all(self) -> None:
        callers = [self._callers.pop() for _ in range(len(self._callers))]
        places = {place.real: place for place in self._instructions.places(self._folders, callers)}
        probed(lambda real: self._check(places[real]), places, _PATIENCE_SECONDS)
        self._seen = {real: self._seen[real] for real in places if real in self._seen}
        if (scans := tuple(scan for _, scan in self._seen.values() if scan.identity)) != self.scans:
            self.scans = scans
            self._on_change()

    def _check(self, place: Place) -> None:
        if self._has_changed(place, marks := _marks_of(place)):
            self._seen[place.real] = marks, scan_instructions(place)
            self._on_seen(place)


def _marks_of(place: Place) -> _Marks:
    """Return each file's stamp. It is None for a missing file, and empty for one that could change unnoticed."""
    marks: list[str | None] = []
    for file in place.files or ():
        try:
            marks.append(settled_stamp(os.lstat(f"{place.path}{os.sep}{file}"), time.time()))
        except OSError:
            marks.append(None)
    return tuple(marks)
