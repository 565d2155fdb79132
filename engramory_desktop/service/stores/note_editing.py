"""Offers the window's ways to correct a store's notes: edit, add, archive, move and delete. Each can be undone."""

import os
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from engramory_desktop.messages import UserError, say
from engramory_desktop.service.history.recording import require_changeable
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.contents.backlinks import notes_linking_to
from engramory_desktop.store.edits import check_edits, check_writable
from engramory_desktop.store.model import Note, Place, Store
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing import correcting, moves, putting_away
from engramory_desktop.upkeep.editing.correcting import OpenedNote
from engramory_desktop.upkeep.editing.note_form import NoteForm
from engramory_desktop.upkeep.index_text import IndexText

LARGEST_NOTE, LONGEST_LINE = 256 * 1024, 10_000  # In bytes and in characters. A text box is too slow beyond them.


class MovedNotes(NamedTuple):
    """The two changes that a move between stores makes. Each is None while history is off."""

    left: int | None
    arrived: int | None


def can_edit(place: Place) -> bool:
    """Say whether the app may change the notes of this store."""
    return place.usable and not place.only_undo


class NoteEditing:
    """Changes notes at the user's wish. A method returns the change in history that it made, if any."""

    def __init__(self, upkeep: Upkeep) -> None:
        self._upkeep = upkeep

    def backlinks(self, store: Store, file: str) -> list[Note]:
        """List the store's notes that link to this one."""
        return notes_linking_to(store, file)

    def open(self, place: Place, file: str) -> OpenedNote:
        """Read a note for the editor. Raises UserError if it cannot be edited there."""
        require_changeable(place, "edit")
        draft, path = self._upkeep.draft(place), place.path_of(file)
        if (data := draft.read(file)) is None:
            raise UserError(say("{file} is no longer there.", file=file), path)
        if file not in draft.notes:
            raise UserError(say("{file} is not a markdown file of this store.", file=file))
        text = IndexText(data)
        if text.is_wide():
            raise UserError(say("{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=file), path)
        if len(data) > LARGEST_NOTE or any(len(line) > LONGEST_LINE for line in text.lines):
            raise UserError(say("{file} is too long to edit here. Open it in your own editor.", file=file), path)
        return OpenedNote(draft.notes[file], data)

    def correct(self, place: Place, opened: OpenedNote, edited: NoteForm) -> int | None:
        """Save an edit, merged with whatever was written to the note since it was opened."""
        return self._upkeep.change(place, lambda draft: correcting.correct_note(draft, opened, edited), "edit")

    def add(self, place: Place, form: NoteForm) -> tuple[str, int | None]:
        """Save a new note, and return its file as well as the change."""
        files: list[str] = []

        def add(draft: Draft) -> None:
            if not draft.store.has_index:
                raise UserError(draft.store.problem or say("No index"), place.path)
            files.append(correcting.add_note(draft, form, date.today()))

        change = self._upkeep.change(place, add, "edit")
        return files[-1], change

    def retire(self, place: Place, files: Sequence[str]) -> int | None:
        """Put notes into `archive/retired/`, from where they are never given to an agent."""
        return self._upkeep.change(place, lambda draft: putting_away.retire_notes(draft, files), "move")

    def bring_back(self, place: Place, files: Sequence[str]) -> int | None:
        """Take notes out of the archive."""
        return self._upkeep.change(place, lambda draft: moves.bring_back(draft, *files), "move")

    def delete(self, place: Place, files: Sequence[str]) -> int | None:
        """Delete notes and their index lines. History keeps them, if it is on."""
        return self._upkeep.change(place, lambda draft: putting_away.delete_notes(draft, files), "edit")

    def move(self, source: Place, files: Sequence[str], target: Place) -> MovedNotes:
        """Move notes to another store. They are written there before they are removed here, so none can be lost."""
        if source.real == target.real:
            return MovedNotes(None, None)
        require_changeable(source, "move")
        leaving, arriving = self._upkeep.draft(source), self._upkeep.draft(target)
        moves.move_to_store(leaving, arriving, *files)
        check_edits(source.real, leaving.edits())
        check_writable(source.real, leaving.edits())
        for file in files:
            arriving.most_open &= os.stat(source.path_of(file)).st_mode
        arrived = self._upkeep.history.apply(arriving, "move")
        return MovedNotes(self._upkeep.history.apply(leaving, "move"), arrived)

    def undo_move(self, source: Place, target: Place, moved: MovedNotes) -> None:
        """Take back a move in both stores. The notes return to the first before they leave the second."""
        for place, change in ((source, moved.left), (target, moved.arrived)):
            if change is not None:
                self._upkeep.revert(place, change)
