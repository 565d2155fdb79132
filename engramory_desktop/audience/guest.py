"""Decides which paths are closed in a guest's conversation.

A guest may see the refusals, so none of them may hold a path or any word from a store.
"""

import os
from collections.abc import Callable, Sequence

from engramory_desktop.files.paths import is_within, segments
from engramory_desktop.files.shares import is_network
from engramory_desktop.store.projects import STORE_FOLDER

FOLDER_REFUSAL = "Folders cannot be listed or searched in this conversation."
PATH_REFUSAL = "That location is closed in this conversation."
UNJUDGED_REFUSAL = "This call could not be checked, so it is refused in this conversation."


def path_refusal(spelt: str, real: str, closed: Sequence[str], is_hosts_store: Callable[[str], bool]) -> str | None:
    """Return the reason to refuse this path to a guest, or None if it is open.

    `spelt` is the path as the call gave it, and `real` is where it leads once links are followed.
    """
    if is_network(spelt) or is_network(real) or is_in_store(spelt, real, closed, is_hosts_store):
        return PATH_REFUSAL
    return FOLDER_REFUSAL if os.path.isdir(real) else None


def is_in_store(spelt: str, real: str, folders: Sequence[str], is_hosts_store: Callable[[str], bool]) -> bool:
    """Say whether a path lies in one of `folders`, in a host's own store, or in a folder that is named like a store."""
    # Letter case is ignored on every system. That may close a folder needlessly, but can never leave a store open.
    return any(
        STORE_FOLDER in (part.rstrip(". ") for part in segments(path))
        or is_hosts_store(path)
        or any(is_within(path, folder.lower()) for folder in folders)
        for path in (os.path.normpath(spelt).lower(), real.lower())
    )
