"""Takes back what agents did to one fact. Every other fact, and whatever was written since, stays as it is."""

from engramory_desktop.db.history import Version
from engramory_desktop.messages import say
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.store.model import Note
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.undo import revert
from engramory_desktop.upkeep.review.facts import ChangedFact, Content
from engramory_desktop.upkeep.review.index_lines import LineEdit, pointer_reader, without_edit


def take_back(fact: ChangedFact, draft: Draft, content: Content) -> None:
    """Make the draft hold the fact as it was before its steps."""
    notes = list(draft.notes.values())
    for version in reversed(_runs(fact)):
        revert([FileEdit(version.file, content(version.before), content(version.after))], draft)
    new_notes = {version.file for version in fact.versions() if version.before is None}
    gone = {file for file in new_notes if draft.read(file) is None}
    for edit in reversed(fact.line_edits()):
        if edit.note not in new_notes - gone:  # A new note that was edited since stays, and so does its pointer.
            _take_back_lines(edit, draft, notes)
    if gone:
        _take_out_pointers(draft, notes, gone)


def _runs(fact: ChangedFact) -> list[Version]:
    """Return the fact's writes to its notes, with those joined that follow one another directly."""
    runs: list[Version] = []
    for edit in (step.edit for step in fact.steps if isinstance(step.edit, Version)):
        at = max((at for at, run in enumerate(runs) if run.file == edit.file), default=None)
        if at is not None and runs[at].after == edit.before:
            runs[at] = runs[at]._replace(after=edit.after)
        else:
            runs.append(edit)
    return [run for run in runs if run.before != run.after]


def _take_back_lines(edit: LineEdit, draft: Draft, notes: list[Note]) -> None:
    if (now := draft.read(edit.file)) is None:
        return
    earlier = without_edit(now, edit, pointer_reader(edit.file, notes, draft.place))
    if earlier is None:
        draft.remarks.append(say("Its line in {file} was rewritten since, so that line was kept.", file=edit.file))
    elif earlier != now:
        draft.write(edit.file, earlier)


def _take_out_pointers(draft: Draft, notes: list[Note], gone: set[str]) -> None:
    """Remove what still points to the notes that went, such as a pointer that the doctor added."""
    index = draft.index()
    dead = [pointer for pointer, file in resolved(index.pointers(), notes, draft.place) if file in gone]
    for line in index.take_out(dead):
        draft.remarks.append(say("This line pointed to it, and went too: {line}", line=line))
    if dead:
        draft.write_index(index)
