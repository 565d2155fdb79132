"""Decides which of a store's removals must wait for the user, so that a wipe does not spread.

History judges a store's changes as it always does, and the files that an open alert concerns are held. But history may
be off, or may not have seen the change, and it does not judge Undo or Restore, which are harmless on one machine. Such
removals are put before the same judge here, as the difference between what was last synced and what is there now.
"""

from collections.abc import Mapping

from engramory_desktop.db.history import Change
from engramory_desktop.messages import Message, say
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.sync.links import Link
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.store.model import Place
from engramory_desktop.sync.merging import takes_text_away
from engramory_desktop.upkeep.losses.loss import RecordedWrite, find_damage

_NOT_JUDGED = ("first", "undo", "restore")


def held_back(
    upkeep: Upkeep, place: Place, link: Link, edits: Mapping[str, FileEdit], is_emptied: bool
) -> tuple[set[str], Message | None]:
    """Return the files to hold, and what was lost. `edits` are the unsent changes, by their paths in the repository."""
    removing = {edit.file: file for file, edit in edits.items() if takes_text_away(edit.before, edit.after)}
    if not removing:
        return set(), None
    records = upkeep.history.records
    known = records.store(place.real)
    held, reason, since, beside_commits = set[str](), None, list[Change](), set[str]()
    if known:
        since = records.changes(known.id, first=link.change + 1)
        for loss in upkeep.open_losses(place):
            changes = records.changes(known.id, first=loss.first, last=loss.last)
            if any(change.cause == "commit" for change in changes):  # The loss may have come from the repository.
                beside_commits |= _files(changes)
            elif hurt := _files(changes) & removing.keys():
                held, reason = held | hurt, describe(loss, place)
    judged = _files(since) - beside_commits - _files([change for change in since if change.cause in _NOT_JUDGED])
    if unjudged := removing.keys() - held - (judged if upkeep.history.is_on else set()):
        writes = [RecordedWrite(1, edit.file, edit.before, edit.after) for edit in edits.values()]
        if is_emptied or find_damage([one for one in writes if one.file in unjudged], writes, upkeep.draft(place)):
            held |= unjudged
            reason = reason or say("{count:# file was|# files were} deleted or lost text.", count=len(unjudged))
    return {removing[file] for file in held}, reason


def _files(changes: list[Change]) -> set[str]:
    return {version.file for change in changes for version in change.versions}
