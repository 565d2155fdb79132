"""A three-way merge of markdown files. It reads and writes nothing, and never puts a conflict marker in a text.

Two versions, *ours* and *theirs*, both come from a *base*. Each is compared with the base line by line, and the changes
of both are made. Changes to neighbouring lines do not conflict, although git says that they do: in a memory file each
line tends to be a fact of its own.

Changes conflict if they touch the same line, or add different lines at the same place. Then both texts are kept, theirs
above ours, and the result says so. A line that both wrote is kept once, and a line that one side removed stays removed.
A fenced block is kept or dropped whole.

Frontmatter is merged field by field, so the result has one block with each field once. Where both sides changed a
field, ours stays in the block. Theirs moves to the top of the body, unless it is bookkeeping such as a date.

Line endings, a byte order mark and the final newline are not compared as text. Each of them follows the side that
changed it. Bytes that are not UTF-8 pass through as they are.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from engramory_desktop.files.markdown_file import Field, MarkdownFile, is_fence, pieces_of
from engramory_desktop.files.matching import differences

_BOOKKEEPING = re.compile(r"name|type|scope|created|updated|modified|metadata|originsessionid")
_KEY = re.compile(r"\s*([\w.-]+)[ \t]*:")

_Value = TypeVar("_Value")


class Merged(NamedTuple):
    data: bytes
    kept_both: bool  # Whether the sides conflicted somewhere.


class _Edit(NamedTuple):
    """One side replaces `base[start:end]` with `lines`."""

    start: int
    end: int
    lines: Sequence[str]
    is_ours: bool


def merge(base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """Return a file's content with the changes of both sides. For two texts with no common past, `base` is empty."""
    if base in (ours, theirs) or ours == theirs:
        return Merged(_changed(base, ours, theirs), kept_both=False)
    old, mine, other = (MarkdownFile.parse(data) for data in (base, ours, theirs))
    body, body_conflicts = merge_lines(old.body, mine.body, other.body)
    fields, displaced = _merge_fields(old.fields, mine.fields, other.fields)
    fields_at = min(_changed(old.fields_at, mine.fields_at, other.fields_at), len(body))
    if displaced:
        body[fields_at:fields_at] = [*displaced, *([""] if any(body[fields_at : fields_at + 1]) else [])]
    styled = other if mine.ending == old.ending != other.ending else mine
    merged = styled._replace(
        body=body,
        fields=fields,
        fields_at=fields_at,
        has_bom=_changed(old.has_bom, mine.has_bom, other.has_bom),
        has_final_newline=_changed(old.has_final_newline, mine.has_final_newline, other.has_final_newline),
    )
    return Merged(merged.data(), body_conflicts or bool(displaced))


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], bool]:
    """Return the lines with the changes of both sides, and whether any of those changes conflicted."""
    edits = [*_edits(base, theirs, is_ours=False), *_edits(base, ours, is_ours=True)]
    merged, at, has_conflict = list[str](), 0, False
    for group in _overlapping(edits):
        start, end = group[0].start, max(edit.end for edit in group)
        merged += base[at:start]
        if len(group) == 1:
            merged += group[0].lines
        else:
            lines, conflicts = _settle(base, start, end, group)
            merged += lines
            has_conflict |= conflicts
        at = end
    return [*merged, *base[at:]], has_conflict


def _changed(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """Return the value of the side that changed it, and ours if both did."""
    return theirs if ours == base else ours


def _edits(base: Sequence[str], side: Sequence[str], *, is_ours: bool) -> list[_Edit]:
    return [
        _Edit(found.old_start, found.old_end, side[found.new_start : found.new_end], is_ours)
        for found in differences(base, side)
    ]


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """Group the edits that share a line of the base or insert at the same place, from top to bottom."""
    groups: list[list[_Edit]] = []
    end = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if groups and (edit.start < end or edit.end == groups[-1][0].start):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _settle(base: Sequence[str], start: int, end: int, group: list[_Edit]) -> tuple[list[str], bool]:
    """Merge a stretch that both sides changed. Return its lines, and whether they hold texts that compete."""
    our_edits, their_edits = [edit for edit in group if edit.is_ours], [edit for edit in group if not edit.is_ours]
    ours, theirs = _applied(base, start, end, our_edits), _applied(base, start, end, their_edits)
    if ours == theirs:
        return ours, False
    if any(map(is_fence, base[start:end])):  # Without the lines that one side removed, a block could lose its fence.
        return _both(theirs, ours), True
    # Each line of the base here was removed by one side or the other, so only what the sides wrote is left.
    ours = [line for edit in our_edits for line in edit.lines]
    theirs = [line for edit in their_edits for line in edit.lines]
    both = _both(theirs, ours)
    if ours and theirs:
        return both, both not in (ours, theirs)
    # One side only removed lines. That conflicts with rewriting one of them, but not with adding a line between them.
    return both, any(edit.lines and edit.start < edit.end for edit in group)


def _applied(base: Sequence[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += [*base[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *base[start:end]]


def _both(first: list[str], second: list[str]) -> list[str]:
    """Return the lines of both texts, with those that they share written once."""
    one, other = _with_blanks_attached(first), _with_blanks_attached(second)
    pieces, at = list[str](), 0
    for found in differences([piece.rstrip() for piece in one], [piece.rstrip() for piece in other]):
        pieces += [*one[at : found.old_end], *other[found.new_start : found.new_end]]
        at = found.old_end
    return [line for piece in (*pieces, *one[at:]) for line in piece.split("\n")]


def _with_blanks_attached(lines: list[str]) -> list[str]:
    """Join each blank line to the piece above it. If blank lines could match, two texts would be shuffled together."""
    groups: list[list[str]] = []
    for piece in pieces_of(lines):
        if groups and not piece.strip():
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return ["\n".join(group) for group in groups]


def _merge_fields(
    base: dict[str, Field], ours: dict[str, Field], theirs: dict[str, Field]
) -> tuple[dict[str, Field], list[str]]:
    """Return the merged fields, and the lines of their fields that had to give way to ours."""
    order, _ = merge_lines([*base], [*ours], [*theirs])
    fields, displaced = {}, list[str]()
    for name in dict.fromkeys([*order, *ours, *theirs]):
        old, mine, other = base.get(name, []), ours.get(name, []), theirs.get(name, [])
        field = _changed(old, mine, other)
        if old not in (mine, other) and mine != other:
            field = mine or other
            if mine and other and _BOOKKEEPING.fullmatch(name):
                field = _merge_bookkeeping(old, mine, other)
            elif mine:
                displaced += other
        if field:
            fields[name] = field
    return fields, displaced


def _merge_bookkeeping(base: Field, ours: Field, theirs: Field) -> Field:
    """Merge a field such as `metadata` line by line. Where both sides changed the value of one key, ours stays."""
    our_lines, our_keys = set(ours), {_key_of(line) for line in {*ours} - {*base}} - {""}
    below, _ = merge_lines(base[1:], ours[1:], theirs[1:])
    return [ours[0], *(line for line in below if line in our_lines or _key_of(line) not in our_keys)]


def _key_of(line: str) -> str:
    return found[1].lower() if (found := _KEY.match(line)) else ""
