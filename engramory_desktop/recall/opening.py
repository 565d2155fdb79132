"""Finds the file that an agent means when it asks to read a pointer.

An agent passes on whatever it saw: a note's name, a link's address with its escapes, a wikilink, a full path, or an
address from a sub-index, which is relative to that sub-index's folder. All of these are looked up inside the
conversation's stores. Nothing outside a store, behind a link or in a hidden folder is ever found.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.store.resolving import resolved

_LONGEST = 4_000
_LEADING_DOTS = re.compile(r"^(?:\.\.?/)+")


def files_at_address(places: Sequence[Place], address: str) -> list[tuple[Place, str]]:
    """List the markdown files, indexes included, that have exactly this address in each of the stores."""
    found = []
    for target in _spellings(address):
        pointer = Pointer(0, target, False, None)
        for place in places:
            file = pointer.file_in(place.path) or pointer.file_in(place.real)
            if file and _can_be_opened(place, file):
                found.append((place, file))
    return list(dict.fromkeys(found))


def files_like_address(stores: Sequence[Store], address: str) -> list[tuple[Place, str]]:
    """List the notes that an address would reach as a wikilink, or from a sub-index in some folder of the store."""
    found = []
    for target in _spellings(address):
        ending = "/" + _LEADING_DOTS.sub("", target)
        for store in stores:
            notes = [*store.notes, *store.archive]
            files = [file for _, file in resolved([Pointer(0, target, True, None)], notes, store.place)]
            files += sorted((note.file for note in notes if f"/{note.file}".endswith(ending)), key=len)
            found += [(store.place, file) for file in files]
    return list(dict.fromkeys(found))


def _spellings(address: str) -> Iterator[str]:
    """Yield the address as it is, and then with markdown's brackets, escapes and anchor taken off."""
    address = address[:_LONGEST].strip()
    yield address
    yield unquote(address.strip("<>").partition("#")[0]).replace("\\", "/")
    if "[" in address:
        yield from (pointer.target for pointer in find_pointers(address)[:1])


def _can_be_opened(place: Place, file: str) -> bool:
    if file.lower().endswith(".md") and not any(part.startswith(".") for part in file.split("/")):
        with contextlib.suppress(UserError, ValueError):
            return read_file(place.real, file) is not None
    return False
