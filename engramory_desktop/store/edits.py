"""Changing several files of a store together, so that a failure or a kill at any point loses no text.

First each folder is checked for being writable, and every new content is written to the disk beside its file. Only then
are the files swapped, in the order given. If a swap still fails, or finds that an agent has just changed its file, the
swaps before it are taken back. A kill cannot be taken back, so callers order their edits so that text reaches its new
place before it leaves the old one.
"""

import contextlib
import functools
import operator
import os
import posixpath
import stat
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from engramory_desktop.files.paths import is_link
from engramory_desktop.files.reading import MIB, read_head
from engramory_desktop.files.sharing import allow_removal, retried
from engramory_desktop.files.writing import STAGED, make_private_folder, staging
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.listing import is_archived, list_folder

FILE_LIMIT = 4 * MIB  # A larger file is neither changed nor kept in history.


class FileEdit(NamedTuple):
    """One file's content before and after a change. If the two are equal, the file is only checked, not written."""

    file: str  # The path below the store, written with `/`.
    before: bytes | None  # None means that there is no file.
    after: bytes | None
    modified: float | None = None  # The modification time that the written file gets, if it is not the present.


class Stale(UserError):
    """Raised when a file has changed since it was read, so that an edit based on it must not be applied."""


def read_file(root: str, file: str) -> bytes | None:
    """Return a file's content, or None if it does not exist.

    Raises UserError if any part of its path is a link, or if the file cannot be read whole.
    """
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
        return retried(lambda: read_head(path, FILE_LIMIT + 1, follow=False))[0]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(say("{index} cannot be read: {cause}.", index=file, cause=cause(error)), path) from error


def check_edits(root: str, edits: Sequence[FileEdit]) -> None:
    """Raise Stale if a file no longer holds what its edit expects."""
    for edit in edits:
        if read_file(root, edit.file) != edit.before:
            raise Stale(say("{path} changed meanwhile, so it was left as it is. Try again.", path=edit.file))


def check_writable(root: str, edits: Sequence[FileEdit]) -> None:
    """Raise UserError if an edit would change or delete a file in a folder that cannot be written.

    It tries to make a file there, since a mode alone says nothing of access lists or of a read-only drive.
    """
    paths = [_path_of(root, edit.file) for edit in edits if edit.before not in (None, edit.after)]
    for path in {os.path.dirname(path): path for path in paths}.values():
        with _writing(path), staging(path, b"", 0o600):
            pass


def apply_edits(
    root: str, edits: Sequence[FileEdit], most_open: int = 0o666, modes: Mapping[str, int] | None = None
) -> None:
    """Carry out all of the edits, or raise UserError. The caller holds the store's lock.

    A new file gets no permission that `most_open` lacks. `modes` gives exact modes instead, for files that are written
    and for folders that have to be made. In it a folder's path ends in `/`, and the store's own folder is `./`.
    """
    check_edits(root, edits)
    check_writable(root, [edit for edit in edits if edit.after is None])  # For the others, staging is the check.
    changes = {_path_of(root, edit.file): edit for edit in edits if edit.after != edit.before}
    exact_modes = {_path_of(root, file): mode for file, mode in (modes or {}).items()}
    made_folders: list[str] = []
    try:
        for folder in dict.fromkeys(map(os.path.dirname, changes)):
            with _writing(folder):
                _make_folder(root, folder, exact_modes, made_folders)
                _remove_leftovers(folder)
        _write_files(root, edits, changes, most_open, exact_modes)
    except UserError:
        for folder in reversed(made_folders):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        raise
    for folder in reversed(made_folders):  # Last, because a folder's mode may forbid writing into it.
        if folder in exact_modes:
            _set_mode(folder, exact_modes[folder])
    for folder in {posixpath.dirname(edit.file) for edit in changes.values() if edit.after is None}:
        _drop_empty_archive(root, folder)


def _write_files(
    root: str, edits: Sequence[FileEdit], changes: dict[str, FileEdit], most_open: int, exact_modes: dict[str, int]
) -> None:
    """Write every new content beside its file, then swap the files in order, taking the swaps back on a failure."""
    with _writing(root):
        old_modes = {path: os.stat(path).st_mode & 0o777 for path, edit in changes.items() if edit.before is not None}
    # A note that moves keeps its mode. Other new text is never more open than a file that it may have come from.
    by_content = {edit.before: old_modes[path] for path, edit in changes.items() if edit.before}
    usual_mode = functools.reduce(operator.and_, by_content.values(), most_open) | 0o600
    with contextlib.ExitStack() as stack:
        staged = {}
        for path, edit in changes.items():
            if edit.after is not None:
                mode = exact_modes.get(path, by_content.get(edit.after, usual_mode))
                with _writing(path):
                    staged[path] = stack.enter_context(staging(path, edit.after, mode))
                if path in exact_modes:
                    _set_mode(staged[path], mode)
                if edit.modified is not None:
                    with contextlib.suppress(OSError):  # Some network drives refuse, which costs only the age.
                        os.utime(staged[path], (edit.modified, edit.modified))
        check_edits(root, edits)  # Agents take no lock, and writing all that out took a while.
        swapped: list[FileEdit] = []
        for path, edit in changes.items():
            try:
                with _writing(path):
                    retried(functools.partial(_swap, root, edit, staged.get(path)))
            except UserError:
                _take_back(root, swapped, old_modes)
                raise
            swapped.append(edit)


def _swap(root: str, edit: FileEdit, staged: str | None) -> None:
    """Move the staged file into its place, or delete the file if there is none. Raises Stale if it has changed."""
    check_edits(root, [edit])
    allow_removal(path := _path_of(root, edit.file))
    if staged is None:
        os.unlink(path)
    else:
        os.replace(staged, path)


def _take_back(root: str, swapped: list[FileEdit], old_modes: dict[str, int]) -> None:
    """Reverse the swaps, last first. It stops at one that cannot be reversed, since earlier ones may hold its text."""
    with contextlib.suppress(OSError, UserError):
        for edit in reversed(swapped):
            path, reverse = _path_of(root, edit.file), FileEdit(edit.file, edit.after, edit.before)
            if edit.before is None:
                retried(functools.partial(_swap, root, reverse, None))
            else:
                with staging(path, edit.before, old_modes[path]) as staged:
                    retried(functools.partial(_swap, root, reverse, staged))


def _make_folder(root: str, folder: str, exact_modes: dict[str, int], made: list[str]) -> None:
    """Make the folder and its missing parents, and add each one to `made`."""
    if os.path.isdir(folder):
        return
    is_store = folder == os.path.normpath(root)
    if not is_store:
        _make_folder(root, os.path.dirname(folder), exact_modes, made)
    if is_store or folder in exact_modes:
        make_private_folder(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    made.append(folder)


def _remove_leftovers(folder: str) -> None:
    """Delete the staged files of a process that was killed."""
    for entry in list_folder(folder):
        if entry.name.startswith(STAGED) and entry.name.endswith(".tmp"):
            with contextlib.suppress(PermissionError):  # On Windows another program may hold it.
                os.unlink(entry.path)


def _drop_empty_archive(root: str, folder: str) -> None:
    """Remove empty folders of the archive, so that undoing a compaction leaves none of those that it made."""
    with contextlib.suppress(OSError):
        while is_archived(folder + "/"):
            os.rmdir(os.path.join(root, folder))
            folder = posixpath.dirname(folder)


def _set_mode(path: str, mode: int) -> None:
    with contextlib.suppress(OSError):  # Some file systems have no modes, and the text matters more.
        os.chmod(path, mode)


def _path_of(root: str, file: str) -> str:
    return os.path.normpath(os.path.join(root, file))


@contextlib.contextmanager
def _writing(path: str) -> Iterator[None]:
    """Turn an error of the system into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise UserError(say("Could not write {path}: {cause}.", path=path, cause=cause(error)), path) from error
