"""Moves notes at the user's wish. A note's pointer goes along, with its text, its anchor and its title.

If a function here raises UserError, the draft may be half changed and must be dropped.
"""

import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from engramory_desktop.messages import UserError, say
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import CHINESE_NAMES, UNTYPED, type_named
from engramory_desktop.upkeep.archive_lists import leads
from engramory_desktop.upkeep.compaction.archiving import add_under_heading, live_name, retire
from engramory_desktop.upkeep.compaction.groups import TRAIL_SEPARATOR, Groups
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import decoded, encoded, move_notes, readable, rebased, redirected
from engramory_desktop.upkeep.filing import Subject, file_above_sections, file_pointers
from engramory_desktop.upkeep.index_text import IndexText, links_in, pointer_to
from engramory_desktop.upkeep.outline import MARKER, Outline, label, top_of


class Listing(NamedTuple):
    """How a note stood in the archive's lists."""

    note: Note  # With the type that a list gave it.
    item: list[str]  # Its lines, as the index would spell them.
    section: str  # The heading that they had in the index.


def archive_note(draft: Draft, file: str) -> None:
    """Move a note to the archive, and its pointer to the list there."""
    note, before, cap = _live_note(draft, file), draft.index(), draft.place.cap
    _untangle(draft, file)
    retire(draft, [note])
    if cap.cut_line(before.data()) is None:  # The first note to go adds the list's pointer, which may be longer.
        _check_room(draft, before)


def bring_back(draft: Draft, file: str, *more: str) -> None:
    """Move notes out of the archive, and their pointers back under the headings that they had."""
    before, files = draft.index(), dict.fromkeys((file, *more))
    notes = [movable_note(draft, one) for one in files]
    if live := [one for one in files if not is_archived(one)]:
        raise UserError(say("{file} is not in the archive.", file=live[0]))
    listings, listed = leave_lists(draft, notes), Outline(draft).files
    by_place: dict[tuple[Subject, str], list[str]] = {}
    for note, item, section in listings.values():
        if listed.isdisjoint({note.file, *_twin(draft, note.file)}):
            subject = Subject(note.type, posixpath.dirname(live_name(note.file)))
            by_place.setdefault((subject, section), []).extend(item or [pointer_to(note, note.file)])
    for (subject, section), lines in by_place.items():
        _put_back(draft, lines, subject, section)
    move_notes(draft, {one: live_name(one) for one in files})
    _check_room(draft, before)


def move_above_cut(draft: Draft, file: str) -> None:
    """Move a note's pointer to the top of its type's section, or of the index. Others may fall below the cut."""
    note, before, cap = _live_note(draft, file), draft.index(), draft.place.cap
    if _is_visible(draft, file):
        return
    _untangle(draft, file)
    outline = Outline(draft)
    item = outline.taken({file}).get(file) or [pointer_to(note, file)]
    rest = outline.swapped(outline.parting({file}))
    sections = [(at, kind) for at, _, title in rest.headings() if (kind := type_named(title))]
    places = [(at + 1, item) for at, kind in sections if kind == note.type][:1]
    if sections and note.type != UNTYPED:  # Under another type's heading, it could take that type.
        heading = CHINESE_NAMES[note.type] if draft.is_chinese() else note.type
        places.append((sections[0][0], [f"## {heading}", *item, ""]))
    top = min([top_of(rest), *(at for at, _ in sections)])
    is_list_next = "".join(rest.lines[top : top + 1]).startswith(("- ", "* ", "#", "\n", "\r"))
    for at, lines in [*places, (top, item if is_list_next else [*item, ""])]:
        index = IndexText(rest.data())
        index.insert(at, lines)
        outline.write(index)
        if _is_visible(draft, file):
            if cap.cut_line(before.data()) is None:
                _check_room(draft, before)
            return
    raise UserError(say("The pointer to {file} is too long to fit above the cut. Shorten it first.", file=file))


def move_to_store(source: Draft, target: Draft, *files: str) -> None:
    """Move notes and their pointers to another store, where an archived note arrives as a live one.

    Links between them and the notes that stay behind are not changed.
    """
    notes, place, before = [movable_note(source, file) for file in dict.fromkeys(files)], target.place, target.index()
    if target.store.identity is None and (place.kind not in ("global", "pinned") or not place.usable):
        raise UserError(target.store.problem or say("No index"), place.path)
    listings = leave_lists(source, notes)
    taken = _leave_index(source, listings)
    names = {file: _copy(source, target, listing.note) for file, listing in listings.items()}
    listed, by_subject = Outline(target).files, dict[Subject, list[str]]()
    for file, (note, item, _) in listings.items():
        if (name := names[file]) not in listed:
            listed.add(name)
            lines = _pointing_at(source, [*item, *taken.get(file, ())], file, name) or [pointer_to(note, name)]
            by_subject.setdefault(Subject(note.type, posixpath.dirname(name)), []).extend(lines)
    for subject, lines in by_subject.items():
        file_pointer(target, lines, subject)
    _check_room(target, before)
    for file in listings:
        source.write(file, None)
        del source.notes[file]


def _leave_index(draft: Draft, files: Collection[str]) -> dict[str, list[str]]:
    """Take the pointers of these notes out of the index, and return the lines of each."""
    _untangle(draft, *files)
    outline = Outline(draft)
    taken = outline.taken(files)
    if not outline.files.isdisjoint(files):
        outline.write(outline.swapped(outline.parting(files)), apart_from=files)
    if stuck := [entry.span[0] + 1 for entry in Outline(draft).entries if any(one in files for one in entry.files)]:
        raise UserError(say("The pointer on line {line} cannot be moved. Write it as [name](file).", line=stuck[0]))
    return taken


def _copy(source: Draft, target: Draft, note: Note) -> str:
    """Write a note into another store, and return the path that it got there."""
    name, text = live_name(note.file), decoded(source.read(note.file) or b"")
    data = encoded(rebased(source, text, posixpath.dirname(note.file), posixpath.dirname(name)))
    if name not in target.notes or readable(target, name) != data:
        name = target.free_name(name)
    target.write(name, data)
    target.ages[name] = note.modified
    target.notes[name] = note._replace(file=name)
    return name


def movable_note(draft: Draft, file: str) -> Note:
    """Return the note in this file. Raises UserError if there is none, or if it is one of the archive's lists."""
    if file not in draft.notes or draft.read(file) is None:
        raise UserError(say("{file} is not a markdown file of this store.", file=file))
    if is_archived(file) and file in _lists(draft) and any(map(is_archived, Outline(draft, file).files)):
        raise UserError(say("{file} is a list of archived notes. Choose one of those instead.", file=file))
    return draft.notes[file]


def _live_note(draft: Draft, file: str) -> Note:
    if is_archived(file) and file in draft.notes:
        raise UserError(say("{file} is in the archive. Bring it back first.", file=file))
    return movable_note(draft, file)


def _lists(draft: Draft) -> list[str]:
    """Return the archive's lists: the app's own, and any that an agent made and the index points at."""
    pointed = Outline(draft).files
    return [
        file
        for file, note in draft.notes.items()
        if (is_list(file) or (is_archived(file) and file in pointed and note.type == UNTYPED)) and readable(draft, file)
    ]


def _untangle(draft: Draft, *files: str) -> None:
    """Join each wrapped item whose pointer to one of these notes is not on its first line, so that it moves whole."""
    outline = Outline(draft)
    if swaps := {at: line for file in files for at, line in outline.untangling(file).items()}:
        outline.write(outline.swapped(swaps))


def file_pointer(draft: Draft, item: list[str], subject: Subject) -> None:
    """Add a pointer to the section that fits it, or above all sections if the cap has no room for a new heading."""
    index, cap = draft.index(), draft.place.cap
    before = cap.measure(index.data())
    file_pointers(index, item, subject, draft.is_chinese())
    if cap.excess(cap.measure(index.data()), before):
        index = draft.index()
        file_above_sections(index, item)
    draft.write_index(index)


def _put_back(draft: Draft, item: list[str], subject: Subject, section: str) -> None:
    """Add a pointer to the index under the titles in `section`, or else in the section for its type."""
    if not section or type_named(section):
        file_pointer(draft, item, subject)
        return
    index, outline = draft.index(), Outline(draft)
    groups = Groups(outline)
    own = next((group for group in groups.all if group.title and groups.trail_under(group) == section), None)
    if own is None:
        add_under_heading(index, section, item)
    else:
        filled = [at for at in own.body if outline.lines[at].strip() and groups.above(at)[-1] == own]
        nested = [group.head.start for group in groups.all if group.kind != "table" and group.head.start in own.body]
        end = max((at + 1 for at in filled if not nested or at < nested[0]), default=own.body.start)
        marker = MARKER.match(outline.lines[own.head.start])
        indent = " " * marker.end() if marker else ""
        index.insert_items(end, [indent + line for line in item])
    draft.write_index(index)


def leave_lists(draft: Draft, notes: Iterable[Note]) -> dict[str, Listing]:
    """Take archived notes out of the archive's lists, and delete a list of the app's that is then empty.

    Returns a listing for every note. That of a note which stood in no list has no lines.
    """
    listings = {note.file: Listing(note, [], "") for note in notes}
    archived = set(filter(is_archived, listings))
    for file in _lists(draft) if archived else ():
        outline = Outline(draft, file)
        if not (going := (archived & outline.files) - {file}):
            continue
        groups, taken = Groups(outline), outline.taken(going)
        starts = {one: entry.span.start for entry in reversed(outline.entries) for one in entry.files}
        for one in going:
            (note, item, section), trail = listings[one], groups.trail(starts[one])
            kind = type_named(trail.rpartition(TRAIL_SEPARATOR)[2])
            listings[one] = Listing(
                note._replace(type=kind) if kind and note.type == UNTYPED else note,
                [*item, *(rebased(draft, line, outline.folder, "") for line in taken[one])],
                trail if is_list(file) else section,
            )
        swaps = outline.parting(going)
        rest = outline.swapped(groups.removing(swaps, groups.emptied(swaps)) if is_list(file) else swaps)
        outline.write(rest, apart_from=going)
        if is_list(file) and all(line.startswith("#") or not line.strip() for line in rest.lines):
            index = Outline(draft)
            index.write(index.swapped(index.parting({file})), apart_from={file})
            draft.write(file, None)
            del draft.notes[file]
    return listings


def _twin(draft: Draft, file: str) -> list[str]:
    """Return the live name of an archived note if a copy of it is already there, as after an interrupted move."""
    name = live_name(file)
    return [name] if name in draft.notes and readable(draft, name) == draft.read(file) else []


def _pointing_at(source: Draft, item: list[str], file: str, name: str) -> list[str]:
    """Redirect an item's links to `file` to its new name. Others would lead nowhere there, so they become text."""
    lines = []
    for line in item:
        links = links_in(line)
        led = leads([pointer for _, pointer in links], [*source.notes.values()], source.place)
        for link, pointer in reversed(links):
            is_own = led.get(pointer) == file and not pointer.wiki
            text = redirected(link[0], name) if is_own else label(link[0])
            line = line[: link.start()] + text + line[link.end() :]
        lines.append(line)
    return lines


def _is_visible(draft: Draft, file: str) -> bool:
    cut = draft.place.cap.cut_line(draft.index().data())
    return any(file in entry.files and (cut is None or entry.span[0] + 1 < cut) for entry in Outline(draft).entries)


def _check_room(draft: Draft, before: IndexText) -> None:
    """Raise UserError if the draft's index has grown and is over its cap."""
    cap = draft.place.cap
    if excess := cap.excess(cap.measure(draft.index().data()), cap.measure(before.data())):
        message = say(
            "The index of {store} has no room for that ({excess}). Compact it first.",
            store=draft.place.name,
            excess=excess,
        )
        raise UserError(message, draft.place.index_path)
