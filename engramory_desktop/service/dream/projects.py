"""Connects the paths that Dream files records under with the app's list of projects.

`dream.owners` explains how a project comes to own several paths. This module decides when that happens, and which of
the paths a caller is shown.
"""

import contextlib
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.projects import Project
from engramory_desktop.dream import owners
from engramory_desktop.dream.projects import project_path
from engramory_desktop.dream.storage import RecordStorage
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.messages import Refusal
from engramory_desktop.projects.registry import ProjectRegistry

_CALL_SECONDS = 0.5  # For looking at other folders while an agent waits.
_PATIENCE_SECONDS = 3.0  # For one folder, when no agent waits.


class Workplace(NamedTuple):
    """Where a conversation works, as far as Dream is concerned."""

    path: str  # Empty if it has no directory.
    is_paused: bool


class DreamProjects:
    def __init__(self, storage: RecordStorage, registry: Callable[[], ProjectRegistry]) -> None:
        self._storage, self._registry = storage, registry

    def enter(self, directory: str | None, project: Project | None) -> Workplace:
        """Make sure that the directory's path leads to its project's records and to no other's, and return the path.

        `project` is the one that the directory was resolved to. Without one, the path keeps what it has.
        """
        path = project_path(directory)
        if project is None:
            return Workplace(path, self.is_paused(path))
        if self._adopt(project, path):  # Another clone may have records from before projects had ids.
            self.adopt_all(_CALL_SECONDS)
        return Workplace(path, project.paused)

    def enter_as_user(self, path: str) -> None:
        """Like `enter`, for a folder that the user named. No agent's call has resolved it."""
        if project := self._project_at(path):
            self._adopt(project, path)

    def adopt_all(self, seconds: float = float("inf")) -> None:
        """Find the project of every path that has records, so that they follow it from now on.

        This is the migration of an older release's records. It is repeated, because that release may still be writing.
        """
        deadline = time.monotonic() + seconds

        def look(path: str) -> Project | None:
            return self._project_at(path) if time.monotonic() < deadline else None

        paths = self._storage.projects()
        found = probed(look, paths, min(seconds, _PATIENCE_SECONDS))
        for path in paths:
            if project := found.get(path):
                self._adopt(project, path)
        owned = owners.read_owners(self._storage)
        owner_ids = {owned[path] for path in paths if path in owned}
        for project in self._projects().values():  # Those that have moved, or were joined.
            has_records = not owner_ids.isdisjoint((project.id, *project.former_ids))
            if has_records or any(path in paths for path in owners.checkout_paths(project)):
                self._adopt(project, None)

    def is_paused(self, path: str) -> bool:
        """Say whether the project that owns a path is paused. The folder need not exist any more."""
        owner_id = self._storage.owner(path)
        project = owners.by_any_id(self._projects()).get(owner_id) if owner_id else None
        return project is not None and project.paused

    def shown_paths(self, viewer: str | None = None, *, one_each: bool = False) -> Callable[[str], str]:
        """Return a function that turns the path under which something is filed into the path to show.

        Someone who works in the checkout `viewer` sees that path on all of the project's records. Otherwise a path that
        the project has left gives way to its present one. With `one_each`, all of a project's clones show one path.
        """
        owned, projects, shown = owners.read_owners(self._storage), owners.by_any_id(self._projects()), dict[str, str]()
        for path, owner_id in owned.items():
            project = projects.get(owner_id)
            if viewer and owned.get(viewer) == owner_id:
                shown[path] = viewer
            elif project and (one_each or owners.has_left(project, path)):
                present = (one for one in owners.present_paths(project) if owned.get(one) == owner_id)
                shown[path] = next(present, path)
        return lambda path: shown.get(path, path)

    def _adopt(self, project: Project, path: str | None) -> bool:
        """Make the project the owner of its paths. Returns whether that changed anything."""
        if not os.path.exists(self._storage.database.path):
            return False
        owned = owners.read_owners(self._storage)
        if owners.is_adopted(owned, project, path):
            return False
        try:
            with self._storage.writing() as db:
                projects = self._registry().all()
                owners.adopt(self._storage, db, projects, owners.by_any_id(projects).get(project.id, project), path)
        except Refusal:
            # On a full or read-only disk the path can still be read, unless it may hold another project's records.
            others = (one for one in self._projects().values() if one.id != project.id)
            if path and owned.get(path) != project.id and any(path in owners.checkout_paths(one) for one in others):
                raise
            return False
        return True

    def _project_at(self, path: str) -> Project | None:
        with contextlib.suppress(*UNUSABLE):
            if os.path.isabs(path) and not is_unknown_share(path):
                return self._registry().project_at(path)
        return None

    def _projects(self) -> owners.Projects:
        try:
            return self._registry().all()
        except UNUSABLE:
            return {}
