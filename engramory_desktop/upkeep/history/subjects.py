"""Finds the note that a change is about, so that history can call the change by that note's name."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.db.history import Change, Version
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.store.fields import read_fields
from engramory_desktop.upkeep.index_text import links_in

_MOST_LINES = 200  # A larger edit of the index is not about one note.


class Subject(NamedTuple):
    """What a change is about."""

    version: Version  # The file to show first.
    name: str  # The note's name. It is empty for an edit of the index that concerns no single note.
    notes: int  # How many notes changed. It is 0 if only the index or the archive's lists did.
    was_moved: bool = False


def subject_of(change: Change, index_name: str, edit_of: Callable[[Version], FileEdit]) -> Subject:
    """Pick a deleted note if there is any, then an added one, then a changed one, and only then the index."""
    notes = [version for version in change.versions if version.file != index_name and not is_list(version.file)]
    if not notes:
        index = next((version for version in change.versions if version.file == index_name), change.versions[0])
        return Subject(index, _only_note_in(edit_of(index)), 0)
    deleted = [version for version in notes if version.kind == "deleted"]
    added = [version for version in notes if version.kind == "added"]
    arrivals = {key for version in added for key in (version.after, posixpath.basename(version.file))}
    moved = [version for version in deleted if {version.before, posixpath.basename(version.file)} & arrivals]
    lost = list(set(deleted) - set(moved))
    main = min(lost) if lost else (added or notes)[0]
    edit = edit_of(main)
    name = read_fields(as_text(edit.after or edit.before or b"")).values.get("name") or _stem(main.file)
    return Subject(main, name, len(notes) - len(moved), was_moved=not lost and 0 < len(added) <= len(moved))


def _only_note_in(edit: FileEdit) -> str:
    """Return the note that the changed lines of an index point to, if all of them point to the same one."""
    before, after = (set(as_text(data or b"").splitlines()) for data in (edit.before, edit.after))
    lines = [line for line in before ^ after if line.strip() and not line.startswith("#")]
    if len(lines) > _MOST_LINES:
        return ""
    targets = {next((pointer.target for _, pointer in links_in(line)), "") for line in lines}
    return _stem(targets.pop()) if len(targets) == 1 else ""


def _stem(file: str) -> str:
    name = posixpath.basename(file)
    return name[:-3] if name.lower().endswith(".md") else name
