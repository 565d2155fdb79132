"""Reads the notes that a search found, to show the matching words in their context."""

from collections.abc import Sequence

from engramory_desktop.dream.records import Record
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import as_text, read_head
from engramory_desktop.messages import UserError
from engramory_desktop.recall.excerpts import Excerpt, excerpt
from engramory_desktop.service.search import is_index
from engramory_desktop.store.fields import body_of
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.opening import checked_path
from engramory_desktop.upkeep.secrets import without_secrets

_READ_BYTES = 64 * 1024  # This is done for up to a hundred notes at each key press.
_PATIENCE_SECONDS = 1


def excerpts_for(query: str, found: Sequence[tuple[Store, Note]]) -> list[Excerpt]:
    """Return an excerpt for each note. For one that cannot be read in time, it comes from the description.

    Passwords and keys are masked, since the window shows excerpts without being asked.
    """

    def bodies_in(folder: str) -> dict[str, str]:
        return {note.file: _body(store, note) for store, note in found if store.place.real == folder}

    bodies = probed(bodies_in, (store.place.real for store, _ in found), _PATIENCE_SECONDS)
    texts = ((note.description, bodies.get(store.place.real, {}).get(note.file, "")) for store, note in found)
    return [excerpt(query, *map(without_secrets, passages)) for passages in texts]


def excerpt_of_record(query: str, record: Record) -> Excerpt:
    return excerpt(query, without_secrets(record["content"]))


def _body(store: Store, note: Note) -> str:
    if is_index(store.place, note.file):  # Its description is the line that was found.
        return ""
    try:
        return body_of(as_text(read_head(checked_path(store, note.file), _READ_BYTES, follow=False)[0]))
    except (OSError, UserError):
        return ""
