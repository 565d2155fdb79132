"""The parts of the archive that agents are never given: notes that were put away as wrong, and the app's own lists."""

import re

from engramory_desktop.store.listing import ARCHIVE

RETIRED = "retired"
_LIST = re.compile(rf"{ARCHIVE}/(?:index|{RETIRED}/index|dead-pointers|\d{{4}}-\d\d)\.md", re.IGNORECASE)
# Version 0.1.0 put the side that lost a conflict straight into the archive.
_LOST_CONFLICT = re.compile(rf"{ARCHIVE}/[^/]+-other-side(?:-\d+)?\.md", re.IGNORECASE)


def is_retired(file: str) -> bool:
    """Say whether a file was put away, so that no agent may be given it."""
    return file.lower().startswith(f"{ARCHIVE}/{RETIRED}/") or bool(_LOST_CONFLICT.fullmatch(file))


def is_list(file: str) -> bool:
    """Say whether a file is one of the lists that the app keeps in the archive."""
    return bool(_LIST.fullmatch(file))
