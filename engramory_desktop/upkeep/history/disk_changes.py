"""Finds the files of a store that differ from their last known versions in history."""

import os
import stat
import time
from collections.abc import Mapping

from engramory_desktop.db.history import Head
from engramory_desktop.files.sharing import open_to_read
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.listing import list_place, settled_stamp
from engramory_desktop.store.model import Place

ChangedFiles = dict[str, tuple[bytes | None, str]]  # By file: its content, or None if it is gone, and its stamp.


def changed_files(place: Place, heads: Mapping[str, Head]) -> ChangedFiles:
    """Return each file that may differ from its last known version, including those that are gone.

    Raises OSError if the store's folder exists but cannot be read.
    """
    try:
        listing = list_place(place)
        files = listing.files | listing.conflicts
    except (FileNotFoundError, NotADirectoryError):
        files = {}
    present = [file for file, head in heads.items() if head.present]
    found: ChangedFiles = {}
    spellings = {file.casefold() for file in files}
    # A listing can be cut short, so a file counts as gone only if it is not found by itself. The index is looked for
    # too, since its name need not end in `.md`.
    for file in {*present, place.index_name} - files.keys() - {""}:
        try:
            info = os.lstat(os.path.join(place.real, file))
        except (FileNotFoundError, NotADirectoryError):
            found |= {file: (None, "")} if file in heads and heads[file].present else {}
        except OSError:
            continue
        else:
            is_listed = file.casefold() in spellings  # In another letter case, which the file system ignores.
            if stat.S_ISREG(info.st_mode) and not is_listed:
                files[file] = info
            elif file in heads and heads[file].present:
                found[file] = None, ""
    now, root = time.time(), place.real + os.sep
    for file, info in files.items():
        stamp, head = settled_stamp(info, now), heads.get(file)
        if not (stamp and head and head.stamp == stamp) and (data := _read(root + file, info.st_size)) is not None:
            found[file] = data, stamp
    return found


def _read(path: str, size: int) -> bytes | None:
    """Read a file, or return None if it is unreadable, too large, or changed size since it was listed.

    In the last case the write sends an event, which causes another look.
    """
    if size > FILE_LIMIT:
        return None
    try:
        descriptor = open_to_read(path, follow=False)
        try:
            data = os.read(descriptor, size + 1)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    return data if len(data) == size else None
