"""Keeps track of when agents last used each note, for the window and for compaction."""

import os
from collections.abc import Callable, Sequence
from typing import Literal

from engramory_desktop.db.note_uses import NoteUses, Use
from engramory_desktop.service.agents.call_log import RunLater, attempt
from engramory_desktop.service.agents.databases import AgentDatabases


class UseLog:
    """A failure to write or read a use is logged, and stops nothing."""

    def __init__(self, databases: AgentDatabases, run_later: RunLater, on_error: Callable[[], None]) -> None:
        self._uses = NoteUses(databases.records().database)
        self._run_later = run_later
        self._on_error = on_error

    def add(self, how: Literal["recalled", "read"], notes: Sequence[tuple[str, str]]) -> None:
        """Record that notes were used just now. Each is given as its store's real path and its file."""

        def write() -> None:
            attempt(lambda: self._uses.add(how, notes), self._on_error)

        self._run_later(f"{how} {notes}", write)

    def of_notes(self, store: str, files: Sequence[str]) -> dict[str, Use]:
        """Return the uses of a store's notes. A use follows its note into the archive and back."""
        from engramory_desktop.upkeep.compaction.archiving import live_name

        recorded, present = attempt(lambda: self._uses.in_store(store), self._on_error) or {}, set(files)
        moved: dict[str, list[Use]] = {}
        for file in recorded.keys() - present:
            moved.setdefault(live_name(file), []).append(recorded[file])
        uses = {}
        for file in files if moved else present & recorded.keys():
            if all_uses := [*moved.get(live_name(file), ()), *filter(None, [recorded.get(file)])]:
                uses[file] = Use(max(use.recalled for use in all_uses), max(use.read for use in all_uses))
        return uses

    def forget(self, file: str) -> None:
        """Erase a deleted note's name, in whichever store and folder it has been. Raises if that cannot be done."""
        name = file.rpartition("/")[2]
        namesakes = (note for note in self._uses.all_notes() if note[1].rpartition("/")[2] == name)
        self._uses.remove([note for note in namesakes if not os.path.exists(os.path.join(*note))])
