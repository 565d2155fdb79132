"""Decides where in an index a new pointer goes, for a save and for the doctor.

A pointer under the wrong heading says something false: `## Deprecated` makes a fresh rule look outdated, and
`## reference` gives a note a type that it does not have. So a pointer joins only a section that is known to fit. That
is the section for its type, or else the one that lists the other notes of its folder. An index with no sections takes
it at the end. In any other index it gets a heading of its own.
"""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from engramory_desktop.store.fields import frontmatter_lines
from engramory_desktop.store.note_types import CHINESE_NAMES, UNTYPED, type_named
from engramory_desktop.store.pointers import block_tokens
from engramory_desktop.upkeep.index_text import IndexText

_OTHER, _OTHER_IN_CHINESE = "Other notes", "其他笔记"
_LABEL_LEVEL = 7  # A line such as `**Deprecated**` or `Deprecated:` is read as a heading below all real ones.
_LABEL = re.compile(r"\*\*[^*\[]{1,60}\*\*[:：]?|[^\[]{1,60}[:：]")
_TITLE = re.compile(r"\b(?:memory|memories|index)\b|记忆|索引", re.IGNORECASE)
_AROUND_A_TYPE = re.compile(r"^\W+|(?:s| notes| memory| memories| preferences| profile|记忆|笔记)?\W*$", re.IGNORECASE)


class IndexSection(NamedTuple):
    """A heading and the lines up to the next one. Positions count from 0."""

    title: str
    level: int
    start: int
    end: int
    is_nested: bool  # It lies within another section, and so belongs to that one's subject.

    @property
    def kind(self) -> str | None:
        """The type of note that the heading names, also as `## References` or `## User preferences`."""
        if self.title in (_OTHER, _OTHER_IN_CHINESE):
            return UNTYPED
        return type_named(_AROUND_A_TYPE.sub("", self.title[:60]))


class Subject(NamedTuple):
    """What is known about where some pointers belong."""

    kind: str
    folder: str = ""  # The subfolder that their notes are in.
    heading: str = ""  # The heading that they stood under in another copy of the index.


def file_pointers(index: IndexText, lines: Sequence[str], subject: Subject, chinese: bool) -> None:
    """Add these pointer lines to the section that fits them, which is made if there is none."""
    sections, before, count = sections_of(index), [*index.lines], len(index.pointers())
    if own := _fitting(index, sections, subject):
        _insert(index, own.end, lines)
    elif sections or (subject.kind != UNTYPED and not "".join(index.lines).strip()):
        _insert(index, len(index.lines), [_new_heading(sections, subject, chinese), *lines])
    else:
        _insert(index, len(index.lines), lines)
    if len(index.pointers()) <= count:  # A code block or a comment that was never closed has swallowed them.
        index.lines = before
        index.insert(_top(index), [*lines, ""])


def file_above_sections(index: IndexText, lines: Sequence[str]) -> None:
    """Add these pointer lines above the first section, where they need no heading of their own."""
    if sections := sections_of(index):
        _insert(index, sections[0].start, lines)
    else:
        file_pointers(index, lines, Subject(UNTYPED), chinese=False)


def sections_of(index: IndexText) -> list[IndexSection]:
    """List the sections of an index. Its title does not count as one."""
    headings = _headings(index)
    if headings and _is_title(index, headings):
        del headings[0]
    ends = [*(start for _, _, start in headings[1:]), len(index.lines)]
    sections, shallowest = [], _LABEL_LEVEL
    for (title, level, start), end in zip(headings, ends, strict=False):
        sections.append(IndexSection(title, level, start, end, is_nested=level > shallowest))
        shallowest = min(shallowest, level)
    return sections


def _headings(index: IndexText) -> list[tuple[str, int, int]]:
    """List the title, level and position of each heading, and of each line that serves as one."""
    tokens, found = block_tokens("".join(index.lines)), []
    for token, inside in pairwise(tokens):
        if token.map is None or token.level:
            continue
        if token.type == "heading_open":
            found.append((inside.content.strip(" *_"), int(token.tag[1]), token.map[0]))
        elif token.type == "paragraph_open" and _LABEL.fullmatch(inside.content):
            found.append((inside.content.strip(" *_:："), _LABEL_LEVEL, token.map[0]))
    return found


def _is_title(index: IndexText, headings: Sequence[tuple[str, int, int]]) -> bool:
    title, level, start = headings[0]
    if IndexSection(title, level, start, start, False).kind or any(
        pointer.line <= start for pointer in index.pointers()
    ):
        return False
    return bool(_TITLE.search(title)) or (level == 1 and all(other > 1 for _, other, _ in headings[1:]))


def _fitting(index: IndexText, sections: Sequence[IndexSection], subject: Subject) -> IndexSection | None:
    """Return the existing section in which pointers on this subject belong, or None."""
    if subject.heading and (same := [one for one in sections if one.title.casefold() == subject.heading.casefold()]):
        return same[0]
    if typed := [one for one in sections if one.kind == subject.kind and not one.is_nested]:
        return None if subject.heading else typed[0]
    if not subject.folder or subject.heading:
        return None
    # Only a folder that has exactly one section, which lists nothing else, shows what that section is about.
    folders = {pointer.line - 1: posixpath.dirname(posixpath.normpath(pointer.target)) for pointer in index.pointers()}
    listed = {one: {folders[at] for at in range(one.start, one.end) if at in folders} for one in sections}
    holding = [one for one in sections if subject.folder in listed[one]]
    if len(holding) == 1 and listed[holding[0]] == {subject.folder} and holding[0].kind in (None, subject.kind):
        return holding[0]
    return None


def _new_heading(sections: Sequence[IndexSection], subject: Subject, chinese: bool) -> str:
    level = min((section.level for section in sections if section.level < _LABEL_LEVEL), default=2)
    if subject.heading:
        title = subject.heading
    elif subject.kind == UNTYPED:
        title = _OTHER_IN_CHINESE if chinese else _OTHER
    else:
        title = CHINESE_NAMES[subject.kind] if chinese else subject.kind
    return f"{'#' * level} {title}"


def _insert(index: IndexText, end: int, lines: Sequence[str]) -> None:
    """Insert lines after the last text before `end`, with blank lines only where markdown or a heading needs them."""
    at = end
    while at and not index.lines[at - 1].strip():
        at -= 1
    lines = [*lines]
    if at and (lines[0].startswith("#") or index.lines[at - 1].lstrip().startswith(("|", "<"))):
        lines.insert(0, "")
    if at < len(index.lines) and index.lines[at].strip() and not index.lines[at].startswith("#"):
        lines.append("")
    index.insert(at, lines)


def _top(index: IndexText) -> int:
    """Return the position below the frontmatter and the title."""
    at = frontmatter_lines("".join(index.lines))
    return at + 1 if at < len(index.lines) and index.lines[at].startswith("# ") else at
