"""Moves a whole store into another, and takes such a move back.

A move is two changes in history, the arrival and the departure. The arrival is always written first, so a kill in
between leaves the notes in both stores, and moving again finishes the job. If the departure fails, the arrival is taken
back. Undo is the same in the other direction: the old store gets its notes before the new one gives them up.
"""

import contextlib
import os
from collections.abc import Callable, Iterator

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.history import Cause, RecordedStore
from engramory_desktop.db.history_tables.store_moves import StoreMove, add_move, read_moves
from engramory_desktop.files.paths import is_within, path_is_link, resolve, shorten
from engramory_desktop.messages import UserError, say
from engramory_desktop.projects.places import place_at
from engramory_desktop.service.history.losses import LossAlerts
from engramory_desktop.service.history.recording import History, require_changeable
from engramory_desktop.store.contents.attachments import (
    copy_attachments,
    remove_copied,
    remove_empty_folders,
    reversed_names,
)
from engramory_desktop.store.creating import new_index
from engramory_desktop.store.edits import FileEdit, check_edits, check_writable
from engramory_desktop.store.git.tracked import is_tracked
from engramory_desktop.store.listing import is_archived, list_store
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER
from engramory_desktop.upkeep.archive_lists import reachable
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.store_merging import merge_store
from engramory_desktop.upkeep.history.undo import revert
from engramory_desktop.upkeep.index_text import pointer_line
from engramory_desktop.upkeep.outline import append_readably


class StoreMoves:
    """Moves a whole store into another, and takes such a move back."""

    def __init__(self, history: History, losses: LossAlerts, draft_of: Callable[[Place], Draft]) -> None:
        self._history = history
        self._losses = losses
        self._draft_of = draft_of

    def move(self, source: Place, target: Place, made_before: float | None = None) -> int | None:
        """Move the store, and return the change that stands for the move. Raises UserError if nothing was moved.

        With `made_before`, the files that were written after that time are another project's, and stay.
        """
        self._check_places(source, target)
        self._history.record(source)
        self._losses.judge_now(source)
        with self._holding(source, target):
            leaving, arriving = self._draft_of(source), self._draft_of(target)
            _check_stores(leaving, arriving)
            was_chinese = leaving.is_chinese()
            attachments = merge_store(leaving, arriving, made_before)
            if is_copy_only := _is_in_git(source):
                leaving = self._draft_of(source)
                remark = say(
                    "Git tracks {path}, so its files were copied. Remove them with git if nobody else needs them.",
                    path=shorten(source.path),
                )
                arriving.remarks.append(remark)
            elif self._must_stay(source) and leaving.read(source.index_name) is None:
                leaving.write(source.index_name, new_index(was_chinese, self._history.settings.companion))
            change = self._carry_out(leaving, arriving, attachments, "move", keeps_attachments=is_copy_only)
            # Whose a folder is goes by the age of its notes, so those that stay must not look like the old project's.
            for file in leaving.notes if made_before else ():
                with contextlib.suppress(OSError):
                    os.utime(source.path_of(file))
        self._losses.judge_now(source)  # Until then, its missing folder would be shown as a possible loss.
        return change

    def containing(self, change: int) -> StoreMove | None:
        """Return the move of which this change is one side."""
        return next((move for move in self._moves() if change in (move.arrival, move.departure)), None)

    def places_of(self, move: StoreMove) -> tuple[Place, Place]:
        """Return the source and the target of a move."""
        with self._history.explaining():
            stores = {known.id: known for known in self._history.records.stores()}
        return self._place_of(stores[move.source]), self._place_of(stores[move.target])

    def undo(self, shown_in: Place, move: StoreMove) -> int | None:
        """Take back both sides of a move, and keep what was written since. The remarks go to the store `shown_in`."""
        source, target = self.places_of(move)
        with self._holding(source, target):
            returning, leaving = self._draft_of(source), self._draft_of(target)
            arrived = self._history.edits_to_revert(target, move.arrival) if move.arrival else []
            departed = self._history.edits_to_revert(source, move.departure) if move.departure else []
            _revert(departed, returning)
            ages = {edit.after: leaving.notes[edit.file].modified for edit in arrived if edit.file in leaving.notes}
            returning.ages |= {edit.file: ages[edit.before] for edit in departed if edit.before and edit.before in ages}
            if move.departure is None:
                _return_deleted_originals(arrived, leaving, returning)
            _revert(arrived, leaving)
            change = self._carry_out(leaving, returning, reversed_names(move.attachments), "undo")
        for place in (source, target):
            self._losses.judge_now(place)
            self._history.add_remarks(shown_in, self._history.take_remarks(place))
        return change

    def undo_since(self, place: Place, change: int) -> int | None:
        """Undo the moves into or out of a store from this change on. Returns the first change made there."""
        changes = {one.id for one in self._history.changes(place)}
        if change not in changes:
            return None
        since = {number for number in changes if number >= change}
        for move in self._moves():
            if not since.isdisjoint((move.arrival, move.departure)):
                self.undo(place, move)
        return min((one.id for one in self._history.changes(place) if one.id not in changes), default=None)

    def _carry_out(
        self, leaving: Draft, arriving: Draft, attachments: dict[str, str], why: Cause, keeps_attachments: bool = False
    ) -> int | None:
        source, target = leaving.place, arriving.place
        check_edits(source.real, leaving.edits())
        check_writable(source.real, leaving.edits())
        remarks, arriving.remarks = arriving.remarks, []
        arrival = self._history.apply_held(arriving, why)
        copied: dict[str, str] = {}
        try:
            copied = copy_attachments(source.real, target.real, attachments)
            departure = self._history.apply_held(leaving, why)
        except UserError:
            self._take_back(leaving, arriving, copied)
            raise
        self._history.add_remarks(target, remarks)
        if not keeps_attachments:
            remove_copied(source.real, target.real, attachments)
        if not (self._must_stay(source) or os.path.lexists(source.index_path)):
            remove_empty_folders(source.real)
        with contextlib.suppress(*UNUSABLE):  # Each side can still be undone by itself.
            stores = self._history.records.store(source.real), self._history.records.store(target.real)
            if stores[0] and stores[1] and (arrival or departure):
                add_move(
                    self._history.records.database, StoreMove(stores[0].id, departure, stores[1].id, arrival, copied)
                )
        return arrival or departure

    def _take_back(self, leaving: Draft, arriving: Draft, copied: dict[str, str]) -> None:
        """Take back an arrival whose departure failed, unless some of the text has already left its old place."""
        with contextlib.suppress(UserError):
            files = (edit.file for edit in leaving.edits() if edit.before is not None)
            if all(os.path.lexists(os.path.join(leaving.place.real, file)) for file in files):
                draft = self._draft_of(arriving.place)
                _revert([edit for edit in arriving.edits() if edit.after != edit.before], draft)
                draft.restored.clear()  # The files keep the modes that they have.
                self._history.apply_held(draft, "undo")
                remove_copied(arriving.place.real, leaving.place.real, reversed_names(copied))

    @contextlib.contextmanager
    def _holding(self, *places: Place) -> Iterator[None]:
        """Lock the stores, always in the same order, and make sure that none is offline."""
        with contextlib.ExitStack() as stack:
            for place in sorted(places, key=lambda place: place.real):
                stack.enter_context(self._history.holding(place))
                self._history.require_online(place)
            yield

    def _check_places(self, source: Place, target: Place) -> None:
        for place in (source, target):
            require_changeable(place, "move")
        if source.real == target.real:
            raise UserError(say("The store is already at {path}.", path=shorten(target.path)))
        if is_within(source.real, target.real) or is_within(target.real, source.real):
            raise UserError(say("One of these two stores lies inside the other, so they cannot be merged."))
        if _is_in_git(target) and not self._is_listed(target):
            message = say(
                "Git tracks {path}, so the notes would reach everyone who clones the repository. "
                "If you want that, add it to your listed stores first.",
                path=shorten(target.path),
            )
            raise UserError(message, target.path)

    def _must_stay(self, place: Place) -> bool:
        """Say whether the settings or a link name the store's folder, which must then outlast the move of its notes."""
        return place.kind in ("global", "pinned") or self._is_listed(place) or path_is_link(place.path)

    def _is_listed(self, place: Place) -> bool:
        return any(resolve(listed) == place.real for listed in self._history.settings.stores)

    def _moves(self) -> list[StoreMove]:
        with self._history.explaining():
            return read_moves(self._history.records.database)

    def _place_of(self, known: RecordedStore) -> Place:
        place = place_at(known.path, known.kind, self._history.settings, known.name, known.real)
        return place._replace(index_name=known.index_name)


def _check_stores(leaving: Draft, arriving: Draft) -> None:
    """Raise UserError unless both stores can be read whole. The target need not exist."""
    for store in (leaving.store, arriving.store):
        is_new = store is arriving.store and store.place.usable and not os.path.lexists(store.place.path)
        if store.identity is None and not is_new:
            raise UserError(store.problem or say("No index"), store.place.path)
    source = leaving.store
    if not (source.has_index or source.notes or source.archive):
        raise UserError(say("{path} holds no notes.", path=shorten(source.place.path)))
    if source.truncated or list_store(source.place.real).unreadable:
        raise UserError(say("Not all of {path} can be listed, so it was not moved.", path=shorten(source.place.path)))


def _is_in_git(place: Place) -> bool:
    """Say whether this is a project's own folder that git tracks. A repository of dotfiles does not count."""
    return os.path.basename(place.path) == STORE_FOLDER and place.kind != "global" and is_tracked(place.path)


def _return_deleted_originals(arrived: list[FileEdit], copies: Draft, originals: Draft) -> None:
    """Put back in the old store what was only copied from it and has been deleted there since.

    The copies are about to be removed, and they may be all that is left.
    """
    texts = {originals.read(file) for file in originals.notes}
    for edit in arrived:
        is_index = edit.file == copies.place.index_name
        file = originals.place.index_name if is_index else edit.file
        if edit.after is None or edit.after in texts or (edit.before is not None and not is_index):
            continue
        if is_index and originals.read(file) is None:
            own = set((edit.before or b"").splitlines())
            originals.write(
                file, b"".join(one for one in edit.after.splitlines(True) if one.rstrip(b"\r\n") not in own)
            )
        elif originals.read(file) is None:
            originals.write(file, edit.after)
            if note := copies.notes.get(file):
                originals.notes[file], originals.ages[file] = note, note.modified
    index, had = originals.index(), {note.file for note in originals.store.notes}
    back = [note for note in originals.notes.values() if note.indexed and note.file not in had]
    listed = reachable(index, originals.read, [*originals.notes.values()], originals.place) if back else set()
    if unlisted := [note for note in back if note.file not in listed and not is_archived(note.file)]:
        for note in unlisted:
            pointer = pointer_line(note.name, note.file, note.description)
            append_readably(index, [pointer], note.type, originals.is_chinese())
        originals.write_index(index)


def _revert(edits: list[FileEdit], draft: Draft) -> None:
    """Take back one side of a move. An index that the move made, and that has grown since, keeps only its new lines."""
    index = draft.place.index_name
    has_grown = [
        one for one in edits if one.file == index and one.before is None and draft.read(index) not in (None, one.after)
    ]
    revert([edit._replace(before=b"") if edit in has_grown else edit for edit in edits], draft)
