"""Sorts a store's notes into the groups that its list shows.

Plans that are due come first, and then the other notes by type. Moments follow as a timeline, which also holds the
archived ones: the archive only keeps the index short, and is no reason to hide a shared memory from its owner.
A moment that the user retired is in the archive's group instead.
"""

import unicodedata
from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import Literal, NamedTuple

from engramory_desktop.store.contents.retired import is_list, is_retired
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import TYPES, UNTYPED
from engramory_desktop.ui.texts import month_name, tr

DUE, TIMELINE, ARCHIVE = "due", "moment", "archive"


class Month(NamedTuple):
    """A heading within the timeline."""

    title: str


Row = Note | Month


Order = Literal["title", "newest", "oldest"]


class ListView(NamedTuple):
    """How the user wants the list: filtered by some words, in some order, and with or without descriptions."""

    words: str = ""
    order: Order = "title"
    names_only: bool = False

    def title_of(self, note: Note) -> str:
        return note.name if self.names_only else note.description or note.name

    def shows(self, note: Note) -> bool:
        """Say whether a note has every word of the filter. A hidden description does not count."""
        if not self.words:
            return True
        text = _plain(f"{note.name} {note.file} {self.title_of(note)}")
        return all(word in text for word in _plain(self.words).split())

    def ordered(self, notes: Iterable[Note]) -> list[Note]:
        by_title = sorted(notes, key=lambda note: (self.title_of(note).casefold(), note.file))
        if self.order == "title":
            return by_title
        return sorted(by_title, key=lambda note: note.modified, reverse=self.order == "newest")


def note_groups(store: Store, today: date, view: ListView) -> dict[str, list[Row]]:
    """Return the rows of each group that has any, in the order in which they are shown."""
    live = view.ordered(filter(view.shows, store.notes))
    if store.place.own_format:  # Its files have no types. Each group is named after its icon.
        loaded = {one.file for one in store.loaded}
        parts: dict[str, list[Row]] = {
            "index": [note for note in live if note.file in loaded],
            "folder": [note for note in live if note.file not in loaded],
        }
        return {group: rows for group, rows in parts.items() if rows}
    archived = view.ordered(note for note in store.archive if view.shows(note) and not _is_retired_list(note))
    groups: dict[str, list[Row]] = {DUE: [*filter(view.shows, store.due_plans(today))]}
    for kind in (*TYPES, UNTYPED):
        if kind != TIMELINE:
            notes = [note for note in live if note.type == kind and not note.is_due(today)]
            if view.order == "title":
                notes.sort(key=lambda note: note.current_day(today) or date.max)
            groups[kind] = [*notes]
    groups[TIMELINE] = _timeline(filter(is_on_timeline, (*live, *archived)))
    groups[ARCHIVE] = [note for note in archived if not is_on_timeline(note)]
    return {group: rows for group, rows in groups.items() if rows}


def is_on_timeline(note: Note) -> bool:
    return note.type == TIMELINE and not is_retired(note.file)


def _is_retired_list(note: Note) -> bool:
    return is_retired(note.file) and is_list(note.file)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _timeline(moments: Iterable[Note]) -> list[Row]:
    """Put the moments under their months, latest first. Those with no day come last."""
    latest_first = sorted(moments, key=lambda note: note.day or date.min, reverse=True)
    rows: list[Row] = []
    for month, notes in groupby(latest_first, key=lambda note: note.day and note.day.replace(day=1)):
        rows += [Month(month_name(month) if month else tr("No date")), *notes]
    return rows
