"""Records the changes that others make to stores, and applies the app's own changes so that they can be undone.

Every change by the app takes the same path, `History.apply_held`. It first records whatever others have changed, so
that nothing is overwritten before history has it. It then notes the edits as pending, writes them, and records them as
one change with their cause. An agent takes no lock and may write at the same moment, so only the files that hold
exactly what the app wrote count as the app's.

While a forgotten note is scrubbed from the database, nothing can be recorded. An agent's save does not wait for that
unless it would overwrite text that history lacks. Its edits stay pending, and the next recording adds them.
"""

import contextlib
import math
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from functools import partial

from engramory_desktop.db import pruning
from engramory_desktop.db.database import UNUSABLE, set_aside_in
from engramory_desktop.db.history import Cause, Change, Head, HistoryRecords, RecordedStore, Version, digest
from engramory_desktop.files.paths import identity, shorten
from engramory_desktop.files.reading import MIB
from engramory_desktop.files.writing import locked
from engramory_desktop.hosts.instruction_names import INSTRUCTION_NAMES
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.service.history.authors import author_of
from engramory_desktop.service.history.pending_edits import PendingEdit, PendingEdits, mark_of
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.edits import FileEdit, apply_edits
from engramory_desktop.store.model import INSTRUCTIONS, Place
from engramory_desktop.store.scan import OFFLINE
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.disk_changes import ChangedFiles, changed_files
from engramory_desktop.upkeep.history.modes import folders_of, read_modes, restored_modes
from engramory_desktop.upkeep.history.undo import keep_newer_text, revert
from engramory_desktop.upkeep.history.whereabouts import is_on_absent_drive, whereabouts

LOCK_SECONDS = 30


def require_changeable(place: Place, why: Cause) -> None:
    """Raise UserError if the app writes to this place only to undo, and `why` is something else."""
    is_undo = why in ("undo", "restore")
    if place.own_format and not (is_undo and place.own_format.is_known):
        raise UserError(place.own_format.refusal, place.path)
    if place.only_undo and not is_undo:
        message = say("The app changes the files in {path} only to undo a change.", path=shorten(place.path))
        raise UserError(message, place.path)


class History:
    """The history of all stores: recording, reading, restoring and pruning it."""

    def __init__(self, folders: AppFolders, settings: SettingsFile) -> None:
        self.records = HistoryRecords(folders.data)
        self._folders = folders
        self._settings = settings
        self._pending = PendingEdits(folders.data)
        self._remarks: dict[str, list[Message]] = {}

    @property
    def is_on(self) -> bool:
        return self._settings.current().history_enabled

    @property
    def settings(self) -> Settings:
        return self._settings.current()

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a database error into a UserError that names the history file."""
        try:
            yield
        except sqlite3.Error as error:
            path = shorten(self.records.database.path)
            if set_aside_in(self._folders.data) and not os.path.exists(self.records.database.path):
                raise UserError(say("{path} was damaged, and was set aside. Try again.", path=path)) from error
            raise UserError(say("History cannot be used ({path}): {cause}.", path=path, cause=cause(error))) from error

    @contextlib.contextmanager
    def holding(self, place: Place, why: Cause | None = None) -> Iterator[None]:
        """Hold a store's lock, which keeps the app's other threads and processes out of it."""
        if why != "save":  # Waiting with the lock held would keep saves out of the store.
            self.records.database.wait_for_scrub()
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(locked(place.real, self._folders.locks, LOCK_SECONDS))
            except OSError as error:
                raise UserError(say("Could not write {path}: {cause}.", path=place.path, cause=cause(error))) from error
            with self.explaining():
                yield

    def record(self, place: Place) -> None:
        """Record whatever others have changed in a store since it was last recorded."""
        if self.is_on and place.usable:
            with self.holding(place):
                self._record(place)

    def apply(self, draft: Draft, why: Cause) -> int | None:
        """Write a draft to its store, and return the number of the change if history recorded one.

        Raises Stale if the store is no longer as the draft read it.
        """
        with self.holding(draft.place):
            return self.apply_held(draft, why)

    def apply_held(self, draft: Draft, why: Cause, host: str | None = None) -> int | None:
        """Do the same as `apply`, for a caller that already holds the store's lock."""
        require_changeable(draft.place, why)
        if draft.place.kind == INSTRUCTIONS:
            self._keep_users_files(draft)
        elif draft.place.kind in ("folder", "pinned") and why not in ("undo", "restore"):
            _spare_instructions(draft, why)
        place, edits = draft.place, draft.edits()
        if why != "init" and not (why == "save" and self._is_made_anew(place)):
            self.require_online(place)
        database = self.records.database
        try:
            if not (why == "save" and database.is_being_scrubbed() and self._has_all_that_goes(place, edits)):
                database.wait_for_scrub()
                self._record(place)
                database.settle()
        except UNUSABLE:
            if why not in ("init", "save"):  # These two take nothing away, so they go ahead without history.
                raise
        files = {edit.file: mark_of(edit.after) for edit in edits if edit.after != edit.before}
        own = [*self._pending.read(place.real), PendingEdit(why, host, files)]
        if self.is_on:
            self._pending.write(place.real, own)
        try:
            apply_edits(place.real, edits, draft.most_open, draft.modes | self._modes_for(draft))
        finally:
            change = None
            with contextlib.suppress(*UNUSABLE):  # The edits stay pending, and the next recording adds them.
                if not (why == "save" and database.is_being_scrubbed()):
                    change = self._record_own(place, own)
        if files and place.own_format and place.own_format.restore_warning:
            self.add_remarks(place, [place.own_format.restore_warning])
        self.add_remarks(place, draft.remarks)
        return change

    def add_remarks(self, place: Place, remarks: Sequence[Message]) -> None:
        if remarks:
            self._remarks.setdefault(place.real, []).extend(remarks)

    def take_remarks(self, place: Place) -> list[Message]:
        """Return, once, what the user should know about this process's changes to a store, such as two texts kept."""
        return list(dict.fromkeys(self._remarks.pop(place.real, [])))

    def require_on(self) -> None:
        if not self.is_on:
            raise UserError(
                say("History is switched off, so what a restore replaces would be lost. Switch it on first.")
            )

    def require_online(self, place: Place) -> None:
        if _went_with_its_project(place):
            raise UserError(OFFLINE, place.path)
        if (known := self._known(place)) and whereabouts(known, self.records) == "offline":
            raise UserError(OFFLINE, place.path)

    def changes(self, place: Place, *, last: int = 2**62, limit: int = -1) -> list[Change]:
        """Return a store's changes up to the number `last`, newest first."""
        with self.explaining():
            known = self.records.store(place.real)
            return self.records.changes(known.id, last=last, limit=limit) if known else []

    def heads(self, place: Place) -> dict[str, Head]:
        """Return the last known version of each of a store's files."""
        known = self._known(place)
        return self.records.heads(known.id) if known else {}

    def restore(self, draft: Draft, before: int, file: str | None = None) -> None:
        """Make the draft hold one file, or all, exactly as they were before that change. The caller holds the store.

        If the one file was deleted since and made again, its newer text is kept in a file beside it. When the whole
        store goes back, such a text stays in history only, and a remark says so.
        """
        with self.explaining():
            known, later = self._since(draft.place, before)
            was = {version.file: version.before for change in later for version in change.versions}
            is_exact = later[-1].cause != "first" and any(version.file == file for version in later[-1].versions)
            if before <= known.horizon and not is_exact:
                raise UserError(say("History does not know the whole store before change {number}.", number=before))
            heads = self.records.heads(known.id)
            was = {name: head.hash if head.present else None for name, head in heads.items()} | was
            if file is not None and file not in was:
                raise UserError(say("This store's history has no file {file}.", file=file))
            deleted = {version.file for change in later for version in change.versions if version.after is None}
            for name in was if file is None else [file]:
                # The last known version is not on the disk if the folder was renamed, or the file grew too large.
                is_missing = was[name] is not None and not os.path.lexists(os.path.join(draft.place.real, name))
                if name == file or is_missing or not _is_same(heads.get(name), was[name]):
                    if (content := self.records.content(was[name])) is None:
                        draft.write(name, None)
                        continue
                    if name == file and name in deleted:
                        keep_newer_text(file, content, draft)
                    elif name in deleted and draft.read(name) not in (None, content):
                        draft.remarks.append(say("{file} had been made again. That text is now in history.", file=name))
                    draft.restore(name, content)

    def revert(self, draft: Draft, number: int) -> None:
        """Make the draft take back that one change. The caller holds the store."""
        revert(self.edits_to_revert(draft.place, number), draft)

    def edits_to_revert(self, place: Place, number: int) -> list[FileEdit]:
        """Return what one change did to each file. The caller holds the store."""
        change = self._since(place, number)[1][-1]
        if change.cause == "first":
            raise UserError(say("History does not know the whole store before change {number}.", number=number))
        return [self.edit_of(version) for version in change.versions]

    def edit_of(self, version: Version) -> FileEdit:
        with self.explaining():
            return FileEdit(version.file, self.records.content(version.before), self.records.content(version.after))

    def last_seen(self, place: Place) -> int:
        """Return the id of the newest change that the user has looked at, or 0 if there is none."""
        known = self.records.store(place.real)
        return known.seen if known else 0

    def mark_seen(self, change: Change) -> None:
        with self.explaining():
            self.records.advance(change.store, "seen", change.id)

    def prune(self, at_most: float = math.inf) -> None:
        """Remove what is too old or too much. Ages are counted up to now, or to `at_most` if that is earlier."""
        settings = self._settings.current()
        oldest = min(time.time(), at_most) - min(settings.history_days, 100_000) * 86_400
        with self.explaining():
            pruning.prune(self.records.database, oldest, settings.history_max_megabytes * MIB)

    def size_notices(self) -> tuple[Message, ...]:
        """Return a notice if pruning cannot bring history down to its size limit."""
        limit, size = self._settings.current().history_max_megabytes, 0
        with contextlib.suppress(*UNUSABLE):  # Recording reports a history that cannot be used.
            size = pruning.size_after_pruning(self.records.database, limit * MIB)
        if size <= limit * MIB:
            return ()
        notice = say(
            "History needs {size} MB, which is over its limit of {limit} MB. It keeps each file's last version, each"
            " store's last week and what open alerts need. Raise history.maxMegabytes to clear this notice.",
            size=math.ceil(size / MIB),
            limit=limit,
        )
        return (notice,)

    def _keep_users_files(self, draft: Draft) -> None:
        """Take out of a draft the deletion of any instruction file that the app did not bring back itself.

        Such a file may be far older than the change that added it to history, which only began to follow it then.
        """
        going = [edit for edit in draft.edits() if edit.after is None and edit.before is not None]
        changes = self.changes(draft.place) if going else []
        for edit in going:
            causes = (
                change.cause
                for change in changes
                if any(one.file == edit.file and one.before is None for one in change.versions)
            )
            if next(causes, None) not in ("undo", "restore"):
                draft.write(edit.file, edit.before)
                draft.remarks.append(say("{file} was kept, as the app deletes no instructions.", file=edit.file))

    def _has_all_that_goes(self, place: Place, edits: Sequence[FileEdit]) -> bool:
        """Say whether history knows the store, and already holds every line that these edits take out of it."""
        if not (known := self._known(place)):
            return False
        heads = self.records.heads(known.id)
        for edit in edits:
            if going := set((edit.before or b"").splitlines()) - set((edit.after or b"").splitlines()):
                recorded = self.records.content(heads[edit.file].hash) if edit.file in heads else None
                if not going.issubset((recorded or b"").splitlines()):
                    return False
        return True

    def _modes_for(self, draft: Draft) -> dict[str, int]:
        """Return the modes for the files that the draft brings back from history, and for their folders."""
        if not draft.restored or not (known := self._known(draft.place)):
            return {}
        return restored_modes(draft.place.real, draft.restored, partial(self.records.mode, known.id))

    def _changed_modes(
        self, place: Place, store: int | None, heads: dict[str, Head], found: ChangedFiles
    ) -> dict[str, int]:
        """Return the modes that history lacks or has otherwise.

        Changing a file's mode changes its stamp, so such a file is among those `found`. An older release records no
        modes, so the files that only it has seen are looked at too.
        """
        recorded = self.records.latest_modes(store) if store else {}
        read = {file: data for file, (data, _) in found.items() if data is not None}
        unread = [file for file, head in heads.items() if head.present and file not in found]
        paths = [*read, *(file for file in unread if file not in recorded), *folders_of([*read, *unread])]
        return {
            path: mode
            for path, mode in read_modes(place.real, paths).items()
            if recorded.get(path) != mode or (path in read and not _is_unchanged(heads.get(path), read[path]))
        }

    def _since(self, place: Place, number: int) -> tuple[RecordedStore, list[Change]]:
        """Bring history up to date, then return the store's changes from `number` on, newest first."""
        self.require_on()
        self._record(place)
        known = self.records.store(place.real)
        later = self.records.changes(known.id, first=number) if known and 0 < number < 2**62 else []
        if not (known and later and later[-1].id == number):
            raise UserError(say("This store's history has no change {number}.", number=number))
        return known, later

    def _is_made_anew(self, place: Place) -> bool:
        """Say whether a save may create this store again although its folder is gone.

        Only the global store in its default place may be, because it is deleted together with dsh's home. Any other
        store, if created again, could stand in the way of its drive.
        """
        is_in_home = place.kind == "global" and not self._settings.current().global_store
        known = self._known(place)
        return is_in_home and not os.path.islink(place.path) and not (known and is_on_absent_drive(known))

    def _known(self, place: Place) -> RecordedStore | None:
        with contextlib.suppress(*UNUSABLE):
            return self.records.store(place.real)
        return None

    def _record(self, place: Place) -> None:
        if unrecorded := self._pending.read(place.real):
            self._record_own(place, unrecorded)
        self._add_change(place)

    def _record_own(self, place: Place, own: Sequence[PendingEdit]) -> int | None:
        changes = [self._add_change(place, one) for one in own]
        self._pending.clear(place.real)
        return changes[-1]

    def _add_change(self, place: Place, own: PendingEdit | None = None) -> int | None:
        """Record the files that differ from their last known versions as one change, and return its number.

        With `own`, record only the files that hold what that edit wrote. What an agent wrote meanwhile is not ours.
        """
        if not self.is_on:
            return None
        known, folder = self._known(place), identity(place.real)
        if folder is None and (known is None or _went_with_its_project(place)):
            return None
        if known is not None and whereabouts(known, self.records) in ("offline", "moved"):
            return None
        heads = self.records.heads(known.id) if known else {}
        try:
            found = changed_files(place, heads)
        except OSError:  # The store's page shows that it cannot be read.
            return None
        if own is not None and known:
            found = {file: seen for file, seen in found.items() if own.files.get(file) == mark_of(seen[0])}
        modes = self._changed_modes(place, known.id if known else None, heads, found)
        where = tuple(map(str, folder)) if folder else known.folder_identity if known else ("", "")
        # Older releases list every recorded store again, except a folder that the user had named.
        kind = "folder" if place.kind == INSTRUCTIONS else place.kind
        now = RecordedStore(place.real, place.path, kind, place.name, place.index_name, where[0], where[1])
        found = {file: seen for file, seen in found.items() if seen[1] or not _is_unchanged(heads.get(file), seen[0])}
        if known and not found and not modes and known.folder_identity == where:
            return None
        if own is not None:
            return self.records.add(now, heads, found, own.host, own.cause, modes)
        host = self._author(place, heads, found) if known else None
        return self.records.add(now, heads, found, host, None if known else "first", modes)

    def _author(self, place: Place, heads: dict[str, Head], found: ChangedFiles) -> str | None:
        """Return the agent that announced the writes to these files, if exactly one did."""
        written = {}
        for file, (data, _) in found.items():
            if not _is_unchanged(head := heads.get(file), data):
                path = os.path.normpath(os.path.join(place.real, file))
                written[path] = head.recorded if head else 0, _modified(path)
        return author_of(self._folders.data, written) if written else None


def _spare_instructions(draft: Draft, why: Cause) -> None:
    """Keep a change away from the instruction files in a folder that the user named as a store.

    Fixes are independent of each other, so only those to such a file are left out. Any other change is refused whole.
    """
    for edit in draft.edits():
        if (
            edit.before not in (None, edit.after)
            and edit.file in INSTRUCTION_NAMES
            and edit.file != draft.place.index_name
        ):
            if why != "fix" or edit.after is None:
                raise UserError(say("{file} holds instructions, which the app changes only to undo.", file=edit.file))
            draft.write(edit.file, edit.before)


def _went_with_its_project(place: Place) -> bool:
    """Say whether instruction files are gone with their whole folder. That is no loss, and the app never remakes it."""
    return place.kind == INSTRUCTIONS and not os.path.isdir(place.real)


def _is_same(head: Head | None, key: bytes | None) -> bool:
    return (head.hash if head and head.present else None) == key


def _is_unchanged(head: Head | None, data: bytes | None) -> bool:
    return _is_same(head, None if data is None else digest(data))


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return time.time()
