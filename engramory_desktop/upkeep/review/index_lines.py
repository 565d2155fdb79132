"""Splits a change to an index into one edit for each fact, and takes back one such edit.

One write to an index often concerns several facts. A line that points to a note belongs to that note. Any other list
item, table row or paragraph is a fact of its own. Lines that only moved, and blank lines, are no change. A heading is
one only if nothing came or went with it.

A closed block of code counts as one line here.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from engramory_desktop.files.markdown_file import MarkdownFile, pieces_of
from engramory_desktop.files.matching import differences
from engramory_desktop.store.contents.sub_indexes import rooted
from engramory_desktop.store.model import Note, Place
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.store.resolving import mentioned, resolved
from engramory_desktop.upkeep.history.new_text import LIST_ITEM
from engramory_desktop.upkeep.history.surviving_text import terms

_ANCHORS = 20  # So many lines above a removed one are remembered, to find its place again.
_MOST_PAIRS = 2_500  # With more pairs of old and new passages than this, none is matched by its words.
_ALIKE = 0.3  # The share of their words that an old and a new passage have in common if one replaced the other.

NotesOf = Callable[[str], list[str]]  # Gives the notes that a line points to.


class LineEdit(NamedTuple):
    """What one change did to one fact's lines in an index or a sub-index."""

    file: str
    note: str | None  # The note that the lines point to.
    removed: tuple[str, ...]
    added: tuple[str, ...]
    above: tuple[str, ...] = ()  # The lines that stood above the removed ones, nearest first.
    was_set_off: bool = False  # Whether a blank line stood directly above the removed ones.


class _Passage(NamedTuple):
    start: int
    lines: list[str]
    notes: list[str]


def lines_of(data: bytes) -> list[str]:
    """Return the lines of a file's body, without their endings."""
    return pieces_of(MarkdownFile.parse(data).body)


def pointer_reader(file: str, notes: Sequence[Note], place: Place) -> NotesOf:
    """Make the function that reads the lines of this index. A link counts even if its note does not exist."""
    known = {note.file for note in notes}

    @cache
    def notes_of(line: str) -> list[str]:
        if "[[" not in line and ".md" not in line.lower():
            return []
        pointers = [rooted(one, posixpath.dirname(file)) for one in find_pointers(line.lstrip())]
        files = []
        for pointer in pointers or mentioned(line, notes, place):
            if pointer.wiki and f"{pointer.target}.md" in known:
                files.append(f"{pointer.target}.md")
            elif pointer.wiki:
                found = (note for _, note in resolved([pointer], notes, place))
                files.append(next(found, pointer.target.removesuffix(".md") + ".md"))
            elif linked := pointer.file_in(place.path) or pointer.file_in(place.real):
                files.append(linked)
        return list(dict.fromkeys(files))

    return notes_of


def line_edits(file: str, before: bytes, after: bytes, notes_of: NotesOf) -> list[LineEdit]:
    """Return an edit for each fact that differs between two versions of an index."""
    old, new = lines_of(before), lines_of(after)
    gone, came = Counter(old) - Counter(new), Counter(new) - Counter(old)
    pairs: list[tuple[_Passage | None, _Passage | None]] = []
    by_note: dict[str, tuple[list[_Passage], list[_Passage]]] = {}
    for gap in differences(old, new):
        sides = (
            _passages(old, range(gap.old_start, gap.old_end), gone, notes_of),
            _passages(new, range(gap.new_start, gap.new_end), came, notes_of),
        )
        for side, passages in enumerate(sides):
            for passage in passages:
                if len(passage.notes) == 1:
                    by_note.setdefault(passage.notes[0], ([], []))[side].append(passage)
        pairs += _paired(*([passage for passage in passages if len(passage.notes) != 1] for passages in sides))
    edits = [_edit(file, note, old, removed, added) for note, (removed, added) in by_note.items()]
    for was, now in pairs:
        # A line that lists several notes belongs to the one that it gained or lost.
        differing = set(was.notes if was else ()) ^ set(now.notes if now else ())
        note = differing.pop() if len(differing) == 1 else None
        edits.append(_edit(file, note, old, [was] if was else [], [now] if now else []))
    return edits


def without_edit(data: bytes, edit: LineEdit, notes_of: NotesOf) -> bytes | None:
    """Return an index with one edit taken back, or None if the edit's lines have been rewritten since."""
    text = MarkdownFile.parse(data)
    lines = pieces_of(text.body)
    returning = list((Counter(edit.removed) - Counter(lines)).elements())
    if edit.added:
        if Counter(edit.added) - Counter(lines):
            return None if returning else data
        at = lines.index(edit.added[0])
        for line in edit.added:
            del lines[lines.index(line, at) if line in lines[at:] else lines.index(line)]
        if not returning and at and not any(line.strip() for line in lines[at - 1 : at + 1]):
            del lines[at - 1]  # The blank line that set the passage off.
    elif not returning or (edit.note and any(notes_of(line) == [edit.note] for line in lines)):
        return data
    else:
        at = _place_below(edit.above, lines, notes_of)
        returning = ["", *returning] if edit.was_set_off and at else returning
    lines[at:at] = returning
    return text._replace(body=[line for piece in lines for line in piece.split("\n")]).data()


def _place_below(above: Sequence[str], lines: list[str], notes_of: NotesOf) -> int:
    """Return the position after the nearest of the lines `above` that is still there, even in other words."""
    for anchor in above:
        if anchor in lines:
            return lines.index(anchor) + 1
        if notes := notes_of(anchor):
            for at, line in enumerate(lines):
                if notes_of(line) == notes:
                    return at + 1
    return len(lines) if above else 0


def _passages(lines: list[str], stretch: range, changed: Counter[str], notes_of: NotesOf) -> list[_Passage]:
    """Group the changed lines of a stretch by fact. Each line that is used is taken off `changed`."""
    passages: list[_Passage] = []
    headings: list[_Passage] = []
    for at in stretch:
        if not (line := lines[at]).strip() or changed[line] < 1:
            continue
        changed[line] -= 1
        notes = notes_of(line)
        last = passages[-1] if passages and passages[-1].start + len(passages[-1].lines) == at else None
        if line.startswith("#") and not notes:
            headings.append(_Passage(at, [line], []))
        elif last and not notes and _continues(last, line):
            last.lines.append(line)
        else:
            passages.append(_Passage(at, [line], notes or _notes_of_parent(lines, at, notes_of)))
    return passages or headings


def _continues(passage: _Passage, line: str) -> bool:
    return line[0].isspace() or not (passage.notes or LIST_ITEM.match(line) or line.startswith("|"))


def _notes_of_parent(lines: list[str], at: int, notes_of: NotesOf) -> list[str]:
    """Return the notes of the list item under which a line is indented."""
    if not lines[at][0].isspace():
        return []
    parent = next((line for line in reversed(lines[max(at - _ANCHORS, 0) : at]) if not line[:1].isspace()), "")
    return notes_of(parent)


def _paired(old: list[_Passage], new: list[_Passage]) -> Iterator[tuple[_Passage | None, _Passage | None]]:
    """Yield each new passage with the old one that it replaced, if any, and then the old ones that just went."""
    if len(old) == len(new) == 1:
        yield old[0], new[0]
        return
    waiting = {passage.start: passage for passage in old}
    words = {passage.start: _words(passage) for passage in old} if len(old) * len(new) <= _MOST_PAIRS else {}
    for passage in new:
        own = _words(passage)
        likeness, best = max(
            ((len(own & other) / max(len(own | other), 1), start) for start, other in words.items()), default=(0, 0)
        )
        if likeness < _ALIKE:
            yield None, passage
        else:
            del words[best]
            yield waiting.pop(best), passage
    yield from ((passage, None) for passage in waiting.values())


def _words(passage: _Passage) -> set[str]:
    return set(terms(" ".join(passage.lines)))


def _edit(file: str, note: str | None, old: list[str], removed: list[_Passage], added: list[_Passage]) -> LineEdit:
    start = removed[0].start if removed else 0
    above = old[max(start - _ANCHORS, 0) : start][::-1]
    return LineEdit(
        file,
        note,
        tuple(line for passage in removed for line in passage.lines),
        tuple(line for passage in added for line in passage.lines),
        tuple(line for line in above if line.strip()),
        bool(above) and not above[0].strip(),
    )
