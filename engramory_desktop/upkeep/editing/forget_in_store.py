"""Taking a note out of a store, and its traces out of any version of the index."""

import contextlib
import posixpath
import re
import unicodedata
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import CONFLICT_COPY, is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import rooted
from engramory_desktop.upkeep.compaction.archiving import is_list
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import readable
from engramory_desktop.upkeep.index_text import IndexText, links_in
from engramory_desktop.upkeep.outline import Outline, PointerItem

_TELLING = 12  # A shorter line, such as a heading or a rule, is not the note's own.
_OPENS = re.compile(r"[-*_|\s]*\[")
_HOOK = re.compile(r"[ \t]*(?:[—–:：]|-+ )[^|\r\n]*")


class Traces:
    def __init__(self, draft: Draft, versions: Mapping[str, Sequence[bytes]]) -> None:
        """`versions` holds the note's contents, by each name that it has had."""
        self._draft, self._place = draft, draft.place
        texts = {file: [as_text(data) for data in found] for file, found in versions.items()}
        names = {(file, read_fields(text).values.get("name", file)) for file in texts for text in texts[file] or [""]}
        self._files = set(versions)
        self._reused = self._files & draft.notes.keys()  # Earlier names that other notes have taken since.
        self._spellings = {_plain(name) for file, own in names for name in (posixpath.basename(file)[:-3], own)}
        self._present: dict[str, set[str]] = {}
        others = [note for note in draft.notes.values() if note.file not in self._files]
        self._notes = [*(Note(file, name, "", "", 0) for file, name in sorted(names)), *others]
        self._lines = {_bare(line) for found in texts.values() for text in found for line in body_of(text).split("\n")}
        self._lines -= {_bare(line) for line in draft.index().lines}

    def remove_from_store(self, note: str) -> None:
        """The note, and its pointers in the index and in the archive's lists."""
        draft = self._draft
        draft.write(note, None)
        self._reused.discard(note)
        for file in (self._place.index_name, *(note.file for note in draft.store.archive)):
            with contextlib.suppress(UserError):  # A link, or a file too large to be a list.
                data = b"" if file == note else draft.read(file) or b""
                if (clean := self._unpointed(file, data)) != data:
                    draft.write(file, clean)

    def cleaned(self, file: str, data: bytes) -> bytes:
        """A version of another file without the note's pointer, or prose that later became the note."""
        is_index = CONFLICT_COPY.split(file)[0].removesuffix(".md").strip() == self._place.index_name.removesuffix(
            ".md"
        )
        if not is_index:
            return self._unpointed(file, data) if is_archived(file) else data
        index = IndexText(self._unpointed(file, data))
        index.lines = [line for line in index.lines if len(_bare(line)) < _TELLING or _bare(line) not in self._lines]
        return index.data()

    def _unpointed(self, file: str, data: bytes) -> bytes:
        spelt = _plain(unquote(as_text(data)))
        if "[" not in spelt or not any(name in spelt for name in self._spellings):
            return data
        outline, swaps = Outline(self._draft, file, data), dict[int, str]()
        led = dict(resolved((one for entry in outline.entries for one in entry.pointers), self._notes, self._place))
        owners = {led.get(entry.pointers[0]) for entry in outline.entries}
        for entry in outline.entries:
            line, files = outline.lines[entry.span[0]], [led.get(one) for one in entry.pointers]
            going = self._files - self._reused if _bare(line) in self._standing(file) else self._files
            ours = [at for at, found in enumerate(files) if found in going]
            if not ours or (is_archived(file) and not _is_listed(file, line, ours[0] == 0)):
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

    def _standing(self, file: str) -> set[str]:
        """The lines that the file has now."""
        if file not in self._present:
            self._present[file] = {_bare(line) for line in IndexText(readable(self._draft, file) or b"").lines}
        return self._present[file]


def _is_listed(file: str, line: str, is_first: bool) -> bool:
    """An archived note's own sentence that links to the note is no entry of a list."""
    return line.lstrip().startswith(("- ", "* ", "|")) and (is_list(file) or (is_first and bool(_OPENS.match(line))))


def _without_links(entry: PointerItem, positions: list[int]) -> str:
    """A link goes with the hook that follows it, up to the next link or cell."""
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
