"""Checks that the index and the notes agree. It finds pointers that lead nowhere, and notes that none leads to."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from engramory_desktop.files.paths import is_within
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import is_archived, is_readme
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import leads, reachable
from engramory_desktop.upkeep.doctor.file_checks import FileReport
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.doctor.new_pointers import has_room
from engramory_desktop.upkeep.index_text import IndexText

# Double brackets also stand in shell tests, arrays and character classes, and around attachments.
_NO_NOTE = re.compile(r"""^[-!$:"']|^[\d\s.]*,[\d\s,.]*$|\.(?:png|jpe?g|gif|svg|webp|pdf|canvas)$""", re.IGNORECASE)


def file_named(target: str, place: Place) -> str | None:
    """Return the file that a pointer's target stands for, even if it is missing. None means outside the store."""
    link = Pointer(0, target if target.lower().endswith(".md") else f"{target}.md", False, None)
    return link.file_in(place.path) or link.file_in(place.real)


def dead_pointers(
    store: Store, pointers: Sequence[Pointer], known: Sequence[Note], in_history: Callable[[str], bool]
) -> Iterator[Finding]:
    """Yield a finding for each pointer of the index whose file is missing or lies outside the store."""
    place = store.place
    for pointer in _unmatched(pointers, known, store):
        file, target = file_named(pointer.target, place), pointer.target
        if file is None or not _stays_inside(place, file):
            message = say("{target} lies outside the store, so it is not followed. Save it as a note.", target=target)
            yield Finding("outside", "hint", place.index_name, message, pointer.line, target)
        elif not os.path.lexists(os.path.join(place.real, file)):
            fixes: tuple[Fix, ...] = ("archive-line",)
            message = say("It points to {target}, which is not there. Write it, or archive the line.", target=target)
            if in_history(file):
                fixes = ("restore", *fixes)
                message = say("It points to {target}, which is gone. Restore it, or archive the line.", target=target)
            yield Finding("dangling", "problem", place.index_name, message, pointer.line, target, fixes)


def dead_wikilinks(store: Store, reports: dict[str, FileReport], known: Sequence[Note]) -> Iterator[Finding]:
    """Yield a hint for each wikilink in a note that matches no note."""
    doubtful = set(_unmatched([pointer for one in reports.values() for pointer in one.pointers], known, store))
    by_file = {file: one.wikilinks() for file, one in reports.items() if not doubtful.isdisjoint(one.pointers)}
    dead = set(_unmatched([pointer for pointers in by_file.values() for pointer in pointers], known, store))
    for file, pointers in by_file.items():
        for target, line in {pointer.target: pointer.line for pointer in reversed(pointers) if pointer in dead}.items():
            path = file_named(target, store.place)
            if path is None or not os.path.lexists(os.path.join(store.place.real, path)):
                message = say("[[{target}]] matches no note. Correct the name, or write that note.", target=target)
                yield Finding("wikilink", "hint", file, message, line, target)


def repeated_lines(place: Place, index: IndexText, pointers: Sequence[Pointer]) -> Iterator[Finding]:
    first: dict[str, int] = {}
    for line, target in {pointer.line: pointer.target for pointer in pointers}.items():
        text = index.lines[line - 1].strip()
        if first.setdefault(text, line) != line:
            message = say("This line repeats line {first}. Drop it.", first=first[text])
            yield Finding("duplicate", "problem", place.index_name, message, line, target, ("drop-line",), text)


def unindexed_notes(store: Store, index: IndexText, pointers: Sequence[Pointer]) -> Iterator[Finding]:
    """Yield a finding for each note that no pointer leads to."""
    notes = (*store.notes, *store.archive)
    reached = set(leads(pointers, notes, store.place).values())
    left = [note.file for note in store.notes if not note.indexed and note.file not in reached]
    left = [file for file in left if not is_readme(file)]
    if left and any(map(is_archived, reached)):
        reached = reachable(index, lambda file: _read(store.place, file), notes, store.place)
    message = say("No pointer leads to it, so only a connected agent may recall it. Add one to the index.")
    fixes: tuple[Fix, ...] = ("add-pointer",)
    if left and not has_room(store, index):
        message = say("No pointer leads to it, and the index has no room for one. Compact the index first.")
        fixes = ("compact",)
    return (Finding("unindexed", "problem", file, message, fixes=fixes) for file in left if file not in reached)


def _unmatched(pointers: Sequence[Pointer], known: Sequence[Note], store: Store) -> list[Pointer]:
    """List the pointers that lead to no note. Wikilinks are not judged in a store that was listed only in part."""
    matched = {pointer for pointer, _ in resolved(pointers, known, store.place)}
    return [
        pointer
        for pointer in dict.fromkeys(pointers)
        if pointer not in matched and not (pointer.wiki and (store.truncated or _NO_NOTE.search(pointer.target)))
    ]


def _stays_inside(place: Place, file: str) -> bool:
    return is_within(os.path.realpath(os.path.dirname(os.path.join(place.real, file))), place.real)


def _read(place: Place, file: str) -> bytes | None:
    try:
        return read_file(place.real, file)
    except UserError:
        return None
