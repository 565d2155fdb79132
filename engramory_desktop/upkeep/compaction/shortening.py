"""Shortens the pointers of an index. The whole text of a shortened pointer is added to its note.

The longest text is cut back by one clause, then whichever is now the longest, and so on until the index is small
enough. So no pointer is shortened further than the goal needs, and short ones are left alone.

A cut within a first clause or within a link's title is harsh: what stays may be hard to understand. Those cuts are
made only when asked for, after everything else has been tried.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engramory_desktop.files.writing import line_ending
from engramory_desktop.store.listing import is_archived
from engramory_desktop.upkeep.compaction.cut_points import CONDITION, ELLIPSIS, cut_at, cut_points
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import decoded, encoded, readable, rebased
from engramory_desktop.upkeep.index_text import IndexText, links_in
from engramory_desktop.upkeep.outline import CELL_BORDER, MARKER, Outline, PointerItem, joined, label, with_links

_LEAST_SAVING = 20  # Bytes. A smaller saving is not worth a change to the note.
_SHORT_CLAUSE = 40  # Bytes. A comma this early is often within a list of words, so it is cut at last.
_LONG_TITLE = 120  # Bytes. A shorter title is never cut.


class _Item(NamedTuple):
    """A pointer that can be shortened."""

    entry: PointerItem
    line: str  # The pointer on one line, however it was wrapped.
    details: range  # The lines nested under it. They leave with any cut.


class _Cut(NamedTuple):
    """One possible shortening of a pointer."""

    item: _Item
    size: int  # Of the text before this cut. The longest text is cut first.
    piece: range = range(0)  # The part of the line that is cut. It is empty if only the details leave.
    point: int = 0  # Where that part is cut, counted from its start.


class Shortening:
    """The cuts that could be made in the draft's index as it is now."""

    def __init__(self, draft: Draft, goal: SizeGoal, *, harsh: bool = False) -> None:
        self._draft, self._goal, self._outline = draft, goal, Outline(draft)
        gentle, early, severe = list[_Cut](), list[_Cut](), list[_Cut]()
        for item in self._items():
            if len(item.entry.span) > 1 and (item.details or goal.counts_lines):
                gentle.append(_Cut(item, len(encoded("".join(self._outline.lines[at] for at in item.entry.span)))))
            if goal.counts_lines:
                continue
            for piece, is_title in _pieces(item.line, item.entry.span.start in self._outline.rows):
                text = item.line[piece.start : piece.stop]
                clauses, words = cut_points(text, item.line[piece.stop :])
                for cut in _cuts_of(item, piece, [*words, *clauses]):
                    if is_title or (clauses and cut.point < clauses[0]):
                        severe.append(cut)
                    elif len(encoded(text[: cut.point])) < _SHORT_CLAUSE:
                        early.append(cut)
                    else:
                        gentle.append(cut)
        tiers = (gentle, early, severe) if harsh else (gentle, early)
        self._cuts = [cut for tier in tiers for cut in sorted(tier, key=lambda cut: -cut.size)]

    def is_enough(self) -> bool:
        """Tell whether these cuts alone can reach the goal."""
        return not self._goal.missed(self._index_after(len(self._cuts)))

    def apply(self) -> int:
        """Make as few cuts as reach the goal, and return how many pointers were shortened."""
        count = self._goal.fewest(len(self._cuts), self._index_after)
        items = {cut.item.entry.span.start: cut.item for cut in self._cuts[:count]}
        for item in items.values():
            self._add_to_note(item)
        if items:
            self._outline.write(self._index_after(count))
        return len(items)

    def _items(self) -> Iterator[_Item]:
        draft, outline = self._draft, self._outline
        for entry in outline.entries:
            file = entry.owner
            if not file or not entry.links or is_archived(file) or entry.span.start in outline.tangled:
                continue
            if draft.notes[file].problem or readable(draft, file) is None or _is_read_only(draft, file):
                continue
            line, details = outline.unwrapped(entry)
            nested = [outline.lines[at].strip() for at in details if outline.lines[at].strip()]
            if outline.fenced.isdisjoint(details) and any(CONDITION.match(_unmarked(one)) for one in nested):
                line, details = joined([line, *nested]), range(0)  # A nested condition is part of the sentence.
            if self._goal.counts_lines and len(entry.span) == 1:
                continue
            if len(links_in(line)) == len(entry.links):
                yield _Item(entry, line, details)

    def _index_after(self, count: int) -> IndexText:
        chosen: dict[int, dict[int, _Cut]] = {}  # By line and by piece. A later cut of a piece replaces an earlier one.
        for cut in self._cuts[:count]:
            chosen.setdefault(cut.item.entry.span.start, {})[cut.piece.stop] = cut
        swaps = dict[int, str]()
        for at, by_piece in chosen.items():
            cuts = [by_piece[end] for end in sorted(by_piece)]
            swaps |= dict.fromkeys(cuts[0].item.entry.span, "") | {at: _shortened(cuts) + self._outline.ending}
        return self._outline.swapped(swaps)

    def _add_to_note(self, item: _Item) -> None:
        """Add the pointer's whole text to the end of its note, unless the note says all of it already."""
        draft, entry, file = self._draft, item.entry, item.entry.owner or ""
        note = decoded(draft.read(file) or b"")
        first = with_links(entry, {at: label(link[0]) for at, link in enumerate(entry.links)})
        lines = self._outline.as_item(entry, first)
        text = rebased(draft, "\n".join(lines).removeprefix("- "), "", posixpath.dirname(file))
        pieces = [
            item.line[piece.start : piece.stop]
            for piece, _ in _pieces(item.line, entry.span.start in self._outline.rows)
        ]
        pieces += (self._outline.lines[at] for at in item.details)
        held = _letters(note)
        if _letters(text) in held or all(_letters(piece) in held for piece in pieces):
            return
        gap = "" if not note else "\n" if note.endswith("\n") else "\n\n"
        lead = "摘自索引：" if draft.is_chinese() else "From the index: "
        draft.write(file, encoded(note + f"{gap}{lead}{text}\n".replace("\n", line_ending(note))))
        draft.keep_age(file)


def _pieces(line: str, is_row: bool) -> Iterator[tuple[range, bool]]:
    """Yield the parts of a line that can be cut apart from each other, and whether each is the title of a link."""
    links = [link for link, _ in links_in(line)]
    marker = MARKER.match(line)
    edges = [marker.end() if marker else 0, *(edge for link in links for edge in link.span()), len(line)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        borders = [found.start() for found in CELL_BORDER.finditer(line, start, end)] if is_row else []
        for left, right in pairwise([start - 1, *borders, end]):
            yield range(left + 1, right), False
    for link in links:
        if not link[0].endswith("]]") and len(encoded(label(link[0]))) > _LONG_TITLE:
            yield range(link.start() + 1, link.start() + 1 + len(label(link[0]))), True


def _cuts_of(item: _Item, piece: range, points: Sequence[int]) -> Iterator[_Cut]:
    """Yield the cuts of one piece, from the slightest to the deepest."""
    text = item.line[piece.start : piece.stop]
    size = whole = len(encoded(text))
    for point in reversed(points):
        left = len(encoded(cut_at(text, point)))
        if whole - left >= _LEAST_SAVING:
            yield _Cut(item, size, piece, point)
            size = left


def _shortened(cuts: Sequence[_Cut]) -> str:
    """Return a pointer's line after these cuts, which are in the order of their pieces."""
    line = cuts[0].item.line
    for cut in reversed(cuts):
        if text := line[cut.piece.start : cut.piece.stop]:
            space = " " if text.endswith(" ") else ""
            line = line[: cut.piece.start] + cut_at(text, cut.point) + space + line[cut.piece.stop :]
    if cuts[0].item.details and not line.endswith(ELLIPSIS):
        line += f" {ELLIPSIS}"
    return line


def _unmarked(line: str) -> str:
    marker = MARKER.match(line)
    return line[marker.end() :] if marker else line


def _letters(text: str) -> str:
    """Return the words of a text without the marks around them, so that two spellings of it can be compared."""
    words = (word.strip("-–—|*.,;:…") for word in re.split(r"[\s。，：；]+", text))
    spaced = " ".join(word for word in words if word)
    if not spaced or text.rstrip().endswith(ELLIPSIS):  # What was cut before may end within a word.
        return spaced
    return f" {spaced} "


def _is_read_only(draft: Draft, file: str) -> bool:
    path = os.path.join(draft.place.real, file)
    return os.path.exists(path) and not os.access(path, os.W_OK)
