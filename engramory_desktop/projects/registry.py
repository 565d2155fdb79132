"""Gives every project a stable id, and says which project a folder belongs to.

A checkout that the app has met before keeps its project, wherever it is now (`projects.checkouts` explains how it is
recognised). A new checkout joins a known project if both its origin and its root commit match one of that project's
checkouts. Otherwise it is a new project. Where only one of the two matches, as with a fork, a template or a shallow
clone, `projects.matches` lists the pair, and only the user can `join` them. `separate` undoes that. A project
that sync has brought is matched by the same rule, against its clones on other machines.

Every method raises `db.database.UNUSABLE` if `projects.db` cannot be used.
"""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping

from engramory_desktop.db.projects import (
    Checkout,
    Project,
    delete_project,
    projects_database,
    read_projects,
    write_project,
)
from engramory_desktop.files.probing import probed
from engramory_desktop.files.writing import replace_file
from engramory_desktop.projects import kept_stores
from engramory_desktop.projects.checkouts import (
    checkout_at,
    has_come_from_another_drive,
    identity_of,
    is_same_checkout,
    is_same_path,
    matching_facts,
    with_git_facts,
)
from engramory_desktop.projects.slots import NOTES, slot_of_kept
from engramory_desktop.store.listing import list_folder, settled_stamp

CALL_SECONDS = 1.0  # For git, while an agent waits. Finding the root commit of a very large repository takes longer.
PATIENT_SECONDS = 30.0  # For git, when no agent waits.
_MOST_NEIGHBOURS = 1000
Projects = Mapping[str, Project]


class ProjectRegistry:
    def __init__(self, data_folder: str, home: str) -> None:
        self.database = projects_database(data_folder)
        self._home = home
        self._paused_folders = os.path.join(data_folder, "paused-folders.json")
        self._cached: tuple[str, Projects] = "", {}

    def all(self) -> Projects:
        """Return every project by its id, oldest first."""
        try:
            stamp = settled_stamp(os.stat(self.database.path), time.time())
        except FileNotFoundError:  # The app's files may have been deleted, and the stores' cards outlive them.
            return {project.id: project for project in kept_stores.read_cards(self._home)}
        cached_at, projects = self._cached
        if not stamp or stamp != cached_at:
            with self.database.reading() as db:
                projects = self._read(db) if db else {}
            self._cached = stamp, projects
        return projects

    def project_at(self, directory: str | None, seconds: float = CALL_SECONDS) -> Project | None:
        """Return the project that a directory belongs to, adding it if it is new. None for a folder that is no project.

        `seconds` is how long git may take to tell the origin and the root commit.
        """
        if (seen := checkout_at(directory, self._home)) is None:
            return None
        found = _known_checkout(self.all(), seen, is_same_checkout)
        if found is None:
            self._refresh_possible_clones(seen := with_git_facts(seen, seconds), seconds)
            return self._add(seen)
        project, known = found
        seen = seen._replace(origin=known.origin, root_commit=known.root_commit, read_at=known.read_at)
        seen = seen._replace(former_id=known.former_id)
        if (
            seen.path == seen.git_folder == known.git_folder
        ):  # A submodule's worktree cannot tell where its main one is.
            seen = seen._replace(path=known.path, folder_birth=known.folder_birth)
        # Walking a large history after every commit would hold up agents, and a known root commit seldom changes.
        seen = with_git_facts(seen, seconds, trust_root=seconds <= CALL_SECONDS)
        return project if seen == known else self._add(seen)

    def known_project_at(self, directory: str | None) -> Project | None:
        """Return the project of a directory if the app has met its checkout. Nothing is added or changed."""
        seen = checkout_at(directory, self._home)
        found = seen and _known_checkout(self.all(), seen, is_same_checkout)
        return found[0] if found else None

    def follow_rename(self, path: str, seconds: float) -> bool:
        """Look for a checkout that is gone from `path` among the folders beside it. Say whether it was found.

        A checkout that was moved further is recognised once an agent works in it.
        """
        gone = [one for project in self.all().values() for one in project.checkouts if one.path == path]
        if not (gone := [one for one in gone if one.left_at is None]):
            return False
        for entry in list_folder(os.path.dirname(path))[:_MOST_NEIGHBOURS]:
            seen = checkout_at(entry.path, self._home)
            if seen and is_same_checkout(gone[0], seen):
                return self.project_at(entry.path, seconds) is not None
        return False

    def set_paused(self, project_id: str, paused: bool) -> Project:
        with self._changing() as (db, projects):
            return self._write(db, projects[project_id]._replace(paused=paused))

    def store_paths(self, project: Project) -> list[str]:
        """Return the folders of the stores that the app keeps for the project."""
        return [os.path.join(kept_stores.kept_stores_folder(self._home), store) for store in project.stores]

    def store_for_saving(self, project: Project) -> str:
        """Return the folder of the store that the app keeps for the project, giving it one if need be.

        The folder itself is made by the save that follows.
        """
        with self._changing() as (db, projects):
            project = projects.get(project.id, project)
            own = (store for store in project.stores if slot_of_kept(store).kind == NOTES)
            store = next(own, kept_stores.new_store_name(project))
            project = project._replace(stores=(*dict.fromkeys([*project.stores, store]),))
            kept_stores.write_cards(self._home, project)  # Without its card, the store could lose its project.
            write_project(db, project)
        return os.path.join(kept_stores.kept_stores_folder(self._home), store)

    def add_store(self, project_id: str, store: str) -> None:
        """Give a project another store that the app keeps. The caller then makes its folder. Raises OSError."""
        with self._changing() as (db, projects):
            project = projects[project_id]
            project = project._replace(stores=(*dict.fromkeys([*project.stores, store]),))
            kept_stores.write_cards(self._home, project)
            write_project(db, project)

    def remove_store(self, store: str) -> None:
        """Forget a store that the app kept, and whose folder is gone."""
        with self._changing() as (db, projects):
            kept_stores.remove_card(self._home, store)
            for project in projects.values():
                if store in project.stores:
                    self._write(db, project._replace(stores=tuple(one for one in project.stores if one != store)))

    def take_in(self, synced: Project) -> None:
        """Record what the sync repository says about a project. One that is not known here is added, and waits."""
        with self._changing() as (db, projects):
            known = next((one for one in projects.values() if synced.id in (one.id, *one.former_ids)), synced)
            synced_as = (*dict.fromkeys([*known.synced_as, *synced.synced_as]),)
            apart_from = (*dict.fromkeys([*known.apart_from, *synced.apart_from]),)
            self._write(db, known._replace(synced_as=synced_as, apart_from=apart_from))

    def set_unsynced(self, project_id: str) -> None:
        """Record that a project is not in the sync repository, as after a change to another repository."""
        with self._changing() as (db, projects):
            self._write(db, projects[project_id]._replace(synced_as=()))

    def join(self, project_id: str, into_id: str) -> Project:
        """Make two projects one, which has the checkouts and stores of both. It is paused if either was."""
        with self._changing() as (db, projects):
            project, into = projects[project_id], projects[into_id]
            if project_id == into_id:
                return into
            delete_project(db, project_id)
            marked = (one._replace(former_id=one.former_id or project.id) for one in project.checkouts)
            joined = into._replace(
                paused=into.paused or project.paused,
                checkouts=(*into.checkouts, *marked),
                stores=into.stores + project.stores,
                former_ids=(*into.former_ids, *project.former_ids, project.id),
                apart_from=into.apart_from + project.apart_from,
                synced_as=(*dict.fromkeys([*into.synced_as, *project.synced_as]),),
            )
            return self._write(db, joined)

    def separate(self, project_id: str, former_id: str) -> tuple[Project, Project]:
        """Undo a join. Return the project that comes back with its id, checkouts and stores, and the one it leaves."""
        with self._changing() as (db, projects):
            whole = projects[project_id]
            checkouts = tuple(one._replace(former_id="") for one in whole.checkouts if one.former_id == former_id)
            stores = tuple(store for store in whole.stores if store.endswith(f"-{former_id}"))
            rest = whole._replace(
                checkouts=tuple(one for one in whole.checkouts if one.former_id != former_id),
                stores=tuple(store for store in whole.stores if store not in stores),
                former_ids=tuple(key for key in whole.former_ids if key != former_id),
                # The next sync gives each part its own clones back.
                synced_as=tuple(one for one in whole.synced_as if one not in map(identity_of, checkouts)),
            )
            name = os.path.basename(checkouts[-1].path) if checkouts else whole.name
            part = Project(former_id, name, whole.paused, checkouts, stores, apart_from=(whole.id, *whole.apart_from))
            rest = self._write(db, rest)
            return self._write(db, part), rest

    def keep_apart(self, project_id: str, other_id: str) -> None:
        """Record that two similar projects are not the same, so that they are not proposed again."""
        with self._changing() as (db, projects):
            project = projects[project_id]
            self._write(db, project._replace(apart_from=(*project.apart_from, other_id)))

    def _add(self, seen: Checkout) -> Project:
        """Record a checkout that is new or has changed. It is matched again, as another process may have added it."""
        with self._changing() as (db, projects):
            found = _known_checkout(projects, seen, is_same_checkout)
            found = found or _known_checkout(projects, seen, has_come_from_another_drive)
            project = _with_checkout_moved(*found, seen) if found else _with_new_checkout(projects, seen)
            for other in projects.values():
                if other.id != project.id and any(is_same_path(path, seen.path) for path in other.paths):
                    self._write(db, _with_path_left(other, seen.path))
            return self._write(db, project)

    def _refresh_possible_clones(self, seen: Checkout, seconds: float) -> None:
        """Read again the checkouts that a new one may be a clone of. They may have gained a remote or a commit."""
        if not (seen.origin and seen.root_commit):
            return
        unsure = {
            known.path: known
            for project in self.all().values()
            for known in project.checkouts
            if known.git_folder and known.left_at is None and _could_become_clone(known, seen)
        }

        def reread(path: str) -> Checkout:
            known, there = unsure[path], checkout_at(path, self._home)
            return with_git_facts(known, seconds) if there and is_same_checkout(known, there) else known

        for path, fresh in probed(reread, unsure, seconds).items():
            if fresh != unsure[path]:
                self._add(fresh)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[tuple[sqlite3.Connection, Projects]]:
        with self.database.writing() as db:
            if not db.execute("SELECT 1 FROM projects").fetchone():
                for project in kept_stores.read_cards(self._home):
                    write_project(db, project)
            yield db, read_projects(db)

    def _read(self, db: sqlite3.Connection) -> Projects:
        db.execute("BEGIN")  # So that all tables are read as of one moment.
        return read_projects(db) or {project.id: project for project in kept_stores.read_cards(self._home)}

    def _write(self, db: sqlite3.Connection, project: Project) -> Project:
        write_project(db, project)
        if project.paused or os.path.exists(self._paused_folders):
            self._list_paused_folders(db)
        if any(map(os.path.isdir, self.store_paths(project))):
            with contextlib.suppress(OSError):  # The next save writes them.
                kept_stores.write_cards(self._home, project)
        return project

    def _list_paused_folders(self, db: sqlite3.Connection) -> None:
        """Write the file that `mcp_server.paused_folders` reads, or remove it if no project is paused."""
        folders = [path for project in read_projects(db).values() if project.paused for path in project.paths]
        with contextlib.suppress(OSError):  # The tools refuse a paused project without it too.
            if folders:
                replace_file(self._paused_folders, json.dumps(folders).encode())
            else:
                os.remove(self._paused_folders)


def _known_checkout(
    projects: Projects, seen: Checkout, is_same: Callable[[Checkout, Checkout], bool]
) -> tuple[Project, Checkout] | None:
    """Find the checkout among the known ones. One that has left its path may turn up again elsewhere."""
    found = [(project, known) for project in projects.values() for known in project.checkouts if is_same(known, seen)]
    present = [(project, known) for project, known in found if known.left_at is None]
    return next(iter(present or found), None)


def _with_new_checkout(projects: Projects, seen: Checkout) -> Project:
    """Add a checkout to the project that it is a clone of, or else to a new project."""
    if found := _known_checkout(projects, seen, lambda known, new: matching_facts(known, new) == 2):
        project, sibling = found
        return _with_checkout_added(project, seen._replace(former_id=sibling.former_id))
    for project in projects.values():
        if project.synced_as and seen.origin and seen.root_commit and identity_of(seen) in project.synced_as:
            return _with_checkout_added(project, seen)
    return Project(os.urandom(6).hex(), os.path.basename(seen.path), checkouts=(seen,))


def _could_become_clone(known: Checkout, seen: Checkout) -> bool:
    return matching_facts(known, seen) == 1 or not known.root_commit


def _with_checkout_moved(project: Project, known: Checkout, seen: Checkout) -> Project:
    """Put the checkout's new state in place of the old. A path that it has left is remembered."""
    others = tuple(checkout for checkout in project.checkouts if checkout != known)
    seen = seen._replace(former_id=known.former_id)
    if is_same_path(known.path, seen.path):
        return _with_checkout_added(project._replace(checkouts=others), seen)
    # The marks go along with the checkout, so that whatever comes to the old path is not taken for it.
    left = Checkout(known.path, known.git_folder, former_id=known.former_id, left_at=known.left_at or time.time())
    name = os.path.basename(seen.path) if project.name == os.path.basename(known.path) else project.name
    return _with_checkout_added(project._replace(name=name, checkouts=(*others, left)), seen)


def _with_checkout_added(project: Project, seen: Checkout) -> Project:
    elsewhere = (checkout for checkout in project.checkouts if not is_same_path(checkout.path, seen.path))
    return project._replace(checkouts=(*elsewhere, seen))


def _with_path_left(project: Project, path: str) -> Project:
    def left(checkout: Checkout) -> Checkout:
        has_left = checkout.left_at is None and is_same_path(checkout.path, path)
        return checkout._replace(left_at=time.time()) if has_left else checkout

    return project._replace(checkouts=tuple(map(left, project.checkouts)))
