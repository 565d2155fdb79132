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
    is_fact: bool = False  # It is neither a heading nor a pointer, so no note says what it says.


def passages(index: str) -> list[Passage]:
    """Return the passages of an index in order, without their bullets. Wrapped lines are joined."""
    starts: list[tuple[int, str, list[str], bool]] = []
    heading, is_open = "", False
    for number, line in enumerate(map(str.strip, index.splitlines()), 1):
        title, item = _HEADING.match(line), _ITEM.match(line)
        text = line[start.end() :] if (start := title or item) else line
        has_pointer = bool(_POINTER.search(text))
        if is_open and text and not (start or has_pointer):
            starts[-1][2].append(text)
        elif text:
            is_fact = not (title or has_pointer)
            starts.append((number, heading if is_fact else "", [text], is_fact))
        if title:
            heading = text[:_LONGEST_HEADING]
        is_open = bool(text) and not title
    size = len(starts) // _MOST + 1
    found = [Passage(number, above, " ".join(lines), is_fact) for number, above, lines, is_fact in starts]
    return found if size == 1 else [_joined(found[at : at + size]) for at in range(0, len(found), size)]


def _joined(group: list[Passage]) -> Passage:
    return group[0]._replace(text=" ".join(one.text for one in group), is_fact=any(one.is_fact for one in group))
