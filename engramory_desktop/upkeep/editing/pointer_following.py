"""Keeps a note's index line in step with a correction. Its link, its bullet and its place stay as they were written."""

import re
from collections.abc import Iterator

from engramory_desktop.messages import Message, say
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.contents.sub_indexes import listed_in
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.corrected_words import corrected, corrections
from engramory_desktop.upkeep.editing.moves import file_pointer
from engramory_desktop.upkeep.editing.relinking import decoded, readable
from engramory_desktop.upkeep.filing import Subject
from engramory_desktop.upkeep.index_text import HOOK_LENGTH, escaped
from engramory_desktop.upkeep.outline import CELL_BORDER, MARKER, Outline, PointerItem, label

# What stands between a link and its hook: the end of bold text, a dash or a colon, and the day of a moment.
_BEFORE_HOOK = re.compile(r"([*_]*)([ \t]*(?:[—–:：·]|-+(?= ))+[ \t]*(?:\d{4}-\d\d-\d\d: )?)?")
_SHORTEST_HOOK = 20


def lists_of_notes(draft: Draft) -> list[str]:
    """Return the files that list notes: the index, its sub-indexes and the archive's lists."""
    lists = (file for file in draft.notes if is_list(file) or listed_in(file, decoded(readable(draft, file) or b"")))
    return [draft.place.index_name, *(file for file in lists if readable(draft, file) is not None)]


def follow_description(draft: Draft, file: str, old: str, new: str) -> None:
    """Put a note's new description into each line that lists it. A line that cannot follow gets a remark.

    The index may not grow past its cap, so there the description is shortened until it fits.
    """
    cap = draft.place.cap
    for listing in lists_of_notes(draft):
        outline = Outline(draft, listing)
        entries = [entry for entry in outline.entries if entry.owner == file and listing != file]
        if not entries:
            continue
        before, stuck = cap.measure(draft.read(listing) or b""), entries
        for hook in _shorter_and_shorter(new, max(HOOK_LENGTH, len(old))):
            swaps = [_with_hook(outline, entry, old, hook) for entry in entries]
            text = outline.swapped({at: line for one in swaps for at, line in one.items()})
            if listing != draft.place.index_name or not cap.excess(cap.measure(text.data()), before):
                outline.write(text)
                stuck = [entry for entry, one in zip(entries, swaps, strict=True) if not one]
                break
        draft.remarks += (could_not_follow(listing, entry.span[0] + 1) for entry in stuck)


def follow_words(draft: Draft, file: str, before: str, after: str) -> None:
    """Make the corrections between two versions of a note's text in the title and the hook of its index line."""
    outline, cap, wanted = Outline(draft), draft.place.cap, corrections(before, after)
    names, swaps = (file, file[:-3], draft.notes[file].name), {}
    for entry in outline.entries:
        if entry.owner == file and len(entry.links) == 1:
            link, line = entry.links[0], outline.lines[entry.span[0]]
            head, title = line[: link.end()], label(link[0])
            if not link[0].endswith("]]") and title not in names:
                head = head[: link.start() + 1] + corrected(title, wanted) + head[link.start() + 1 + len(title) :]
            if (new := head + corrected(line[link.end() :], wanted)) != line:
                swaps[entry.span[0]] = new
    text = outline.swapped(swaps)
    if cap.excess(cap.measure(text.data()), cap.measure(draft.index().data())):
        draft.remarks += (could_not_follow(outline.file, at + 1) for at in swaps)
    elif swaps:
        outline.write(text)


def could_not_follow(file: str, line: int) -> Message:
    return say("Line {line} of {file} could not follow. Check it.", line=line, file=file)


def follow_type(draft: Draft, file: str, kind: str) -> None:
    """Move a note's index line out from under the heading of another type, unless agents would then not see it."""
    outline, cap = Outline(draft), draft.place.cap
    own = next((entry for entry in outline.entries if entry.owner == file), None)
    if own is None or kind == UNTYPED or own.pointers[0].heading_type in (None, kind):
        return
    swaps, before = outline.parting({file}), draft.index()
    if swaps.get(own.span[0]) != "":
        return
    item = outline.taken({file})[file]
    outline.write(outline.swapped(swaps), apart_from={file})
    file_pointer(draft, item, Subject(kind))
    after = draft.index().data()
    cut, was_cut = cap.cut_line(after), cap.cut_line(before.data())
    is_seen = cut is None or any(entry.owner == file and entry.span[0] + 1 < cut for entry in Outline(draft).entries)
    was_seen = was_cut is None or own.span[0] + 1 < was_cut
    if cap.excess(cap.measure(after), cap.measure(before.data())) or (was_seen and not is_seen):
        draft.write_index(before)


def _shorter_and_shorter(description: str, longest: int) -> Iterator[str]:
    for length in range(longest, _SHORTEST_HOOK - 1, -5):
        yield description if len(description) <= length else description[: length - 1].rstrip() + "…"


def _with_hook(outline: Outline, entry: PointerItem, old: str, new: str) -> dict[int, str]:
    """Return the swaps that give an entry a new hook, or none if it is not clear which words are its hook."""
    if not entry.links:
        return {}
    at, link = entry.span[0], entry.links[entry.files.index(entry.owner)]
    line = outline.lines[at].rstrip("\r\n")
    ending, is_row = outline.lines[at][len(line) :], at in outline.rows
    hook = escaped(new).replace("|", "\\|") if is_row else escaped(new)
    head, tail = line[: link.end()], line[link.end() :]
    for spelt in (old, escaped(old)) if old and new else ():
        found = re.search(rf"(?<!\w){re.escape(spelt)}(?!\w)", tail)
        if found and not any(other.start() < link.end() + found.start() < other.end() for other in entry.links):
            return {at: head + tail[: found.start()] + hook + tail[found.end() :] + ending}
    if old and new and not link[0].endswith("]]") and label(link[0]) in (old, escaped(old)) and not tail.strip():
        return {at: head[: link.start() + 1] + hook + line[link.start() + 1 + len(label(link[0])) :] + ending}
    if len(entry.links) > 1:
        return {}
    if is_row:
        own, *cells = CELL_BORDER.split(tail)
        if len(filled := [cell for cell in cells if cell.strip()]) != 1:
            return {}
        return {at: head + "|".join([own, *(f" {hook} " if cell in filled else cell for cell in cells)]) + ending}
    marker, gap = MARKER.match(line), _BEFORE_HOOK.match(tail)
    if gap is None or (line[marker.end() if marker else 0 : link.start()].strip("*_ ") and not gap[2]):
        return {}  # The link is part of a sentence.
    wrapped = range(at + 1, outline.unwrapped(entry)[1].start)
    return dict.fromkeys(wrapped, "") | {at: head + gap[1] + ((gap[2] or " — ") + hook if hook else "") + ending}
