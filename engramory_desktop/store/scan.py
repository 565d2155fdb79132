"""Scans a store: it measures the index, reads each note's frontmatter, and works out which notes agents can see.

A rescan parses only the files that changed. A file that was written in the last few seconds is never cached, because it
could change again without its modification time changing.
"""

import errno
import os
import posixpath
import sys
import time
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import Stamp, identity, path_is_link, shorten, stamp_of
from engramory_desktop.files.reading import MIB, as_text, read_head
from engramory_desktop.messages import Message, cause, say
from engramory_desktop.settings.characters import default_store
from engramory_desktop.store.contents.sub_indexes import lines_with_bare_names, listed_in, with_sub_indexes
from engramory_desktop.store.dates import YEARLY, field_date, repeat_named, stated_date
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.index import read_index
from engramory_desktop.store.listing import SETTLED_SECONDS, is_archived, list_store
from engramory_desktop.store.model import INSTRUCTIONS, Index, Note, Place, Store
from engramory_desktop.store.note_types import DATED_TYPES, UNTYPED, type_named
from engramory_desktop.store.other_formats.instructions import scan_instructions
from engramory_desktop.store.other_formats.own_format_scan import scan_own_format
from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.store.resolving import mentioned, resolved

OFFLINE = say("Offline: its drive or the folder around it is not there. Nothing counts as deleted.")
PRIVACY_REFUSAL = say(
    "macOS does not let the app read this folder. Nothing counts as deleted. To let it in, open System Settings, then "
    "Privacy & Security, then Files & Folders, and start the app again."
)
NOTE_HEAD = 64 * 1024


def folder_problem(error: OSError) -> Message:
    """Explain why a store's folder cannot be listed."""
    if sys.platform == "darwin" and error.errno == errno.EPERM:  # A folder's mode would give EACCES.
        return PRIVACY_REFUSAL
    return say("This folder cannot be read: {cause}.", cause=cause(error))


class _Parsed(NamedTuple):
    """What a scan keeps of one note's text."""

    note: Note
    listed: tuple[Pointer, ...]  # Its pointers, if the note is a sub-index.
    naming: str  # The lines of the note in which a bare file name counts as a pointer.


class Scanner:
    """Scans one store, and caches what it parsed. Only one thread at a time may use it."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.folders: tuple[str, ...] = ()  # The folders that the last scan read.
        self.last_progress = time.monotonic()  # Tells a scan that is slow from one whose drive hangs.
        self._notes: dict[str, tuple[Stamp, _Parsed]] = {}
        self._last: tuple[object, Store] | None = None
        self._pointers: tuple[bytes, list[Pointer]] = b"", []

    def scan(self) -> Store:
        """Return the store as it is now. If it cannot be read, the result's `problem` says why."""
        place, self.folders = self.place, ()
        if place.kind == INSTRUCTIONS:
            return scan_instructions(place)
        if not place.usable:
            reason = say(
                "This store is not used: it is a link to {real}, outside its project.", real=shorten(place.real)
            )
            return Store(place, problem=reason)
        try:
            listed_as = identity(place.real)
            listing = list_store(place.real, place.only, self._mark_progress)
        except FileNotFoundError:
            if place.kind == "character" and place.real == default_store(place.name):  # No drive can be missing.
                return Store(place, problem=say("This character's folder will be made when it saves a note."))
            if not os.path.isdir(os.path.dirname(place.real)):
                return Store(place, problem=OFFLINE)
            return Store(place, problem=say("This folder does not exist. It is shown again as soon as it does."))
        except OSError as error:
            return Store(place, problem=folder_problem(error))
        self.folders = listing.folders
        if place.own_format:
            return scan_own_format(place, place.own_format, listed_as, listing)
        stamps = {file: stamp_of(info) for file, info in listing.files.items()}
        sight = listed_as, listing.unreadable, listing.truncated, stamps
        if self._last and self._last[0] == sight:
            return self._last[1]
        started = time.time()
        gauge, head, pointers, problem = self._read_index()
        known, self._notes = self._notes, {}
        parsed = [
            self._note(file, info, stamps[file], known.get(file))
            for file, info in sorted(listing.files.items())
            if not self._is_index(file, listing.files)
        ]
        found = [one.note for one in parsed]
        pointers = [*pointers, *mentioned(as_text(head), found, place)]
        pointers = _with_indirect(pointers, parsed, place)
        pointers.sort(key=lambda pointer: pointer.line)
        notes = _with_pointers([note for note in found if not is_archived(note.file)], pointers, gauge, place)
        archive = tuple(note for note in found if is_archived(note.file))
        if listing.unreadable and problem is None:
            problem = say("The folder {folder} cannot be read, so its notes are missing.", folder=listing.unreadable[0])
        store = Store(place, listed_as, gauge, notes, archive, listing.truncated, problem)
        is_settled = all(abs(started - info.st_mtime) > SETTLED_SECONDS for info in listing.files.values())
        if is_settled:  # To save memory, parsed pointers are kept only while the store is being written.
            self._pointers = b"", []
        self._last = (sight, store) if is_settled and place.index_name in listing.files else None
        return store

    def _mark_progress(self) -> None:
        self.last_progress = time.monotonic()

    def _is_index(self, file: str, files: dict[str, os.stat_result]) -> bool:
        """Say whether a file is the index. On a file system that ignores case, its name may differ in case."""
        name = self.place.index_name
        if file == name or file.casefold() != name.casefold():
            return file == name
        return name not in files and os.path.exists(os.path.join(self.place.real, name))

    def _read_index(self) -> tuple[Index, bytes, list[Pointer], Message | None]:
        """Return the index's measurements, its content, its pointers, and any problem in reading it."""
        name = self.place.index_name
        path = os.path.join(self.place.real, name)
        try:
            index = read_index(path, self.place.cap)
        except FileNotFoundError:
            return (
                Index(),
                b"",
                [],
                say("There is no {index} here, so agents load nothing from this store.", index=name),
            )
        except OSError as error:
            if path_is_link(path):
                return (
                    Index(),
                    b"",
                    [],
                    say("{index} is a link, so it is neither read nor given to agents.", index=name),
                )
            return Index(), b"", [], say("{index} cannot be read: {cause}.", index=name, cause=cause(error))
        if index.head != self._pointers[0]:
            self._pointers = index.head, find_pointers(as_text(index.head))
        problem = None
        if len(index.head) < index.gauge.size.bytes:
            problem = say("Only the first {size} MiB of {index} were read.", size=len(index.head) // MIB, index=name)
        elif _is_foreign(as_text(index.head)):
            problem = say("{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=name)
        return index.gauge, index.head, self._pointers[1], problem

    def _note(self, file: str, info: os.stat_result, now: Stamp, known: tuple[Stamp, _Parsed] | None) -> _Parsed:
        self._mark_progress()
        parsed = known[1] if known and known[0] == now else _read_note(self.place.real, file, info)
        if abs(time.time() - info.st_mtime) > SETTLED_SECONDS:
            self._notes[file] = now, parsed
        return parsed


def _with_indirect(pointers: list[Pointer], parsed: list[_Parsed], place: Place) -> list[Pointer]:
    """Return the index's pointers together with those of the sub-indexes that it leads to."""
    listing = {one.note.file: one for one in parsed if one.listed or one.naming}
    if not listing:
        return pointers
    notes = [one.note for one in parsed]

    def listed(file: str) -> list[Pointer]:
        return [*one.listed, *mentioned(one.naming, notes, place)] if (one := listing.get(file)) else []

    return with_sub_indexes(pointers, listed, notes, place)


def read_note(root: str, file: str) -> Note:
    """Read one note that no scan has listed. Raises OSError if it is not there."""
    return _read_note(root, file, os.lstat(os.path.join(root, file))).note


def _read_note(root: str, file: str, info: os.stat_result) -> _Parsed:
    path, listed = os.path.join(root, file), tuple[Pointer, ...]()
    try:
        text = as_text(read_head(path, NOTE_HEAD, follow=False)[0])
        listed = tuple(listed_in(file, text))
        if listed and info.st_size > NOTE_HEAD:
            listed = tuple(listed_in(file, as_text(read_head(path, MIB, follow=False)[0])))
        fields, problem = read_fields(text)
        if _is_foreign(text[:-1]):  # The last character may have been cut in two.
            problem = say("It is not UTF-8, so agents may misread it. Save it as UTF-8.")
    except OSError as error:
        text, fields, problem = "", {}, say("It cannot be read: {cause}.", cause=cause(error))
    note = note_from(file, fields, text)
    note = note._replace(modified=info.st_mtime, problem=problem or note.problem)
    return _Parsed(note, listed, lines_with_bare_names(file, text))


def note_from(file: str, fields: Mapping[str, str], text: str) -> Note:
    """Describe a note from its frontmatter's fields and its whole text, without looking at the disk."""
    folder, slash, _ = file.partition("/")
    kind = type_named(fields.get("type", "")) or (type_named(folder) if slash else None) or UNTYPED
    name = fields.get("name") or posixpath.basename(file)[:-3]
    note = Note(file, name, fields.get("description", ""), kind, 0)
    if kind not in (*DATED_TYPES, UNTYPED):  # An untyped note may yet take its type from a heading.
        return note
    stated, problem = stated_date(fields, f"{name}\n{posixpath.basename(file)}", body_of(text))
    repeat = fields.get("repeat") or fields.get("repeats", "")
    if kind == "upcoming" and repeat and repeat_named(repeat) is None:
        problem = problem or say("A plan can only repeat yearly, so repeat: {value} is ignored.", value=repeat[:40])
    return note._replace(
        stated=stated,
        created=field_date(fields.get("created", "")),
        says_yearly=repeat_named(repeat) == YEARLY,
        problem=problem if kind != UNTYPED else None,
    )


def _is_foreign(text: str) -> bool:
    """Say whether a decoded text shows signs of an encoding other than UTF-8."""
    return "\ufffd" in text or "\0" in text


def _with_pointers(notes: list[Note], pointers: list[Pointer], gauge: Index, place: Place) -> tuple[Note, ...]:
    """Mark the notes that a pointer leads to as indexed, and as visible if their first pointer is above the cut."""
    first_line: dict[str, int] = {}
    heading_type: dict[str, str] = {}
    for pointer, file in resolved(pointers, notes, place):
        first_line.setdefault(file, pointer.line)
        if pointer.heading_type:
            heading_type.setdefault(file, pointer.heading_type)
    return tuple(
        note._replace(
            type=heading_type.get(note.file, UNTYPED) if note.type == UNTYPED else note.type,
            indexed=True,
            visible=gauge.cut_line is None or first_line[note.file] < gauge.cut_line,
        )
        if note.file in first_line
        else note
        for note in notes
    )
