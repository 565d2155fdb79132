"""Merges a store's files with the repository's. It reads and writes nothing.

Each file has three versions: the *base*, which both sides last agreed on, *ours* and *theirs*. None stands for no file.
`files.merging` merges the text. This module adds the rules about whole files: an edit outweighs a deletion, and brings
back the note's line in the index; an edit follows a note that was renamed or archived; and two versions that cannot be
merged line by line are both kept, as two files.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from engramory_desktop.files.merging import merge
from engramory_desktop.store.contents.retired import is_list, is_retired
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.sync.layout import INDEX, blob_id
from engramory_desktop.upkeep.compaction.archiving import live_name
from engramory_desktop.upkeep.doctor.conflicts import settled
from engramory_desktop.upkeep.losses.garbage import is_text

_LINK_TARGET = re.compile(rb"(?<=\]\()[^()]+(?=\))")


class Versions(NamedTuple):
    base: bytes | None
    ours: bytes | None
    theirs: bytes | None

    @property
    def is_revived(self) -> bool:
        """Whether one side deleted the file while the other edited it."""
        return self.base is not None and self.base not in self[1:] and (self.ours is None) != (self.theirs is None)


class MergedStore(NamedTuple):
    files: dict[str, bytes | None]
    conflicts: list[str]  # The notes that now hold two competing texts.


def merge_store(files: Mapping[str, Versions]) -> MergedStore:
    """Merge the files that changed on either side."""
    merged, files = MergedStore({}, []), _following_moves(files)
    # A note that is held back is missing on the other machines, where a repair would take its pointer for a dead one.
    unsent = [file for file, versions in files.items() if versions.base is None and versions.theirs is None]
    revived = [file for file, versions in files.items() if versions.is_revived]
    for file, (base, ours, theirs) in files.items():
        if file == INDEX and base and ours and theirs:
            base = _without_pointers(base, [*revived, *unsent])
        if theirs not in (base, ours) and theirs and (plain := _without_markers(theirs)) != theirs:
            theirs = plain
            merged.conflicts.append(file)
        if theirs in (base, ours) or ours == base:
            merged.files[file] = theirs if ours == base else ours
        elif ours is None or theirs is None:
            merged.files[file] = theirs if ours is None else ours
        else:
            _merge_both(file, base, ours, theirs, merged)
    notes = (file for file in dict.fromkeys(merged.conflicts) if file != INDEX and not is_list(file))
    return merged._replace(conflicts=[*notes])


def takes_text_away(before: bytes | None, after: bytes | None) -> bool:
    """Say whether a change deletes a file, or any of its lines."""
    return before is not None and (after is None or not set(before.splitlines()) <= set(after.splitlines()))


def _following_moves(files: Mapping[str, Versions]) -> dict[str, Versions]:
    """Where one side moved a note, let the other's edits and new pointers follow it, so that it stays one note."""
    followed = dict(files)
    for mover, other in (("ours", "theirs"), ("theirs", "ours")):
        moves = _moves(files, mover, other)
        for old, new in moves.items():
            if files[old].is_revived:
                followed[new] = files[old]._replace(**{mover: getattr(files[new], mover)})
                followed[old] = Versions(files[old].base, None, None)
        if moves and (index := followed.get(INDEX)) and (text := getattr(index, other)):
            followed[INDEX] = index._replace(**{other: _pointing_anew(text, index.base or b"", moves)})
    return followed


def _moves(files: Mapping[str, Versions], mover: str, other: str) -> dict[str, str]:
    """Return the new path of each note that one side alone renamed or archived. Retiring a note counts as deleting it.

    Compaction may add to a note as it archives it, so in the archive a note is known by its name too.
    """
    added, moves = defaultdict[str | bytes, list[str]](list), dict[str, str]()
    for file, versions in files.items():
        data = getattr(versions, mover)
        if data and versions.base is None and getattr(versions, other) is None and not is_retired(file):
            added[live_name(file)].append(file)
            added[data].append(file)
    taken = {INDEX}
    for file, versions in files.items():
        if versions.base and file != INDEX and getattr(versions, mover) is None and getattr(versions, other):
            found = added[file] or added[versions.base]
            if len(found) == 1 and found[0] not in taken:
                taken.add(moves.setdefault(file, found[0]))
    return moves


def _pointing_anew(index: bytes, base: bytes, moves: Mapping[str, str]) -> bytes:
    """Give the moved notes' new paths to the links in those lines of an index that its base lacks."""

    def moved(link: re.Match[bytes]) -> bytes:
        new = moves.get(unquote(link[0].decode(errors="replace")).removeprefix("./"))
        return new.replace(" ", "%20").encode(errors="replace") if new else link[0]

    known = set(map(bytes.strip, base.splitlines()))
    return b"".join(line if line.strip() in known else _LINK_TARGET.sub(moved, line) for line in index.splitlines(True))


def _merge_both(file: str, base: bytes | None, ours: bytes, theirs: bytes, merged: MergedStore) -> None:
    result = merge(base or b"", ours, theirs) if is_text(ours) and is_text(theirs) else None
    if result and len(result.data) <= FILE_LIMIT:
        merged.files[file] = _with_pointers_once(result.data, ours, theirs) if file == INDEX else result.data
        merged.conflicts.extend([file] if result.kept_both else [])
    else:
        stem, ending = posixpath.splitext(file)
        second = f"{stem}-{blob_id(ours)[:8]}{ending}"
        merged.files.update({file: theirs, second: ours})
        merged.conflicts.append(second)


def _without_markers(data: bytes) -> bytes:
    """Keep both sides of each conflict that someone committed to the repository, without git's markers."""
    if b"<<<<<<<" not in data:
        return data
    lines = data.decode(errors="surrogateescape").split("\n")
    return "\n".join(settled(lines, lambda hunk: [*hunk.ours, *hunk.theirs])).encode(errors="surrogateescape")


def _without_pointers(index: bytes, files: Collection[str]) -> bytes:
    """Take these notes' lines out of the base, so that the side which still has them seems to have added them."""
    going = _pointers(index, files)
    return b"".join(line for line in index.splitlines(True) if line.strip() not in going)


def _pointers(index: bytes | None, files: Collection[str]) -> set[bytes]:
    """Return the lines of an index that point to these notes."""
    names = [name for file in files for name in (file, quote(file))]
    forms = [form.encode() for name in names for form in (f"({name})", f"(./{name})", f"<{name}>", f"[[{name[:-3]}]]")]
    return {line.strip() for line in (index or b"").splitlines() if any(form in line for form in forms)}


def _with_pointers_once(index: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Drop the second copy of a pointer that both sides added, each at another place."""
    allowed = Counter(map(bytes.strip, ours.splitlines())) | Counter(map(bytes.strip, theirs.splitlines()))
    seen, kept = Counter[bytes](), []
    for line in index.splitlines(True):
        seen[text := line.strip()] += 1
        if b".md)" not in text or seen[text] <= max(allowed[text], 1):
            kept.append(line)
    return b"".join(kept)
