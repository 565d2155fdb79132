"""Adds the pointers that the doctor's fixes call for, without taking the index past its cap.

If they all fit, they all go into the index. If not, the index takes the first ones and keeps room for some more saves,
and the others go into a sub-index, `more-notes.md`, which takes one line of the index. If there is no room even for
that line, nothing is added, and the doctor asks for a compaction first.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from datetime import date

from engramory_desktop.store.cap import Size
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import TYPES, UNTYPED
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.note_text import note_text
from engramory_desktop.upkeep.filing import Subject, file_above_sections, file_pointers
from engramory_desktop.upkeep.index_text import IndexText, pointer_line, pointer_to

_SUB_INDEX = "more-notes.md"
_OWN_SUB_INDEX = re.compile(r"more-notes(?:-\d+)?\.md")
_NAME, _NAME_IN_CHINESE = "More notes", "更多笔记"
_HOOK, _HOOK_IN_CHINESE = "notes that did not fit into the index", "索引里放不下的笔记"
_ROOM_FOR_SAVES = (b"- " + b"x" * 150 + b"\n") * 10
_BY_IMPORTANCE = (*TYPES, UNTYPED)


def lines_for(notes: Iterable[Note]) -> dict[str, Subject]:
    """Return a pointer line for each note, with those about the user first, as they matter most."""
    return {
        pointer_to(note): Subject(note.type, posixpath.dirname(note.file))
        for note in sorted(notes, key=lambda note: _BY_IMPORTANCE.index(note.type))
    }


def has_room(store: Store, index: IndexText) -> bool:
    """Whether `add_pointers` can do anything for a note of this store."""
    if _sub_index_of(store):
        return True
    trial = IndexText(index.data())
    file_above_sections(trial, [pointer_line(_NAME, _SUB_INDEX, _HOOK)])
    return not store.place.cap.excess(store.place.cap.measure(trial.data()))


def add_pointers(draft: Draft, index: IndexText, lines: Mapping[str, Subject], before: Size) -> None:
    """Add these lines to `index`. One that was over its cap at the size `before` may get back up to that size."""
    cap, chinese, wanted = draft.place.cap, draft.is_chinese(), [*lines]

    def with_first(count: int) -> IndexText:
        return _filed(index, {line: lines[line] for line in wanted[:count]}, chinese)

    def fits(text: IndexText, more: bytes = b"") -> bool:
        return not cap.excess(cap.measure(text.data() + more), before)

    most = min((limit.most for limit in cap.limits), default=len(wanted))
    if len(wanted) <= most and fits(whole := with_first(len(wanted))):
        index.lines = whole.lines
        return
    if len(wanted) == 1:  # It may be only its new heading that does not fit.
        file_above_sections(bare := IndexText(index.data()), wanted)
        if fits(bare):
            index.lines = bare.lines
            return
    counts = range(1, min(len(wanted), most))
    count = bisect_left(counts, True, key=lambda count: not fits(with_first(count), _ROOM_FOR_SAVES))
    text, file = with_first(count), _sub_index_of(draft.store)
    name, hook = (_NAME_IN_CHINESE, _HOOK_IN_CHINESE) if chinese else (_NAME, _HOOK)
    if file is None:
        file = draft.free_name(_SUB_INDEX)
        file_above_sections(text, [pointer_line(name, file, hook)])
        if not fits(text):
            return
        today = date.today().isoformat()
        fields = {"name": name, "description": hook, "type": "reference", "created": today, "updated": today}
        draft.write(file, note_text(fields, ""))
        draft.notes[file] = Note(file, name, hook, "reference", 0)
    rest = {line: Subject(lines[line].kind, heading=lines[line].heading) for line in wanted[count:]}
    draft.write(file, _filed(IndexText(draft.read(file) or b""), rest, chinese).data())
    index.lines = text.lines


def _filed(index: IndexText, lines: Mapping[str, Subject], chinese: bool) -> IndexText:
    text, groups = IndexText(index.data()), dict[Subject, list[str]]()
    for line, subject in lines.items():
        groups.setdefault(subject, []).append(line)
    for subject, group in groups.items():
        file_pointers(text, group, subject, chinese)
    return text


def _sub_index_of(store: Store) -> str | None:
    """Return the sub-index that an earlier fix made, if the index still leads to it."""
    own = (note for note in store.notes if note.indexed and note.name in (_NAME, _NAME_IN_CHINESE))
    return next((note.file for note in own if _OWN_SUB_INDEX.fullmatch(note.file)), None)
