"""Which note a pointer leads to."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import Pointer


def resolved(pointers: Iterable[Pointer], notes: Sequence[Note], place: Place) -> Iterator[tuple[Pointer, str]]:
    """Those that lead to one of `notes`, each with its file."""
    files = {note.file for note in notes}

    @cache
    def by_path() -> dict[str, str]:
        return {_fold(note.file): note.file for note in notes}

    @cache
    def by_wikilink() -> dict[str, str]:
        # Later entries win: a path over a bare file name over a `name`, and a shallow file over a deep one.
        deepest_first = sorted(notes, key=lambda note: -note.file.count("/"))
        names = {_fold(note.name): note.file for note in deepest_first}
        names |= {_fold(posixpath.basename(note.file)[:-3]): note.file for note in deepest_first}
        return names | {path[:-3]: file for path, file in by_path().items()}

    for pointer in pointers:
        file: str | None = pointer.target + ".md" if pointer.wiki else pointer.target
        if file in files:
            pass
        elif pointer.wiki:
            file = by_wikilink().get(_fold(pointer.target).removesuffix(".md"))
        else:
            file = pointer.file_in(place.path) or pointer.file_in(place.real)
            if file and file not in files:  # Another spelling counts if the file system takes it.
                other = by_path().get(_fold(file))
                file = other if other and os.path.lexists(os.path.join(place.real, file)) else None
        if file:
            yield pointer, file


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
