"""Finds what a run of writes took from an index: pointers to notes that still exist, and facts written in it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.sub_indexes import listed_in
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.model import Note
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import reachable
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.surviving_text import Texts, common_terms, terms
from engramory_desktop.upkeep.history.writes import RecordedWrite, is_repair
from engramory_desktop.upkeep.index_text import IndexText

_MOST_VERSIONS = 200
_LINE_KEPT = 0.4  # The share of a line's terms from which it counts as reworded and not as lost.
_FEWEST_TERMS = 4  # An index with fewer says no more than "No memories yet".
_NO_FACT = re.compile(r"\s*(?:#|<!--.*-->\s*$|$)")


class IndexDamage:
    """Judges the writes to a store's index and to its sub-indexes against the store as it is now."""

    def __init__(
        self, runs: Mapping[str, list[RecordedWrite]], draft: Draft, read: Callable[[str], bytes | None]
    ) -> None:
        self._runs, self._draft, self._read = runs, draft, read
        self._name = draft.place.index_name
        self._run = runs.get(self._name, [])[-_MOST_VERSIONS:]
        self._parsed = lru_cache(2)(lambda data: IndexText(data or b"").pointers())  # Writes in a row share a version.
        self._pointed: dict[bytes | None, list[tuple[Pointer, str]]] = {}

    def dropped(self) -> dict[str, set[str]]:
        """Find the notes that are still there but that no pointer leads to any more, by the file that listed them."""
        found = {self._name: self._dropped_from_index()}
        for file, run in self._runs.items():
            if file != self._name and (unlisted := self._unlisted(run)) and self._was_reached(file):
                found[file] = unlisted - self._reached
        return {file: notes for file, notes in found.items() if notes}

    def collapse(
        self, lost: Collection[str], destinations: Callable[[], Texts], earlier: Sequence[RecordedWrite]
    ) -> int | None:
        """Find the change from which on the index lost most of what it said, if it did.

        A pointer's line is lost if its note is among `lost`. Any other line is lost if neither the index nor a note
        says the same now. An index that shrank to under half may lose a quarter; one that did not, two thirds.
        """
        if not self._run:
            return None
        now, last = self._read(self._name), self._run[-1].after
        size_now = max(len(now or b""), len(last or b""))
        kept = {line.strip() for data in (now, last) for line in IndexText(data or b"").lines}
        for write in self._run:
            lines = IndexText(write.before or b"").lines
            has_shrunk = 2 * size_now < len(write.before or b"")
            facts = {at: line for at, line in enumerate(lines, 1) if not _NO_FACT.match(line)}
            allowed = _size(facts.values()) * (1 / 4 if has_shrunk else 2 / 3)
            missing = {at: line for at, line in facts.items() if line.strip() not in kept}
            if _size(missing.values()) <= allowed:
                continue
            gone = self._lost_lines(
                write.before, missing, lost, destinations, common_terms(map(_bytes, facts.values()))
            )
            says_enough = has_shrunk or len(terms("".join(gone))) >= _FEWEST_TERMS
            if _size(gone) > allowed and says_enough and not is_repair(write, earlier, now):
                return write.change
        return None

    def writes_since_harm(self, files: Collection[str], collapse: int | None) -> list[RecordedWrite]:
        """Return the index's writes from its collapse, or from the first that took a pointer to one of these files."""
        for at, write in enumerate(self._run):
            is_deleted = write.after is None and self._read(self._name) is None
            if is_deleted or write.change == collapse or not self._unpointed(write).isdisjoint(files):
                return self._run[at:]
        return []

    def rewording(self, hurt_in: Mapping[str, int]) -> list[RecordedWrite]:
        """Return the first write that rewrote only pointers to hurt notes, as a save that guts a note does.

        `hurt_in` gives the change that hurt each note. A pointer that was reworded before that is left alone.
        """
        for write in self._run:
            lines, kept = IndexText(write.before or b"").lines, set(IndexText(write.after or b"").lines)
            rewritten = {number for number, line in enumerate(lines, 1) if line not in kept}
            pointers = self._pointers(write.before) if rewritten else []
            to_hurt = {pointer.line for pointer, file in pointers if file in hurt_in and hurt_in[file] <= write.change}
            if rewritten and rewritten <= to_hurt:
                return [write]
        return []

    def points_to(self, file: str) -> bool:
        """Tell whether the last of the writes left a pointer to this file in the index."""
        data = self._run[-1].after if self._run else self._read(self._name)
        return any(found == file for _, found in self._pointers(data))

    def _dropped_from_index(self) -> set[str]:
        dropped: set[str] = set()
        for write in self._run:
            if (notes := self._unpointed(write) & self._draft.notes.keys()) and (notes := notes - self._reached):
                lines = IndexText(write.before or b"").lines
                dropped |= {
                    file
                    for pointer, file in self._pointers(write.before)
                    if file in notes and lines[pointer.line - 1].strip() not in self._moved_lines
                }
        return dropped

    def _unpointed(self, write: RecordedWrite) -> set[str]:
        """Return the files whose last pointer this write took out of the index."""
        if (write.after or b"").startswith(write.before or b""):
            return set()
        before, after = ({file for _, file in self._pointers(data)} for data in (write.before, write.after))
        return before - after

    def _unlisted(self, run: list[RecordedWrite]) -> set[str]:
        """Return the existing notes that a sub-index listed before these writes, and no longer links to."""
        file = run[0].file
        listed = [pointer for write in run for pointer in listed_in(file, as_text(write.before or b""))]
        if not listed:
            return set()
        still = {pointer.target for pointer in listed_in(file, as_text(run[-1].after or b""))}
        removed = [pointer for pointer in listed if pointer.target not in still]
        return {found for _, found in resolved(removed, [*self._draft.notes.values()], self._draft.place)}

    def _was_reached(self, file: str) -> bool:
        versions = [self._read(self._name), *(write.before for write in self._run)]
        return file in self._reached or any(found == file for data in versions for _, found in self._pointers(data))

    def _lost_lines(
        self,
        data: bytes | None,
        missing: dict[int, str],
        lost: Collection[str],
        destinations: Callable[[], Texts],
        common: frozenset[str],
    ) -> list[str]:
        lost_pointers = {pointer.line for pointer, file in self._pointers(data) if file in lost}
        pointer_lines = {pointer.line for pointer in self._parsed(data)}
        gone, wrapped = [], set[int]()
        for at, line in missing.items():
            if at in pointer_lines:
                gone += [line] if at in lost_pointers else []
            elif line[0].isspace() and (at - 1 in pointer_lines or at - 1 in wrapped):
                wrapped.add(at)  # It continues a pointer, whose note is what counts.
            elif terms(line) and not self._is_said(line, destinations(), common):
                gone.append(line)
        return gone

    def _is_said(self, line: str, destinations: Texts, common: frozenset[str]) -> bool:
        """Tell whether the index or a note that was just written says this line, or any note has it word for word."""
        if any(texts.share_of(_bytes(line), common) >= _LINE_KEPT for texts in (self._index_texts, destinations)):
            return True
        return tuple(terms(line)) in self._lines_of_notes

    def _pointers(self, data: bytes | None) -> list[tuple[Pointer, str]]:
        if data not in self._pointed:
            self._pointed[data] = [*resolved(self._parsed(data), self._known_notes, self._draft.place)]
        return self._pointed[data]

    @cached_property
    def _known_notes(self) -> list[Note]:
        """The store's notes and those that the writes deleted, since old versions of the index point to both."""
        notes = [*self._draft.notes.values()]
        for file, run in self._runs.items():
            if file != self._name and file not in self._draft.notes:
                fields = read_fields(as_text(run[-1].before or b"")).values
                notes.append(Note(file, fields.get("name", file), "", "", 0))
        return notes

    @cached_property
    def _reached(self) -> set[str]:
        """The notes that the index leads to now. The scan also knows those that it only names, as in `cache.md`."""
        index, notes = IndexText(self._read(self._name) or b""), [*self._draft.notes.values()]
        return reachable(index, self._read, notes, self._draft.place) | {note.file for note in notes if note.indexed}

    @cached_property
    def _moved_lines(self) -> set[str]:
        """The lines of the changed notes that the index leads to. A whole section may have moved into one."""
        files = self._reached & self._runs.keys()
        return {line.strip() for file in files for line in IndexText(self._read(file) or b"").lines}

    @cached_property
    def _index_texts(self) -> Texts:
        return Texts(data or b"" for data in {self._read(self._name), self._run[-1].after})

    @cached_property
    def _lines_of_notes(self) -> set[tuple[str, ...]]:
        texts = (as_text(self._read(file) or b"") for file in self._draft.notes)
        return {tuple(terms(line)) for text in texts for line in text.splitlines()}


def _bytes(line: str) -> bytes:
    return line.encode(errors="replace")


def _size(lines: Collection[str]) -> int:
    return len(_bytes("".join(lines)))
