"""Takes back one change, or a loss, while keeping everything that was written since.

Both are three-way merges. The base is the file as the change left it. One side is the file as it is now, and the other
is the file as it was before the change.

The two differ in what happens to the lines that the change itself added. Taking back a change removes them, since that
is what the user asked for. Undoing a loss keeps them unless they are garbage: an agent that overwrites a file was
usually trying to save a fact, and that fact is in no other place.

Whenever two texts were both kept, or something could not be taken back, the draft gets a remark for the user.
"""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise

from engramory_desktop.files.markdown_file import MarkdownFile
from engramory_desktop.files.matching import differences
from engramory_desktop.files.merging import Merged, merge
from engramory_desktop.messages import say
from engramory_desktop.store.edits import FILE_LIMIT, FileEdit
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.entry_merging import with_newer_entries, without_change
from engramory_desktop.upkeep.history.new_text import LIST_ITEM, pointed_at, with_new_text, without_known_pointers
from engramory_desktop.upkeep.history.surviving_text import surviving_share
from engramory_desktop.upkeep.losses.garbage import is_text, readable, without_placeholders
from engramory_desktop.upkeep.losses.loss import Damage

_STILL_THERE = 0.5  # A write that leaves less than this share of a text has replaced it, and not edited it.
_MOST_VERSIONS = 20  # Of the writes that make up a loss, only this many of the latest are searched for new lines.


def undo(damage: Damage, draft: Draft) -> None:
    """Make the draft hold what was lost, together with what was written in its place and since."""
    for file in _index_last(list(damage.files), draft):
        run = damage.files[file]
        if (lost := run[0].before) is not None:
            _bring_back(file, lost, [write.after or b"" for write in run[-_MOST_VERSIONS:]], draft)
    for file, namesake in damage.namesakes:
        if _is_needless_stub(namesake, file, draft):
            draft.write(namesake, None)


def revert(edits: Sequence[FileEdit], draft: Draft) -> None:
    """Make the draft take back one change. A file that was written again since keeps what it gained."""
    by_file, staying = {edit.file: edit for edit in edits}, set[str]()
    for file in _index_last(list(by_file), draft):
        before, after, now = by_file[file].before, by_file[file].after, draft.read(file)
        if now == before:
            continue
        if before is None and now == after:
            draft.write(file, None)
            draft.notes.pop(file, None)
        elif before is None:
            staying.add(file)
            draft.remarks.append(say("{file} was edited after this change made it, so it was kept.", file=file))
        elif after is None:
            _bring_back(file, before, [b""], draft)
        elif now is None:
            draft.restore(file, before)
            draft.remarks.append(say("{file} had been deleted since, and is back too.", file=file))
        else:
            _take_back(file, before, after, staying, draft)


def keep_newer_text(file: str, earlier: bytes, draft: Draft) -> None:
    """Save a file's text under another name before the `earlier` one replaces it, if it has anything of its own."""
    now = draft.read(file) or b""
    if set(without_placeholders(readable(now), ()).body) - {"", *readable(earlier).body}:
        if draft.place.only_undo:  # The app makes no file of its own there.
            draft.remarks.append(say("{file} had been made again. That text is now in history.", file=file))
            return
        other = draft.free_name(file)
        draft.write(other, now)
        draft.remarks.append(say("{file} had a newer text, which is now in {other}.", file=file, other=other))


def _is_needless_stub(stub: str, file: str, draft: Draft) -> bool:
    """Tell whether a file only stands in for a note that is back, as `archived` does, and is not in the index."""
    data = draft.read(stub)
    if data is None or stub.encode(errors="replace") in (draft.read(draft.place.index_name) or b""):
        return False
    text, note = readable(data), readable(draft.read(file) or b"")
    has_own_fields = any(note.fields.get(key) != field for key, field in text.fields.items())
    return not has_own_fields and not any(line.strip() for line in without_placeholders(text, ()).body)


def _index_last(files: list[str], draft: Draft) -> list[str]:
    """Put the index after the notes, because which of its pointers count depends on the notes that there are."""
    index = draft.place.index_name
    notes = [file for file in files if file != index]
    return [*notes, index] if index in files else notes


def _take_back(file: str, before: bytes, after: bytes, staying: set[str], draft: Draft) -> None:
    """Reverse a change to one file, merging with whatever was written there since."""
    now = draft.read(file) or b""
    if staying and file == draft.place.index_name and is_text(after):
        # The pointer to a note that stays must stay too, so it is made to look like a line that was added later.
        base = MarkdownFile.parse(after)
        going = {base.body[at] for at, files in pointed_at(base, draft).items() if staying.intersection(files)}
        after = _without(base, going - set(MarkdownFile.parse(before).body)).data()
    if now == after:
        draft.restore(file, before)
    elif (separator := _separator(draft)) and is_text(before) and is_text(after) and is_text(now):
        draft.restore(file, before, without_change(before, after, now, separator))
    elif is_text(before) and is_text(after) and is_text(now):
        _write(file, before, _merge_with_moved_items(before, after, now), draft)
    else:
        _bring_back(file, before, [b""], draft)


def _separator(draft: Draft) -> str | None:
    """Return the line between entries, if the store's files are lists of entries."""
    return draft.place.own_format.separator if draft.place.own_format else None


def _merge_with_moved_items(before: bytes, after: bytes, now: bytes) -> Merged:
    """Merge, and follow the list items that were put in another place since, which a merge of lines cannot do.

    An item that the change added goes, wherever it stands now. One that it removed does not come back a second time.
    """
    old, base, current = (MarkdownFile.parse(data) for data in (before, after, now))
    in_old, in_base, in_current = (_single_line_items(text.body) for text in (old, base, current))
    added = (in_base & in_current) - set(old.body)
    back_already = (in_old & in_current) - set(base.body)
    gaps = differences(base.body, current.body)
    moved = added & {line for gap in gaps for line in current.body[gap.new_start : gap.new_end]}
    return merge(_without(base, moved).data(), _without(current, moved).data(), _without(old, back_already).data())


def _single_line_items(lines: list[str]) -> set[str]:
    """Return the list items that occur once, and that no indented line continues."""
    counts, pairs = Counter(lines), pairwise([*lines, ""])
    return {line for line, below in pairs if counts[line] == 1 and LIST_ITEM.match(line) and not below[:1].isspace()}


def _without(text: MarkdownFile, lines: Container[str]) -> MarkdownFile:
    return text._replace(body=[line for line in text.body if line not in lines])


def _bring_back(file: str, lost: bytes, harmful: list[bytes], draft: Draft) -> None:
    """Restore a lost text. `harmful` holds what the file was overwritten with, oldest first."""
    now = draft.read(file) or b""
    if (separator := _separator(draft)) and is_text(lost):
        repaired = with_newer_entries(lost, [*harmful, now], separator)
        _write(file, lost, Merged(repaired, repaired != lost), draft)
    elif is_text(lost):
        _write(file, lost, _repaired(file, lost, harmful, now, draft), draft)
    else:
        keep_newer_text(file, lost, draft)
        draft.restore(file, lost)


def _repaired(file: str, lost: bytes, harmful: list[bytes], now: bytes, draft: Draft) -> Merged:
    """Return the lost text together with everything worth keeping that was written in its place and since."""
    old, current = MarkdownFile.parse(lost), readable(now)
    versions = [readable(data) for data in harmful]
    is_edited_since = now != harmful[-1] and _is_edit(versions[-1], current)
    written_since = set(current.body) - set(versions[-1].body) if is_edited_since else set()
    spared, is_index = written_since.union(old.body), file == draft.place.index_name and not draft.place.own_format

    def add(text: MarkdownFile, newer: MarkdownFile) -> MarkdownFile:
        newer = without_placeholders(newer, spared)
        return with_new_text(text, without_known_pointers(text, newer, draft, written_since) if is_index else newer)

    repaired = old
    for version, following in pairwise([*versions, current]):
        if not _is_edit(version, following):  # Otherwise the following version holds what is still wanted of it.
            repaired = add(repaired, version)
    if not is_edited_since:
        repaired = add(repaired, current)
        return Merged(lost, False) if repaired is old else Merged(repaired.data(), True)
    repaired = add(repaired, versions[-1])
    base, current = without_placeholders(versions[-1], spared), without_placeholders(current, spared)
    # The merge carries over what was rewritten or removed since. What was only added is placed afterwards, because it
    # may repeat lines that have just come back.
    merged = merge(base.data(), _without_additions(base, current, set(repaired.body)).data(), repaired.data())
    return Merged(add(MarkdownFile.parse(merged.data), current).data(), merged.kept_both or repaired is not old)


def _is_edit(earlier: MarkdownFile, later: MarkdownFile) -> bool:
    return earlier == later or surviving_share(earlier.data(), later.data()) >= _STILL_THERE


def _without_additions(base: MarkdownFile, current: MarkdownFile, restored: set[str]) -> MarkdownFile:
    """Return the current text with only those changes that rewrite or remove lines of the base."""
    body, at = list[str](), 0
    for gap in differences(base.body, current.body):
        if gap.old_start < gap.old_end:
            body += base.body[at : gap.old_start]
            written = current.body[gap.new_start : gap.new_end]
            body += [line for line in written if not (LIST_ITEM.match(line) and line in restored)]
            at = gap.old_end
    edited = current._replace(body=body + base.body[at:])
    # A line that only moved was not removed.
    return edited if set(base.body) & set(current.body) <= set(edited.body) else current


def _write(file: str, earlier: bytes, merged: Merged, draft: Draft) -> None:
    if len(merged.data) > FILE_LIMIT:  # History would not follow a file of that size.
        keep_newer_text(file, earlier, draft)
        draft.restore(file, earlier)
        return
    if merged.kept_both:
        draft.remarks.append(say("{file} also had newer text, so both texts were kept. Please read it.", file=file))
    draft.restore(file, earlier, merged.data)
