"""Changing several files of a store together, so that a failure or a kill at any point loses no text.

Every new content is on the disk before the first file is swapped, and the swaps go in the order given.
"""

import contextlib
import functools
import operator
import os
import posixpath
import stat
from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.files.paths import is_link
from engramory_desktop.files.reading import MIB, read_head
from engramory_desktop.files.writing import STAGED, make_private_folder, staging
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.listing import is_archived, list_folder

FILE_LIMIT = 4 * MIB  # A larger file is neither changed nor kept in history.


class FileEdit(NamedTuple):
    """With `after` equal to `before`, it only checks that the file is still the same."""

    file: str  # Below the store, with `/`.
    before: bytes | None  # None: no file.
    after: bytes | None


class Stale(UserError):
    """The store is no longer as it was read."""


def read_file(root: str, file: str) -> bytes | None:
    """None if nothing is there. Raises UserError for a link on the way, and for what cannot be read whole."""
    path, parts = root, file.split("/")
    if any(part in ("", ".", "..") or os.path.basename(part) != part or "\0" in part for part in parts):
        raise UserError(say("{file} is not a markdown file of this store.", file=file))
    try:
        for part in parts:
            info = os.lstat(path := os.path.join(path, part))
            if is_link(info):
                raise UserError(say("{file} is a link, which could lead anywhere on this computer.", file=part), path)
        if not stat.S_ISREG(info.st_mode):
            raise UserError(say("{file} is not a regular file.", file=file), path)
        if info.st_size > FILE_LIMIT:
            raise UserError(say("{file} is larger than {size} MiB.", file=file, size=FILE_LIMIT // MIB), path)
        return read_head(path, FILE_LIMIT + 1, follow=False)[0]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(say("{index} cannot be read: {cause}.", index=file, cause=cause(error)), path) from error


def check_edits(root: str, edits: Sequence[FileEdit]) -> None:
    for edit in edits:
        if read_file(root, edit.file) != edit.before:
            raise Stale(say("{path} changed meanwhile, so it was left as it is. Try again.", path=edit.file))


def apply_edits(root: str, edits: Sequence[FileEdit], most_open: int = 0o666) -> None:
    """The caller holds the store's lock. `most_open` bounds the mode of new files."""
    check_edits(root, edits)
    changes = {os.path.join(root, *edit.file.split("/")): edit for edit in edits if edit.after != edit.before}
    path = root
    try:
        with contextlib.ExitStack() as stack:
            for path in dict.fromkeys(map(os.path.dirname, changes)):
                _prepare(root, path)
            staged = {}
            # A note that moves keeps its mode, and other text is never more open than where it may have come from.
            modes = {edit.before: os.stat(path).st_mode & 0o777 for path, edit in changes.items() if edit.before}
            mode = functools.reduce(operator.and_, modes.values(), most_open) | 0o600
            for path, edit in changes.items():
                if edit.after is not None:
                    staged[path] = stack.enter_context(staging(path, edit.after, modes.get(edit.after, mode)))
            check_edits(root, edits)  # Agents take no lock, and writing all that out took a while.
            for path, edit in changes.items():
                check_edits(root, [edit])
                if edit.after is None:
                    os.unlink(path)
                else:
                    os.replace(staged[path], path)
    except OSError as error:
        raise UserError(say("Could not write {path}: {cause}.", path=path, cause=cause(error)), path) from error
    for folder in {posixpath.dirname(edit.file) for edit in changes.values() if edit.after is None}:
        _drop_empty_archive(root, folder)


def _drop_empty_archive(root: str, folder: str) -> None:
    """So that undoing a compaction leaves none of the folders that it made."""
    with contextlib.suppress(OSError):
        while is_archived(folder + "/"):
            os.rmdir(os.path.join(root, folder))
            folder = posixpath.dirname(folder)


def _prepare(root: str, folder: str) -> None:
    make_private_folder(root)
    os.makedirs(folder, exist_ok=True)
    for entry in list_folder(folder):
        if entry.name.startswith(STAGED) and entry.name.endswith(".tmp"):  # Left by a process that was killed.
            os.unlink(entry.path)
