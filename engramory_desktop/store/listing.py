"""Lists the markdown files of a store, within fixed limits and without following links."""

import contextlib
import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from engramory_desktop.files.paths import is_link
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.model import Place

ENTRIES_PER_FOLDER = 2_000
ENTRIES_IN_ARCHIVE = 100_000  # Compaction only ever adds to that one folder.
FOLDERS_PER_STORE = 500
FOLDER_DEPTH = 3
SETTLED_SECONDS = 2  # Some file systems record times only this precisely.
ARCHIVE, TEMPLATES = "archive", "templates"

# Matches the conflict copies of Syncthing, Dropbox, Nextcloud, ownCloud, Seafile and Nutstore.
CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d|_conflict-\d{8}|NSConflict"
    r"|[(（][^()]*(?:conflicted copy|case conflict|SFConflict|冲突副本)[^()]*[)）]",
    re.IGNORECASE,
)


class Listing(NamedTuple):
    """The files and folders that one walk through a store found."""

    files: dict[str, os.stat_result]  # The keys are paths below the store, written with `/`.
    folders: tuple[str, ...]  # Every folder that was read, the store first.
    unreadable: tuple[str, ...]
    truncated: bool
    conflicts: dict[str, os.stat_result]  # Conflict copies left by sync tools. They do not count as notes.
    links: tuple[str, ...]  # Links whose names end in `.md`.


def list_folder(folder: str) -> list[os.DirEntry[str]]:
    """Return a folder's entries, up to `ENTRIES_PER_FOLDER`, or an empty list if it cannot be read."""
    try:
        return _entries(folder)[:ENTRIES_PER_FOLDER]
    except (OSError, ValueError):
        return []


def list_store(root: str, only: tuple[str, ...] | None = None, on_step: Callable[[], None] = lambda: None) -> Listing:
    """List every markdown file, including the index and the archive. Raises OSError if the store cannot be read.

    With `only`, nothing else is listed or entered. It holds paths below the store, and a folder's ends in `/`.
    `on_step` is called for each entry.
    """
    files: dict[str, os.stat_result] = {}
    conflicts: dict[str, os.stat_result] = {}
    links: list[str] = []
    folders: list[str] = []
    unreadable: list[str] = []
    truncated = False
    pending = deque([(root, "")])
    while pending and len(folders) < FOLDERS_PER_STORE:
        folder, prefix = pending.popleft()
        most = ENTRIES_IN_ARCHIVE if prefix.lower() == f"{ARCHIVE}/" else ENTRIES_PER_FOLDER
        try:
            entries = _entries(folder, most)
        except OSError as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):
                unreadable.append(prefix)
            continue
        folders.append(folder)
        truncated |= len(entries) > most
        for entry in entries[:most]:
            on_step()
            try:
                if entry.is_dir(follow_symlinks=False):
                    below = f"{prefix}{entry.name}/"
                    is_on_the_way = any(path.startswith(below) for path in only or ())
                    is_entered = is_on_the_way or (_is_searched(entry.name, prefix) and is_among(below, only))
                    if is_entered and not is_link(entry.stat(follow_symlinks=False)):
                        pending.append((entry.path, below))
                elif _is_markdown(entry.name) and is_among(prefix + entry.name, only):
                    info = entry.stat(follow_symlinks=False)
                    if stat.S_ISREG(info.st_mode):
                        (conflicts if CONFLICT_COPY.search(entry.name) else files)[prefix + entry.name] = info
                    elif is_link(info):
                        links.append(prefix + entry.name)
            except OSError:  # The entry was removed after the folder was read.
                continue
    return Listing(files, tuple(folders), tuple(unreadable), truncated or bool(pending), conflicts, tuple(links))


def list_place(place: Place) -> Listing:
    """List a store's files. If the place names them, only those are looked at, and the folder is not read."""
    if place.files is None:
        return list_store(place.real, place.only)
    files = {}
    for file in place.files:
        with contextlib.suppress(UserError):
            if (info := plain_status(place.real, file)) and stat.S_ISREG(info.st_mode):
                files[file] = info
    return Listing(files, (), (), False, {}, ())


def plain_status(root: str, file: str) -> os.stat_result | None:
    """Return the status of a file below `root`, or None if it is missing. Raises UserError if a link leads to it."""
    path = root
    try:
        for part in file.split("/"):
            if is_link(info := os.lstat(path := os.path.join(path, part))):
                raise UserError(say("{file} is a link, which could lead anywhere on this computer.", file=part), path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(say("{index} cannot be read: {cause}.", index=file, cause=cause(error)), path) from error
    return info


def settled_stamp(info: os.stat_result, now: float) -> str:
    """Return a text that stays the same for as long as the file is unchanged.

    It is empty for a file that was written so recently that it could change again without its time changing.
    """
    if max(info.st_ctime, info.st_mtime) > now - SETTLED_SECONDS:
        return ""
    return f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"


def is_among(path: str, only: tuple[str, ...] | None) -> bool:
    """Say whether a path below a store counts, given the store's `Place.only`."""
    return only is None or any(path == one or (one.endswith("/") and path.startswith(one)) for one in only)


def settled_stamps(paths: Sequence[str]) -> list[str | None]:
    """Return the `settled_stamp` of each path, or None where nothing is."""
    stamps: list[str | None] = []
    for path in paths:
        try:
            stamps.append(settled_stamp(os.stat(path), time.time()))
        except (OSError, ValueError):
            stamps.append(None)
    return stamps


def would_be_listed(file: str) -> bool:
    """Say whether `list_store` would take a regular file at this path for a note or an index."""
    *folders, name = file.split("/")
    is_reached = all(
        _is_searched(folder, "".join(f"{one}/" for one in folders[:at])) for at, folder in enumerate(folders)
    )
    return is_reached and _is_markdown(name) and not CONFLICT_COPY.search(name)


def is_archived(file: str) -> bool:
    return file.lower().startswith(ARCHIVE + "/")


def is_readme(file: str) -> bool:
    """Say whether this file describes its folder to people, and so needs no pointer."""
    return bool(re.search(r"(?:^|/)readme(?:[._-](?:zh|en|cn)[\w-]{0,5})?\.md$", file, re.IGNORECASE))


def _entries(folder: str, most: int = ENTRIES_PER_FOLDER) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return list(islice(entries, most + 1))


def _is_searched(name: str, prefix: str) -> bool:
    """Say whether to look for notes in a subfolder. Hidden folders, packages and templates are skipped."""
    if name.startswith(".") or name == "node_modules":
        return False
    return prefix.count("/") < FOLDER_DEPTH and (bool(prefix) or name.lower() != TEMPLATES)


def _is_markdown(name: str) -> bool:
    # macOS leaves a `._name` beside each file that it copies to a foreign file system.
    return name[-3:].lower() == ".md" and not name.startswith("._")
