"""Reads a store for sync, with its files named as the repository names them."""

import hashlib
import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.messages import Message, UserError
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.listing import SETTLED_SECONDS, list_store
from engramory_desktop.store.model import Place
from engramory_desktop.sync.layout import INDEX
from engramory_desktop.sync.names import folded
from engramory_desktop.upkeep.history.modes import folders_of


class LocalFiles(NamedTuple):
    contents: dict[str, bytes]
    unreadable: dict[str, Message]  # These are neither sent nor replaced, and do not count as deleted.
    is_cut_short: bool = False  # The store has more files than are listed, or a folder that cannot be read.


def other_name(file: str, place: Place) -> str:
    """Turn a file's path in the store into that in the repository, or back. Only the index's name can differ."""
    return {place.index_name: INDEX, INDEX: place.index_name}.get(file, file)


def fingerprint(place: Place) -> str:
    """Return a text that stays the same while a store's files do. It is empty if that cannot be relied on."""
    settled = time.time() - SETTLED_SECONDS
    try:
        files = list_store(place.real).files
        if place.index_name not in files and os.path.lexists(place.index_path):
            files[place.index_name] = os.lstat(place.index_path)
    except OSError:
        return ""
    # On Windows `st_ctime` is the time of creation, and a change moves only `st_mtime`.
    if any(max(info.st_ctime, info.st_mtime) > settled for info in files.values()):
        return ""
    stamps = [(file, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns) for file, info in files.items()]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:32]


def respell_folders(place: Place, new_files: Iterable[str]) -> None:
    """Spell the folders that these files will enter as their paths do. In another spelling, a folder holds no note.

    A file system that ignores case keeps a folder's old spelling. The files would then seem to have been renamed back,
    and two such machines would pass them to and fro for ever.
    """
    for folder in sorted(folders_of(new_files) - {"./"}):
        parent, name = os.path.split(path := os.path.join(place.real, *folder.split("/")[:-1]))
        if os.path.isdir(path) and name not in (listed := os.listdir(parent)):
            for other in (one for one in listed if folded(one) == folded(name)):
                os.rename(os.path.join(parent, other), path)


def read_store(place: Place, also: Iterable[str]) -> LocalFiles:
    """Read every markdown file. A listing can be cut short, so the files in `also` are looked for one by one.

    Raises OSError if the store's folder exists and cannot be read.
    """
    try:
        listing = list_store(place.real)
    except FileNotFoundError:
        return LocalFiles({}, {})
    local = LocalFiles({}, {}, listing.truncated or bool(listing.unreadable))
    spellings = set(map(folded, listing.files))
    unlisted = {other_name(file, place) for file in (INDEX, *also)} - listing.files.keys()
    # A file system that ignores case would give a listed file again under its other spelling.
    for file in (*listing.files, *(one for one in unlisted if folded(one) not in spellings)):
        try:
            if (data := read_file(place.real, file)) is not None:
                local.contents[other_name(file, place)] = data
        except UserError as error:
            local.unreadable[other_name(file, place)] = error.message
    return local
