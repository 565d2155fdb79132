"""Works out where the links in a note lead, and which notes link to a note."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.contents.sub_indexes import rooted
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import MAX_NAMES, Note, Store
from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.store.resolving import resolved
from engramory_desktop.store.scan import NOTE_HEAD


def link_targets(store: Store, pointers: Sequence[Pointer]) -> dict[Pointer, str]:
    """Map each pointer to its file. A wikilink that fits a live and an archived note means the live one."""
    anywhere = resolved(pointers, [*store.notes, *store.archive], store.place)
    return dict(anywhere) | dict(resolved(pointers, store.notes, store.place))


def notes_linking_to(store: Store, file: str) -> list[Note]:
    """List the notes with a link to this file. Archived notes count only for a file that is archived too."""
    others = [note for note in (*store.notes, *(store.archive if is_archived(file) else ())) if note.file != file]
    links = {note: _links_in(store.place.real, note.file, note.modified) for note in others[:MAX_NAMES]}
    targets = link_targets(store, [*{pointer for found in links.values() for pointer in found}])
    return [note for note, found in links.items() if any(targets.get(pointer) == file for pointer in found)]


@lru_cache(maxsize=MAX_NAMES)
def _links_in(root: str, file: str, modified: float) -> tuple[Pointer, ...]:
    """Return a note's links, spelled from the store's folder. `modified` only tells its versions apart."""
    with suppress(UserError):
        text = as_text((read_file(root, file) or b"")[:NOTE_HEAD])
        if "]" in text:
            return tuple(rooted(pointer._replace(line=0), posixpath.dirname(file)) for pointer in find_pointers(text))
    return ()
