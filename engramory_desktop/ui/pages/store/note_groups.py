"""Sorts a store's notes into the groups that its list shows.

Plans that are due come first, and then the other notes by type. Moments follow as a timeline, which also holds the
archived ones: the archive only keeps the index short, and is no reason to hide a shared memory from its owner.
"""

from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import NamedTuple

from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import TYPES, UNTYPED
from engramory_desktop.ui.texts import month_name, tr

DUE, TIMELINE, ARCHIVE = "due", "moment", "archive"


class Month(NamedTuple):
    """A heading within the timeline."""

    title: str


Row = Note | Month


def note_groups(store: Store, today: date) -> dict[str, list[Row]]:
    """Return the rows of each group that has any, in the order in which they are shown."""
    groups: dict[str, list[Row]] = {DUE: [*store.due_plans(today)]}
    for kind in (*TYPES, UNTYPED):
        if kind != TIMELINE:
            notes = _by_name(note for note in store.notes if note.type == kind and not note.is_due(today))
            groups[kind] = [*sorted(notes, key=lambda note: note.current_day(today) or date.max)]
    groups[TIMELINE] = _timeline(note for note in (*store.notes, *store.archive) if note.type == TIMELINE)
    groups[ARCHIVE] = [*_by_name(note for note in store.archive if note.type != TIMELINE)]
    return {group: rows for group, rows in groups.items() if rows}


def _by_name(notes: Iterable[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: (note.name.casefold(), note.file))


def _timeline(moments: Iterable[Note]) -> list[Row]:
    """Put the moments under their months, latest first. Those with no day come last."""
    latest_first = sorted(_by_name(moments), key=lambda note: note.day or date.min, reverse=True)
    rows: list[Row] = []
    for month, notes in groupby(latest_first, key=lambda note: note.day and note.day.replace(day=1)):
        rows += [Month(month_name(month) if month else tr("No date")), *notes]
    return rows
