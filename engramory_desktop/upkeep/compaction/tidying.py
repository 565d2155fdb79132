"""Clearing an index of what leads nowhere new: repeated lines, runs of blank lines and dead pointers."""

import os

from engramory_desktop.store.pointers import Pointer
from engramory_desktop.upkeep.compaction.archiving import archive_dead_lines
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.outline import Outline


def tidy(draft: Draft) -> int:
    """Returns how many lines went."""
    outline = Outline(draft)
    repeated = set(outline.repeated())
    dead = [
        entry
        for entry in outline.entries
        if entry.links and not entry.owner and entry not in repeated
        if all(_is_dead(draft, pointer) for pointer in entry.pointers)
    ]
    blank = {at for at, line in enumerate(outline.lines) if not line.strip()} - outline.fenced
    going = [*(at for at in blank if at - 1 in blank), *(at for entry in (*repeated, *dead) for at in entry.span)]
    if not going:
        return 0
    if dead:
        archive_dead_lines(draft, [outline.as_item(entry) for entry in dead])
    outline.write(outline.swapped(dict.fromkeys(going, "")))
    return len(going)


def _is_dead(draft: Draft, pointer: Pointer) -> bool:
    """A file that the scan did not list may be there all the same."""
    if pointer.wiki:
        return not (draft.store.truncated or draft.store.problem)
    place = draft.place
    if (file := pointer.file_in(place.path) or pointer.file_in(place.real)) is None:
        return False
    try:
        os.lstat(os.path.join(place.real, file))
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
