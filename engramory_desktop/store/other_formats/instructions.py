"""Describes and scans the instruction files of one folder, such as a repository's `CLAUDE.md` and `AGENTS.md`.

History, search and loss alerts treat them as a store that has no index, and that consists of the named files alone.
The rest of the folder is never listed, and nothing in it is watched.
"""

import os
import stat

from engramory_desktop.files.paths import identity
from engramory_desktop.files.reading import MIB
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.store.cap import Cap
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.store.listing import plain_status
from engramory_desktop.store.model import INSTRUCTIONS, INSTRUCTIONS_ENDING, Note, Place, Store
from engramory_desktop.store.note_types import UNTYPED

MISSING = say("It is missing. History has its last version.")


def instructions_place(folder: str, name: str, files: tuple[str, ...], cap: Cap) -> Place:
    """Describe the instruction files in a folder, which is given by its real path. No index is measured by `cap`."""
    real = folder.rstrip(os.sep) + INSTRUCTIONS_ENDING
    return Place(folder, real, INSTRUCTIONS, name, "", cap, files=files, only_undo=True)


def scan_instructions(place: Place) -> Store:
    """List each file as a note, without reading it. One that the app cannot follow has the reason as its problem."""
    return Store(place, identity(place.real), notes=tuple(_note(place, file) for file in sorted(place.files or ())))


def _note(place: Place, file: str) -> Note:
    modified, problem = 0.0, None
    try:
        info = plain_status(place.path, file)
    except UserError as error:
        problem = error.message
    else:
        modified, problem = (info.st_mtime, _problem_of(file, info)) if info else (0.0, MISSING)
    return Note(file, file, "", UNTYPED, modified, indexed=True, visible=True, problem=problem)


def _problem_of(file: str, info: os.stat_result) -> Message | None:
    if not stat.S_ISREG(info.st_mode):
        return say("{file} is not a regular file.", file=file)
    if info.st_size > FILE_LIMIT:
        return say("{file} is larger than {size} MiB.", file=file, size=FILE_LIMIT // MIB)
    return None
