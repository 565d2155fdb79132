"""A store's attachments: the files in it that are not notes, such as pictures, scripts and templates.

History does not keep them, so they are never overwritten, and one is deleted only while an equal copy exists.
"""

import contextlib
import filecmp
import os
import shutil
from collections.abc import Container, Iterator, Mapping
from functools import partial

from engramory_desktop.files.paths import path_is_link
from engramory_desktop.files.reading import open_regular
from engramory_desktop.files.sharing import allow_removal, retried
from engramory_desktop.files.writing import STAGED
from engramory_desktop.messages import UserError, cause, say


def list_attachments(root: str, notes: Container[str]) -> tuple[list[str], list[str]]:
    """Return the attachments that can be moved, and the links and special files that cannot.

    Names that start with a dot are in neither list. They belong to the folder, as `.git` and `.obsidian` do.
    """
    movable, fixed = list[str](), list[str]()
    for file in sorted(file for file in _files_below(root) if file not in notes):
        path = os.path.join(root, file)
        (movable if os.path.isfile(path) and not path_is_link(path) else fixed).append(file)
    return movable, fixed


def is_copy(one: str, other: str) -> bool:
    """Say whether two paths are separate files with the same content."""
    try:
        return not os.path.samefile(one, other) and filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


def copy_attachments(source: str, target: str, names: Mapping[str, str]) -> dict[str, str]:
    """Copy files to their new names with their modes and times, and return those that were copied.

    A file whose new name is taken is passed over. If one cannot be copied, the copies are removed again.
    """
    copied: dict[str, str] = {}
    for file, name in names.items():
        old, new = os.path.join(source, file), os.path.join(target, name)
        if os.path.lexists(new) or not os.path.isfile(old):
            continue
        staged = os.path.join(os.path.dirname(new), f"{STAGED}{os.urandom(6).hex()}.tmp")
        try:
            _make_folder_like(os.path.dirname(old), os.path.dirname(new))
            with open_regular(old)[0] as original, open(staged, "xb", opener=_open_privately) as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.fsync(copy.fileno())
            shutil.copystat(old, staged)
            retried(partial(os.replace, staged, new))
        except OSError as error:
            with contextlib.suppress(OSError):
                allow_removal(staged)
                os.unlink(staged)
            remove_copied(target, source, reversed_names(copied))
            raise UserError(say("Could not write {path}: {cause}.", path=new, cause=cause(error)), new) from error
        copied[file] = name
    return copied


def remove_copied(source: str, target: str, names: Mapping[str, str]) -> None:
    """Delete each of these files from `source` if `target` holds an equal one under its new name."""
    for file, name in names.items():
        if is_copy(path := os.path.join(source, file), os.path.join(target, name)):
            with contextlib.suppress(OSError):  # It is then in both stores.
                allow_removal(path)
                retried(partial(os.unlink, path))


def reversed_names(names: Mapping[str, str]) -> dict[str, str]:
    return {name: file for file, name in names.items()}


def remove_empty_folders(root: str) -> None:
    """Remove the empty folders in a store, and its own folder if nothing is left in it."""
    for folder in reversed([folder for folder, _ in _walk(root)]):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def _files_below(root: str) -> Iterator[str]:
    for folder, names in _walk(root):
        for name in names:
            yield os.path.relpath(os.path.join(folder, name), root).replace(os.sep, "/")


def _walk(root: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder with the names of its files and links. No link is followed."""
    for folder, folders, files in os.walk(root):
        links = [name for name in folders if path_is_link(os.path.join(folder, name))]
        folders[:] = [name for name in folders if not name.startswith(".") and name not in links]
        yield folder, [name for name in (*files, *links) if not name.startswith(".")]


def _make_folder_like(model: str, folder: str) -> None:
    if not os.path.isdir(folder):
        _make_folder_like(os.path.dirname(model), os.path.dirname(folder))
        os.mkdir(folder, (os.stat(model).st_mode & 0o777) | 0o700)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
