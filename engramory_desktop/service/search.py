"""Searches any stores together with Dream's records, and keeps the search index up to date with the disk.

The search index holds only words. A note's day is not among them when it stands in the frontmatter, so a search for a
date asks the stores' scans for the notes of that day, and the search index for the notes that mention it.
"""

import contextlib
import os
import posixpath
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cache, partial
from typing import TypeVar

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.search import (
    Columns,
    DatedHit,
    Hit,
    IndexedNote,
    RecordHit,
    SearchIndex,
    index_line,
    is_index_line,
    ranked_together,
)
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import MIB, as_text, read_head
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.recall.passages import Passage, passages
from engramory_desktop.recall.queries import columns, queries, query_for_day
from engramory_desktop.recall.terms import LONGEST_QUERY
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.store.dates import without_date
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import list_folder, list_place, settled_stamp
from engramory_desktop.store.model import INSTRUCTIONS, Place, Store, holds_instructions
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.store.scan import read_note

T = TypeVar("T")
SEARCHED_BYTES = MIB
_PATIENCE_SECONDS = 3
_ALL = 10**9
# Ends each stamp. An earlier release indexes by other terms and may share the file, so neither trusts the other's rows.
_TERMS_MARK = " terms-2"
_BATCH = 250  # Notes are indexed in batches of this size, so that a search never waits for more.
_LONGEST_LINE = 1_000  # Characters of an index's line that a result shows.
_MOST_COMPARED = 100  # Of notes, and of records.
RecordFinder = Callable[[str, int], list[tuple[RecordHit, Columns]]]  # Takes an FTS5 query and a limit.


def no_records(query: str, limit: int) -> list[tuple[RecordHit, Columns]]:
    return []


class Search:
    """Full-text search over notes. The search index is only a cache, and is rebuilt if it is damaged."""

    def __init__(self, data_folder: str) -> None:
        self.index = SearchIndex(data_folder)

    def follow(self, place: Place) -> bool:
        """Bring the search index up to date with a store. Return whether any note had changed."""
        return self._surely(lambda: self._follow(place))

    def find(
        self,
        text: str,
        places: Sequence[Place],
        limit: int,
        *,
        is_typing: bool = False,
        scans: Sequence[Store] = (),
        records: RecordFinder = no_records,
    ) -> list[Hit | RecordHit]:
        """Search the notes as they were last indexed, without looking at the disk. `scans` tell the notes' days."""
        matching = partial(self._matching, {place.real for place in places}, records)

        def with_words(words: str, most: int) -> list[Hit | RecordHit]:
            found = (matching(query, most) for query in queries(words, is_typing=is_typing))
            return next(filter(None, found), [])

        day, words = without_date(text[:LONGEST_QUERY])
        if day is None:
            return with_words(text, limit)
        of_day = {_key(hit): hit for hit in [*_notes_of_day(scans, day), *matching(query_for_day(day), _ALL)]}
        others = with_words(words, _ALL)
        with_both = [hit for hit in others if _key(hit) in of_day]
        return (with_both or [*of_day.values(), *others])[:limit]

    def _matching(
        self, stores: Collection[str], records: RecordFinder, query: str, limit: int
    ) -> list[Hit | RecordHit]:
        """Return the notes and records that match a query, in one ranking.

        They lie in two databases, whose scores cannot be compared. So the best of both are scored again side by side.
        That says which ranks go to records. The notes keep their own order, which knows more of how rare a word is.
        """
        notes = self._surely(partial(self.index.find, query, stores, limit))
        if not (found := records(query, limit)):
            return [*notes]
        compared = found[:_MOST_COMPARED]
        texts = [texts for _, texts in compared]
        for note in notes[:_MOST_COMPARED]:
            texts.append(self._surely(partial(self.index.columns_of, note)) or columns("", "", note.description))
        remaining = iter(notes)
        best = [compared[at][0] if at < len(compared) else next(remaining) for at in ranked_together(query, texts)]
        return [*best, *remaining, *(hit for hit, _ in found[_MOST_COMPARED:])][:limit]

    def find_afresh(
        self, text: str, places: Sequence[Place], limit: int, records: RecordFinder = no_records
    ) -> list[Hit | DatedHit | RecordHit]:
        """Index the notes that changed, then search. A store on a hung drive is searched as last indexed."""
        answering = probed(list_folder, (place.real for place in places if place.usable), _PATIENCE_SECONDS)

        def search() -> list[Hit | RecordHit]:
            for place in places:
                if place.real in answering or not place.usable:
                    self._follow(place)
            return self.find(text, places, limit, scans=scans, records=records)

        readable = {place.real: place for place in places if place.real in answering}
        is_dated = without_date(text[:LONGEST_QUERY])[0] is not None
        scans = [scanned(place) for place in readable.values()] if is_dated else []
        return _with_days(self._surely(search), readable)

    def forget_deleted(self, like: Place) -> None:
        """Erase the words of deleted notes from the search index.

        Every store is checked, since a note may have been moved from another. `like` supplies the index's name.
        """

        def purge() -> None:
            stores = [real for real in self.index.stores() if not holds_instructions(real)]
            answering = probed(list_folder, stores, _PATIENCE_SECONDS)
            for real in stores:
                self._follow(like._replace(real=real, usable=like.usable and real in answering))
            self.index.purge()

        self._surely(purge)

    def discard(self) -> None:
        """Empty the search index, and overwrite the space that its words took."""

        def empty() -> None:
            for real in self.index.stores():
                self.index.update(real, (), self.index.stamps(real))
            self.index.purge()

        self._surely(empty)

    def _surely(self, job: Callable[[], T]) -> T:
        """Run a job on the search index, and try once more if it fails."""
        with contextlib.suppress(*UNUSABLE, UserError):  # If the database is damaged, this first try removes it.
            return job()
        try:
            return job()
        except UNUSABLE as error:
            raise UserError(say("Search cannot be used: {cause}.", cause=cause(error))) from error

    def _follow(self, place: Place) -> bool:
        files = {}
        with contextlib.suppress(OSError):  # A store that cannot be read has no notes to find.
            files = list_place(place).files if place.usable else {}
        known, now = self.index.stamps(place.real), time.time()
        stamps = {file: (stamp := settled_stamp(info, now)) and stamp + _TERMS_MARK for file, info in files.items()}
        indexes = [file for file in stamps if is_index(place, file)]
        known_lines = {row: known.pop(row) for row in [*known] if is_index_line(row)}
        has_new_lines = self._follow_index(place, {file: stamps.pop(file) for file in indexes}, known_lines)
        changed = [file for file, stamp in stamps.items() if not stamp or stamp != known.get(file)]
        if gone := known.keys() - stamps.keys():
            self.index.update(place.real, (), gone)
        for start in range(0, len(changed), _BATCH):
            self.index.update(
                place.real, [_entry(place, file, stamps[file]) for file in changed[start : start + _BATCH]]
            )
        return bool(gone or changed or has_new_lines)

    def _follow_index(self, place: Place, stamps: Mapping[str, str], known: Mapping[str, str]) -> bool:
        """Index the lines of a store's index if it has changed, and say whether it has. `known` has their old rows."""
        is_current = all(stamp and stamp == known.get(index_line(file, 0)) for file, stamp in stamps.items())
        is_gone = bool(known) and not stamps
        if is_current and not is_gone:
            return False
        self.index.update(place.real, [row for file in stamps for row in _lines(place, file, stamps[file])], known)
        return True


def is_index(place: Place, file: str) -> bool:
    """Say whether a file is a store's index, which is searched line by line."""
    return not place.own_format and file.casefold() == place.index_name.casefold()


def as_results(hits: Iterable[Hit | DatedHit | RecordHit], places: Iterable[Place]) -> list[dict[str, object]]:
    """Return hits as programs are given them, with each store under the path that the user knows."""
    paths = {place.real: place.path for place in places}
    return [hit._asdict() | {"store": paths.get(hit.store, "")} for hit in hits]


def _key(hit: Hit | RecordHit) -> tuple[str, str]:
    return hit.store, hit.record if isinstance(hit, RecordHit) else hit.file


def _notes_of_day(scans: Sequence[Store], day: date) -> list[Hit]:
    return [
        Hit(store.place.real, note.file, note.name, note.description)
        for store in scans
        for note in (*store.notes, *store.archive)
        if note.falls_on(day)
    ]


def _with_days(hits: list[Hit | RecordHit], places: Mapping[str, Place]) -> list[Hit | DatedHit | RecordHit]:
    """Add the day to each hit that is a moment or a plan. `places` has the stores that can be read, by real path."""

    @cache
    def scanned_days(store: str) -> dict[str, date | None]:
        return {note.file: note.day for note in scanned(places[store]).notes}

    def day_of(hit: Hit) -> date | None:
        try:
            note = read_note(hit.store, hit.file)
        except OSError:
            return None
        if note.type == UNTYPED and (note.stated or note.created):  # Its heading in the index may give it a type.
            return scanned_days(hit.store).get(hit.file)
        return note.day

    def dated(hit: Hit) -> Hit | DatedHit:
        return DatedHit(*hit, str(day)) if hit.store in places and (day := day_of(hit)) else hit

    return [dated(hit) if isinstance(hit, Hit) else hit for hit in hits]


def _read(place: Place, file: str, stamp: str) -> tuple[str, str]:
    """Return a file's text and its stamp. One that cannot be read gets no stamp, so that it is tried again."""
    try:
        return as_text(read_head(os.path.join(place.real, file), SEARCHED_BYTES, follow=False)[0]), stamp
    except OSError:
        return "", ""


def _lines(place: Place, file: str, stamp: str) -> list[IndexedNote]:
    """Read an index for the search index. Line 0 is empty, and holds the stamp even if there is no other."""
    text, stamp = _read(place, file, stamp)
    return [
        IndexedNote(index_line(file, number), stamp, file, line[:_LONGEST_LINE], columns("", "", f"{heading}\n{line}"))
        for number, heading, line, _ in [Passage(0, "", ""), *passages(text)]
    ]


def _entry(place: Place, file: str, stamp: str) -> IndexedNote:
    """Read a note for the search index."""
    text, stamp = _read(place, file, stamp)
    fields, stem = read_fields(text).values, posixpath.basename(file)[:-3]
    name, description = fields.get("name") or stem, fields.get("description", "")
    if place.kind == INSTRUCTIONS:
        name = stem = file
    return IndexedNote(
        file, stamp, name, description, columns(name if name == stem else f"{name} {stem}", description, body_of(text))
    )
