"""Works out how one whole store goes into another. Nothing is written here: the result is in the two drafts.

Every file keeps its path below the store. If the target has a file of that name with the same text, the two become one.
If its text differs, the arriving file gets a numbered name, and the links to it follow. The two indexes are merged
section by section, and so are the archive's lists.

The target's own pointers never fall below its cap. Arriving lines that do not fit go to a sub-index, which the index
points at, and the user is told.
"""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import count

from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.contents.attachments import is_copy, list_attachments
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.listing import is_archived, list_store
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.upkeep.archive_lists import reachable
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.index_merging import has_content, new_passages, with_passages
from engramory_desktop.upkeep.editing.relinking import decoded, encoded, readable, relinked_for_merge
from engramory_desktop.upkeep.filing import Subject, file_pointers
from engramory_desktop.upkeep.history.modes import folders_of, read_modes
from engramory_desktop.upkeep.index_text import IndexText, pointer_line, pointer_to
from engramory_desktop.upkeep.outline import Outline

_OVERFLOW = "index-merged.md"


def merge_store(source: Draft, target: Draft, made_before: float | None = None) -> dict[str, str]:
    """Put everything of `source` into the draft `target`, and delete it from the draft `source`.

    With `made_before`, the files that were written after that time stay, and so do the pointers to them.
    Returns the attachments, which drafts do not hold, each with the name that it must get in the target.
    """
    index_name = source.place.index_name
    for draft in (source, target):
        if draft.index().is_wide():
            message = say(
                "{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=draft.place.index_path
            )
            raise UserError(message, draft.place.index_path)
    files = [
        file for file in (*source.notes, *list_store(source.place.real).conflicts) if readable(source, file) is not None
    ]
    attachments, fixed = list_attachments(source.place.real, {*files, index_name})
    staying = {file for file in (*files, *attachments) if _is_newer(source, file, made_before)}
    files, attachments = ([file for file in listed if file not in staying] for listed in (files, attachments))
    staying_index = _take_out_pointers(source, staying)
    names = _new_names(source, target, files, attachments)
    _move_notes(source, target, files, {**names, index_name: target.place.index_name})
    modes = read_modes(source.place.real, [*files, index_name, *folders_of(files)])
    for path, mode in modes.items():
        name = target.place.index_name if path == index_name else names.get(path, path)
        if path.endswith("/"):
            target.modes[name] = mode | 0o700
        else:  # Text that joins an existing file must not become readable by more people.
            present = read_modes(target.place.real, [name])
            target.modes[name] = present[name] & (mode | 0o700) if present else mode
    target.most_open = modes.get(index_name, 0o666) & 0o666
    for file in (*files, index_name):
        source.write(file, None)
        source.notes.pop(file, None)
    if staying:
        source.write_index(staying_index)
        remark = say(
            "{count:# file was|# files were} written after another project took the old folder, and {count:stays|stay} "
            "in {path}.",
            count=len(staying),
            path=shorten(source.place.path),
        )
        target.remarks.append(remark)
    if fixed:
        remark = say(
            "{count:# link stays|# links stay} in {path}, such as {file}.",
            count=len(fixed),
            path=shorten(source.place.path),
            file=fixed[0],
        )
        target.remarks.append(remark)
    return {file: names[file] for file in attachments}


def _is_newer(source: Draft, file: str, moment: float | None) -> bool:
    return moment is not None and os.lstat(os.path.join(source.place.real, file)).st_mtime > moment


def _take_out_pointers(source: Draft, staying: set[str]) -> IndexText:
    """Remove the pointers to these notes from the draft's index, and return an index of only those."""
    rest = IndexText(b"")
    if staying:
        outline = Outline(source)
        for file, lines in outline.taken(staying).items():
            file_pointers(rest, lines, Subject(source.notes[file].type), source.is_chinese())
        source.write_index(outline.swapped(outline.parting(staying)))
    return rest


def _new_names(source: Draft, target: Draft, files: list[str], attachments: list[str]) -> dict[str, str]:
    """Choose each file's name in the target: the first of its numbered names that is free, or that holds its text."""
    there = {file.casefold(): file for file in (*target.notes, target.place.index_name)}
    taken = {file.casefold() for file in (*files, *attachments)}

    def choose(file: str, is_same: Callable[[str, str], bool]) -> str:
        stem, ending = posixpath.splitext(file)
        _require_plain_folders(target, file)
        for number in count(1):
            name = file if number == 1 else f"{stem}-{number}{ending}"
            if number > 1 and name.casefold() in taken:
                continue
            name = there.get(name.casefold(), name)
            is_free = name.casefold() not in there and not os.path.lexists(os.path.join(target.place.real, name))
            if is_free or (name != target.place.index_name and is_same(file, name)):
                break
        taken.add(name.casefold())
        if name.casefold() != file.casefold() and is_free:
            remark = say(
                "Both stores had a {file}, and they differ. The one that moved is now {name}.", file=file, name=name
            )
            target.remarks.append(remark)
        return name

    def is_same_note(file: str, name: str) -> bool:
        other = readable(target, name)
        return other is not None and (is_list(file) or _plain(other) == _plain(source.read(file) or b""))

    def is_same_attachment(file: str, name: str) -> bool:
        return is_copy(os.path.join(source.place.real, file), os.path.join(target.place.real, name))

    names = {file: choose(file, is_same_note) for file in files}
    return names | {file: choose(file, is_same_attachment) for file in attachments}


def _require_plain_folders(target: Draft, file: str) -> None:
    """Raise UserError if a file or a link stands in the target where this file needs a folder."""
    if folder := posixpath.dirname(file):
        target.read(f"{folder}/{_OVERFLOW}")


def _move_notes(source: Draft, target: Draft, files: list[str], names: dict[str, str]) -> None:
    index_name = source.place.index_name
    own = {file: decoded(data) for file in (target.place.index_name, *target.notes) if (data := readable(target, file))}
    arriving = {file: decoded(source.read(file) or b"") for file in (*files, index_name)}
    notes = [source.notes[file] for file in files if file in source.notes]
    for note in notes:
        target.notes.setdefault(names[note.file], note._replace(file=names[note.file]))
    # An arriving note may have a name that would draw one of the target's own wikilinks to it.
    for file, text in relinked_for_merge(target, own, {}, target).items():
        if text != own[file]:
            target.write(file, encoded(text))
            target.keep_age(file)
    arriving = relinked_for_merge(source, arriving, names, target)
    for file in files:
        name, data = names[file], encoded(arriving[file])
        if (present := target.read(name)) is None:
            target.write(name, data)
            if file in source.notes:
                target.ages[name] = source.notes[file].modified
        elif is_list(file):
            listed = IndexText(present)
            target.write(name, with_passages(listed, new_passages(IndexText(data), listed)).data())
    index = IndexText(encoded(_with_bare_names_changed(arriving[index_name], names)))
    live = [note for note in notes if not is_archived(note.file)]
    indexed = [note for note in live if note.indexed or not source.store.has_index]
    _add_missing_pointers(target, index, [note._replace(file=names[note.file]) for note in indexed])
    _merge_index(source, target, index)


def _with_bare_names_changed(text: str, names: dict[str, str]) -> str:
    """Follow the renames in lines such as `Login flow: auth.md`, which name a note without a link."""
    for file, name in names.items():
        if name != file:
            text = re.sub(
                rf"(?<![A-Za-z0-9_./~\[-]){re.escape(file)}(?![A-Za-z0-9\]])", name.replace("\\", r"\\"), text
            )
    return text


def _add_missing_pointers(target: Draft, index: IndexText, notes: list[Note]) -> None:
    """Add to the arriving index a pointer for each of these notes to which neither index would lead."""
    everything, reached = [*target.notes.values()], {note.file for note in target.store.notes if note.indexed}
    for text in (index, target.index()):
        reached |= reachable(text, lambda file: readable(target, file), everything, target.place)
    for note in notes:
        if note.file not in reached:
            file_pointers(index, [pointer_to(note)], Subject(note.type), target.is_chinese())


def _merge_index(source: Draft, target: Draft, arriving: IndexText) -> None:
    cap, own = target.place.cap, target.index()
    can_stay_whole = source.store.gauge.state == "over" or cap.cut_line(arriving.data()) is None
    if can_stay_whole and not has_content(own) and (has_content(arriving) or not own.lines):
        own = arriving
    passages = new_passages(arriving, own)
    merged = with_passages(own, passages)
    if passages and cap.cut_line(merged.data()) is not None:
        name, chinese = target.free_name(_OVERFLOW), target.is_chinese()
        title = "更多笔记" if chinese else "More notes"
        hook = f"来自 {source.place.name}" if chinese else f"merged from {source.place.name}"

        def keeping(number: int) -> IndexText:
            text = with_passages(own, passages[:number])
            text.insert_items(len(text.lines), [pointer_line(title, name, hook)])
            return text

        too_many = bisect_left(range(len(passages)), True, key=lambda n: cap.cut_line(keeping(n).data()) is not None)
        kept = max(too_many - 1, 0)
        merged = keeping(kept)
        target.write(name, with_passages(IndexText(encoded(f"# {title}{own.ending}")), passages[kept:]).data())
        target.notes[name] = Note(name, title, hook, UNTYPED, 0)
        remark = say(
            "The index had no room for everything, so the rest is listed in {file}, to which it points.", file=name
        )
        target.remarks.append(remark)
    if cap.cut_line(merged.data()) is not None:
        target.remarks.append(say("The index is over its cap, so agents do not load all of it. Compact it."))
    target.write_index(merged)


def _plain(data: bytes) -> bytes:
    """Return a text without what differs between editors: the byte order mark, line endings and final blank lines."""
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()
