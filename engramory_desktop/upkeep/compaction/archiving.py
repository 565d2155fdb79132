"""Moves notes to the archive. Each note goes below `archive/`, and its pointer goes into a list there.

The index keeps one pointer to each list, so an agent can still find every archived note. In a list, a pointer stands
under the headings that it had in the index, or else under its note's type.

archive/index.md            the list of archived notes
archive/<its path>          an archived note
archive/2026-03.md          the list of a month's moments
archive/2026-03/<its path>  one of them
archive/dead-pointers.md    pointers and headings that led to nothing; the index does not point here
archive/retired/<its path>  a note that the user put away, listed in archive/retired/index.md; nor does it point here
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from datetime import date

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.retired import RETIRED, is_list, is_retired
from engramory_desktop.store.contents.sub_indexes import lines_with_bare_names
from engramory_desktop.store.dates import field_date
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.listing import ARCHIVE, FOLDER_DEPTH, TEMPLATES, is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import CHINESE_NAMES, TYPES, UNTYPED, type_named
from engramory_desktop.store.resolving import mentioned
from engramory_desktop.upkeep.compaction.groups import TRAIL_SEPARATOR, Group, Groups
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import encoded, move_notes, readable, rebased
from engramory_desktop.upkeep.index_text import IndexText, pointer_line, pointer_to
from engramory_desktop.upkeep.outline import Outline, append_readably, top_of

_PERSONAL, _EXEMPT = ("user", "feedback"), ("self", "upcoming")
_MONTH = re.compile(r"\d{4}-\d\d")


def live_name(file: str) -> str:
    """Return the path that an archived note had before it was archived."""
    *folders, name = file.split("/")
    if is_retired(file):
        return "/".join([*folders[2:], name])
    while (
        is_archived(file) and folders and (folders[0].lower() in (ARCHIVE, TEMPLATES) or _MONTH.fullmatch(folders[0]))
    ):
        del folders[0]
    return "/".join([*folders, name])


def fold_moments(draft: Draft, goal: SizeGoal) -> int:
    """Archive moments by whole months, oldest first, until the goal is reached. Return how many notes went."""
    months: dict[str, list[Note]] = {}
    for note in _movable(draft, {"moment"}):
        months.setdefault(_month(note), []).append(note)
    return _retire_fewest(draft, [months[month] for month in sorted(months)], goal)


def archive_coldest(draft: Draft, goal: SizeGoal, *, personal: bool) -> int:
    """Archive the notes that were changed or used longest ago, until the goal is reached. Return how many went."""
    kinds = {*_PERSONAL} if personal else {*TYPES, UNTYPED} - {*_PERSONAL, *_EXEMPT}
    # Of two notes that are equally cold, the one further down is less likely to have been seen.
    notes = _movable(draft, kinds)[::-1]
    used = draft.last_used()

    def warmth(note: Note) -> tuple[date, float]:
        moment = used.get(note.file, 0)
        day = _last_touched(draft, note)
        return max(day, date.fromtimestamp(moment)) if moment else day, max(note.modified, moment)

    notes.sort(key=warmth)
    return _retire_fewest(draft, [[note] for note in notes], goal)


def retire(draft: Draft, notes: Sequence[Note], *, drop_emptied: bool = False) -> None:
    """Move these notes to the archive. With `drop_emptied`, a heading with nothing left under it leaves the index."""
    outline, chinese, folder = Outline(draft), draft.is_chinese(), _folder(draft)
    going, groups = {note.file for note in notes}, Groups(outline)
    taken, lists = outline.taken(going), dict[str, dict[str, list[list[str]]]]()
    first_lines = {file: entry.span.start for entry in reversed(outline.entries) for file in entry.files}
    first_lines |= {entry.owner: entry.span.start for entry in reversed(outline.entries)}
    for note in sorted(notes, key=lambda note: first_lines.get(note.file, 0)):
        item = taken.get(note.file) or [pointer_to(note)]
        section = groups.trail(first_lines.get(note.file, -1))
        if note.type != UNTYPED and (not section or type_named(section)):
            section = _heading(note.type, chinese)
        lists.setdefault(_list_of(note), {}).setdefault(section, []).append(item)
    emptied = _emptied(outline, groups, notes) if drop_emptied else []
    index = _index_without(draft, outline, groups, notes, emptied)
    for name, items in lists.items():
        _extend(draft, f"{folder}/{name}.md", _title(name, chinese), items)
    listed_titles = {title for items in lists.values() for section in items for title in section.split(TRAIL_SEPARATOR)}
    archive_lost_titles(draft, [group for group in emptied if group.title not in listed_titles])
    outline.write(index, apart_from=going)
    move_notes(draft, {note.file: _archived_name(note, folder) for note in notes})
    for name in lists:  # An interrupted compaction may have listed the same notes already.
        listed = Outline(draft, f"{folder}/{name}.md")
        if repeated := listed.repeated():
            listed.write(listed.swapped({at: "" for entry in repeated for at in entry.span}))


def list_as_retired(draft: Draft, notes: Iterable[tuple[Note, list[str], str]]) -> None:
    """Add notes to the list of retired ones. Each comes with its index lines, and the heading that those had."""
    chinese, sections = draft.is_chinese(), dict[str, list[list[str]]]()
    for note, item, section in notes:
        if note.type != UNTYPED and (not section or type_named(section)):
            section = _heading(note.type, chinese)
        sections.setdefault(section, []).append(item)
    title = "已停用的笔记，请勿使用" if chinese else "Retired notes, not to be used"
    _extend(draft, f"{_folder(draft)}/{RETIRED}/index.md", title, sections)


def retired_name(draft: Draft, note: Note) -> str:
    """Return a note's path among the retired ones. It is no deeper than a scan looks, and never the name of a list."""
    *folders, name = live_name(note.file).split("/")
    file = "/".join([*[_folder(draft), RETIRED, *folders][:FOLDER_DEPTH], name])
    return f"{file[:-3]}-note.md" if is_list(file) else file


def archive_dead_lines(draft: Draft, items: list[list[str]]) -> None:
    """Keep the text of list items that are about to leave the index because they lead to no note."""
    title = "笔记已不存在的索引行" if draft.is_chinese() else "Index lines whose notes were gone"
    _extend(draft, f"{_folder(draft)}/dead-pointers.md", title, {"": items})


def archive_lost_titles(draft: Draft, groups: Iterable[Group]) -> None:
    """Keep the titles of empty groups that are about to leave the index. The name of a type is not worth keeping."""
    if items := [[f"- {group.title}"] for group in groups if group.title and not type_named(group.title)]:
        archive_dead_lines(draft, items)


def _movable(draft: Draft, kinds: set[str]) -> list[Note]:
    """Return the live notes of these types whose pointers can leave the index, in the order of the index."""
    outline = Outline(draft)
    groups = Groups(outline)
    # A pointer that is a heading cannot go, since the text under it would fall under the heading before.
    heads = {at for group in groups.all if groups.has_text(group) for at in group.head} | outline.tangled
    stuck = {file for entry in outline.entries if not entry.links or entry.span.start in heads for file in entry.files}
    files = dict.fromkeys(file for entry in outline.entries for file in entry.files if file and file not in stuck)
    notes = [draft.notes[file] for file in files if not is_archived(file) and draft.notes[file].type in kinds]
    # A sub-index stays too, because it is the only way to notes that are not being archived.
    indirect = {file for file, note in draft.notes.items() if note.indexed and not is_archived(file)} - outline.files
    return [
        note
        for note in notes
        if (data := readable(draft, note.file)) is not None
        if not indirect or indirect.isdisjoint(_named_by(draft, note.file, data))
    ]


def _named_by(draft: Draft, file: str, data: bytes) -> set[str]:
    """Return the notes that this one links to, or lists by their bare file names."""
    naming = lines_with_bare_names(file, as_text(data))
    named = {pointer.target for pointer in mentioned(naming, [*draft.notes.values()], draft.place)}
    return named | Outline(draft, file).files if b"]" in data else named


def _retire_fewest(draft: Draft, batches: list[list[Note]], goal: SizeGoal) -> int:
    """Archive as few of these batches as reach the goal, and return how many notes went."""
    if not batches:
        return 0
    outline = Outline(draft)
    groups = Groups(outline)

    def first(count: int) -> list[Note]:
        return [note for batch in batches[:count] for note in batch]

    def index_after(count: int) -> IndexText:
        return _index_without(draft, outline, groups, first(count), _emptied(outline, groups, first(count)))

    if notes := first(goal.fewest(len(batches), index_after)):
        retire(draft, notes, drop_emptied=True)
    return len(notes)


def _emptied(outline: Outline, groups: Groups, notes: Sequence[Note]) -> list[Group]:
    """Return the groups that these notes leave empty. The section for moments stays, for its months' pointers."""
    others = (group for group in groups.all if groups.has_text(group) and type_named(group.title) != "moment")
    return groups.emptied(outline.parting({note.file for note in notes}), among=others)


def _index_without(
    draft: Draft, outline: Outline, groups: Groups, notes: Sequence[Note], emptied: list[Group]
) -> IndexText:
    """Return the index without these notes and groups, and with a pointer to each list that the notes go into."""
    chinese, folder = draft.is_chinese(), _folder(draft)
    index = outline.swapped(groups.removing(outline.parting({note.file for note in notes}), emptied))
    names = [name for name in sorted({_list_of(note) for note in notes}) if f"{folder}/{name}.md" not in outline.files]
    months = [pointer_line(_title(name, chinese), f"{folder}/{name}.md") for name in names if name != "index"]
    if months and any(type_named(title) for *_, title in index.headings()):
        append_readably(index, months, "moment", chinese)
    elif months:
        add_outside_sections(index, months)
    if "index" in names:
        hook = "较早的笔记都列在这里" if chinese else "older notes are listed here"
        add_outside_sections(index, [pointer_line(_title("index", chinese), f"{folder}/index.md", hook)])
    return index


def add_outside_sections(text: IndexText, lines: Sequence[str]) -> None:
    """Add list items where no heading gives them a meaning: above the first section, or at the end if there is none."""
    headings = text.headings()
    if headings and headings[0][1] == 1 and not type_named(headings[0][2]):
        del headings[0]  # The title of the file.
    if not headings:
        append_readably(text, lines, UNTYPED, False)
        return
    at = max(headings[0][0], top_of(text))
    while at and not text.lines[at - 1].strip():
        at -= 1
    text.insert_items(at, lines)


def add_under_heading(text: IndexText, title: str, lines: Sequence[str]) -> None:
    """Add list items at the end of the section with this title, which is made if the file has none."""
    headings, kind = text.headings(), type_named(title)
    own = next((at for at, _, other in headings if other == title or (kind and type_named(other) == kind)), None)
    if own is None:
        append_readably(text, ["", f"## {title}", *lines], UNTYPED, False)
        return
    end = next((at for at, _, _ in headings if at > own), len(text.lines))
    while not text.lines[end - 1].strip():
        end -= 1
    text.insert_items(end, lines)


def _extend(draft: Draft, file: str, title: str, sections: dict[str, list[list[str]]]) -> None:
    """Add items to a list in the archive, each under its section's title. Items that the list has are skipped."""
    text = IndexText(draft.read(file) or encoded(f"# {title}{draft.index().ending}"))
    there, folder = {line.strip() for line in text.lines}, posixpath.dirname(file)
    known = {type_named(heading) or heading for *_, heading in text.headings()}
    new_sections = list[str]()  # They are added in one go, since each addition parses the whole list.
    for section, items in sections.items():
        moved = [rebased(draft, "\n".join(item), "", folder).split("\n") for item in items]
        lines = [line for item in moved if not there.issuperset(map(str.strip, item)) for line in item]
        if section and (type_named(section) or section) not in known:
            new_sections += ["", f"## {section}", *lines]
        elif lines and section:
            add_under_heading(text, section, lines)
        elif lines:
            add_outside_sections(text, lines)
    append_readably(text, new_sections, UNTYPED, False)
    draft.write(file, text.data())
    draft.notes.setdefault(file, Note(file, posixpath.basename(file)[:-3], "", UNTYPED, 0))


def _heading(kind: str, chinese: bool) -> str:
    return CHINESE_NAMES.get(kind, kind) if chinese else kind


def _folder(draft: Draft) -> str:
    """Return the name of the archive folder, in the letter case that this store uses."""
    return next((file.partition("/")[0] for file in draft.notes if is_archived(file)), ARCHIVE)


def _list_of(note: Note) -> str:
    return _month(note) if note.type == "moment" else "index"


def _title(name: str, chinese: bool) -> str:
    if name == "index":
        return "已归档的笔记" if chinese else "Archived notes"
    return f"{name} 的经历" if chinese else f"Moments of {name}"


def _archived_name(note: Note, folder: str) -> str:
    """Return a note's path in the archive. It is no deeper than a scan looks, and never the name of a list."""
    *folders, name = note.file.split("/")
    folders = [folder, *([_month(note)] if note.type == "moment" else []), *folders]
    file = "/".join([*folders[:FOLDER_DEPTH], name])
    return f"{file[:-3]}-note.md" if is_list(file) else file


def _month(note: Note) -> str:
    return (note.day or date.fromtimestamp(note.modified)).isoformat()[:7]


def _last_touched(draft: Draft, note: Note) -> date:
    """Return the day of a note's last change. Its `updated` field comes first, as copying renews a file's time."""
    fields = read_fields(as_text(draft.read(note.file) or b"")).values
    return field_date(fields.get("updated", "")) or date.fromtimestamp(note.modified)
