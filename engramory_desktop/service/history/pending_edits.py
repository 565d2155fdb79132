"""The app's own edits, from before they are made until history has them.

After a kill or a full disk they would otherwise count as someone else's, and so perhaps as a loss.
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
    cause: Cause
    host: str | None
    files: dict[str, str]  # What each is to hold, as `mark_of` gives it.


def mark_of(data: bytes | None) -> str:
    return "" if data is None else digest(data).hex()


class PendingEdits:
    """The caller holds the store. A failure here costs at most a false alert, so none is raised."""

    def __init__(self, data_folder: str) -> None:
        self._folder = os.path.join(data_folder, "underway")

    def read(self, real: str) -> list[PendingEdit]:
        """Oldest first."""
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
