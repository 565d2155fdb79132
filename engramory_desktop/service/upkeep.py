"""Offers what the user can do to a store, to the window and the command line alike."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE, set_aside_in
from engramory_desktop.db.forgotten import ForgottenNotes, new_tombstone
from engramory_desktop.db.history import Cause, RecordedStore
from engramory_desktop.db.losses import Loss
from engramory_desktop.db.note_uses import Use
from engramory_desktop.db.sessions import Sessions
from engramory_desktop.messages import UserError, say
from engramory_desktop.service.history.authors import forget_authors
from engramory_desktop.service.history.losses import LossAlerts
from engramory_desktop.service.history.recording import History, require_changeable
from engramory_desktop.service.history.store_moves import StoreMoves
from engramory_desktop.service.recalling.uses import UseLog
from engramory_desktop.service.search import Search
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.store.creating import ignore_store
from engramory_desktop.store.edits import Stale
from engramory_desktop.store.model import Place, Store
from engramory_desktop.upkeep.compaction.plan import Compaction, StepName, plan_compaction
from engramory_desktop.upkeep.doctor import fixes
from engramory_desktop.upkeep.doctor.examination import Doctor
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.forget_in_store import TraceRemover
from engramory_desktop.upkeep.history import forget_in_history
from engramory_desktop.upkeep.history.note_lives import Life, lives_of

_ATTEMPTS = 3


class Health(NamedTuple):
    """The doctor's findings for a store, split into the open ones and those that the user dismissed."""

    findings: tuple[Finding, ...]
    dismissed: tuple[Finding, ...]


class Upkeep:
    """Examines, repairs, compacts and restores stores, recording each change in history."""

    def __init__(
        self,
        folders: AppFolders,
        history: History,
        search: Search,
        sessions: Sessions,
        uses: UseLog,
        is_chinese: Callable[[], bool],
        findings_of_place: Callable[[Store], list[Finding]],
    ) -> None:
        self.history = history
        self.losses = LossAlerts(history, self.draft)
        self.store_moves = StoreMoves(history, self.losses, self.draft)
        self._folders = folders
        self.search = search
        self._sessions = sessions
        self._uses = uses
        self._is_chinese = is_chinese
        self._findings_of_place = findings_of_place  # Says what is wrong with where a store lies.
        self.forgotten = ForgottenNotes(folders.data)
        self._doctors: dict[str, Doctor] = {}

    def draft(self, place: Place) -> Draft:
        """Start a draft of changes from the store as it is on the disk now."""
        draft = Draft(store := scanned(place), self._is_chinese())
        draft.last_used = lambda: {file: max(use) for file, use in self.uses(store).items()}
        return draft

    def uses(self, store: Store) -> dict[str, Use]:
        """Return when each note was last recalled, and last read through the tools. Unused notes are left out."""
        return self._uses.of_notes(store.place.real, [note.file for note in (*store.notes, *store.archive)])

    def examine(self, store: Store, *, schema: bool = True) -> Health:
        """Run the doctor on a store."""
        real, dismissed, heads = store.place.real, set[str](), {}
        with contextlib.suppress(*UNUSABLE):  # The doctor also works when history cannot be read.
            dismissed, heads = self.history.records.dismissed(real), self.history.heads(store.place)
        found = self._doctors.setdefault(real, Doctor()).examine(store, schema=schema, in_history=heads.__contains__)
        found = [*self._findings_of_place(store), *found]
        return Health(
            findings=tuple(one for one in found if one.key not in dismissed),
            dismissed=tuple(one for one in found if one.key in dismissed),
        )

    def set_dismissed(self, place: Place, findings: Sequence[Finding]) -> None:
        with self.history.explaining():
            self.history.records.set_dismissed(place.real, (finding.key for finding in findings))

    def fix(self, place: Place, chosen: Sequence[tuple[Finding, Fix]]) -> int | None:
        """Apply the chosen fixes, and return the change that this made, if any.

        The store is examined again first and a finding that is gone is skipped, because a fix works by line number.
        """
        require_changeable(place, "fix")
        if any(fix == "ignore" for _, fix in chosen):
            ignore_store(place, self._folders.locks)

        def last_known(file: str) -> bytes | None:
            return self.history.records.content(heads[file].hash) if file in heads else None

        with self.history.holding(place):
            draft, heads = self.draft(place), self.history.heads(place)
            draft.index()  # Read first, so that a change after the examination makes the draft stale.
            health = self.examine(draft.store)
            standing = {finding.key: finding for finding in (*health.findings, *health.dismissed)}
            wanted = [(standing[one.key], fix) for one, fix in chosen if one.key in standing and fix != "ignore"]
            fixes.fix(draft, wanted, last_known)
            return self.history.apply_held(draft, "fix")

    def plan_compaction(self, place: Place, chosen: Mapping[StepName, bool]) -> tuple[Draft, Compaction]:
        require_changeable(place, "compact")
        draft = self.draft(place)
        if not draft.store.has_index:
            raise UserError(draft.store.problem or say("No index"), place.path)
        return draft, plan_compaction(draft, chosen)

    def change(self, place: Place, edit: Callable[[Draft], object], why: Cause, host: str | None = None) -> int | None:
        """Let `edit` fill a draft, apply it, and return the change that this made, if any.

        If an agent wrote to the store in between, the edit is worked out again on a new draft.
        """
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with self.history.holding(place, why):
                    edit(draft := self.draft(place))
                    return self.history.apply_held(draft, why, host)
            except Stale:
                if not attempts_left:
                    raise
        raise AssertionError("the last attempt returns or raises")

    def restore(self, place: Place, before: int, file: str | None = None) -> int | None:
        """Put one file, or the whole store, back as it was before a change. Returns the change that this made.

        If the whole store goes back to before another store was moved into it, that store gets its notes back first.
        """
        undone = None if file else self.store_moves.undo_since(place, before)
        return self.change(place, lambda draft: self.history.restore(draft, before, file), "restore") or undone

    def revert(self, place: Place, change: int) -> int | None:
        """Take back one change, and keep what was written since. The move of a store is taken back in both stores."""
        if move := self.store_moves.containing(change):
            return self.store_moves.undo(place, move)
        return self.change(place, lambda draft: self.history.revert(draft, change), "undo")

    def look_for_losses(self, place: Place) -> None:
        """Record the store and check it for losses now, without waiting for it to be quiet as the running app does."""
        self.history.record(place)
        self.losses.judge_now(place)

    def open_losses(self, place: Place) -> list[Loss]:
        """List the store's losses that have been neither undone nor dismissed, oldest first."""
        return self.losses.open_in(place)

    def undo_loss(self, place: Place, loss: Loss) -> int | None:
        """Bring back what was lost. Returns the change that this made, if any."""
        return self.losses.undo(place, loss)

    def undo_open_losses(self, place: Place) -> int | None:
        """Undo every open loss, newest first because they may overlap. Returns the first change that this made."""
        changes = [self.undo_loss(place, loss) for loss in reversed(self.open_losses(place))]
        return next(filter(None, changes), None)

    def dismiss_loss(self, loss: Loss) -> None:
        """Stop reporting a loss, and leave the store as it is."""
        self.losses.alert_records.close(loss.id)

    def move_store(self, source: Place, target: Place) -> int | None:
        """Move a whole store into another, which is made if need be, and merged with it if it holds notes.

        Returns a change that `revert(target, change)` takes back in both stores, or None if history is off.
        `history.take_remarks(target)` then gives what the user should be told.
        """
        require_changeable(source, "move")
        return self.store_moves.move(source, target)

    def moved_from(self, change: int) -> Place | None:
        """Return the store that was moved, if the change is part of moving a whole store."""
        move = self.store_moves.containing(change)
        return self.store_moves.places_of(move)[0] if move else None

    def forget(self, place: Place, file: str) -> list[str]:
        """Remove a note from the store and from all the app's files.

        Returns the damaged databases that were set aside, because those cannot be cleaned.
        """
        require_changeable(place, "forget")
        records = self.history.records
        if file.casefold() == place.index_name.casefold():
            raise UserError(say("{file} is the index, not a note.", file=file))
        self.history.record(place)
        with self.history.holding(place):
            draft, known = self.draft(place), records.store(place.real)
            everywhere = forget_in_history.versions_of(records, lives_of(records, known, file)) if known else {}
            versions = everywhere.get(known.id, {}) if known else {}
            current = draft.read(file) if file in draft.notes else None
            if current is None and not everywhere:
                raise UserError(say("{file} is not a markdown file of this store.", file=file))
            remover = TraceRemover(draft, versions | {file: [*versions.get(file, ()), current or b""]})
            remover.remove_from_store(file)
            self.history.apply_held(draft, "forget")
            self._leave_tombstone(draft, file, versions | {file: [*versions.get(file, ()), current or b""]})
            self._erase_traces(place, file, known, everywhere, remover)
        return set_aside_in(self._folders.data)

    def erase_past(self, place: Place, file: str, until: int) -> list[str]:
        """Like `forget`, for a note that has left the store by the change `until`. A later one of its name stays."""
        records = self.history.records
        with self.history.holding(place):
            if known := records.store(place.real):
                everywhere = forget_in_history.versions_of(records, self._lives(known, file, until))
                remover = TraceRemover(self.draft(place), everywhere.get(known.id, {file: []}))
                self._erase_traces(place, file, known, everywhere, remover, until)
        return set_aside_in(self._folders.data)

    def _lives(self, known: RecordedStore, file: str, until: int | None) -> list[Life]:
        lives = lives_of(self.history.records, known, file)
        return [life for life in lives if until is None or (life.is_over and min(life.changes, default=0) <= until)]

    def _erase_traces(
        self,
        place: Place,
        file: str,
        known: RecordedStore | None,
        everywhere: Mapping[int, Mapping[str, Sequence[bytes]]],
        remover: TraceRemover,
        until: int | None = None,
    ) -> None:
        """Erase a note from the app's own files. `everywhere` has its versions, by store and name."""
        records = self.history.records
        if known:
            cleaners = {known.id: remover.cleaned}
            for other in records.stores():
                if other.id in everywhere and other.id != known.id:
                    there = place._replace(path=other.path, real=other.real, index_name=other.index_name)
                    cleaners[other.id] = TraceRemover(self.draft(there), everywhere[other.id]).cleaned
            # The lives are traced again, so that they include the deletion that was just recorded.
            forget_in_history.forget(records, self._lives(known, file, until), cleaners)
        self._sessions.forget_deliveries()
        self._uses.forget(file)
        forget_authors(self._folders.data)
        self.search.forget_deleted(place)

    def _leave_tombstone(self, draft: Draft, file: str, versions: Mapping[str, Sequence[bytes]]) -> None:
        """Keep sync from bringing a note back. An earlier name of it that another note has taken is left out."""
        if self.forgotten.is_needed():
            from engramory_desktop.sync.layout import blob_id

            names = [name for name in versions if name == file or name not in draft.notes]
            contents = [blob_id(data) for found in versions.values() for data in found if data.strip()]
            self.forgotten.save(new_tombstone(draft.place.real, names, contents))
