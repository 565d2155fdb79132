"""Records which project owns each path that records are filed under.

A record, a plan, a run and a count of changes are each filed under the path of the checkout in which they were made.
An older release knows only those paths, and may still be running on the same database, so they stay as they are. The
`owners` table gives each path the stable id of its project, and a project sees what is filed under any of its paths.
That is how records follow a rename, and how clones share them.

A path can have only one owner. When an unrelated project takes over a path, what the earlier one filed there is moved
to another of its paths first. That is the only time that anything is rewritten.
"""

import json
import math
import re
import sqlite3
from collections.abc import Mapping

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.db.projects import Project
from engramory_desktop.dream.plans import with_plan_paths
from engramory_desktop.dream.projects import spelt_path
from engramory_desktop.dream.records import scope_for
from engramory_desktop.dream.storage import RecordStorage, identity_key

Projects = Mapping[str, Project]
_SET_ASIDE = re.compile(r".* \((earlier|synced) [0-9a-f]+\)")


def read_owners(storage: RecordStorage) -> dict[str, str]:
    """Return the id of the owning project for each path that has one."""
    return {unblob(path): owner for path, owner in storage.rows("SELECT path, project FROM owners")}


def by_any_id(projects: Projects) -> dict[str, Project]:
    """Return the projects by their ids, and also by the ids of those that were joined into them."""
    return {key: project for project in projects.values() for key in (project.id, *project.former_ids)}


def checkout_paths(project: Project) -> list[str]:
    """Return every path at which the project is or was checked out."""
    return [spelt_path(checkout.path) for checkout in project.checkouts]


def present_paths(project: Project) -> list[str]:
    """Return the paths at which the project is checked out now. The one that it is named after comes first."""
    paths = sorted(map(spelt_path, project.paths))
    named = [path for path in paths if path.endswith(f"/{project.name}")]
    return [*dict.fromkeys([*named, *paths])]


def path_while_away(project: Project) -> str:
    """Return a path for the records that sync brings of a project with no checkout here. It is no directory's."""
    return f"{spelt_path(project.name)} (synced {project.id})"


def has_left(project: Project, path: str) -> bool:
    """Say whether one of the project's paths is out of date, and should no longer be shown."""
    return path not in present_paths(project) and (path in checkout_paths(project) or bool(_SET_ASIDE.fullmatch(path)))


def is_adopted(owners: Mapping[str, str], project: Project, path: str | None) -> bool:
    """Say whether `adopt` would have nothing to do."""
    return (
        (path is None or owners.get(path) == project.id)
        and all(one in owners for one in checkout_paths(project))
        and set(project.former_ids).isdisjoint(owners.values())
    )


def adopt(
    storage: RecordStorage, db: sqlite3.Connection, projects: Projects, project: Project, path: str | None
) -> None:
    """Give an owner to each of the project's paths. It can be repeated at any time.

    `path` is where the project has just been seen, so it is taken from any other owner.
    """
    for former_id in project.former_ids:
        db.execute("UPDATE owners SET project = ? WHERE project = ?", (project.id, former_id))
    if path is not None:
        _take_over(storage, db, projects, project, path)
    for one in checkout_paths(project):
        if storage.owner(one) is None:
            *earlier, (_, last) = _occupants(projects, one) or [(math.inf, project)]
            _give(storage, db, one, last, earlier)


def _take_over(storage: RecordStorage, db: sqlite3.Connection, projects: Projects, project: Project, path: str) -> None:
    owner_id = storage.owner(path)
    owner = by_any_id(projects).get(owner_id or "")
    if owner_id is None:
        earlier = [(left, other) for left, other in _occupants(projects, path) if left < math.inf]
        _give(storage, db, path, project, earlier)
    elif owner is None or owner.id == project.id:
        # If the owner is unknown, the list of projects was lost, and the same project now has a new id.
        db.execute("UPDATE owners SET project = ? WHERE project = ?", (project.id, owner_id))
    else:
        _give(storage, db, path, project, [(math.inf, owner)])


def _occupants(projects: Projects, path: str) -> list[tuple[float, Project]]:
    """Return the projects that have been at a path, in order, each with the millisecond at which it was found gone."""
    found = [
        (math.inf if checkout.left_at is None else int(checkout.left_at * 1000), project)
        for project in projects.values()
        for checkout in project.checkouts
        if spelt_path(checkout.path) == path
    ]
    return sorted(found, key=lambda occupant: occupant[0])


def _give(
    storage: RecordStorage, db: sqlite3.Connection, path: str, project: Project, earlier: list[tuple[float, Project]]
) -> None:
    """Make a project the owner of a path, after moving away what earlier projects filed there before they left."""
    for left, other in earlier:
        if other.id != project.id:
            free = (one for one in present_paths(other) if one != path and storage.owner(one) == other.id)
            target = next(free, f"{path} (earlier {other.id})")
            db.execute("REPLACE INTO owners VALUES (?, ?)", (blob(target), other.id))
            _move(storage, db, path, target, left)
    db.execute("REPLACE INTO owners VALUES (?, ?)", (blob(path), project.id))


def _move(storage: RecordStorage, db: sqlite3.Connection, path: str, target: str, before: float) -> None:
    """File under `target` all that was filed under `path` before a moment. Revisions and times stay as they are."""
    old, new = blob(path), blob(target)
    for record in storage.select("project = ?", old):
        if record["createdAt"] < before:
            record["scope"] = scope_for(target)
            identity = identity_key(record) if record["status"] == "active" else None
            db.execute("UPDATE records SET project = ?, identity = ? WHERE id = ?", (new, identity, record["id"]))
            db.execute(
                "UPDATE texts SET json = ? WHERE n = (SELECT n FROM records WHERE id = ?)",
                (json.dumps(record), record["id"]),
            )
    for n, text in db.execute("SELECT n, json FROM plans").fetchall():
        plan = json.loads(text)
        moved = with_plan_paths(plan, lambda one: target if one == path else one)
        if moved != plan and (plan["createdAt"] < before or plan.get("projectId") != path):
            db.execute("UPDATE plans SET json = ? WHERE n = ?", (json.dumps(moved), n))
    db.execute("UPDATE runs SET project = ? WHERE project = ? AND time < ?", (new, old, before))
    db.execute(
        "INSERT INTO projects SELECT ?, changes, attempted, changes_then FROM projects WHERE project = ?"
        " ON CONFLICT DO UPDATE SET changes = changes + excluded.changes, attempted = coalesce(attempted,"
        " excluded.attempted), changes_then = changes_then + excluded.changes_then",
        (new, old),
    )
    db.execute("DELETE FROM projects WHERE project = ?", (old,))
