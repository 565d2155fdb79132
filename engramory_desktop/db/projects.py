"""Keeps `projects.db`: every project that the app has met, and the folders in which it is or was checked out.

docs/formats.md describes the format.
"""

import os
import sqlite3
from collections import defaultdict
from typing import NamedTuple

from engramory_desktop.db.database import Database, blob, unblob

_FORMAT_1 = (
    "CREATE TABLE projects (id TEXT PRIMARY KEY, name BLOB NOT NULL, paused INTEGER NOT NULL)",
    "CREATE TABLE checkouts (project TEXT NOT NULL, path BLOB NOT NULL, git_folder BLOB NOT NULL,"
    " folder_birth TEXT NOT NULL, git_birth TEXT NOT NULL, git_stamp TEXT NOT NULL, origin BLOB NOT NULL,"
    " root_commit TEXT NOT NULL, read_at TEXT NOT NULL, former_id TEXT NOT NULL, left_at REAL)",
    "CREATE TABLE stores (folder BLOB PRIMARY KEY, project TEXT NOT NULL)",
    "CREATE TABLE former_ids (id TEXT PRIMARY KEY, project TEXT NOT NULL)",
    "CREATE TABLE apart (project TEXT NOT NULL, other TEXT NOT NULL)",
)
_ADDED_TABLES = {
    "synced_as": ("CREATE TABLE synced_as (project TEXT NOT NULL, origin BLOB NOT NULL, root_commit TEXT NOT NULL)",)
}
_PARTS = ("checkouts", "stores", "former_ids", "apart", "synced_as")


class Identity(NamedTuple):
    """What recognises the clones of one repository on any machine. Either part is empty where it is not known."""

    origin: str
    root_commit: str


class Checkout(NamedTuple):
    """A folder that holds a project: a git repository's main work tree, or a plain folder."""

    path: str
    git_folder: str = ""  # Empty for a plain folder.
    # These three marks recognise the checkout after a move. `projects.checkouts` explains them.
    folder_birth: str = ""
    git_birth: str = ""
    git_stamp: str = ""
    # These two recognise another clone of the same repository. Each is empty where it is not known.
    origin: str = ""
    root_commit: str = ""
    read_at: str = ""  # The state of the repository when those two were read.
    former_id: str = ""  # The project that it belonged to before the user joined that one to this.
    left_at: float | None = None  # When the app found that the checkout is no longer at this path.

    @property
    def roots(self) -> list[str]:
        """The folders after which a host may name its memory. Worktrees go by a git folder that lies apart."""
        is_apart = self.git_folder not in ("", self.path) and os.path.basename(self.git_folder) != ".git"
        return [self.path, self.git_folder] if is_apart else [self.path]


class Project(NamedTuple):
    """A body of work with a stable id, wherever it is checked out."""

    id: str
    name: str
    paused: bool = False
    checkouts: tuple[Checkout, ...] = ()
    stores: tuple[str, ...] = ()  # The names of the folders that the app keeps for it. Joining can give it several.
    former_ids: tuple[str, ...] = ()  # The ids of the projects that were joined into it.
    apart_from: tuple[str, ...] = ()  # The ids of similar projects that the user said are not this one.
    synced_as: tuple[Identity, ...] = ()  # Its clones on all machines, once it is in the sync repository.

    @property
    def is_waiting(self) -> bool:
        """Whether sync has brought it from another machine, and no agent has worked in it here yet."""
        return bool(self.synced_as) and not self.checkouts

    @property
    def paths(self) -> list[str]:
        """The folders in which it is checked out, as far as the app knows."""
        return [checkout.path for checkout in self.checkouts if checkout.left_at is None]


def projects_database(data_folder: str) -> Database:
    return Database(os.path.join(data_folder, "projects.db"), [_FORMAT_1], _ADDED_TABLES)


def read_projects(db: sqlite3.Connection) -> dict[str, Project]:
    """Return all projects by their id, oldest first."""
    checkouts, stores = defaultdict[str, list[Checkout]](list), defaultdict[str, list[str]](list)
    former_ids, apart = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for project, *values in db.execute("SELECT * FROM checkouts ORDER BY rowid"):
        checkouts[project].append(Checkout._make(unblob(one) if isinstance(one, bytes) else one for one in values))
    for folder, project in db.execute("SELECT folder, project FROM stores ORDER BY rowid"):
        stores[project].append(unblob(folder))
    for former_id, project in db.execute("SELECT id, project FROM former_ids"):
        former_ids[project].append(former_id)
    for project, other in db.execute("SELECT project, other FROM apart"):
        apart[project].append(other)
    synced_as = defaultdict[str, list[Identity]](list)
    for project, origin, root_commit in db.execute("SELECT * FROM synced_as ORDER BY rowid"):
        synced_as[project].append(Identity(unblob(origin), root_commit))
    return {
        key: Project(
            key,
            unblob(name),
            bool(paused),
            (*checkouts[key],),
            (*stores[key],),
            (*former_ids[key],),
            (*apart[key],),
            (*synced_as[key],),
        )
        for key, name, paused in db.execute("SELECT id, name, paused FROM projects ORDER BY rowid")
    }


def write_project(db: sqlite3.Connection, project: Project) -> None:
    """Add the project, or replace all that is stored about it."""
    key = project.id
    for table in _PARTS:
        db.execute(f"DELETE FROM {table} WHERE project = ?", (key,))
    db.execute(
        "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET name = ?2, paused = ?3",
        (key, blob(project.name), project.paused),
    )
    for one in project.checkouts:
        marks = one.folder_birth, one.git_birth, one.git_stamp
        facts = blob(one.origin), one.root_commit, one.read_at, one.former_id, one.left_at
        values = key, blob(one.path), blob(one.git_folder), *marks, *facts
        db.execute("INSERT INTO checkouts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    db.executemany("REPLACE INTO stores VALUES (?, ?)", [(blob(folder), key) for folder in project.stores])
    db.executemany("REPLACE INTO former_ids VALUES (?, ?)", [(former_id, key) for former_id in project.former_ids])
    db.executemany("INSERT INTO apart VALUES (?, ?)", [(key, other) for other in project.apart_from])
    clones = [(key, blob(one.origin), one.root_commit) for one in project.synced_as]
    db.executemany("INSERT INTO synced_as VALUES (?, ?, ?)", clones)


def delete_project(db: sqlite3.Connection, project_id: str) -> None:
    for table in _PARTS:
        db.execute(f"DELETE FROM {table} WHERE project = ?", (project_id,))
    db.execute("DELETE FROM projects WHERE id = ?", (project_id,))
