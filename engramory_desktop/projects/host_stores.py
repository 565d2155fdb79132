"""Decides whose a host's memory folder is: one project's alone, or that of several.

A host names the folder after the project's path, or takes it from its settings. Either way two projects can end up with
one folder. Such a folder gets no new notes from the app, and is not given to other agents, as that would carry one
project's facts into another.
"""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.own_memory import OwnMemory
from engramory_desktop.store.listing import list_folder


class HostStore(NamedTuple):
    path: str
    is_shared: bool  # It also serves, or holds the notes of, another project.
    is_configured: bool  # The host's settings name it.


def host_store(
    memory: OwnMemory,
    directory: str,
    project: Project | None,
    others: Iterable[Project],
    homes: Homes,
    environ: Mapping[str, str],
) -> HostStore | None:
    """Return the store that a host keeps for a directory of the project, or None if the app must leave it alone."""
    setting = memory.folder_setting(homes, directory, environ)
    if setting == "closed":
        return None
    path = memory.project_store(homes, directory, environ)
    if setting != "default":
        return HostStore(path, is_shared=setting == "user", is_configured=True)
    is_shared = project is not None and bool(other_users(memory, path, project, others, homes))
    return HostStore(path, is_shared, is_configured=False)


def other_users(memory: OwnMemory, store: str, project: Project, others: Iterable[Project], homes: Homes) -> list[str]:
    """Return the folders outside the project for which a host uses, or has filled, the same default store."""
    own = [root for checkout in project.checkouts for root in checkout.roots]
    served = [path for path in own if memory.default_store(homes, path) == store]
    if not served:  # The host goes by a repository around the project, such as one at the home folder.
        return [homes.user]
    found = [folder for path in served for folder in memory.namesakes(path) if folder not in own]
    for other in others:
        for checkout in other.checkouts if other.id != project.id else ():
            is_same_store = memory.default_store(homes, checkout.path) == store
            if is_same_store and (checkout.left_at is None or holds_notes_from_before(store, checkout.left_at)):
                found.append(checkout.path)
    return list(dict.fromkeys(found))


def holds_notes_from_before(store: str, moment: float) -> bool:
    """Say whether the store still has a note from before a project left. An index alone counts if it has content."""
    entries = [entry for entry in list_folder(store) if entry.name.lower().endswith(".md") and os.path.isfile(entry)]
    return any(info.st_size > 0 and info.st_mtime <= moment for info in (entry.stat() for entry in entries))
