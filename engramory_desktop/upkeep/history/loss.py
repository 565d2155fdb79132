"""Whether a run of changes lost memory, and which writes an Undo must reverse.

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
from engramory_desktop.store.listing import CONFLICT_COPY
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.in_git import GitVerdict, ask_git
from engramory_desktop.upkeep.history.index_damage import IndexDamage
from engramory_desktop.upkeep.history.note_damage import Homes, from_fullest, is_back, is_gutted, is_on_subject
from engramory_desktop.upkeep.history.writes import Write, by_file, is_repair

__all__ = ["MANY_NOTES", "Damage", "Write", "find_damage"]

MANY_NOTES = 5
_BYSTANDERS = 40  # How many untouched notes are read to learn which words all of a store's notes use.

_Runs = dict[str, list[Write]]
_Reader = Callable[[str], bytes | None]


class Damage(NamedTuple):
    rule: Rule
    number: int
    files: dict[str, list[Write]]  # What Undo reverses: each file's writes, from the one that hurt.


def find_damage(writes: Sequence[Write], nearby: Sequence[Write], draft: Draft) -> Damage | None:
    """Judge `writes`. `nearby` are all writes from around that time, in any store. Both are given oldest first."""
    name, read = draft.place.index_name, cache(partial(_current, draft))
    runs = by_file(write for write in writes if not CONFLICT_COPY.search(write.file))
    around = by_file(write for write in nearby if not CONFLICT_COPY.search(write.file))
    hurt = _hurt_notes(runs, around, draft, read)
    index = IndexDamage(runs, draft, read)
    dropped = index.dropped()

    homes = _homes(around, hurt, draft, read)
    is_store_gone = draft.store.identity is None
    missing = {file: run for file, run in hurt.items() if not homes.have_moved(run[0].before or b"")}
    lost = {file for file, run in missing.items() if not homes.have_merged(run[0].before or b"", read(file))}
    deleted = {file for file in lost if _was_deleted(hurt[file])}
    # The pointer to a single deleted note may be most of a small index, and still only one fact was removed.
    counted = deleted if len(deleted) > 1 or read(name) is None else set()
    orphans = set[str]().union(*dropped.values())
    collapse = index.collapse(counted | orphans, lambda: homes.texts, around.get(name, ()))

    suspects = {file: hurt.get(file) or from_fullest(runs[file]) for file in (*missing, *dropped)}
    if collapse is not None:
        suspects[name] = from_fullest(runs[name])
    git = ask_git(draft.place.real, {file: (run[0].before or b"", read(file)) for file, run in suspects.items()})
    if git.explained:
        lost, deleted = lost - git.explained, deleted - git.explained
        dropped = {file: notes for file, notes in dropped.items() if file not in git.explained}
        orphans = set[str]().union(*dropped.values())
        collapse = None if name in git.explained else collapse

    spoiled = _spoiled(lost - deleted, hurt)
    rule: Rule
    if is_store_gone and (deleted or collapse):
        rule, number = "store", len(deleted)
    elif _is_mass_deletion(deleted, git):
        rule, number = "notes", len(deleted)
    elif collapse is not None:
        rule, number = "index", 1
    elif spoiled:
        rule, number = "note", len(spoiled)
    elif orphans:
        rule, number = "pointers", len(orphans)
    else:
        return None

    files = {file: suspects[file] for file in (*spoiled, *dropped) if file != name}
    for file, run in missing.items():
        # Beside another harm, a note that was deleted together with its pointer was meant to go.
        is_meant = rule in ("note", "pointers") and not index.points_to(file)
        if _was_deleted(run) and file not in git.explained and not is_meant:
            files[file] = run
    if index_run := index.writes_since_harm({*files, *orphans}, collapse):
        files[name] = index_run
    return Damage(rule, number, files)


def _hurt_notes(runs: _Runs, around: _Runs, draft: Draft, read: _Reader) -> _Runs:
    """Find the notes that were deleted, gutted or overwritten, each with its writes from the one that did it."""
    created = [write for file, run in around.items() for write in run if write.before is None and file[0] != "/"]
    renames = {(write.change, write.after) for write in created}
    namesakes = {posixpath.basename(write.file): write.file for write in created if read(write.file) is not None}
    hurt: _Runs = {}
    for file, whole_run in runs.items():
        if file == draft.place.index_name or not any(write.before for write in whole_run):
            continue
        run, now = from_fullest(whole_run), read(file)
        old, last = run[0].before or b"", run[-1]
        if last.after is None and now is None:
            # A note that was renamed is judged under its new name, if that was hurt too.
            is_renamed = (last.change, old) in renames and any(
                write.before == old for other in around.values() for write in other if write.change > last.change
            )
            successor = namesakes.get(posixpath.basename(file))
            if not is_renamed and (successor is None or _is_spoiled(file, old, read(successor))):
                hurt[file] = run
        elif now != old and _is_spoiled(file, old, last.after):
            if not is_back(file, old, now) and not is_repair(run[0], around.get(file, ()), now):
                hurt[file] = run
    return hurt


def _is_spoiled(file: str, old: bytes, new: bytes | None) -> bool:
    """Tell whether a note's old text was deleted, gutted, or overwritten with text on another subject."""
    if new is None or is_gutted(file, old, new):
        return True
    return not is_on_subject(file, old, new)


def _was_deleted(run: list[Write]) -> bool:
    return any(write.after is None for write in run)


def _spoiled(changed: set[str], hurt: _Runs) -> set[str]:
    """Return the gutted notes among these, and also the overwritten ones if there are many."""
    if len(changed) >= MANY_NOTES:
        return changed
    return {file for file in changed if is_gutted(file, hurt[file][0].before or b"", hurt[file][-1].after or b"")}


def _is_mass_deletion(deleted: set[str], git: GitVerdict) -> bool:
    """Nobody chose the notes that git threw away, so a single one of those is enough."""
    return len(deleted) >= MANY_NOTES or not deleted.isdisjoint(git.discarded)


def _homes(around: _Runs, hurt: _Runs, draft: Draft, read: _Reader) -> Homes:
    """Collect what was written around that time and is still there. The store's own index is no home for a note."""
    written = [
        Write(run[-1].change, file, run[0].before, run[-1].after if file[0] == "/" else read(file))
        for file, run in around.items()
        if file != draft.place.index_name
    ]
    untouched = [file for file in draft.notes if file not in around and file not in hurt][:_BYSTANDERS]
    return Homes(written, hurt.keys(), lambda: [read(file) or b"" for file in untouched])


def _current(draft: Draft, file: str) -> bytes | None:
    """Read a file past the draft, so that a note which was only looked at cannot make an Undo stale."""
    try:
        return read_file(draft.place.real, file)
    except UserError:
        return None
