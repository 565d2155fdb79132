"""What an index leads to: its own notes, and those in the archive's lists that it points at."""

import posixpath
from collections.abc import Callable, Sequence

from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.index_text import IndexText


def reachable(index: IndexText, read: Callable[[str], bytes | None], notes: Sequence[Note], place: Place) -> set[str]:
    """The files among `notes` that the index leads to, directly or through one archive list."""
    direct = set(leads(index.pointers(), notes, place).values())
    listed = [
        rooted(pointer, posixpath.dirname(file))
        for file in filter(is_archived, direct)
        for pointer in IndexText(read(file) or b"").pointers()
    ]
    return direct | {file for _, file in resolved(listed, notes, place)}


def leads(pointers: Sequence[Pointer], notes: Sequence[Note], place: Place) -> dict[Pointer, str]:
    """A wikilink that fits both means the live note rather than the archived one, as it does in a scan."""
    live = [note for note in notes if not is_archived(note.file)]
    return dict(resolved(pointers, notes, place)) | dict(resolved(pointers, live, place))


def rooted(pointer: Pointer, folder: str) -> Pointer:
    """A pointer that stands in a file of this folder, as the index would spell it."""
    if pointer.wiki or is_absolute(pointer.target):
        return pointer
    return pointer._replace(target=posixpath.normpath(posixpath.join(folder, pointer.target)))


def is_absolute(target: str) -> bool:
    return target.startswith(("/", "~/")) or target[1:2] == ":"
