"""Decides whether a run of changes lost memory, and which writes an Undo must reverse.

The judgement has three steps. First it finds the notes that were hurt: deleted, gutted, or overwritten with text on
another subject. Then it excuses those whose text still exists, because git has it or because it moved to another note.
`surviving_text` is the measure for that. Last it looks at the index, for pointers to notes that are still there and for
facts that were written straight into it.

One gutted note is a loss. Deleting or rewriting a note is how an agent corrects its memory, so those count only from
`MANY_NOTES` on.

Everything is compared with the store as it is now. The same writes stop being a loss once the text is back, which is
how an alert comes to close by itself.
"""

import posixpath
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from engramory_desktop.db.losses import Rule
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import CONFLICT_COPY, is_archived
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.writes import RecordedWrite, by_file, from_first_removal, is_repair
from engramory_desktop.upkeep.losses.in_git import GitVerdict, ask_git
from engramory_desktop.upkeep.losses.index_damage import IndexDamage
from engramory_desktop.upkeep.losses.note_damage import Destinations, from_fullest, is_back, is_gutted, is_on_subject
from engramory_desktop.upkeep.losses.own_format_loss import own_format_loss

__all__ = ["MANY_NOTES", "Damage", "RecordedWrite", "find_damage"]

MANY_NOTES = 5
_FEWEST_IN_A_MERGER = 2
_BYSTANDERS = 40  # How many untouched notes are read to learn which words all of a store's notes use.

_Runs = dict[str, list[RecordedWrite]]
_Reader = Callable[[str], bytes | None]


class Damage(NamedTuple):
    """A loss: its kind, the number of notes that it concerns, and the writes that caused it."""

    rule: Rule
    number: int
    files: dict[str, list[RecordedWrite]]  # What Undo reverses: each file's writes, from the one that hurt.
    namesakes: tuple[tuple[str, str], ...] = ()  # Each of those files with a new one of its name in the archive.


def find_damage(writes: Sequence[RecordedWrite], nearby: Sequence[RecordedWrite], draft: Draft) -> Damage | None:
    """Judge `writes`. `nearby` are all writes from around that time, in any store. Both are given oldest first."""
    if draft.place.own_format:
        found = own_format_loss(writes, nearby, draft, cache(partial(_current, draft)), MANY_NOTES)
        return Damage(*found) if found else None
    judgement = _Judgement(writes, nearby, draft)
    if (verdict := judgement.verdict()) is None:
        return None
    rule, number = verdict
    files = judgement.files_to_undo(rule)
    by_name = {posixpath.basename(file): file for file in files}
    archived = {write.file for write in nearby if write.before is None and is_archived(write.file)} - files.keys()
    namesakes = [(by_name[name], new) for new in sorted(archived) if (name := posixpath.basename(new)) in by_name]
    return Damage(rule, number, files, tuple(namesakes))


class _Judgement:
    """Works out what one run of writes lost, in the three steps that the module describes."""

    def __init__(self, writes: Sequence[RecordedWrite], nearby: Sequence[RecordedWrite], draft: Draft) -> None:
        name, read = draft.place.index_name, cache(partial(_current, draft))
        runs = by_file(write for write in writes if not CONFLICT_COPY.search(write.file))
        around = by_file(write for write in nearby if not CONFLICT_COPY.search(write.file))
        self._draft, self._runs = draft, runs
        self._index = IndexDamage(runs, draft, read)

        hurt, dropped = _hurt_notes(runs, around, draft, read), self._index.dropped()
        suspects = {file: hurt.get(file) or from_fullest(runs[file]) for file in (*hurt, *dropped)}
        git = _ask_git(suspects, draft, read)
        self._discarded = git.discarded
        self._dropped = {file: notes for file, notes in dropped.items() if file not in git.explained}
        self._orphans = set[str]().union(*self._dropped.values())

        destinations = _destinations(around, hurt, draft, read)
        self._missing = {
            file: run
            for file, run in hurt.items()
            if file not in git.explained and not destinations.have_moved(_old(run))
        }
        merged = {file for file, run in self._missing.items() if destinations.have_merged(_old(run), read(file))}
        if len(merged) >= _FEWEST_IN_A_MERGER:
            merged |= {
                file for file, run in self._missing.items() if destinations.have_traces_of(_old(run), read(file))
            }
        lost = {file: run for file, run in self._missing.items() if file not in merged}
        self._deleted = {file for file, run in lost.items() if _was_deleted(run)}
        self._spoiled = _spoiled({file: run for file, run in lost.items() if file not in self._deleted})

        # Pointers to deleted notes can be most of a small index, although only one note or a merger's leftovers went.
        is_purge = len(self._deleted) > max(len(merged), 1) or read(name) is None
        unreachable = self._orphans | self._deleted if is_purge else self._orphans
        self._collapse = self._index.collapse(unreachable, lambda: destinations.texts, around.get(name, ()))
        if self._collapse is not None and _ask_git({name: from_fullest(runs[name])}, draft, read).explained:
            self._collapse = None

    def verdict(self) -> tuple[Rule, int] | None:
        """Name the gravest kind of loss that took place, with the number of notes that it concerns."""
        deleted = self._deleted
        if self._draft.store.identity is None and (deleted or self._collapse is not None):
            return "store", len(deleted)
        # Nobody chose the notes that git threw away, so a single one of those is enough.
        if len(deleted) >= MANY_NOTES or not deleted.isdisjoint(self._discarded):
            return "notes", len(deleted)
        if self._collapse is not None:
            return "index", 1
        if self._spoiled:
            return "note", len(self._spoiled)
        if self._orphans:
            return "pointers", len(self._orphans)
        return None

    def files_to_undo(self, rule: Rule) -> _Runs:
        """Choose the writes to reverse. Honest work that was done at the same time is not among them."""
        name = self._draft.place.index_name
        files = {file: from_first_removal(self._runs[file]) for file in self._dropped if file != name}
        for file, run in self._missing.items():
            # Beside a harm of another kind, a note that was deleted together with its pointer was meant to go.
            is_casualty = _was_deleted(run) and (rule not in ("note", "pointers") or self._index.points_to(file))
            if is_casualty or file in self._spoiled:
                files[file] = run
        index_run = self._index.writes_since_harm({*files, *self._orphans}, self._collapse)
        if index_run := index_run or self._index.rewording({file: run[0].change for file, run in files.items()}):
            files[name] = index_run
        return files


def _hurt_notes(runs: _Runs, around: _Runs, draft: Draft, read: _Reader) -> _Runs:
    """Find the notes that were deleted, gutted or overwritten, each with its writes from the one that did it."""
    created = [write for file, run in around.items() for write in run if write.before is None and file[0] != "/"]
    # Of a note that was renamed and then deleted, only the deletion under its last name is judged.
    renames = {(write.change, write.after) for write in created if write.file in runs and read(write.file) is None}
    namesakes = {posixpath.basename(write.file): write.file for write in created if read(write.file) is not None}
    hurt: _Runs = {}
    for file, whole_run in runs.items():
        if file == draft.place.index_name or not any(write.before for write in whole_run):
            continue
        run, now = from_fullest(whole_run), read(file)
        old, last = _old(run), run[-1]
        if last.after is None and now is None:
            successor = namesakes.get(posixpath.basename(file))
            if (last.change, old) not in renames and (successor is None or _is_spoiled(file, old, read(successor))):
                hurt[file] = run
        elif now != old and _is_spoiled(file, old, last.after):
            is_harmless = is_back(file, old, now) or is_repair(run[0], around.get(file, ()), now)
            if not is_harmless:
                hurt[file] = run
    return hurt


def _is_spoiled(file: str, old: bytes, new: bytes | None) -> bool:
    """Tell whether a note's old text was deleted, gutted, or overwritten with text on another subject."""
    if new is None or is_gutted(file, old, new):
        return True
    return not is_on_subject(file, old, new)


def _was_deleted(run: list[RecordedWrite]) -> bool:
    return any(write.after is None for write in run)


def _old(run: list[RecordedWrite]) -> bytes:
    return run[0].before or b""


def _spoiled(changed: _Runs) -> set[str]:
    """Return the gutted notes among these, and also the overwritten ones if there are many."""
    if len(changed) >= MANY_NOTES:
        return set(changed)
    return {file for file, run in changed.items() if is_gutted(file, _old(run), run[-1].after or b"")}


def _ask_git(runs: _Runs, draft: Draft, read: _Reader) -> GitVerdict:
    return ask_git(draft.place.real, {file: (_old(run), read(file)) for file, run in runs.items()})


def _destinations(around: _Runs, hurt: _Runs, draft: Draft, read: _Reader) -> Destinations:
    """Collect what was written around that time and is still there. The store's own index does not count."""
    written = [
        RecordedWrite(run[-1].change, file, run[0].before, run[-1].after if file[0] == "/" else read(file))
        for file, run in around.items()
        if file != draft.place.index_name
    ]
    untouched = [file for file in draft.notes if file not in around and file not in hurt][:_BYSTANDERS]
    return Destinations(written, hurt.keys(), lambda: [read(file) or b"" for file in untouched])


def _current(draft: Draft, file: str) -> bytes | None:
    """Read a file past the draft, so that a note which was only looked at cannot make an Undo stale."""
    try:
        return read_file(draft.place.real, file)
    except UserError:
        return None
