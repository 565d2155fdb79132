"""Cuts an index into the passages that a search finds one by one."""

import re
from typing import NamedTuple

_MOST = 2_000  # An index with more has several in each passage, so that indexing it stays quick.
_HEADING = re.compile(r"#{1,6}\s+")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s+|(?=\|)")
_POINTER = re.compile(r"\.md\b|\[\[", re.IGNORECASE)
_LONGEST_HEADING = 200


class Passage(NamedTuple):
    """A heading, a list item, a table's row or a paragraph, on one line."""

    line: int
    heading: str  # Says what a bare fact is about. A pointer has none, because its note says that.
    text: str


def passages(index: str) -> list[Passage]:
    """Return the passages of an index in order, without their bullets. Wrapped lines are joined."""
    starts: list[tuple[int, str, list[str]]] = []
    heading, is_open = "", False
    for number, line in enumerate(map(str.strip, index.splitlines()), 1):
        title, item = _HEADING.match(line), _ITEM.match(line)
        text = line[start.end() :] if (start := title or item) else line
        has_pointer = bool(_POINTER.search(text))
        if is_open and text and not (start or has_pointer):
            starts[-1][2].append(text)
        elif text:
            starts.append((number, "" if title or has_pointer else heading, [text]))
        if title:
            heading = text[:_LONGEST_HEADING]
        is_open = bool(text) and not title
    size = len(starts) // _MOST + 1
    groups = (starts[at : at + size] for at in range(0, len(starts), size))
    return [
        Passage(group[0][0], group[0][1], " ".join(text for _, _, lines in group for text in lines)) for group in groups
    ]
