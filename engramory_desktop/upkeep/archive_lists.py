"""Works out which notes an index leads to: directly, through its sub-indexes, or through the archive's lists."""

import posixpath
from collections.abc import Callable, Sequence

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.retired import is_retired
from engramory_desktop.store.contents.sub_indexes import (
    is_absolute,
    lines_with_bare_names,
    listed_in,
    rooted,
    with_sub_indexes,
)
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import mentioned, resolved
from engramory_desktop.upkeep.index_text import IndexText

__all__ = ["indexed_by", "is_absolute", "leads", "reachable", "rooted"]


def reachable(index: IndexText, read: Callable[[str], bytes | None], notes: Sequence[Note], place: Place) -> set[str]:
    """Return the files among `notes` that the index leads to: directly, through sub-indexes or by an archive list."""
    listed = [
        rooted(pointer, posixpath.dirname(file))
        for file in filter(is_archived, set(leads(index.pointers(), notes, place).values()))
        for pointer in IndexText(read(file) or b"").pointers()
    ]
    return indexed_by(index, read, notes, place) | {file for _, file in resolved(listed, notes, place)}


def indexed_by(index: IndexText, read: Callable[[str], bytes | None], notes: Sequence[Note], place: Place) -> set[str]:
    """Return the files among `notes` that a scan would count as indexed: directly, or through sub-indexes.

    A bare file name counts wherever a scan counts it, but it does not lead to a note that the user has put away.
    """
    in_use = [note for note in notes if not is_retired(note.file)]

    def leading_from(file: str) -> list[Pointer]:
        text = as_text(read(file) or b"")
        return [*listed_in(file, text), *mentioned(lines_with_bare_names(file, text), in_use, place)]

    own = [*index.pointers(), *mentioned(as_text(index.data()), in_use, place)]
    pointers = with_sub_indexes(own, leading_from, notes, place)
    return set(leads(pointers, notes, place).values())


def leads(pointers: Sequence[Pointer], notes: Sequence[Note], place: Place) -> dict[Pointer, str]:
    """Map each pointer to its file. A wikilink that fits a live and an archived note means the live one."""
    live = [note for note in notes if not is_archived(note.file)]
    return dict(resolved(pointers, notes, place)) | dict(resolved(pointers, live, place))
