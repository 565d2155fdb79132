"""Reads an index, or a list in the archive, as entries, and works out its text with some of them changed or gone.

An entry is a line with pointers, together with the lines that continue it: wrapped text and whatever is nested under
it. Callers describe a change as swaps, which give new text for some lines. `Outline.swapped` returns the resulting
text without writing it, so that many changes can be measured before one is chosen.
"""

import posixpath
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import quote

from engramory_desktop.store.pointers import Pointer, find_pointers
from engramory_desktop.upkeep.archive_lists import leads, rooted
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.index_text import IndexText, link_target, links_in, pointer_line

MARKER = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
CELL_BORDER = re.compile(r"(?<!\\)\|")
_FRONTMATTER = re.compile(r"---[ \t]*\r?\n(?=\w+:)(?:.*\n)*?---[ \t]*\r?\n")
_CJK = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_FINISHED = re.compile(r"[.!?:)\]。！？：）][*_]*\s*$")

Swaps = Mapping[int, str]  # New text for the lines at some positions; an empty one removes the line.


class PointerItem(NamedTuple):
    """A line with pointers, and the lines without any that continue it."""

    span: range
    pointers: tuple[Pointer, ...]  # As the index would spell them.
    files: tuple[str | None, ...]  # Where each leads.
    links: tuple[re.Match[str], ...]  # Where each stands; none if one is a reference or runs over two lines.

    @property
    def owner(self) -> str | None:
        """The note that the entry is about, which is the first one that it leads to."""
        return next(filter(None, self.files), None)


class Block(NamedTuple):
    """A block of markdown: the parser's name for its kind, and the positions of its lines."""

    kind: str
    span: range


class _Parsed(NamedTuple):
    """The pointers, links and blocks that the parser found in one text, with the first two by line."""

    pointers: dict[int, list[Pointer]]
    links: dict[int, tuple[re.Match[str], ...]]
    blocks: list[Block]


class Outline:
    """The entries and blocks of one file of a draft, as they were when the outline was made."""

    def __init__(self, draft: Draft, file: str | None = None, data: bytes | None = None) -> None:
        """Read `file`, which is the index by default. `data`, if given, is read in place of the file's content."""
        self.file = file or draft.place.index_name
        self.folder = posixpath.dirname(self.file)
        self._draft, self._data = draft, (draft.read(self.file) or b"") if data is None else data
        text = IndexText(self._data)
        self.lines, self.ending = text.lines, text.ending
        written, links, self.blocks = _parsed("".join(self.lines))
        self.fenced, self.rows = self.lines_of("fence"), self.lines_of("table_open")
        pointers = {at: tuple(rooted(one, self.folder) for one in found) for at, found in written.items()}
        led = leads([one for found in pointers.values() for one in found], [*draft.notes.values()], draft.place)
        self._items = {span.start: span for kind, span in self.blocks if kind == "list_item_open"}
        self._paragraph_of = {at: span for kind, span in self.blocks if kind == "paragraph_open" for at in span}
        stops = {*pointers, *self.lines_of("table_open", "heading_open", "html_block", "definition")}
        stops.update(start for start, span in self._items.items() if not pointers.keys().isdisjoint(span))
        self.entries = [
            PointerItem(self._span(at, stops, bool(links[at])), found, tuple(map(led.get, found)), links[at])
            for at, found in pointers.items()
        ]
        self.files = set(led.values())

    def lines_of(self, *kinds: str) -> set[int]:
        return {at for block in self.blocks if block.kind in kinds for at in block.span}

    @cached_property
    def tangled(self) -> set[int]:
        """The lines of wrapped list items that have a pointer below their first line.

        Such an item reads as several entries, or as prose and an entry, so it must be joined before it is changed.
        """
        starts = {entry.span.start for entry in self.entries if entry.links}
        found = set[int]()
        for start in self._items:
            end = start + 1
            while end in self._paragraph_of.get(start, ()) and _indent(self.lines[end]) > _indent(self.lines[start]):
                end += 1
            if not starts.isdisjoint(range(start + 1, end)):
                found.update(range(start, end))
        return found

    def untangling(self, file: str | None = None) -> dict[int, str]:
        """Return the swaps that put each tangled item on one line, or only those that point at `file`."""
        wanted = {entry.span.start for entry in self.entries if file is None or file in entry.files}
        swaps = dict[int, str]()
        for start in self.tangled & self._items.keys():
            span = [at for at in self._paragraph_of[start] if at in self.tangled]
            if not wanted.isdisjoint(span):
                swaps |= dict.fromkeys(span, "") | {start: joined([self.lines[at] for at in span]) + self.ending}
        return swaps

    def unwrapped(self, entry: PointerItem) -> tuple[str, range]:
        """Return an entry's wrapped text as one line, and the positions of the lines that are nested under it."""
        start = entry.span.start
        end = min(self._paragraph_of.get(start, entry.span[:1]).stop, entry.span.stop)
        return joined(self.lines[start:end]), range(end, entry.span.stop)

    def repeated(self) -> list[PointerItem]:
        """Return the entries that repeat another. One under a type's heading is kept, as it may give the type."""
        kept, found = dict[tuple[str, ...], PointerItem](), []
        for entry in self.entries:
            first = kept.setdefault(key := tuple(self.lines[at].strip() for at in entry.span), entry)
            if first is not entry and entry.links:
                if entry.pointers[0].heading_type and not first.pointers[0].heading_type:
                    kept[key], entry = entry, first
                found.append(entry)
        return found

    def swapped(self, swaps: Swaps) -> IndexText:
        """Return the text after `swaps`. What was nested under a removed item moves up, or it would read as code."""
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
        """Return the swaps that remove these notes' pointers. On a line that others need, a link turns to text."""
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
        """Return the list items that `parting` removes, by note. Their links start from this file's folder."""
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
        """Return the entry as a list item that reads the same anywhere. `first` replaces its first line."""
        line, *more = (self.lines[at].rstrip() for at in entry.span)
        margin = min((_indent(one) for one in more if one), default=0)
        more = [" " * (2 + _indent(one) - margin) + one.lstrip(" \t") if one else "" for one in more]
        line = (first or line).strip()
        if entry.span[0] in self.rows:
            line = " — ".join(filter(None, map(str.strip, CELL_BORDER.split(line))))
        marker = MARKER.match(line)
        return [f"- {line[marker.end() if marker else 0 :]}", *more]

    def write(self, text: IndexText, apart_from: Container[str] = ()) -> None:
        """Write the text to the draft, making sure that only the notes in `apart_from` lose their pointers.

        Removing a line can change how the next one is read, so a pointer that no longer counts is written anew.
        """
        draft = self._draft
        draft.write(self.file, text.data())
        if lost := sorted(file for file in self.files - Outline(draft, self.file).files if file not in apart_from):
            lines = [pointer_line(draft.notes[file].name, self._address(file)) for file in lost]
            text.insert(top_of(text), [*lines, ""])
            draft.write(self.file, text.data())

    def _span(self, start: int, stops: set[int], is_plain: bool) -> range:
        """Return the lines of the entry that starts here."""
        end = start + 1
        for at in range(start + 1, len(self.lines)):
            if at in stops:
                break
            if not self.lines[at].strip():
                if at not in self._items.get(start, ()):
                    break
            elif self._continues(start, at) or (not is_plain and at == end and at not in self.fenced):
                end = at + 1
            else:
                break
        return range(start, end)

    def _continues(self, start: int, at: int) -> bool:
        """Tell whether a line belongs to the entry above it: it is nested in it, or goes on with its sentence."""
        line = self.lines[at]
        if MARKER.match(self.lines[start]) and _indent(line) > _indent(self.lines[start]):
            return at not in self.fenced or at in self._items.get(start, ())
        is_mid_sentence = not _FINISHED.search(self.lines[at - 1]) and line.lstrip()[0].isalpha()
        return at in self._paragraph_of.get(start, ()) and is_mid_sentence and not line.lstrip()[0].isupper()

    def _link(self, entry: PointerItem, at: int) -> str:
        """Return one link of an entry as a markdown link, since a wikilink could mean another note elsewhere."""
        if entry.links and not entry.pointers[at].wiki:
            return entry.links[at][0]
        note = self._draft.notes[entry.files[at] or ""]
        if not entry.links:
            return pointer_line(note.name, self._address(note.file)).removeprefix("- ")
        target, *alias = re.split(r"\\?\|", entry.links[at][0][2:-2], maxsplit=1)
        name, mark, anchor = target.partition("#")
        anchor = re.sub(r"[\s()<>]", lambda found: quote(found[0]), anchor.strip())
        return f"[{alias[0] if alias else name}]({link_target(self._address(note.file))}{mark}{anchor})"

    def _address(self, file: str) -> str:
        return posixpath.relpath(f"/{file}", f"/{self.folder}")


def joined(lines: Sequence[str]) -> str:
    """Return several lines as one. Nested list items are set apart by semicolons, and Chinese gets no spaces."""
    parts = [lines[0].rstrip()]
    for line in lines[1:]:
        marker, last = MARKER.match(line), parts[-1][-1:]
        text = line[marker.end() if marker else 0 :].strip()
        if marker and last not in ".,;:!?。，；：！？":
            parts.append("；" if _CJK.match(last) else "; ")
        elif not (_CJK.match(last) and _CJK.match(text)):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def label(link: str) -> str:
    """Return the text that a link shows."""
    return link[2:-2] if link.endswith("]]") else re.split(r"(?<!\\)\]\(", link)[0][1:]


def with_links(entry: PointerItem, texts: Mapping[int, str]) -> str:
    """Return the entry's first line, with these texts in place of the links at their positions."""
    line = entry.links[0].string
    for at in sorted(texts, reverse=True):
        line = line[: entry.links[at].start()] + texts[at] + line[entry.links[at].end() :]
    return line


def top_of(text: IndexText) -> int:
    """Return the first position below the frontmatter and the title."""
    at = _frontmatter_lines("".join(text.lines))
    has_title = at < len(text.lines) and text.lines[at].startswith("# ")
    return at + 1 if has_title else at


def append(text: IndexText, lines: Sequence[str], kind: str, chinese: bool) -> None:
    if lines:
        text.insert(text.add(lines[0], kind, chinese) + 1, lines[1:])


def append_readably(text: IndexText, lines: Sequence[str], kind: str, chinese: bool) -> None:
    """Add lines to their type's section, or at the top if an unclosed code block or comment would swallow them."""
    before = [*text.lines]
    append(text, lines, kind, chinese)
    if _count(line + "\n" for line in lines) and _count(text.lines) <= _count(before):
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
    from markdown_it import MarkdownIt  # It is slow to import, and most commands never get here.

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
