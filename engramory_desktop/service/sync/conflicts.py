"""Lets the user keep one side of a note in which sync kept two texts. The other side is retired, never deleted."""

from typing import NamedTuple

from engramory_desktop.messages import UserError, say
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.model import Place
from engramory_desktop.sync.clone import Clone
from engramory_desktop.sync.reports import Conflict
from engramory_desktop.upkeep.compaction.archiving import retired_name
from engramory_desktop.upkeep.draft import Draft

_WRITE_SECONDS = 60  # A change that came later than this after a conflict was noted is another one.
_CHANGED = say("The note has changed since, or history lacks its sides. Edit it to keep what you want.")


class Sides(NamedTuple):
    ours: bytes
    theirs: bytes
    merged: bytes


def sides_of(upkeep: Upkeep, clone: Clone, place: Place, conflict: Conflict) -> Sides:
    """Return the note as each machine had it. Raises UserError unless it is still as sync left it."""
    history, theirs = upkeep.history, clone.contents([conflict.theirs] if conflict.theirs else []).get(conflict.theirs)
    writes = (
        (change, one) for change in history.changes(place) for one in change.versions if one.file == conflict.file
    )
    change, version = next(writes, (None, None))
    is_merge = change and change.cause in ("sync", "commit") and change.time - conflict.time < _WRITE_SECONDS
    if theirs and version and is_merge:
        edit = history.edit_of(version)
        if edit.before and edit.after and edit.after == read_file(place.real, conflict.file):
            return Sides(edit.before, theirs, edit.after)
    raise UserError(_CHANGED)


def keep_side(upkeep: Upkeep, place: Place, file: str, sides: Sides, keeps_ours: bool) -> int | None:
    """Keep one side as the note, and the other in `archive/retired/`. Return the change that this made."""
    kept, lost = (sides.ours, sides.theirs) if keeps_ours else (sides.theirs, sides.ours)

    def edit(draft: Draft) -> None:
        if draft.read(file) != sides.merged or file not in draft.notes:
            raise UserError(_CHANGED)
        draft.write(draft.free_name(retired_name(draft, draft.notes[file])), lost)
        draft.write(file, kept)

    return upkeep.change(place, edit, "edit")
