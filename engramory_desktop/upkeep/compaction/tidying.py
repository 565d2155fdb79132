"""Clears an index of what tells an agent nothing: repeated and dead pointers, empty headings and spare lines."""

import os
from collections.abc import Callable
from functools import partial

from engramory_desktop.store.pointers import Pointer
from engramory_desktop.upkeep.compaction.archiving import archive_dead_lines, archive_lost_titles
from engramory_desktop.upkeep.compaction.groups import Groups
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.outline import MARKER, Outline, Swaps


def tidy(draft: Draft, goal: SizeGoal) -> int:
    """Tidy the index, and return how many lines it lost.

    Clutter always goes. Lines that only serve the layout go while the index has too many lines, and then all of one
    kind go together, so that the index keeps an even look.
    """
    before = len(draft.index().lines)
    _change(draft, lambda outline: outline.untangling())
    _change(draft, partial(_clutter, draft))
    for find in (_gaps_within_sections, _wrapped_lines, _gaps_between_sections):
        if goal.counts_lines and goal.missed(draft.index()):
            _change(draft, find)
    return before - len(draft.index().lines)


def _change(draft: Draft, find: Callable[[Outline], Swaps]) -> None:
    outline = Outline(draft)
    if swaps := find(outline):
        outline.write(outline.swapped(swaps))


def _clutter(draft: Draft, outline: Outline) -> Swaps:
    """Find repeated and dead pointers, runs of blank lines and empty headings. Their text is put in the archive."""
    groups, repeated, blank = Groups(outline), set(outline.repeated()), _blank_lines(outline)
    dead = [
        entry
        for entry in outline.entries
        if entry.links and not entry.owner and entry not in repeated
        if all(_is_dead(draft, pointer) for pointer in entry.pointers)
    ]
    swaps = {at: "" for at in blank if at == 0 or at - 1 in blank}
    swaps |= {at: "" for entry in (*repeated, *dead) for at in entry.span}
    # An empty top-level heading is more likely a remark than a section.
    sections = (
        group for group in groups.all if groups.has_text(group) or not outline.lines[group.head[0]].startswith("# ")
    )
    empty = groups.emptied(swaps, among=sections)
    if dead:
        archive_dead_lines(draft, [outline.as_item(entry) for entry in dead])
    archive_lost_titles(draft, empty)
    return groups.removing(swaps, empty)


def _gaps_within_sections(outline: Outline) -> Swaps:
    """Find the blank lines below a heading and between the items of a list."""
    lines, headings, items = outline.lines, outline.lines_of("heading_open"), outline.lines_of("list_item_open")
    swaps = {}
    for at in _blank_lines(outline):
        if at + 1 == len(lines):
            swaps[at] = ""
        elif at + 1 not in headings:
            is_between_items = at - 1 in items and MARKER.match(lines[at + 1]) and not lines[at + 1][0].isspace()
            if at - 1 in headings or is_between_items:
                swaps[at] = ""
    return swaps


def _wrapped_lines(outline: Outline) -> Swaps:
    """Put each wrapped pointer on one line, with all of its text."""
    swaps = dict[int, str]()
    for entry in outline.entries:
        line, rest = outline.unwrapped(entry)
        if entry.links and rest.start > entry.span.start + 1:
            swaps |= dict.fromkeys(range(entry.span.start, rest.start), "") | {entry.span.start: line + outline.ending}
    return swaps


def _gaps_between_sections(outline: Outline) -> Swaps:
    """Find the blank lines and rules above a heading. One stays after HTML, which would swallow the heading."""
    filler, html = _blank_lines(outline) | outline.lines_of("hr"), outline.lines_of("html_block")
    swaps = dict[int, str]()
    for heading in outline.lines_of("heading_open"):
        start = heading
        while start - 1 in filler:
            start -= 1
        if outline.lines[heading].startswith("#") and start - 1 not in html:
            swaps |= dict.fromkeys(range(start, heading), "")
    return swaps


def _blank_lines(outline: Outline) -> set[int]:
    blank = {at for at, line in enumerate(outline.lines) if not line.strip()}
    return blank - outline.lines_of("fence", "code_block", "frontmatter")


def _is_dead(draft: Draft, pointer: Pointer) -> bool:
    """Tell whether a pointer's file is surely gone. A file that the scan did not list may be there all the same."""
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
