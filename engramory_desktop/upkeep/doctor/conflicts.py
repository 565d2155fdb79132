"""Recognises the two kinds of conflict: a sync tool's copy of a file, and git's markers inside a file."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engramory_desktop.store.listing import CONFLICT_COPY

_MARKER = re.compile(r"(<{7}|\|{7}|>{7})(?: |\r?$)|(={7})\r?$")
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})(.*)")


class Hunk(NamedTuple):
    """One conflict between git's markers, with the lines of each side."""

    start: int  # The position of its first marker, from 0.
    end: int  # The position of the line after its last marker.
    ours: Sequence[str]
    base: Sequence[str]
    theirs: Sequence[str]


def original_of(copy: str) -> str:
    """Return the file that a conflict copy was made from. Any other name is returned unchanged."""
    folder, name = posixpath.split(copy)
    mark = CONFLICT_COPY.search(name)
    return posixpath.join(folder, name[: mark.start()].rstrip(" -") + name[-3:]) if mark else copy


def find_hunks(lines: Sequence[str]) -> list[Hunk]:
    """Find git's conflicts. One that is incomplete, or starts in a code block as an example, does not count."""
    hunks: list[Hunk] = []
    marks: list[tuple[int, str]] = []
    fence = ""
    for at, line in enumerate(lines):
        mark = found[0][0] if (found := _MARKER.match(line)) else ""
        if mark == "<" and not fence:
            marks = [(at, mark)]
        elif not marks:
            fence = _fence_after(fence, line)
        elif mark == ">":
            if hunk := _hunk(lines, marks, at):
                hunks.append(hunk)
                for ours in hunk.ours:
                    fence = _fence_after(fence, ours)
            marks = []
        elif mark:
            marks.append((at, mark))
    return hunks


def settled(lines: Sequence[str], pick: Callable[[Hunk], Sequence[str]]) -> list[str]:
    """Return the lines with what `pick` gives in the place of each hunk."""
    result: list[str] = []
    position = 0
    for hunk in find_hunks(lines):
        result += [*lines[position : hunk.start], *pick(hunk)]
        position = hunk.end
    return [*result, *lines[position:]]


def _hunk(lines: Sequence[str], marks: list[tuple[int, str]], last: int) -> Hunk | None:
    start = marks[0][0]
    base = next((at for at, mark in marks if mark == "|"), None)
    middles = [at for at, mark in marks if mark == "=" and at > (base or start)]
    if not middles:
        return None
    # A heading of seven letters is underlined with the very same line.
    middle = next((at for at in middles if len(lines[at - 1].strip()) != 7 or at - 1 in middles), middles[0])
    shared = lines[base + 1 : middle] if base else ()
    return Hunk(start, last + 1, lines[start + 1 : base or middle], shared, lines[middle + 1 : last])


def _fence_after(fence: str, line: str) -> str:
    """Return the fence of the code block that is open after this line, or an empty text if none is."""
    found = _FENCE.match(line)
    if found is None or not fence:
        return found[1] if found else fence
    return "" if found[1].startswith(fence) and not found[2].strip() else fence
