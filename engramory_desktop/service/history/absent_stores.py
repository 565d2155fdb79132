"""Finds the stores that history knows but whose folders are deleted, emptied, or on a drive that is away.

Looking for stores finds only folders that exist. Without this module a deleted store would drop out of the window and
of `status`, and nobody would learn that history can bring it back.
"""

import contextlib
import os
import time
from collections.abc import Sequence
from typing import Literal

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.history import HistoryRecords, RecordedStore
from engramory_desktop.db.losses import LossRecords
from engramory_desktop.files.probing import probed
from engramory_desktop.messages import say
from engramory_desktop.projects.places import place_at
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.scan import OFFLINE
from engramory_desktop.upkeep.history.whereabouts import is_on_absent_drive, whereabouts

# "lost": the folder is deleted or empty, and the user has neither undone nor dismissed that.
# "deleted": the same, but no alert is open. "away": its drive is not mounted, or does not answer.
Absence = Literal["lost", "deleted", "away"]

LOST = say("This store's files were deleted. History can bring them back.")
_DELETED = say("This folder does not exist. It is shown again as soon as it does.")
_PATIENCE_SECONDS = 1
_LISTED_DAYS = 7  # For how long a deleted store with no open alert stays in the list.


def absent_places(records: HistoryRecords, found: Sequence[Place], settings: Settings) -> list[Place]:
    """Return the absent stores that belong in the list beside those that were `found`.

    Stores that the settings name are left out: they are listed for as long as the settings name them.
    """
    if not settings.history_enabled or settings.index_path:
        return []
    listed, places = {place.real for place in found}, []
    with contextlib.suppress(*UNUSABLE):  # Recording reports a history that cannot be used.
        if records.real_paths() <= listed:  # The usual case, which the running app checks every few seconds.
            return []
        unlisted = [one for one in records.stores() if one.real not in listed and one.kind not in ("folder", "pinned")]
        absences = _absences(records, unlisted)
        latest = records.latest() if absences else {}
        for known in unlisted:
            absence = absences.get(known.real)
            is_recent = known.id in latest and time.time() - latest[known.id][1] < _LISTED_DAYS * 86_400
            if absence in ("lost", "away") or (absence == "deleted" and is_recent and not _has_moved(records, known)):
                place = place_at(known.path, known.kind, settings, known.name, known.real)
                places.append(place._replace(hidden=not {known.path, known.real}.isdisjoint(settings.hidden_stores)))
    return places


def with_absences_explained(records: HistoryRecords, stores: Sequence[Store]) -> tuple[Store, ...]:
    """Give each absent store the problem that says what became of it, which a scan alone cannot tell."""
    absences: dict[str, Absence] = {}
    if empty := {store.place.real for store in stores if not (store.has_index or store.notes)}:
        with contextlib.suppress(*UNUSABLE):
            absences = _absences(records, [known for known in records.stores() if known.real in empty])
    return tuple(explained(store, absences.get(store.place.real)) for store in stores)


def explained(store: Store, absence: Absence | None) -> Store:
    """Return the store with the problem that fits its absence."""
    if absence == "lost":
        return store._replace(problem=LOST)
    if absence == "deleted" and store.problem == OFFLINE:
        return store._replace(problem=_DELETED)
    if absence == "away" and store.identity is not None:  # An empty mount point.
        return store._replace(problem=OFFLINE)
    return store


def _absences(records: HistoryRecords, stores: Sequence[RecordedStore]) -> dict[str, Absence]:
    """Return the absence of each of these stores that has one, by its real path."""
    if not stores:
        return {}
    by_path, alerted = (
        {known.real: known for known in stores},
        {loss.store for loss in LossRecords(records.database).open()},
    )

    def absence_of(real: str) -> Absence | None:
        known = by_path[real]
        state = whereabouts(known, records)
        if state == "deleted" or (state == "here" and _is_empty(real)):
            return "lost" if known.id in alerted or _is_unjudged(records, known) else "deleted"
        return "away" if state == "offline" and is_on_absent_drive(known) else None

    answers = probed(absence_of, by_path, _PATIENCE_SECONDS)
    return {real: absence for real in by_path if (absence := answers.get(real, "away"))}


def _has_moved(records: HistoryRecords, known: RecordedStore) -> bool:
    """Say whether the store is gone because the user moved it into another, or undid the move that made it."""
    return any(change.cause in ("move", "undo") for change in records.changes(known.id, limit=1))


def _is_empty(folder: str) -> bool:
    return os.access(folder, os.R_OK) and not list_folder(folder)


def _is_unjudged(records: HistoryRecords, known: RecordedStore) -> bool:
    """Say whether the deletion has yet to be recorded, or to be checked for a loss."""
    has_files = any(head.present for head in records.heads(known.id).values())
    return has_files or bool(records.changes(known.id, first=known.judged + 1, limit=1))
