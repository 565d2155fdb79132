"""Reads the permissions of a store's files and folders for history, and chooses them for what is restored.

Paths are relative to the store. A folder's path ends in `/`, and the store's own folder is `./`.
"""

import contextlib
import os
import posixpath
from collections.abc import Callable, Iterable, Mapping

_PRIVATE_FILE, _PRIVATE_FOLDER = 0o600, 0o700


def folders_of(files: Iterable[str]) -> set[str]:
    """Return every folder on the way to these files."""
    folders = {"./"}
    for folder in {file.rpartition("/")[0] for file in files}:
        while folder:
            folders.add(folder + "/")
            folder = posixpath.dirname(folder)
    return folders


def read_modes(root: str, paths: Iterable[str]) -> dict[str, int]:
    """Return the mode of each of these paths that exists."""
    modes = {}
    for path in paths:
        with contextlib.suppress(OSError):
            modes[path] = os.stat(f"{root}/{path}").st_mode & 0o777
    return modes


def restored_modes(
    root: str, versions: Mapping[str, bytes], recorded: Callable[[str, bytes | None], int | None]
) -> dict[str, int]:
    """Return the modes for files that get these versions back, and for the folders that must be made for them.

    What is missing gets its recorded mode, or a private one if none was recorded. A file that exists loses the
    permissions that the version did not give to others, but gains none: the user may have closed it on purpose.
    """
    folders = folders_of(versions)
    present, modes = read_modes(root, [*versions, *folders]), {}
    for folder in folders - present.keys():
        modes[folder] = recorded(folder, None) or _PRIVATE_FOLDER
    for file, version in versions.items():
        mode = recorded(file, version)
        if file not in present:
            modes[file] = mode or _PRIVATE_FILE
        elif mode:
            modes[file] = present[file] & (mode | 0o700)
    return modes
