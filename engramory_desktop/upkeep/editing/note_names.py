"""Finds the notes that have a name which an agent gives, and names the file of a new note."""

import contextlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator

from engramory_desktop.files.naming import words_of
from engramory_desktop.files.paths import is_device_name
from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import CONFLICT_COPY, is_archived
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.store.resolving import loose_name
from engramory_desktop.store.scan import read_note

_LONGEST_STEM = 60  # Characters of four bytes each at most, which any file system takes.
_RESERVED = ("", "memory", "agents", "claude", "gemini", "readme")  # Such a file would not be taken for a note.


def notes_named(name: str, notes: Iterable[Note]) -> list[Note]:
    """List the notes that have this file or this `name`, the best match first.

    Letter case, and spaces in place of hyphens, make no difference. `C#` and `C++` stay two notes.
    """
    wanted, listed = loose_name(name), sorted(notes, key=lambda note: note.file.count("/"))
    exact = [note for note in listed if name in (note.file, note.name)]
    alike = [
        note for note in listed if wanted in map(loose_name, (note.name, note.file, posixpath.basename(note.file)))
    ]
    return [*dict.fromkeys([*exact, *alike])]


def candidates(store: Store, name: str) -> list[Note]:
    """List the notes among which to look for a name. Past the listing limit, that includes unlisted ones."""
    if not store.truncated:
        return [*store.notes]
    notes = {note.file: note for note in store.notes}
    for file in sorted(set(_unlisted_files(store, name)) - notes.keys()):
        is_note = file.casefold() != store.place.index_name.casefold() and not is_archived(file)
        with contextlib.suppress(UserError, OSError):
            if is_note and not CONFLICT_COPY.search(file) and read_file(store.place.real, file) is not None:
                notes[file] = read_note(store.place.real, file)
    return [*notes.values()]


def file_stem(name: str) -> str:
    """Return the name of a new note's file, without `.md`. It is made of its words, and is never a path."""
    # Thai's ำ is one key, but NFKC would split it. Python lowers İ to an i with a second dot.
    plain = "".join(part if part in "ำຳ" else unicodedata.normalize("NFKC", part) for part in re.split("([ำຳ])", name))
    stem = "-".join(words_of(plain.replace("İ", "i").lower()))[:_LONGEST_STEM].strip("-")
    if CONFLICT_COPY.search(stem):
        stem = stem.replace("conflict", "-conflict")
    return f"{stem}-note".strip("-") if is_device_name(stem) or stem in _RESERVED else stem


def _unlisted_files(store: Store, name: str) -> Iterator[str]:
    """Yield the files that may hold this name: those that the index links to, and those that are named like it."""
    place = store.place
    like_it = re.compile(rf"(?:{re.escape(loose_name(name))}|{re.escape(file_stem(name))})(?:-\d+)*")
    with contextlib.suppress(UserError):
        for pointer in find_pointers(as_text(read_file(place.real, place.index_name) or b"")):
            if not pointer.wiki and (file := pointer.file_in(place.real)):
                yield file
    with contextlib.suppress(OSError), os.scandir(place.real) as entries:
        yield from (one.name for one in entries if one.name.endswith(".md") and like_it.fullmatch(loose_name(one.name)))
