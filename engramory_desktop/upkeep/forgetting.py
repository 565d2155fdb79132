"""Taking a note out of a store, and its traces out of any version of the index."""

import contextlib
import posixpath
from collections.abc import Mapping, Sequence

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import CONFLICT_COPY, is_archived
from engramory_desktop.store.model import Note
from engramory_desktop.store.pointers import Pointer
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.index_text import IndexText

_TELLING = 12  # A shorter line, such as a heading or a rule, is not the note's own.


class Traces:
    def __init__(self, draft: Draft, versions: Mapping[str, Sequence[bytes]]) -> None:
        """`versions` holds the note's contents, by each name that it has had."""
        self._draft, self._place = draft, draft.place
        texts = {file: [as_text(data) for data in found] for file, found in versions.items()}
        names = {(file, read_fields(text).values.get("name", file)) for file in texts for text in texts[file] or [""]}
        self._files = set(versions)
        others = [note for note in draft.notes.values() if note.file not in self._files]
        self._notes = [*(Note(file, name, "", "", 0) for file, name in sorted(names)), *others]
        self._lines = {_bare(line) for found in texts.values() for text in found for line in body_of(text).split("\n")}
        self._lines -= {_bare(line) for line in draft.index().lines}

    def remove_from_store(self, note: str) -> None:
        """The note, and its pointers in the index and in the archive's lists."""
        draft = self._draft
        draft.write(note, None)
        for file in (self._place.index_name, *(note.file for note in draft.store.archive)):
            with contextlib.suppress(UserError):  # A link, or a file too large to be a list.
                data = b"" if file in self._files else draft.read(file) or b""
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
        text, folder = IndexText(data), posixpath.dirname(file)
        pointers = text.pointers() if b"[" in data else []
        if is_archived(file):  # Only an entry of a list: a note's own sentence that links to it stays.
            pointers = [one for one in pointers if text.lines[one.line - 1].lstrip().startswith(("- ", "* ", "|"))]
        rooted: dict[Pointer, Pointer] = {
            one if one.wiki else one._replace(target=posixpath.normpath(posixpath.join(folder, one.target))): one
            for one in pointers
        }
        if ours := [rooted[one] for one, found in resolved(rooted, self._notes, self._place) if found in self._files]:
            text.take_out(ours)
        return text.data()


def _bare(line: str) -> str:
    return line.strip().lstrip("-*+> ")
