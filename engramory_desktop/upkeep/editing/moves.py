"""Moves one note at the user's wish. Its pointer goes along, with its text, its anchor and its title.

If a function here raises UserError, the draft may be half changed and must be dropped.
"""

import posixpath

from engramory_desktop.messages import UserError, say
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import CHINESE_NAMES, UNTYPED, type_named
from engramory_desktop.upkeep.archive_lists import leads
from engramory_desktop.upkeep.compaction.archiving import add_under_heading, is_list, live_name, retire
from engramory_desktop.upkeep.compaction.groups import TRAIL_SEPARATOR, Groups
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import decoded, encoded, move_notes, readable, rebased, redirected
from engramory_desktop.upkeep.filing import Subject, file_above_sections, file_pointers
from engramory_desktop.upkeep.index_text import IndexText, links_in, pointer_to
from engramory_desktop.upkeep.outline import MARKER, Outline, label, top_of


def archive_note(draft: Draft, file: str) -> None:
    """Move a note to the archive, and its pointer to the list there."""
    note, before, cap = _live_note(draft, file), draft.index(), draft.place.cap
    _untangle(draft, file)
    retire(draft, [note])
    if cap.cut_line(before.data()) is None:  # The first note to go adds the list's pointer, which may be longer.
        _check_room(draft, before)


def bring_back(draft: Draft, file: str, *more: str) -> None:
    """Move notes out of the archive, and their pointers back under the headings that they had."""
    before = draft.index()
    for one in (file, *more):
        _index_again(draft, one)
    move_notes(draft, {one: live_name(one) for one in (file, *more)})
    _check_room(draft, before)


def _index_again(draft: Draft, file: str) -> None:
    """Move an archived note's pointer from the archive's lists into the index."""
    note = movable_note(draft, file)
    if not is_archived(file):
        raise UserError(say("{file} is not in the archive.", file=file))
    note, item, section = leave_lists(draft, note)
    outline = Outline(draft)
    if outline.files.isdisjoint({file, *_twin(draft, file)}):
        subject = Subject(note.type, posixpath.dirname(live_name(file)))
        _put_back(draft, item or [pointer_to(note, file)], subject, section)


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


def move_to_store(source: Draft, target: Draft, file: str) -> None:
    """Move a note and its pointer to another store, where an archived note arrives as a live one.

    Links between it and the notes that stay behind are not changed.
    """
    note, place, before = movable_note(source, file), target.place, target.index()
    if target.store.identity is None and (place.kind not in ("global", "pinned") or not place.usable):
        raise UserError(target.store.problem or say("No index"), place.path)
    note, item, _ = leave_lists(source, note) if is_archived(file) else (note, [], "")
    _untangle(source, file)
    outline = Outline(source)
    item += outline.taken({file}).get(file, ())
    if file in outline.files:
        outline.write(outline.swapped(outline.parting({file})), apart_from={file})
    if stuck := [entry.span[0] + 1 for entry in Outline(source).entries if file in entry.files]:
        raise UserError(say("The pointer on line {line} cannot be moved. Write it as [name](file).", line=stuck[0]))
    name, text = live_name(file), decoded(source.read(file) or b"")
    data = encoded(rebased(source, text, posixpath.dirname(file), posixpath.dirname(name)))
    if name not in target.notes or readable(target, name) != data:
        name = target.free_name(name)
    target.write(name, data)
    target.ages[name] = note.modified
    target.notes[name] = note._replace(file=name)
    if name not in Outline(target).files:
        lines = _pointing_at(source, item, file, name) or [pointer_to(note, name)]
        file_pointer(target, lines, Subject(note.type, posixpath.dirname(name)))
    _check_room(target, before)
    source.write(file, None)
    del source.notes[file]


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


def _untangle(draft: Draft, file: str) -> None:
    """Join a wrapped item whose pointer to this note is not on its first line, so that it moves as a whole."""
    outline = Outline(draft)
    if swaps := outline.untangling(file):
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


def leave_lists(draft: Draft, note: Note) -> tuple[Note, list[str], str]:
    """Take a note's pointer out of the archive's lists, and delete a list of the app's that is then empty.

    Returns the note with the type that a list gave it, its lines as the index would spell them, and their heading.
    """
    item: list[str] = []
    section = ""
    for file in _lists(draft):
        outline = Outline(draft, file)
        if file == note.file or note.file not in outline.files:
            continue
        groups = Groups(outline)
        trail = groups.trail(next(entry.span.start for entry in outline.entries if note.file in entry.files))
        section = trail if is_list(file) else section
        kind = type_named(trail.rpartition(TRAIL_SEPARATOR)[2])
        note = note._replace(type=kind) if kind and note.type == UNTYPED else note
        item += (rebased(draft, line, outline.folder, "") for line in outline.taken({note.file})[note.file])
        swaps = outline.parting({note.file})
        rest = outline.swapped(groups.removing(swaps, groups.emptied(swaps)) if is_list(file) else swaps)
        outline.write(rest, apart_from={note.file})
        if is_list(file) and all(line.startswith("#") or not line.strip() for line in rest.lines):
            index = Outline(draft)
            index.write(index.swapped(index.parting({file})), apart_from={file})
            draft.write(file, None)
            del draft.notes[file]
    return note, item, section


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
