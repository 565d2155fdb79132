"""Retiring notes. Each goes below `archive/`, and its pointer into a list there that the index points at.

archive/index.md            the list of retired notes, by type
archive/<its path>          a retired note
archive/2026-03.md          the list of a month's moments
archive/2026-03/<its path>  one of them
archive/dead-pointers.md    lines whose notes were gone; nothing points at it
"""

import posixpath
import re
from collections.abc import Sequence
from datetime import date

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.dates import field_date
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.listing import ARCHIVE, FOLDER_DEPTH, TEMPLATES, is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import CHINESE_NAMES, TYPES, UNTYPED
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import encoded, move_notes, readable, rebased
from engramory_desktop.upkeep.index_text import IndexText, pointer_line
from engramory_desktop.upkeep.outline import Outline, append, append_readably

_PERSONAL, _EXEMPT = ("user", "feedback"), ("self", "upcoming")
_MONTH = re.compile(r"\d{4}-\d\d")
_LIST = re.compile(rf"{ARCHIVE}/(?:index|dead-pointers|\d{{4}}-\d\d)\.md", re.IGNORECASE)


def is_list(file: str) -> bool:
    return bool(_LIST.fullmatch(file))


def live_name(file: str) -> str:
    """Where an archived note stood before."""
    *folders, name = file.split("/")
    while (
        is_archived(file) and folders and (folders[0].lower() in (ARCHIVE, TEMPLATES) or _MONTH.fullmatch(folders[0]))
    ):
        del folders[0]
    return "/".join([*folders, name])


def fold_moments(draft: Draft) -> int:
    """Whole months, oldest first, until the index is below its warning level. Returns how many notes went."""
    months: dict[str, list[Note]] = {}
    for note in _movable(draft):
        if note.type == "moment":
            months.setdefault(_month(note), []).append(note)
    return _retire_fewest(draft, [months[month] for month in sorted(months)], SizeGoal(draft.place.cap))


def archive_coldest(draft: Draft, *, personal: bool) -> int:
    """Until the index is within its cap. Returns how many notes went."""
    goal = SizeGoal(draft.place.cap, below_warning=False)
    if not goal.missed(draft.index()):
        return 0
    kinds = _PERSONAL if personal else {*TYPES, UNTYPED} - {*_PERSONAL, *_EXEMPT}
    # Of two that are as cold, the one further down is less likely to have been seen.
    notes = [note for note in reversed(_movable(draft)) if note.type in kinds]
    notes.sort(key=lambda note: (_last_touched(draft, note), note.modified))
    return _retire_fewest(draft, [[note] for note in notes], goal)


def retire(draft: Draft, notes: Sequence[Note]) -> None:
    outline, chinese, folder = Outline(draft), draft.is_chinese(), _folder(draft)
    going = {note.file for note in notes}
    taken, lists = outline.taken(going), dict[str, dict[str, list[list[str]]]]()
    for note in notes:
        item = taken.get(note.file) or [pointer_line(note.name, note.file, note.description)]
        lists.setdefault(_list_of(note), {}).setdefault(note.type, []).append(item)
    index = outline.swapped(outline.parting(going))
    for kind, lines in _list_pointers(outline, notes, folder, chinese).items():
        append_readably(index, lines, kind, chinese)
    for name, items in lists.items():
        _extend(draft, f"{folder}/{name}.md", _title(name, chinese), items, chinese, outline.ending)
    outline.write(index, apart_from=going)
    move_notes(draft, {note.file: _archived_name(note, folder) for note in notes})
    for name in lists:  # An interrupted compaction may have listed the same notes already.
        listed = Outline(draft, f"{folder}/{name}.md")
        if repeated := listed.repeated():
            listed.write(listed.swapped({at: "" for entry in repeated for at in entry.span}))


def archive_dead_lines(draft: Draft, items: list[list[str]]) -> None:
    chinese = draft.is_chinese()
    title = "笔记已不存在的索引行" if chinese else "Index lines whose notes were gone"
    _extend(draft, f"{_folder(draft)}/dead-pointers.md", title, {UNTYPED: items}, chinese, draft.index().ending)


def _movable(draft: Draft) -> list[Note]:
    """The live notes whose pointers can leave the index, in its order."""
    entries = Outline(draft).entries
    stuck = {file for entry in entries if not entry.links for file in entry.files}
    files = dict.fromkeys(file for entry in entries for file in entry.files if file and file not in stuck)
    return [draft.notes[file] for file in files if not is_archived(file) and readable(draft, file) is not None]


def _retire_fewest(draft: Draft, groups: list[list[Note]], goal: SizeGoal) -> int:
    outline, chinese, folder = Outline(draft), draft.is_chinese(), _folder(draft)

    def first(count: int) -> list[Note]:
        return [note for group in groups[:count] for note in group]

    def index_after(count: int) -> IndexText:
        index = outline.swapped(outline.parting({note.file for note in first(count)}))
        for kind, lines in _list_pointers(outline, first(count), folder, chinese).items():
            append(index, lines, kind, chinese)
        return index

    if notes := first(goal.fewest(len(groups), index_after)):
        retire(draft, notes)
    return len(notes)


def _list_pointers(outline: Outline, notes: Sequence[Note], folder: str, chinese: bool) -> dict[str, list[str]]:
    """Those that the index lacks, by the type under which they belong."""
    found: dict[str, list[str]] = {}
    for name in sorted({_list_of(note) for note in notes}):
        if (file := f"{folder}/{name}.md") not in outline.files:
            kind = UNTYPED if name == "index" else "moment"
            found.setdefault(kind, []).append(pointer_line(_title(name, chinese), file))
    return found


def _extend(draft: Draft, file: str, title: str, items: dict[str, list[list[str]]], chinese: bool, ending: str) -> None:
    text = IndexText(draft.read(file) or encoded(f"# {title}{ending}"))
    there = {line.strip() for line in text.lines}
    for kind, found in items.items():
        moved = ([rebased(draft, line, "", posixpath.dirname(file)) for line in item] for item in found)
        lines = [line for item in moved if not there.issuperset(map(str.strip, item)) for line in item]
        headings = {heading for *_, heading in text.headings()}
        # The heading gives a note back its type, if that came from the heading in the index.
        heading = _heading(kind, chinese)
        if lines and kind != UNTYPED and headings.isdisjoint({_heading(kind, False), _heading(kind, True)}):
            append_readably(text, ["", f"## {heading}", *lines], UNTYPED, chinese)
        elif lines and kind == UNTYPED and len(headings) > 1:
            text.insert(text.headings()[0][0] + 1, lines)
        else:
            append_readably(text, lines, kind, chinese)
    draft.write(file, text.data())
    draft.notes.setdefault(file, Note(file, posixpath.basename(file)[:-3], "", UNTYPED, 0))


def _heading(kind: str, chinese: bool) -> str:
    return CHINESE_NAMES.get(kind, kind) if chinese else kind


def _folder(draft: Draft) -> str:
    """As the store spells it."""
    return next((file.partition("/")[0] for file in draft.notes if is_archived(file)), ARCHIVE)


def _list_of(note: Note) -> str:
    return _month(note) if note.type == "moment" else "index"


def _title(name: str, chinese: bool) -> str:
    if name == "index":
        return "已归档的笔记" if chinese else "Archived notes"
    return f"{name} 的经历" if chinese else f"Moments of {name}"


def _archived_name(note: Note, folder: str) -> str:
    """No deeper than a scan looks, and never the name of a list."""
    *folders, name = note.file.split("/")
    folders = [folder, *([_month(note)] if note.type == "moment" else []), *folders]
    file = "/".join([*folders[:FOLDER_DEPTH], name])
    return f"{file[:-3]}-note.md" if is_list(file) else file


def _month(note: Note) -> str:
    return (note.day or date.fromtimestamp(note.modified)).isoformat()[:7]


def _last_touched(draft: Draft, note: Note) -> date:
    """What the note says comes first, as copying a store and shortening its index both renew a file's time."""
    fields = read_fields(as_text(draft.read(note.file) or b"")).values
    return field_date(fields.get("updated", "")) or date.fromtimestamp(note.modified)
