"""Decides whether a run of changes lost instructions, such as those of a `CLAUDE.md`.

An instruction file holds many rules and agents load it whole, so the measure is stricter than for notes: one file is
enough, if it was deleted, gutted, or lost more than half of its text. It is excused if git has that very version, or if
its text moved: to another instruction file, to a note, or to a file that the new version imports or links to.

As for a store, everything is compared with the files as they are now, so an alert closes once the text is back.
"""

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.surviving_text import passages, surviving_share
from engramory_desktop.upkeep.history.writes import RecordedWrite, by_file, is_repair
from engramory_desktop.upkeep.losses.in_git import git_has
from engramory_desktop.upkeep.losses.loss import Damage
from engramory_desktop.upkeep.losses.note_damage import from_fullest, is_back, is_gutted

_LEAST_KEPT = 0.5
_FEW_SENTENCES = 3  # Correcting a file of this length replaces most of it.
_MOST_MENTIONS = 50
_MENTION = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.md\b", re.IGNORECASE)


def find_lost_instructions(
    writes: Sequence[RecordedWrite], nearby: Sequence[RecordedWrite], draft: Draft, users_part: Callable[[bytes], bytes]
) -> Damage | None:
    """Judge `writes`. `nearby` are all writes from around that time, in any store. Both are given oldest first.

    `users_part` takes out of a version what the app itself put there, which is no loss when it goes.
    """
    root, around, lost = draft.place.real, by_file(nearby), {}
    for file, whole_run in by_file(writes).items():
        if not any(write.before for write in whole_run):
            continue
        try:
            now = read_file(root, file)
        except UserError:  # It has become a link or is huge, so Undo could not write it.
            continue
        run = from_fullest(whole_run)
        old = run[0].before or b""
        own = users_part(old)
        if (
            now == old
            or not _is_hurt(file, own, run[-1].after and users_part(run[-1].after))
            or is_back(file, own, now and users_part(now))
        ):
            continue
        if is_repair(run[0], around.get(file, ()), now):
            continue
        elsewhere = [*_written_elsewhere(root, file, around), *_mentioned_files(root, file, now or b"")]
        has_moved = bool(elsewhere) and surviving_share(own, now or b"", *elsewhere) >= _LEAST_KEPT
        if not has_moved and not git_has(root, file, old):
            lost[file] = run
    if not lost:
        return None
    are_all_deleted = all(run[-1].after is None for run in lost.values())
    return Damage("notes" if are_all_deleted else "note", len(lost), lost)


def _is_hurt(file: str, old: bytes, new: bytes | None) -> bool:
    if not (sentences := passages(old)):
        return False
    if new is None or is_gutted(file, old, new):
        return True
    return len(sentences) > _FEW_SENTENCES and surviving_share(old, new) < _LEAST_KEPT


def _written_elsewhere(root: str, hurt: str, around: dict[str, list[RecordedWrite]]) -> Iterator[bytes]:
    """Yield what the other files that were written around that time hold now."""
    for file, run in around.items():
        if file.startswith("/"):
            yield run[-1].after or b""
        elif file != hurt:
            with contextlib.suppress(UserError):
                yield read_file(root, file) or b""


def _mentioned_files(root: str, file: str, text: bytes) -> Iterator[bytes]:
    """Yield the content of the markdown files in the same repository that a text names, as in `@docs/style.md`."""
    for name in [*dict.fromkeys(_MENTION.findall(as_text(text)))][:_MOST_MENTIONS]:
        for path in {posixpath.normpath(posixpath.join(start, name)) for start in ("", posixpath.dirname(file))}:
            with contextlib.suppress(UserError):
                if path != file and (data := read_file(root, path)):
                    yield data
