"""Works out what became of the folder of a store that history knows.

A folder that is not at its path may have been deleted, may have been renamed, or may lie on a drive that is not
mounted. Only a deletion is a loss. Nothing may be written where a drive belongs, because the drive would hide it on its
return.

History remembers the device and the inode of each store's folder. If the nearest folder that still exists above the
store is on another device, the store's drive is away. If it is on the same device, the store was deleted, with or
without the folders around it, unless its inode turns up nearby under another path.
"""

import os
from collections.abc import Iterator
from typing import Literal

from engramory_desktop.db.history import HistoryRecords, RecordedStore, digest
from engramory_desktop.files.paths import identity
from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import list_folder

Whereabouts = Literal["here", "deleted", "moved", "offline"]


def whereabouts(known: RecordedStore, records: HistoryRecords) -> Whereabouts:
    """Say where the store's folder is now.

    "moved" means that the folder has another path, and that a new store may be made at the old one. A store that moved
    together with the folders around it is "offline", because those folders may be put back.
    """
    if found := identity(known.real):
        # A mount point is an empty folder while its drive is away.
        return "offline" if str(found[0]) != known.device and not list_folder(known.real) else "here"
    if is_on_absent_drive(known):
        return "offline"
    missing = _topmost_missing(known.real)
    if missing != known.real and not _is_surely_missing(missing):
        return "offline"
    if any(_is_same_store(path, known, records) for path in _likely_new_paths(known, missing, records)):
        return "moved" if missing == known.real else "offline"
    return "deleted"


def is_on_absent_drive(known: RecordedStore) -> bool:
    """Say whether the store's path now leads to another device than the one that held the store."""
    found = identity(known.real) or identity(os.path.dirname(_topmost_missing(known.real)))
    return found is None or str(found[0]) != known.device


def _topmost_missing(path: str) -> str:
    while (parent := os.path.dirname(path)) != path and identity(parent) is None:
        path = parent
    return path


def _is_surely_missing(path: str) -> bool:
    """Say whether nothing is at a path. A broken link, a failed mount or a forbidden folder only looks missing."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _likely_new_paths(known: RecordedStore, missing: str, records: HistoryRecords) -> Iterator[str]:
    """List where the store would be if `missing` had been renamed, or moved one level. The disk is never crawled."""
    yield from (other.real for other in records.stores() if other.folder_identity == known.folder_identity)
    around = os.path.dirname(missing)
    above = os.path.dirname(around)
    below_missing, below_around = known.real[len(missing) :], os.path.relpath(known.real, around)
    neighbours = list_folder(around)
    for entry in neighbours:
        yield entry.path + below_missing
        if not entry.name.startswith("."):  # What is in the trash counts as deleted.
            yield os.path.join(entry.path, below_around)
    yield os.path.join(above, below_around)
    if not neighbours:  # The folder around it may have been renamed, and an empty one made in its place.
        yield from (os.path.join(entry.path, below_around) for entry in list_folder(above))


def _is_same_store(path: str, known: RecordedStore, records: HistoryRecords) -> bool:
    """Say whether the folder at this path is the store.

    A new folder can get the inode of a deleted one, so it must also hold one of the store's files.
    """
    found = identity(path)
    if found is None or (str(found[0]), str(found[1])) != known.folder_identity:
        return False
    heads = records.heads(known.id)
    if any(os.path.lexists(os.path.join(path, file)) for file in heads if file != known.index_name):
        return True
    try:
        index = read_file(path, known.index_name)
    except UserError:
        return False
    return index is not None and known.index_name in heads and digest(index) == heads[known.index_name].hash
