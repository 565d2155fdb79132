"""Finds the parts of an index that stand under a heading, a label or the head of a table.

A pointer means something else under `## Deprecated` than under `## Backups`. So a pointer that goes to the archive
takes the titles above it along, and a title with nothing left under it leaves the index too.

A label is a line that does a heading's job without being one: `**Deprecated**` or `Do not use these:` above a list
of pointers, or a list item that has pointers nested in it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from engramory_desktop.store.note_types import type_named
from engramory_desktop.upkeep.outline import MARKER, Outline, Swaps

TRAIL_SEPARATOR = " › "
_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]|\s*$)")
_LABEL = re.compile(r"(?:\*\*.+\*\*|__.+__|.+[:：])\s*$")
_LISTS = ("bullet_list_open", "ordered_list_open", "table_open")


class Group(NamedTuple):
    """A heading, a label or a table's head, with the lines that stand under it."""

    kind: Literal["heading", "label", "table"]
    title: str
    head: range  # The lines of the heading, the label or the table's head.
    body: range  # All lines under it, including those of the groups nested in it.


class Groups:
    """The groups of one file, outer ones first. The title of the whole file is not a group."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._pointed = {at for entry in outline.entries for at in entry.span}
        self._filler = {at for at, line in enumerate(outline.lines) if not line.strip()} | outline.lines_of("hr")
        self.all = sorted([*self._headings(), *self._labels()], key=lambda group: group.head.start)
        self._above: dict[int, list[Group]] = {}
        for group in self.all:
            for at in group.body:
                self._above.setdefault(at, []).append(group)

    def above(self, at: int) -> list[Group]:
        """Return the headings and labels that a line stands under, outermost first."""
        return [group for group in self._above.get(at, ()) if group.kind != "table" and group.title]

    def trail(self, at: int) -> str:
        """Return the titles that a line stands under, such as `Servers › Deprecated`."""
        return TRAIL_SEPARATOR.join(group.title for group in self.above(at))

    def trail_under(self, group: Group) -> str:
        """Return the trail that a line directly under this group has."""
        return TRAIL_SEPARATOR.join(one.title for one in (*self.above(group.head.start), group))

    def has_text(self, group: Group) -> bool:
        return not self._filler.issuperset(group.body)

    def emptied(self, swaps: Swaps, among: Iterable[Group] | None = None) -> list[Group]:
        """Return the groups that have nothing left under them after `swaps`.

        Without `among`, a group that was empty already is not returned.
        """
        gone, found = self._filler | {at for at, line in swaps.items() if not line}, []
        for group in reversed([*(filter(self.has_text, self.all) if among is None else among)]):
            if gone.issuperset(group.body) and self._pointed.isdisjoint(group.head):
                gone.update(group.head)
                found.append(group)
        return found[::-1]

    def removing(self, swaps: Swaps, groups: Iterable[Group]) -> dict[int, str]:
        """Return `swaps` with these groups removed too, and with the blank lines that this leaves at the end."""
        result = dict(swaps)
        for group in groups:
            result |= dict.fromkeys([*group.head, *group.body] if group.kind == "heading" else group.head, "")
        end = total = len(self._outline.lines)
        while end and (end - 1 in self._filler or result.get(end - 1) == ""):
            end -= 1
        if any(at in result for at in range(end, total)):
            result |= dict.fromkeys(range(end, total), "")
        return result

    def _headings(self) -> list[Group]:
        lines, found = self._outline.lines, list[tuple[float, range]]()
        nested = self._outline.lines_of("list_item_open", "blockquote_open")
        for kind, span in self._outline.blocks:
            if kind != "heading_open" or span.start in nested:
                continue
            hashes = _HASHES.match(lines[span.start])
            level: float = len(hashes[1]) if hashes else 1 if "=" in lines[span[-1]] else 2
            if level == 1 and found and found[-1][0] > 1 and found[-1][1].stop == span.start:
                level = found[-1][0] + 0.5  # The title of another index that was pasted under this heading.
            found.append((level, span))
        groups, ends = [], dict[float, int]()  # Walking upwards, `ends` holds the next heading of each level.
        for level, span in reversed(found):
            end = min((start for other, start in ends.items() if other <= level), default=len(lines))
            text = " ".join(lines[at].strip() for at in span[: max(len(span) - 1, 1)])
            title = _title(text) if self._pointed.isdisjoint(span) else ""
            groups.append(Group("heading", title, span, range(span.stop, end)))
            ends[level] = span.start
        if found and found[0][0] == 1 and not type_named(groups[-1].title):
            groups.pop()
        return groups

    def _labels(self) -> Iterator[Group]:
        lines, blocks = self._outline.lines, self._outline.blocks
        lists = {span.start: span for kind, span in reversed(blocks) if kind in _LISTS}
        items = {span.start: span for kind, span in blocks if kind == "list_item_open"}
        for kind, span in blocks:
            if kind == "table_open" and self._pointed.isdisjoint(span[:2]):
                yield Group("table", lines[span.start].strip("| \t\r\n"), span[:2], span[2:])
            if kind != "paragraph_open" or not self._pointed.isdisjoint(span):
                continue
            body = range(0)
            if span.start in items:
                body = range(span.stop, items[span.start].stop)
            elif _LABEL.match(lines[span[-1]]):
                body = lists.get(span.stop) or lists.get(span.stop + 1) or body
            if not self._pointed.isdisjoint(body):
                yield Group("label", _title(" ".join(lines[at].strip() for at in span)), span, body)


def _title(text: str) -> str:
    marker = MARKER.match(text)
    text = re.sub(r"^#+(?:\s+|$)|\s+#+$", "", text[marker.end() if marker else 0 :]).rstrip(":：")
    bold = re.fullmatch(r"(\*\*|__)([^*]+)\1", text)
    return bold[2].rstrip(":：") if bold else text
