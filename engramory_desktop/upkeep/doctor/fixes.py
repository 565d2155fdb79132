"""Carries out the doctor's fixes on a draft. Whatever a fix takes out of a store is kept in its archive."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.contents.retired import RETIRED
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.listing import ARCHIVE
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.archive_lists import leads
from engramory_desktop.upkeep.compaction.archiving import archive_dead_lines
from engramory_desktop.upkeep.doctor.conflicts import Hunk, find_hunks, settled
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.doctor.new_pointers import add_pointers, lines_for
from engramory_desktop.upkeep.doctor.pointer_checks import file_named
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.filing import Subject, sections_of
from engramory_desktop.upkeep.index_text import IndexText, pointer_line

_NEED_A_CHOICE = ("compact", "keep-original", "keep-copy", "move")


def safe_fix(finding: Finding) -> Fix | None:
    """Return the fix that may be made without asking the user, if the finding has one."""
    return next((one for one in finding.fixes if one not in _NEED_A_CHOICE), None)


def sides(draft: Draft, finding: Finding) -> tuple[str, str]:
    """Return the two sides of a conflict: the original and the copy, or ours and theirs. A missing one is empty."""
    original, copy = _sides(draft, finding)
    return as_text(original or b""), as_text(copy or b"")


def fix(draft: Draft, pairs: Sequence[tuple[Finding, Fix]], last_known: Callable[[str], bytes | None]) -> None:
    """Make these fixes, whose findings must be current. `compact`, `ignore` and `move` are left to the caller."""

    def chosen(*kinds: Fix) -> dict[Finding, Fix]:
        return {finding: kind for finding, kind in pairs if kind in kinds and kind in finding.fixes}

    index = draft.index()
    before, pointed_to = index.data(), _pointed_to(draft, index)
    # The fixes that name a line come first, before other fixes shift the lines.
    _take_out_lines(draft, index, chosen("drop-line"), chosen("archive-line"))
    new_lines: dict[str, Subject] = {}
    for finding in sorted(chosen("keep-both"), key=_is_copy):
        if _is_copy(finding):
            new_lines |= _merge_copy(draft, index, finding.file, new_lines)
        else:
            _merge_markers(draft, index)
    for finding, kind in sorted(chosen("keep-original", "keep-copy").items(), key=lambda pair: _is_copy(pair[0])):
        _pick(draft, finding, keep_copy=kind == "keep-copy")
    for finding in chosen("restore"):
        _restore(draft, finding.target or "", last_known)
    # Taking out a line can turn those indented below it into code, which holds no pointers.
    wanted = pointed_to | {finding.file for finding in chosen("add-pointer")}
    missing = wanted - _pointed_to(draft, index) - _pointed_to(draft, _as_index(new_lines))
    new_lines |= lines_for(note for file, note in sorted(draft.notes.items()) if file in missing)
    if new_lines:
        add_pointers(draft, index, new_lines, draft.place.cap.measure(before))
    if index.data() != before:
        draft.write_index(index)


def _take_out_lines(draft: Draft, index: IndexText, repeated: Iterable[Finding], dead: Iterable[Finding]) -> None:
    """Remove repeated lines from the index, and move dead pointers to the archive."""
    dropped = {finding.line for finding in repeated if finding.line}
    index.lines = [line for number, line in enumerate(index.lines, 1) if number not in dropped]
    above = sorted(dropped)
    going = {
        (one.line - bisect_left(above, one.line), one.target) for one in dead if one.line and one.line not in dropped
    }
    if going:
        _archive_lines(draft, index.take_out(one for one in index.pointers() if (one.line, one.target) in going))


def _archive_lines(draft: Draft, lines: Iterable[str]) -> None:
    if items := [[line.rstrip("\r\n")] for line in _not_in((), lines)]:
        archive_dead_lines(draft, items)


def _merge_markers(draft: Draft, index: IndexText) -> None:
    """Resolve git's conflicts in the index by keeping the lines of both sides."""
    seen: set[str] = {line.strip() for line in settled(index.lines, lambda hunk: ())}

    def both(hunk: Hunk) -> list[str]:
        ours = {line.strip() for line in hunk.ours}
        lines = []
        for line in (*hunk.ours, *(line for line in hunk.theirs if line.strip() not in ours)):
            if line.strip() not in seen or not find_pointers(line.strip()):
                lines.append(line)
            seen.add(line.strip())
        return lines

    base = [line for hunk in find_hunks(index.lines) for line in hunk.base]
    index.lines = settled(index.lines, both)
    _archive_lines(draft, _not_in(index.lines, base))


def _merge_copy(draft: Draft, index: IndexText, file: str, added: Collection[str]) -> dict[str, Subject]:
    """Remove a conflict copy of the index, and return the pointer lines that only it has.

    The copy is archived unless the index is sure to hold all of its lines afterwards.
    """
    data = draft.read(file) or b""
    copy, notes = IndexText(data), list(draft.notes.values())
    pointers, sections = copy.pointers(), sections_of(copy)
    files, there = leads(pointers, notes, draft.place), set[str]()
    for text in (index, _as_index(added)):
        there |= _pointed_to(draft, text) | {pointer.target for pointer in text.pointers()}
    new: dict[str, Subject] = {}
    for pointer in pointers:
        if (target := files.get(pointer, pointer.target)) not in there:
            there.add(target)
            line = copy.lines[pointer.line - 1].strip()
            heading = next((one.title for one in sections if one.start < pointer.line <= one.end), "")
            kind = draft.notes[target].type if target in draft.notes else UNTYPED
            subject = Subject(pointer.heading_type) if pointer.heading_type else Subject(kind, heading=heading)
            new[line if find_pointers(line) else pointer_line(target, target)] = subject
    cap = draft.place.cap
    may_not_fit = cap.level(cap.measure(index.data() + _as_index([*added, *new]).data())) != "ok"
    if _not_in(index.lines if may_not_fit else [*index.lines, *new], copy.lines):
        _set_aside(draft, draft.place.index_name, data)
    draft.write(file, None)
    return new


def _pick(draft: Draft, finding: Finding, *, keep_copy: bool) -> None:
    """Resolve a note's conflict by keeping one side, and retire the other."""
    file = finding.target or finding.file
    data = draft.read(file) or b""
    original, copy = _sides(draft, finding)
    kept, other = (copy, original) if keep_copy else (original, copy)
    if other is not None and other != kept:
        _set_aside(draft, file, other)
    if _is_copy(finding):
        draft.write(finding.file, None)
    elif any(hunk.base for hunk in find_hunks(IndexText(data).lines)):
        _set_aside(draft, file, _one_side(data, lambda hunk: hunk.base))
    draft.write(file, kept)
    _register(draft, file)


def _sides(draft: Draft, finding: Finding) -> tuple[bytes | None, bytes | None]:
    if finding.target is not None:
        return draft.read(finding.target), draft.read(finding.file)
    data = draft.read(finding.file) or b""
    return _one_side(data, lambda hunk: hunk.ours), _one_side(data, lambda hunk: hunk.theirs)


def _one_side(data: bytes, pick: Callable[[Hunk], Sequence[str]]) -> bytes:
    text = IndexText(data)
    text.lines = settled(text.lines, pick)
    return text.data()


def _restore(draft: Draft, target: str, last_known: Callable[[str], bytes | None]) -> None:
    file = file_named(target, draft.place)
    if file is None or (data := last_known(file)) is None:
        raise UserError(say("History no longer has {file}. Archive its line instead.", file=target))
    if draft.read(file) is None:
        draft.restore(file, data)
        _register(draft, file)


def _as_index(lines: Iterable[str]) -> IndexText:
    text = IndexText(b"")
    text.insert(0, lines)
    return text


def _pointed_to(draft: Draft, index: IndexText) -> set[str]:
    return set(leads(index.pointers(), list(draft.notes.values()), draft.place).values())


def _set_aside(draft: Draft, file: str, data: bytes) -> None:
    stem = posixpath.splitext(posixpath.basename(file))[0]
    draft.write(aside := draft.free_name(f"{ARCHIVE}/{RETIRED}/{stem}-other-side.md"), data)
    _register(draft, aside)


def _register(draft: Draft, file: str) -> None:
    """Add a file that was just written to the draft's list of notes."""
    fields = read_fields(as_text(draft.read(file) or b"")).values
    note = draft.notes.get(file, Note(file, "", "", UNTYPED, 0))
    name = fields.get("name") or posixpath.basename(file)[:-3]
    draft.notes[file] = note._replace(name=name, description=fields.get("description", ""))


def _is_copy(finding: Finding) -> bool:
    return finding.target is not None


def _not_in(lines: Iterable[str], others: Iterable[str]) -> list[str]:
    """Return the lines of `others` that are neither blank nor among `lines`."""
    there = {"", *(line.strip() for line in lines)}
    return [line for line in dict.fromkeys(others) if line.strip() not in there]
