"""Reads the notes that recall found, to tell an agent what each is about and how old it is."""

import os
import zlib
from collections.abc import Sequence
from datetime import date

from engramory_desktop.db.search import is_index_line
from engramory_desktop.files.reading import as_text, read_head
from engramory_desktop.messages import UserError
from engramory_desktop.service.recalling.block import MOST_NOTES, RecalledNote
from engramory_desktop.service.recalling.unloaded import facts_past_cut, linked, loaded_text
from engramory_desktop.store.dates import field_date
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import plain_status
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.scan import NOTE_HEAD, note_from

_OPENING = 400  # Characters of the text that stand in for a missing description.


def described(found: Sequence[tuple[Place, str]]) -> list[RecalledNote]:
    """Describe the first of these notes that still exist and that no loaded pointer leads to."""
    recalled: list[RecalledNote] = []
    for start in range(0, len(found), MOST_NOTES):
        batch = found[start : start + MOST_NOTES]
        read = [(place, *one) for place, file in batch if not is_index_line(file) and (one := _read(place, file))]
        loaded = {
            place: linked(place, [note for other, note, _ in read if other == place], loaded_text(place))
            for place in {place for place, _, _ in read}
        }
        recalled += (
            RecalledNote(place.real, note.file, place.path_of(note.file), note.description, day)
            for place, note, day in read
            if note.file not in loaded[place]
        )
        recalled += filter(None, (_fact(place, file) for place, file in batch if is_index_line(file)))
        if len(recalled) >= MOST_NOTES:
            break
    return recalled[:MOST_NOTES]


def _fact(place: Place, line: str) -> RecalledNote | None:
    """Describe a fact that stands only in the index. Its day is the one on which the index was last written."""
    if (fact := facts_past_cut(place).get(line)) is None:
        return None
    try:
        day = date.fromtimestamp(os.stat(place.index_path).st_mtime)
    except (OSError, OverflowError, ValueError):
        return None
    text = f"{fact.heading}: {fact.text}" if fact.heading else fact.text
    return RecalledNote(place.real, place.index_name, place.index_path, text, day, zlib.crc32(ascii(text).encode()))


def _read(place: Place, file: str) -> tuple[Note, date] | None:
    """Return a note and its day: the day that it is about, or else the day on which it was last written."""
    try:
        if plain_status(place.real, file) is None:
            return None
        data, info = read_head(os.path.join(place.real, file), NOTE_HEAD, follow=False)
        modified = date.fromtimestamp(info.st_mtime)
    except (OSError, OverflowError, ValueError, UserError):
        return None
    text = as_text(data)
    fields = read_fields(text).values
    note = note_from(file, fields, text)
    written = (field_date(fields.get(key, "")) for key in ("updated", "modified", "created", "date"))
    opening = " ".join(line.lstrip("#>-* ") for line in body_of(text).strip()[:_OPENING].splitlines())
    day = note.current_day(date.today()) or next(filter(None, written), modified)
    return note._replace(description=note.description or opening or note.name), day
