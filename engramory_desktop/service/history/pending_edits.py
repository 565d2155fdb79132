"""Remembers the app's own edits from just before they are made until history has recorded them.

Without this, an edit that was interrupted by a kill or a full disk would count as someone else's, and perhaps as a
loss.
"""

import contextlib
import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.db.history import Cause, digest
from engramory_desktop.files.reading import MIB, read_whole
from engramory_desktop.files.writing import make_private_folder

_KEPT = 50


class PendingEdit(NamedTuple):
    """An edit that the app is about to make, with its cause and the agent that asked for it."""

    cause: Cause
    host: str | None
    files: dict[str, str]  # What each file will hold, in the form that `mark_of` gives.


def mark_of(data: bytes | None) -> str:
    """Return a hash of a file's content, or an empty text if there is no file."""
    return "" if data is None else digest(data).hex()


class PendingEdits:
    """Keeps each store's pending edits in a small file. The caller holds the store's lock.

    A failure here costs at most a false alert, so no error is raised.
    """

    def __init__(self, data_folder: str) -> None:
        self._folder = os.path.join(data_folder, "underway")

    def read(self, real: str) -> list[PendingEdit]:
        """Return a store's pending edits, oldest first."""
        with contextlib.suppress(OSError, ValueError, TypeError):
            listed = json.loads(read_whole(self._path(real), 16 * MIB))
            return [PendingEdit(why, host, dict(files)) for why, host, files in listed]
        return []

    def write(self, real: str, edits: Sequence[PendingEdit]) -> None:
        with contextlib.suppress(OSError):
            make_private_folder(self._folder)
            with open(self._path(real), "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(json.dumps(edits[-_KEPT:]).encode())

    def clear(self, real: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path(real))

    def _path(self, real: str) -> str:
        return os.path.join(self._folder, digest(os.fsencode(real)).hex()[:16])
