"""Finds the stores that agents keep by rules of their own, and those of them that belong to a project."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_within
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.agent_memory import AgentMemory
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.projects.checkouts import checkout_at
from engramory_desktop.projects.host_stores import holds_notes_from_before
from engramory_desktop.projects.places import agent_place
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Place


def agent_places(memory: AgentMemory, homes: Homes) -> list[Place]:
    """Return an agent's stores that hold anything."""
    folders = (folder for folder in memory.folders(homes) if not is_unknown_share(folder) and list_folder(folder))
    return [agent_place(folder, memory, homes) for folder in folders]


def stores_of_project(project: Project, others: Iterable[Project], homes: Homes) -> Iterator[tuple[str, bool]]:
    """Yield the folders that an agent filled while working in the project, each with whether it is shared.

    It is shared if it still holds the notes of an earlier project at the same path.
    """
    for store, directory in PROJECT_MEMORY.project_folders(homes).items():
        if _is_part_of(directory, project, homes) and list_folder(store):
            yield store, _serves_another(store, directory, project, others)


def project_of_store(store: str, by_root: Mapping[str, Sequence[Project]], homes: Homes) -> Project | None:
    """Return the one project whose notes such a folder holds, or None if there is none or there are several.

    `by_root` gives the projects that have or had a folder, by that folder in its `normcase` form.
    """
    if (directory := PROJECT_MEMORY.project_folders(homes).get(store)) is None:
        return None
    folder, projects = os.path.normcase(directory), list[Project]()
    while folder != os.path.dirname(folder):
        projects += by_root.get(folder, ())
        folder = os.path.dirname(folder)
    users = (one for one in projects if _is_part_of(directory, one, homes))
    return next((one for one in users if not _serves_another(store, directory, one, projects)), None)


def _is_part_of(directory: str, project: Project, homes: Homes) -> bool:
    """Tell whether a directory is one of the project's. A repository inside it is a project of its own."""
    spelt = os.path.normcase(directory)
    roots = [os.path.normcase(root) for checkout in project.checkouts for root in checkout.roots]
    if spelt in roots:
        return True
    if not any(spelt.startswith(root + os.sep) for root in roots):
        return False
    checkout = checkout_at(directory, homes.user)
    return checkout is not None and checkout.path in project.paths


def _serves_another(store: str, directory: str, project: Project, others: Iterable[Project]) -> bool:
    for other in others:
        for checkout in other.checkouts if other.id != project.id else ():
            if checkout.left_at is None:  # The other project has taken the path.
                if checkout.path == directory:
                    return True
            elif is_within(directory, checkout.path) and holds_notes_from_before(store, checkout.left_at):
                return True
    return False
