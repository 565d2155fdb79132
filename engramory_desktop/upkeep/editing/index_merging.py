"""Adds the content of one index to another, as if one person had kept both.

The arriving index is cut into passages: list items, paragraphs, tables and blocks of code. Each goes to the end of the
section with the same headings, which is made if there is none. A passage that is already there is left out. No line of
the receiving index is changed.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from engramory_desktop.store.fields import frontmatter_lines
from engramory_desktop.store.note_types import type_named
from engramory_desktop.store.pointers import block_tokens
from engramory_desktop.upkeep.index_text import IndexText
from engramory_desktop.upkeep.outline import MARKER

_USUAL_TITLE = re.compile(r"(?:project |项目)?(?:memory(?:\.md| index)?|index|记忆(?:索引)?|索引)", re.IGNORECASE)


class Heading(NamedTuple):
    """A heading of an index: its level, and its text without the `#` marks."""

    level: int
    title: str

    @property
    def key(self) -> str:
        """What two headings share if they mean the same, such as `Feedback` and `反馈`."""
        return type_named(self.title) or self.title.casefold()


class Passage(NamedTuple):
    """A piece of an index that moves as a whole, such as a list item, a paragraph or a table."""

    headings: tuple[Heading, ...]  # Those that it stands under, outermost first. The index's title is not among them.
    lines: tuple[str, ...]  # Without their endings. Empty for a heading with nothing under it.

    @property
    def is_item(self) -> bool:
        return bool(self.lines and MARKER.match(self.lines[0]))

    @property
    def words(self) -> str:
        """The text without its list marker and its spacing."""
        return " ".join(" ".join(self.lines).split()[1 if self.is_item else 0 :])


def new_passages(arriving: IndexText, receiving: IndexText) -> list[Passage]:
    """Return the passages of the arriving index that the receiving one lacks, in their order."""
    present = [*_passages(receiving)]
    # The same sentence can mean different things under different headings. The same pointer cannot.
    known = {(_keys(one.headings), one.words) for one in present}
    pointers = {one.words for one in present if "](" in one.words or "[[" in one.words}
    found = [one for one in _passages(arriving) if (_keys(one.headings), one.words) not in known]
    found = [one for one in found if one.words not in pointers and (one.lines or _says_something(one.headings[-1]))]
    if (title := _title(arriving)) and _says_something(title) and title.title not in "".join(receiving.lines):
        # Such a title becomes the heading of what stood right under it.
        own = (Heading(2, title.title),)
        found = [Passage(own, ()), *(one._replace(headings=one.headings or own) for one in found)]
    return found


def with_passages(receiving: IndexText, passages: Iterable[Passage]) -> IndexText:
    """Return a copy of the index with each passage at the end of its section."""
    text = IndexText(receiving.data())
    for headings, group in groupby(passages, key=lambda passage: passage.headings):
        end, missing = _place_for(text, headings)
        lines: list[str] = []
        for heading in missing:
            lines += ["", f"{'#' * heading.level} {heading.title}"]
        above = lines[-1] if lines else "".join(text.lines[end - 1 : end])
        takes_item = above.startswith(("#", " ", "\t")) or bool(MARKER.match(above))
        for passage in (one for one in group if one.lines):
            lines += passage.lines if passage.is_item and takes_item else ["", *passage.lines]
            takes_item = passage.is_item
        if lines and "".join(text.lines[end : end + 1]).strip():
            lines.append("")
        text.insert(end, lines[1:] if end == 0 and lines[:1] == [""] else lines)
    return text


def has_content(index: IndexText) -> bool:
    """Say whether an index holds more than the headings that a new one starts with."""
    return bool(new_passages(index, IndexText(b"")))


def _passages(text: IndexText) -> Iterator[Passage]:
    whole = "".join(text.lines)
    lines = [line.rstrip("\r\n") for line in text.lines]
    if front := frontmatter_lines(whole):  # A file can have only one, so it is kept as a block of code.
        yield Passage((), ("```yaml", *lines[:front], "```"))
    starts = {
        token.map[0]
        for token in block_tokens(whole)
        if token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open"))
    }
    trails = _trails(text)
    heading_lines = {at for at, _, _ in text.headings()}
    cuts = sorted(
        at for at in {front, len(lines), *starts, *heading_lines, *(at + 1 for at in heading_lines)} if at >= front
    )
    trail: tuple[Heading, ...] = ()
    for start, end in pairwise(cuts):
        if start in heading_lines:
            if trail := trails.get(start, ()):
                yield Passage(trail, ())
        elif filled := [at for at in range(start, end) if lines[at].strip()]:
            yield Passage(trail, tuple(lines[filled[0] : filled[-1] + 1]))


def _trails(text: IndexText) -> dict[int, tuple[Heading, ...]]:
    """Map the position of each heading but the title to that heading and those that it stands under."""
    trails, trail = {}, tuple[Heading, ...]()
    for at, level, title in text.headings()[1 if _title(text) else 0 :]:
        trails[at] = trail = (*(one for one in trail if one.level < level), Heading(level, title))
    return trails


def _title(text: IndexText) -> Heading | None:
    """Return the first heading if it is the only one of level 1, and names no type."""
    headings = [Heading(level, title) for _, level, title in text.headings()]
    is_title = headings and [one for one in headings if one.level == 1] == headings[:1]
    return headings[0] if is_title and not type_named(headings[0].title) else None


def _place_for(text: IndexText, headings: tuple[Heading, ...]) -> tuple[int, tuple[Heading, ...]]:
    """Return where text under these headings goes, and which of them must be written there first."""
    trails, wanted = {at: _keys(trail) for at, trail in _trails(text).items()}, _keys(headings)
    found = max((depth for depth in range(1, len(wanted) + 1) if wanted[:depth] in trails.values()), default=0)
    start = next((at for at, keys in trails.items() if keys == wanted[:found]), -1)
    # Text goes before the section's first subsection, and a new subsection after its last.
    later = (
        at for at, keys in trails.items() if at > start and (found == len(wanted) or keys[:found] != wanted[:found])
    )
    end = next(later, len(text.lines))
    while end and not text.lines[end - 1].strip():
        end -= 1
    return end, headings[found:]


def _says_something(heading: Heading) -> bool:
    return not (type_named(heading.title) or _USUAL_TITLE.fullmatch(heading.title))


def _keys(headings: Iterable[Heading]) -> tuple[str, ...]:
    return tuple(heading.key for heading in headings)
