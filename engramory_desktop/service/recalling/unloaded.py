"""Tells which of a store's notes an agent has not loaded, without scanning the store.

A note counts as loaded if the part of the index above the cut points to it. A sub-index is not loaded, so the notes
that only it lists are not either. A fact that stands only in the index, below the cut, is treated as a note.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.retired import is_list, is_retired
from engramory_desktop.store.index import read_index
from engramory_desktop.store.listing import is_readme
from engramory_desktop.store.model import Note, Place

if TYPE_CHECKING:
    from engramory_desktop.recall.passages import Passage
    from engramory_desktop.store.pointers import Pointer


def may_be_recalled(place: Place, file: str) -> bool:
    is_note = file[-3:].lower() == ".md" and file.casefold() != place.index_name.casefold()
    return is_note and not (is_retired(file) or is_list(file) or is_readme(file))


def loaded_text(place: Place) -> str:
    try:
        return read_index(place.index_path, place.cap).loaded_text
    except OSError:
        return ""


def facts_past_cut(place: Place) -> "dict[str, Passage]":
    """Return the index's facts that have no note and are not loaded, by the names of their rows in the search index."""
    try:
        index = read_index(place.index_path, place.cap)
    except OSError:
        return {}
    cut = index.gauge.cut_line
    return _facts_from(cut, index.head, place.index_name) if cut else {}


@lru_cache(maxsize=4)
def _facts_from(line: int, index: bytes, index_name: str) -> "dict[str, Passage]":
    from engramory_desktop.db.search import index_line
    from engramory_desktop.recall.passages import passages

    found = passages(as_text(index))
    loaded = {one.text for one in found if one.line < line}
    return {index_line(index_name, one.line): one for one in found if one.is_fact and one.text not in loaded}


def is_plainly_linked(file: str, text: str) -> bool:
    """Say whether a text has one of the usual links to a note. It takes no parser, and misses other spellings."""
    return f"]({file})" in text or f"[[{file[:-3]}]]" in text


def linked(place: Place, notes: Sequence[Note], text: str) -> set[str]:
    """Return the files of those notes that a text points to, however it spells the pointers."""
    from engramory_desktop.store.resolving import mentioned, resolved

    pointers = [*_pointers(text), *mentioned(text, notes, place)]
    return {file for _, file in resolved(pointers, notes, place)}


@lru_cache(maxsize=8)
def _pointers(text: str) -> "list[Pointer]":
    from engramory_desktop.store.pointers import find_pointers

    return find_pointers(text)
