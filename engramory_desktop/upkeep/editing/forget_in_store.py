"""Takes a note out of a store, and its traces out of the kept versions of the store's other files.

A trace is a pointer to the note with the text that goes with it, or a line of the note that once stood in another file.
Pointers are looked for in the index and its conflict copies, in sub-indexes, and in the archive's lists.

History can keep thousands of versions of an index, and parsing one is slow. Most versions share most of their entries,
so a kept version is cleaned entry by entry, and each distinct entry that names the note is parsed only once.
"""

import contextlib
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import unquote

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.contents.retired import is_list
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import is_archived, list_store
from engramory_desktop.store.model import Note
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import rooted
from engramory_desktop.upkeep.doctor.conflicts import original_of
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.index_text import IndexText, links_in
from engramory_desktop.upkeep.outline import Outline, PointerItem

_SHORTEST_OWN_LINE = 12  # A shorter line, such as a heading or a rule, could come from any note.
_OPENS = re.compile(r"[-*_|\s]*\[")
_STARTS_ENTRY = re.compile(r"[-*+] |\d{1,9}[.)] |[|#\[]")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]+\]:", re.MULTILINE)
_HOOK = re.compile(r"[ \t]*(?:[—–:：]|-+ )[^|\r\n]*")


class TraceRemover:
    """Finds and removes the traces of one note in one store."""

    def __init__(self, draft: Draft, versions: Mapping[str, Sequence[bytes]]) -> None:
        """`versions` holds the note's contents, by each name that it has had."""
        self._draft, self._place = draft, draft.place
        texts = {file: [as_text(data) for data in found] for file, found in versions.items()}
        names = {(file, read_fields(text).values.get("name", file)) for file in texts for text in texts[file] or [""]}
        self._files = set(versions)
        self._reused = self._files & draft.notes.keys()  # Earlier names that other notes have taken since.
        spellings = {_plain(name) for file, own in names for name in (posixpath.basename(file)[:-3], own)}
        # A wikilink may spell a name with other separators, or without its first word, so the last word must do.
        self._name_ends = {re.split(r"[-_ ]", name.rstrip("-_ "))[-1] for name in spellings}
        self._on_disk = cache(self._read_from_disk)
        self._lines_on_disk = cache(lambda file: {_bare(line) for line in IndexText(self._on_disk(file) or b"").lines})
        self._cleaned_entry = cache(self._clean_entry)
        self._indexed = cache(self._find_indexed)
        others = [note for note in draft.notes.values() if note.file not in self._files]
        self._notes = [*(Note(file, name, "", "", 0) for file, name in sorted(names)), *others]
        self._lines = {_bare(line) for found in texts.values() for text in found for line in body_of(text).split("\n")}
        self._lines -= {_bare(line) for line in draft.index().lines}

    def remove_from_store(self, note: str) -> None:
        """Delete the note and its conflict copies, and take its pointers out of the index and of every list."""
        draft = self._draft
        copies = self._conflict_copies()
        going = {note, *(copy for copy in copies if original_of(copy) == note or copy in self._files)}
        for file in going:
            draft.write(file, None)
        self._files |= going
        self._reused -= going
        for file in {self._place.index_name, *draft.notes, *copies} - going:
            data = self._read_from_disk(file)
            if data and self._may_point_to_note(file, as_text(data)) and self._unpointed(file, data) != data:
                draft.write(file, self._unpointed(file, draft.read(file) or b""))
        self._on_disk.cache_clear()  # The draft is about to change the files.
        self._lines_on_disk.cache_clear()

    def cleaned(self, file: str, data: bytes) -> bytes:
        """Return a kept version of another file without the note's traces. Call it once the store itself is changed."""
        if data == self._on_disk(file):
            return data
        text = IndexText(data)
        if self._may_point_to_note(file, whole := "".join(text.lines)):
            if _DEFINITION.search(whole):  # A link in the reference style cannot be read without its definition.
                text = IndexText(self._unpointed(file, data))
            else:
                text.lines = [line for entry in _entries(text.lines) for line in self._cleaned_entry(file, entry)]
        # A deleted note keeps its own lines, even those that this note had too: history holds their only copy.
        if self._is_index(file) or self._on_disk(file) is not None:
            moved = self._lines.intersection(map(_bare, text.lines)) - self._lines_on_disk(file)
            if moved := {line for line in moved if len(line) >= _SHORTEST_OWN_LINE}:
                text.lines = [line for line in text.lines if _bare(line) not in moved]
        return text.data()

    def _clean_entry(self, file: str, entry: tuple[str, ...]) -> Sequence[str]:
        if not self._may_name_note(text := "".join(entry)):
            return entry
        data = text.encode("utf-8", "surrogateescape")
        return IndexText(self._unpointed(file, data, self._indexed())).lines

    def _unpointed(self, file: str, data: bytes, indexed: frozenset[str] = frozenset()) -> bytes:
        """Remove the note's pointers. `indexed` are notes that have an entry of their own outside this text."""
        outline, swaps = Outline(self._draft, file, data), dict[int, str]()
        led = dict(resolved((one for entry in outline.entries for one in entry.pointers), self._notes, self._place))
        owners = {led.get(entry.pointers[0]) for entry in outline.entries} | indexed
        for entry in outline.entries:
            line, files = outline.lines[entry.span[0]], [led.get(one) for one in entry.pointers]
            going = self._files - self._reused if _bare(line) in self._lines_on_disk(file) else self._files
            ours = [at for at, found in enumerate(files) if found in going]
            if not ours or not (self._is_index(file) or _is_listed(file, line, ours[0] == 0)):
                continue
            others = {found for at, found in enumerate(files) if at not in ours}
            if not others or (ours[0] == 0 and others <= owners | {None}):
                swaps |= dict.fromkeys(entry.span if entry.links else entry.span[:1], "")
            elif entry.links:
                swaps[entry.span[0]] = _without_links(entry, ours)
            else:
                for link, pointer in reversed(links_in(line)):
                    if rooted(pointer, outline.folder).target in {entry.pointers[at].target for at in ours}:
                        swaps[entry.span[0]] = line = line[: link.start()] + line[link.end() :]
        return outline.swapped(swaps).data() if swaps else data

    def _may_point_to_note(self, file: str, text: str) -> bool:
        """Say whether a file is an index or a list that may point to the note.

        An ordinary note does not count, because a line of it that links to this note is still its own text.
        """
        return self._may_name_note(text) and (self._is_index(file) or is_archived(file) or _is_mostly_links(text))

    def _may_name_note(self, text: str) -> bool:
        spelt = _plain(unquote(text))
        return any(name in spelt for name in self._name_ends)

    def _is_index(self, file: str) -> bool:
        return original_of(file) == self._place.index_name

    def _find_indexed(self) -> frozenset[str]:
        index = IndexText(self._on_disk(self._place.index_name) or b"")
        return frozenset(file for _, file in resolved(index.pointers(), self._notes, self._place))

    def _conflict_copies(self) -> list[str]:
        with contextlib.suppress(OSError):
            return list(list_store(self._place.real).conflicts)
        return []

    def _read_from_disk(self, file: str) -> bytes | None:
        with contextlib.suppress(UserError):  # A link, or a file too large to be a list.
            return read_file(self._place.real, file)
        return None


def _entries(lines: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Cut a text before each unindented line that starts an item, a table row, a heading or a paragraph."""
    start = 0
    for at in range(1, len(lines)):
        if _STARTS_ENTRY.match(lines[at]) or (lines[at - 1].isspace() and not lines[at][:1].isspace()):
            yield tuple(lines[start:at])
            start = at
    yield tuple(lines[start:])


def _is_mostly_links(text: str) -> bool:
    """Say whether this text is a sub-index: more than half of its unindented lines begin with a link."""
    lines = [line for line in body_of(text).split("\n") if line[:1].strip() and not line.startswith("#")]
    return 2 * sum(bool(_OPENS.match(line)) for line in lines) > len(lines)


def _is_listed(file: str, line: str, is_first: bool) -> bool:
    """Say whether this line is an entry of a list. Another note's own sentence that links to the note is not."""
    if not line.lstrip().startswith(("- ", "* ", "|")):
        return False
    return (is_archived(file) and is_list(file)) or (is_first and bool(_OPENS.match(line)))


def _without_links(entry: PointerItem, positions: list[int]) -> str:
    """Remove these links from the entry's line, each with the text that follows it up to the next link or cell."""
    line = entry.links[0].string
    ends = [*(link.start() for link in entry.links[1:]), len(line)]
    for at in reversed(positions):
        hook = _HOOK.match(line, entry.links[at].end(), ends[at])
        line = line[: entry.links[at].start()] + line[(hook or entry.links[at]).end() :]
    return line


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().replace("\\", "")


def _bare(line: str) -> str:
    return line.strip().lstrip("-*+> ")
