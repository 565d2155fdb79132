"""Holds a store as it would be after some changes. Nothing is written until the edits are applied."""

import posixpath
from collections.abc import Callable, Mapping

from engramory_desktop.messages import Message
from engramory_desktop.store.edits import FileEdit, read_file
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import CHINESE_NAMES
from engramory_desktop.upkeep.index_text import IndexText


class Draft:
    """Collects changes to one store in memory, and remembers what each file held when it was first read."""

    def __init__(self, store: Store, chinese: bool = False) -> None:
        """`chinese` says whether the user's language is Chinese. It counts only if the index's headings show none."""
        self.store, self.place = store, store.place
        self.notes: dict[str, Note] = {note.file: note for note in (*store.notes, *store.archive)}
        self.most_open = 0o666  # New files get no permission that this mode lacks.
        self.modes: dict[str, int] = {}  # Exact modes for new files, and for new folders, whose paths end in `/`.
        self.restored: dict[str, bytes] = {}  # For each file that comes back from history, the version it comes from.
        self.remarks: list[Message] = []  # What the user should be told once the edits are applied.
        self.ages: dict[str, float] = {}  # The modification times of files that are written but must not look new.
        self.last_used: Callable[[], Mapping[str, float]] = dict  # When an agent last recalled or read each note.
        self._chinese = chinese
        self._scanned_times = {file: note.modified for file, note in self.notes.items()}
        self._read: dict[str, bytes | None] = {}
        self._written: dict[str, bytes | None] = {}
        self._taken = {file.casefold() for file in (*self.notes, self.place.index_name)}

    def read(self, file: str) -> bytes | None:
        """Return a file's content in the draft, or None if it has no such file.

        Raises UserError for a link, and for a file that is unreadable or too large.
        """
        if file not in self._read:
            self._read[file] = read_file(self.place.real, file)
        return self._written.get(file, self._read[file])

    def write(self, file: str, data: bytes | None) -> None:
        """Set a file's content, or delete it with None. A caller that adds, moves or deletes a note also updates
        `notes`.
        """
        self.read(file)
        self._written[file] = data
        self._taken.add(file.casefold())

    def keep_age(self, file: str, origin: str | None = None) -> None:
        """Let a note keep its modification time, or that of the path `origin` that it is moving from."""
        origin = origin or file
        if (modified := self.ages.get(origin, self._scanned_times.get(origin))) is not None:
            self.ages[file] = modified

    def restore(self, file: str, version: bytes, merged: bytes | None = None) -> None:
        """Write an earlier version of a file, or a text `merged` from it. The file gets that version's mode back."""
        self.write(file, version if merged is None else merged)
        self.restored[file] = version

    def index(self) -> IndexText:
        """Return a copy of the index to edit. `write_index` puts it into the draft."""
        return IndexText(self.read(self.place.index_name) or b"")

    def write_index(self, index: IndexText) -> None:
        self.write(self.place.index_name, index.data())

    def is_chinese(self) -> bool:
        """Tell whether new headings in this store should be Chinese."""
        headings = {title.lower() for _, _, title in self.index().headings()}
        if headings.isdisjoint(CHINESE_NAMES) and headings.isdisjoint(CHINESE_NAMES.values()):
            return self._chinese
        return not headings.isdisjoint(CHINESE_NAMES.values())

    def free_name(self, file: str) -> str:
        """Return this name, or else the first numbered one like it, that no file has in any letter case."""
        (stem, ending), number = posixpath.splitext(file), 1
        while file.casefold() in self._taken or self.read(file) is not None:
            number += 1
            file = f"{stem}-{number}{ending}"
        return file

    def edits(self) -> tuple[FileEdit, ...]:
        """Return an edit for each file that was read or written, in the order that is safe to apply.

        Text must reach its new place before it leaves the old one. So new files come first, then changed files, then
        the index, and deletions last.
        """
        edits = (
            FileEdit(file, before, self._written.get(file, before), self.ages.get(file))
            for file, before in self._read.items()
        )
        index = self.place.index_name

        def turn(edit: FileEdit) -> int:
            if edit.after is None:
                return 4 if edit.file == index else 3
            if edit.file == index:
                return 2
            return 0 if edit.before is None else 1

        return tuple(sorted(edits, key=turn))
