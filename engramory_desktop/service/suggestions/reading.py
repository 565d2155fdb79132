"""Reads a store for suggestions. What was read is kept, and only a file that has changed is read again."""

import contextlib
import os
from collections.abc import Sequence
from functools import cache

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.history import HistoryRecords
from engramory_desktop.db.history_tables.suggestions import versions_by_file
from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import is_readme
from engramory_desktop.store.model import Note, Store
from engramory_desktop.upkeep.index_text import IndexText
from engramory_desktop.upkeep.suggestions.missing_paths import named_paths
from engramory_desktop.upkeep.suggestions.model import ReadNote, Suggestion
from engramory_desktop.upkeep.suggestions.outdated import outdated_pointers

_VERSIONS_COMPARED = 8


class StoreReader:
    """Holds one store's notes, the paths that they name, and its outdated index lines."""

    def __init__(self, records: HistoryRecords) -> None:
        self._records = records
        self._state: object = None
        self._read: dict[tuple[Note, Stamp | None], tuple[ReadNote, list[str]]] = {}
        self.outdated: list[Suggestion] = []

    @property
    def notes(self) -> list[ReadNote]:
        return [note for note, _ in self._read.values()]

    @property
    def naming_paths(self) -> list[tuple[ReadNote, list[str]]]:
        return [(note, paths) for note, paths in self._read.values() if paths]

    def refresh(self, store: Store) -> bool:
        """Catch up with the store, and say whether anything had changed."""
        place, before = store.place, self._read
        notes = (note for note in store.notes if not note.problem and not is_readme(note.file))
        wanted = [(note, stamp(os.path.join(place.real, note.file))) for note in notes]
        if (state := (place, wanted, stamp(place.index_path))) == self._state:
            return False
        own_files = {place.index_name, *(note.file for note in store.notes)}
        self._read, self.outdated = {}, []
        for key in wanted:
            with contextlib.suppress(UserError):  # The doctor reports a file that cannot be read.
                if key in before and before[key][0].place == place:
                    self._read[key] = before[key]
                elif data := read_file(place.real, key[0].file):
                    note = ReadNote(place, key[0], data)
                    self._read[key] = note, [path for path in named_paths(note) if path not in own_files]
        with contextlib.suppress(UserError):
            self.outdated = self._outdated_in(store)
        self._state = state
        return True

    def _outdated_in(self, store: Store) -> list[Suggestion]:
        @cache
        def versions() -> dict[str, list[bytes]]:
            with contextlib.suppress(*UNUSABLE):  # Some outdated lines can be told without history.
                return versions_by_file(self._records.database, store.place.real)
            return {}

        def earlier(note: ReadNote) -> Sequence[bytes]:
            hashes = [key for key in dict.fromkeys(versions().get(note.note.file, ())) if key != note.version]
            del hashes[_VERSIONS_COMPARED - 1 : -1]  # The oldest stays, since the line was likely written with it.
            with contextlib.suppress(*UNUSABLE):
                return [data for key in hashes if (data := self._records.content(key))]
            return ()

        index = IndexText(read_file(store.place.real, store.place.index_name) or b"")
        return [*outdated_pointers(store, index, self.notes, earlier)]
