"""An index or an archive list as entries, and how it reads with some of them replaced or gone."""

import posixpath
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.upkeep.archive_lists import leads, rooted
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.index_text import IndexText, link_target, links_in, pointer_line

MARKER = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
CELL_BORDER = re.compile(r"(?<!\\)\|")
_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(?=\w+:)(?:.*\n)*?---[ \t]*\r?\n")

Swaps = Mapping[int, str]  # New text for the lines at some positions; an empty one removes the line.


class PointerItem(NamedTuple):
    """A line with pointers, and the lines without any that continue it."""

    span: range
    pointers: tuple[Pointer, ...]  # As the index would spell them.
    files: tuple[str | None, ...]  # Where each leads.
    links: tuple[re.Match[str], ...]  # Where each stands; none if one is a reference or runs over two lines.

    @property
    def owner(self) -> str | None:
        return next(filter(None, self.files), None)


class Block(NamedTuple):
    kind: str
    span: range


class _Parsed(NamedTuple):
    pointers: dict[int, list[Pointer]]
    links: dict[int, tuple[re.Match[str], ...]]
    blocks: list[Block]


class Outline:
    def __init__(self, draft: Draft, file: str | None = None, data: bytes | None = None) -> None:
        """`data` stands in for what the file holds now."""
        self.file = file or draft.place.index_name
        self.folder = posixpath.dirname(self.file)
        self._draft, self._data = draft, (draft.read(self.file) or b"") if data is None else data
        text = IndexText(self._data)
        self.lines, self.ending = text.lines, text.ending
        written, links, self.blocks = _parsed("".join(self.lines))
        self.fenced, self.rows = self.lines_of("fence"), self.lines_of("table_open")
        pointers = {at: tuple(rooted(one, self.folder) for one in found) for at, found in written.items()}
        led = leads([one for found in pointers.values() for one in found], [*draft.notes.values()], draft.place)
        stops = {*pointers, *self.lines_of("fence", "table_open", "heading_open", "html_block", "definition")}
        self.entries = [
            PointerItem(self._span(at, stops, bool(links[at])), found, tuple(map(led.get, found)), links[at])
            for at, found in pointers.items()
        ]
        self.files = set(led.values())

    def lines_of(self, *kinds: str) -> set[int]:
        return {at for block in self.blocks if block.kind in kinds for at in block.span}

    def repeated(self) -> list[PointerItem]:
        """All but one of the same entries. One under a type's heading stays, as that may give the note its type."""
        kept, found = dict[tuple[str, ...], PointerItem](), []
        for entry in self.entries:
            first = kept.setdefault(key := tuple(self.lines[at].strip() for at in entry.span), entry)
            if first is not entry and entry.links:
                if entry.pointers[0].heading_type and not first.pointers[0].heading_type:
                    kept[key], entry = entry, first
                found.append(entry)
        return found

    def swapped(self, swaps: Swaps) -> IndexText:
        """What was nested under a removed item moves up, as it would otherwise turn into code."""
        text, kept = IndexText(self._data), list[str]()
        parents: list[int] = []  # The indents of the removed items that this line is nested in.
        shift, after_gap = None, False
        for at, old in enumerate(self.lines):
            line, indent = swaps.get(at, old), _indent(old)
            if old.strip() and parents and indent <= parents[-1]:
                parents, shift = [depth for depth in parents if depth < indent], None
            if not line and MARKER.match(old):
                parents.append(indent)
            elif line.strip() and parents:
                shift = indent - parents[0] if shift is None else shift
                line = line.lstrip(" \t").rjust(len(line.lstrip(" \t")) + max(_indent(line) - shift, 0))
            after_gap = not line or (after_gap and not line.strip() and not (kept and kept[-1].strip()))
            if not after_gap:
                kept.append(line)
        text.lines = kept
        return text

    def parting(self, going: Container[str]) -> dict[int, str]:
        """Takes out these notes' pointers. On a line that another note needs, a link becomes its own text."""
        owners, swaps = {entry.owner for entry in self.entries}, dict[int, str]()
        for entry in self.entries:
            if not entry.links or not any(file in going for file in entry.files if file):
                continue
            needed = any(file not in going and file not in owners for file in entry.files if file)
            if entry.owner and entry.owner in going and not needed:
                swaps |= dict.fromkeys(entry.span, "")
            else:
                gone = {at: label(link[0]) for at, link in enumerate(entry.links) if (entry.files[at] or "") in going}
                swaps[entry.span[0]] = with_links(entry, gone)
        return swaps

    def taken(self, going: Container[str]) -> dict[str, list[str]]:
        """The list items that stand for each of these notes after `parting`, with links from this file's folder."""
        swaps, found = self.parting(going), dict[str, list[str]]()
        for entry in self.entries:
            if entry.owner and swaps.get(entry.span[0]) == "":
                at = entry.files.index(entry.owner)
                first = with_links(entry, {at: self._link(entry, at)})
                found.setdefault(entry.owner, []).extend(self.as_item(entry, first))
        for entry in self.entries:
            for at, file in enumerate(entry.files):
                if file and file in going and file not in found:
                    found[file] = [f"- {self._link(entry, at)}"]
        return found

    def as_item(self, entry: PointerItem, first: str | None = None) -> list[str]:
        """The entry in a form that reads the same wherever it is put."""
        line, *more = (self.lines[at].strip() for at in entry.span)
        line = first.strip() if first else line
        if entry.span[0] in self.rows:
            line = " — ".join(filter(None, map(str.strip, CELL_BORDER.split(line))))
        marker = MARKER.match(line)
        return [f"- {line[marker.end() if marker else 0 :]}", *(f"  {line}" for line in more)]

    def write(self, text: IndexText, apart_from: Container[str] = ()) -> None:
        """Removing a line can change how the next is read, so a pointer that no longer counts is written anew."""
        draft = self._draft
        draft.write(self.file, text.data())
        if lost := sorted(file for file in self.files - Outline(draft, self.file).files if file not in apart_from):
            lines = [pointer_line(draft.notes[file].name, self._address(file)) for file in lost]
            text.insert(top_of(text), [*lines, ""])
            draft.write(self.file, text.data())

    def _span(self, start: int, stops: set[int], is_plain: bool) -> range:
        end, indent, is_item = start + 1, _indent(self.lines[start]), MARKER.match(self.lines[start])
        while end < len(self.lines) and end not in stops and self.lines[end].strip():
            if is_plain and not (is_item and _indent(self.lines[end]) > indent):
                break
            end += 1
        return range(start, end)

    def _link(self, entry: PointerItem, at: int) -> str:
        """Never a wikilink, which could mean another note in another place."""
        if entry.links and not entry.pointers[at].wiki:
            return entry.links[at][0]
        note = self._draft.notes[entry.files[at] or ""]
        if entry.links:
            return f"[{entry.links[at][0][2:-2].replace('|', ' ')}]({link_target(self._address(note.file))})"
        return pointer_line(note.name, self._address(note.file)).removeprefix("- ")

    def _address(self, file: str) -> str:
        return posixpath.relpath(f"/{file}", f"/{self.folder}")


def label(link: str) -> str:
    return link[2:-2] if link.endswith("]]") else re.split(r"(?<!\\)\]\(", link)[0][1:]


def with_links(entry: PointerItem, texts: Mapping[int, str]) -> str:
    """The entry's first line, with these texts in place of the links at their positions."""
    line = entry.links[0].string
    for at in sorted(texts, reverse=True):
        line = line[: entry.links[at].start()] + texts[at] + line[entry.links[at].end() :]
    return line


def top_of(text: IndexText) -> int:
    """The first position below the frontmatter and the title."""
    at = _frontmatter_lines("".join(text.lines))
    return at + (at < len(text.lines) and text.lines[at].startswith("# "))


def append(text: IndexText, lines: Sequence[str], kind: str, chinese: bool) -> None:
    if lines:
        text.insert(text.add(lines[0], kind, chinese) + 1, lines[1:])


def append_readably(text: IndexText, lines: Sequence[str], kind: str, chinese: bool) -> None:
    """At the top instead, if a code block or a comment that was never closed would swallow them."""
    before = [*text.lines]
    append(text, lines, kind, chinese)
    if lines and _count(text.lines) <= _count(before):
        text.lines = before
        text.insert(top_of(text), [*lines, ""])


def _count(lines: Iterable[str]) -> int:
    return len(_parsed("".join(lines)).pointers)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _frontmatter_lines(text: str) -> int:
    return found[0].count("\n") if (found := _FRONTMATTER.match(text)) else 0


@lru_cache(maxsize=4)
def _parsed(text: str) -> _Parsed:
    pointers, links, lines = dict[int, list[Pointer]](), {}, re.findall(r"[^\n]*\n|[^\n]+", text)
    for pointer in find_pointers(text):
        pointers.setdefault(pointer.line - 1, []).append(pointer)
    for at, meant in pointers.items():
        found = links_in(lines[at])
        is_plain = [(one.target, one.wiki) for _, one in found] == [(one.target, one.wiki) for one in meant]
        links[at] = tuple(link for link, _ in found) if is_plain else ()
    front, seen = _frontmatter_lines(text), dict[str, dict[str, dict[str, list[int]]]]()
    body = "\n" * front + "".join(lines[front:]).replace("\r\n", "\n").replace("\r", " ")
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(body, seen)
    blocks = [Block("frontmatter", range(front)), *(Block(one.type, range(*one.map)) for one in tokens if one.map)]
    blocks += (Block("definition", range(*one["map"])) for one in seen.get("references", {}).values())
    return _Parsed(pointers, links, blocks)
