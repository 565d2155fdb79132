"""Finds the project of an agent whose working directory the app cannot look at.

That happens when the folder is renamed or deleted during a conversation, and when a bridge runs in a container or on
another operating system. The agent still works in a project, and its facts must not land in the global store. So the
spelling of the directory decides.
"""

import hashlib
import ntpath
import posixpath
import re
from collections.abc import Collection

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_within

_HOME_OR_ROOT = re.compile(r"(?:[a-z]:)?(?:/|/root|/(?:home|users)/[^/]+)", re.IGNORECASE)


def project_by_spelling(directory: str, projects: Collection[Project]) -> Project | None:
    """Return the project that was checked out around the directory, or else one that stands for this spelling alone.

    Such a project has no checkout, and is only recorded by its first save. A home folder or a root is no project.
    """
    around = [(one, project) for project in projects for one in project.checkouts if is_within(directory, one.path)]
    if repositories := [pair for pair in around if pair[0].git_folder or pair[0].path == directory]:
        present = [pair for pair in repositories if pair[0].left_at is None]
        return max(present or repositories, key=lambda pair: len(pair[0].path))[1]
    is_windows = bool(ntpath.splitdrive(directory)[0]) or directory.startswith("\\")
    path = ntpath.normpath(directory).replace("\\", "/") if is_windows else posixpath.normpath(directory)
    if _HOME_OR_ROOT.fullmatch(path):
        return None
    path = path.rstrip("/")
    key = hashlib.sha256((path.lower() if is_windows else path).encode(errors="replace")).hexdigest()[:12]
    known = (project for project in projects if key in (project.id, *project.former_ids))
    return next(known, Project(key, posixpath.basename(path)))
