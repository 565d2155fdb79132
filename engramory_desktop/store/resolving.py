"""Works out which note a pointer leads to, and which notes an index names without a link."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.note_types import TYPES
from engramory_desktop.store.pointers import Pointer, without_comments

_TYPE_PREFIX = re.compile(rf"^(?:{'|'.join(TYPES)})-")
_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\([^()\n]{1,300}\)")
_NAME_END = re.compile(r"\.md(?![a-z0-9]|[._/-][a-z0-9])")
_PART_OF_A_PATH = re.compile(r"[a-z0-9_./~-]")


def resolved(pointers: Iterable[Pointer], notes: Sequence[Note], place: Place) -> Iterator[tuple[Pointer, str]]:
    """Yield each pointer that leads to one of `notes`, together with that note's file."""
    files = {note.file for note in notes}

    @cache
    def by_path() -> dict[str, str]:
        return {_fold(note.file): note.file for note in notes}

    @cache
    def by_wikilink() -> dict[str, str]:
        # Later entries win: a path over a bare file name over a `name`, and a shallow file over a deep one.
        deepest_first = sorted(notes, key=lambda note: -note.file.count("/"))
        names = {_fold(note.name): note.file for note in deepest_first}
        names |= {_fold(_stem(note)): note.file for note in deepest_first}
        return names | {path[:-3]: file for path, file in by_path().items()}

    @cache
    def by_loose_wikilink() -> dict[str, str]:
        # Agents swap hyphens for underscores, and leave out the type that starts a file's name.
        spellings = [(loose_name(name), note.file) for note in notes for name in (note.name, _stem(note), note.file)]
        without_type = [(_TYPE_PREFIX.sub("", name), file) for name, file in spellings]
        return _unambiguous(without_type) | _unambiguous(spellings)

    for pointer in pointers:
        file: str | None = pointer.target + ".md" if pointer.wiki else pointer.target
        if file in files:
            pass
        elif pointer.wiki:
            exact = by_wikilink().get(_fold(pointer.target).removesuffix(".md"))
            file = exact or by_loose_wikilink().get(loose_name(pointer.target))
        else:
            file = pointer.file_in(place.path) or pointer.file_in(place.real)
            if file and file not in files:  # Another letter case counts only on a file system that ignores case.
                other = by_path().get(_fold(file))
                file = other if other and os.path.lexists(os.path.join(place.real, file)) else None
        if file:
            yield pointer, file


def mentioned(text: str, notes: Sequence[Note], place: Place) -> list[Pointer]:
    """Return a pointer for each bare file name in an index, as in `Login flow: auth.md`, that names one of `notes`.

    An agent follows such a name as it follows a link. A name that fits no note is just text, so it never dangles.
    """
    lines = _fold(_LINK.sub(" ", without_comments(text))).replace("\\_", "_").replace("\\", "/").split("\n")
    ends = [(number, line, end.end()) for number, line in enumerate(lines, 1) for end in _NAME_END.finditer(line)]
    if not ends:
        return []
    names = _unambiguous((_fold(posixpath.basename(note.file)), note.file) for note in notes)
    names |= {_fold(note.file): note.file for note in notes}
    # Chinese puts no space before a name, so the known names are tried instead of looking for where a word starts.
    lengths = sorted({len(name) for name in names}, reverse=True)
    own_folder = re.compile(rf"(?:(?<![\w./])\./|(?<![\w.-]){re.escape(_fold(os.path.basename(place.path)))}/)$")
    found = []
    for number, line, end in ends:
        for start in (end - length for length in lengths if length <= end):
            if file := names.get(line[start:end]):
                before = line[max(start - 300, 0) : start]
                if not _PART_OF_A_PATH.match(before[-1:]) or own_folder.search(before):
                    found.append(Pointer(number, file, False, None))
                    break
    return found


def loose_name(name: str) -> str:
    """Return a name in a form that is the same whatever its letter case, its ending, and the marks between words."""
    return re.sub(r"[\s_-]+", "-", _fold(name).strip().removesuffix(".md"))


def _unambiguous(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each name to its file, leaving out the names that several files share."""
    files: dict[str, set[str]] = {}
    for name, file in names:
        files.setdefault(name, set()).add(file)
    return {name: found.pop() for name, found in files.items() if len(found) == 1}


def _stem(note: Note) -> str:
    return posixpath.basename(note.file)[:-3]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
