"""Works out which notes an index leads to: directly, through its sub-indexes, or through the archive's lists."""

import posixpath
from collections.abc import Callable, Sequence

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.sub_indexes import is_absolute, listed_in, rooted, with_sub_indexes
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.index_text import IndexText

__all__ = ["is_absolute", "leads", "reachable", "rooted"]


def reachable(index: IndexText, read: Callable[[str], bytes | None], notes: Sequence[Note], place: Place) -> set[str]:
    """Return the files among `notes` that the index leads to: directly, through sub-indexes or by an archive list."""
    pointers = with_sub_indexes(
        index.pointers(), lambda file: listed_in(file, as_text(read(file) or b"")), notes, place
    )
    direct = set(leads(pointers, notes, place).values())
    listed = [
        rooted(pointer, posixpath.dirname(file))
        for file in filter(is_archived, set(leads(index.pointers(), notes, place).values()))
        for pointer in IndexText(read(file) or b"").pointers()
    ]
    return direct | {file for _, file in resolved(listed, notes, place)}


def leads(pointers: Sequence[Pointer], notes: Sequence[Note], place: Place) -> dict[Pointer, str]:
    """Map each pointer to its file. A wikilink that fits a live and an archived note means the live one."""
    live = [note for note in notes if not is_archived(note.file)]
    return dict(resolved(pointers, notes, place)) | dict(resolved(pointers, live, place))
