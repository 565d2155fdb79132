"""Applies what the user typed into the note editor: a correction, or a new note.

Agents take no lock, so one may write to a note while it is open in the editor. The correction is therefore merged with
the note as it is now, with the version that was opened as their common past.
"""

from datetime import date
from itertools import count
from typing import NamedTuple

from engramory_desktop.files.merging import merge
from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.model import Note
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.store.scan import note_from
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing import saving
from engramory_desktop.upkeep.editing.note_form import NoteForm, form_of, with_body, with_field
from engramory_desktop.upkeep.editing.note_names import file_stem
from engramory_desktop.upkeep.editing.pointer_following import follow_description, follow_type, follow_words

_WORDS_IN_NAME, _LONGEST_NAME = 6, 40


class OpenedNote(NamedTuple):
    """A note as it was when the editor read it."""

    note: Note
    data: bytes

    @property
    def form(self) -> NoteForm:
        return form_of(self.data, self.note.type)


def correct_note(draft: Draft, opened: OpenedNote, edited: NoteForm) -> None:
    """Write the user's changes to a note, and let its index line follow."""
    file, was = opened.note.file, opened.form
    if edited == was:
        return
    if saving.is_read_only(draft.place, file):
        raise UserError(say("{file} is read-only.", file=file), draft.place.path_of(file))
    on_disk = draft.read(file)
    current = opened.data if on_disk is None else on_disk
    now = form_of(current, was.type)
    data, kept_both = merge(opened.data, with_body(opened.data, edited.body), current)
    for key in ("description", "type"):
        old, ours, theirs = (getattr(form, key) for form in (was, edited, now))
        if ours not in (old, theirs):
            data = with_field(data, key, ours)
            if theirs not in (old, ""):  # A field has one value, so the agent's moves to the top of the body.
                data, kept_both = with_body(data, f"{key}: {theirs}\n\n{form_of(data).body}".rstrip("\n")), True
    draft.write(file, data)
    if on_disk is None:
        _list_again(draft, opened.note, data)
    elif kept_both:
        draft.remarks.append(say("{file} was changed in the same place meanwhile. Both texts are kept.", file=file))
    elif current != opened.data:
        draft.remarks.append(say("{file} was changed meanwhile. Those changes are kept too.", file=file))
    if draft.index().is_wide() or saving.is_read_only(draft.place, draft.place.index_name):
        if edited[:2] != was[:2]:
            _remark_on_index(draft)
        return
    if edited.description != was.description:
        follow_description(draft, file, now.description, edited.description)
    if file in draft.notes:
        saved = form_of(data)
        follow_words(draft, file, f"{now.description}\n{now.body}", f"{saved.description}\n{saved.body}")
    if edited.type != was.type:
        follow_type(draft, file, edited.type)


def add_note(draft: Draft, form: NoteForm, today: date) -> str:
    """Write a new note and its index line, and return its file. It is named after its description."""
    if not form.description or form.type == UNTYPED:
        raise UserError(say("A new note needs a description and a type."))
    stem = file_stem(" ".join(form.description.split()[:_WORDS_IN_NAME])[:_LONGEST_NAME])
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    facts = (saving.Fact(name, form.description, form.type, form.body or form.description) for name in names)
    saved = saving.save(draft, next(fact for fact in facts if not saving.namesakes(fact, draft.store)), today)
    if saved.is_full:
        draft.remarks.append(
            say("The index is full, so only a connected agent may recall this note. Compact the index.")
        )
    elif saved.obstacle:
        _remark_on_index(draft)
    return saved.file


def _list_again(draft: Draft, note: Note, data: bytes) -> None:
    """Give a note that was removed while it was being edited its place in the store again."""
    text = as_text(data)
    written = note_from(note.file, read_fields(text).values, text)
    draft.notes[note.file] = written._replace(type=note.type) if written.type == UNTYPED else written
    if note.indexed:
        saving.point_to(draft, draft.notes[note.file], was_indexed=False)
    draft.remarks.append(say("{file} was moved or deleted meanwhile. Your version is saved anew.", file=note.file))


def _remark_on_index(draft: Draft) -> None:
    draft.remarks.append(say("{index} is read-only or not UTF-8, so it was not changed.", index=draft.place.index_name))
