"""The folder in the archive for notes that were put away as wrong or unwanted."""

from engramory_desktop.store.listing import ARCHIVE

RETIRED = "retired"


def is_retired(file: str) -> bool:
    """Say whether a file lies in that folder, so that no agent may be given it."""
    return file.lower().startswith(f"{ARCHIVE}/{RETIRED}/")
