"""Retires or deletes notes that the user no longer wants agents to use.

A retired note goes to `archive/retired/`. Its index line goes into a list there, so that it can be brought back as it
was. Nothing points to that list: unlike a note that compaction archived, a retired one must not be found again.

If a function here raises UserError, the draft may be half changed and must be dropped.
"""

from collections.abc import Collection, Iterable

from engramory_desktop.store.contents.retired import is_list, is_retired
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.resolving import mentioned
from engramory_desktop.upkeep.compaction.archiving import list_as_retired, retired_name
from engramory_desktop.upkeep.compaction.groups import Groups
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.moves import leave_lists, movable_note
from engramory_desktop.upkeep.editing.pointer_following import could_not_follow, lists_of_notes
from engramory_desktop.upkeep.editing.relinking import move_notes, rebased
from engramory_desktop.upkeep.index_text import pointer_to
from engramory_desktop.upkeep.outline import Outline


def retire_notes(draft: Draft, files: Iterable[str]) -> dict[str, str]:
    """Move notes, live or archived, to `archive/retired/`, and return the path that each got."""
    notes = [movable_note(draft, file) for file in dict.fromkeys(files) if not is_retired(file)]
    if not notes:
        return {}
    list_as_retired(draft, _take_pointers(draft, notes))
    return move_notes(draft, {note.file: retired_name(draft, note) for note in notes})


def delete_notes(draft: Draft, files: Iterable[str]) -> None:
    """Delete notes, together with the lines that list them."""
    notes = [movable_note(draft, file) for file in dict.fromkeys(files)]
    _take_pointers(draft, notes)
    for note in notes:
        draft.write(note.file, None)
        draft.notes.pop(note.file, None)


def _take_pointers(draft: Draft, notes: Collection[Note]) -> list[tuple[Note, list[str], str]]:
    """Take the notes out of every list. Return each with its lines as the index would spell them, and their heading."""
    going, items, sections = {note.file for note in notes}, dict[str, list[str]](), dict[str, str]()
    for note, item, section in leave_lists(draft, (note for note in notes if is_archived(note.file))).values():
        sections[note.file] = section
        items |= {note.file: item} if item else {}
    for listing in lists_of_notes(draft):
        if listing in going or is_list(listing) or going.isdisjoint((outline := Outline(draft, listing)).files):
            continue
        if swaps := {at: line for file in going for at, line in outline.untangling(file).items()}:
            outline.write(outline.swapped(swaps))
            outline = Outline(draft, listing)
        groups = Groups(outline)
        for entry in outline.entries if listing == draft.place.index_name else ():
            if entry.owner in going:
                sections.setdefault(entry.owner, groups.trail(entry.span.start))
        for file, lines in outline.taken(going).items():
            items.setdefault(file, [rebased(draft, line, outline.folder, "") for line in lines])
        outline.write(outline.swapped(outline.parting(going)), apart_from=going)
    _remark_on_what_stays(draft, going)
    return [(note, items.get(note.file) or [pointer_to(note)], sections.get(note.file, "")) for note in notes]


def _remark_on_what_stays(draft: Draft, going: Collection[str]) -> None:
    """Name the lines of the index that still speak of the notes, such as a sentence with a bare file name in it."""
    outline = Outline(draft)
    lines = {entry.span[0] + 1 for entry in outline.entries if any(file in going for file in entry.files)}
    bare = mentioned("".join(outline.lines), [*draft.notes.values()], draft.place)
    for line in sorted(lines | {pointer.line for pointer in bare if pointer.target in going}):
        draft.remarks.append(could_not_follow(outline.file, line))
