"""Finds the projects that may be one and the same, which only the user can tell.

A fork or a repository made from a template has the same root commit as its source, but another origin. A shallow clone
has the same origin, but no root commit to compare. A plain folder has neither, so only its name can suggest that it is
a project that sync has brought from another machine.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.projects.checkouts import identity_of


class Match(NamedTuple):
    project: Project
    other: Project  # The one that the app met first, or the one that waits.
    has_same_origin: bool
    has_same_root: bool


def possible_matches(projects: Iterable[Project]) -> list[Match]:
    """Pair each project with the oldest one that shares its origin, and the oldest that shares its root commit.

    `projects` must be given oldest first. Pairs that the user has said to be different are left out.
    """
    oldest_with: dict[str, Project] = {}
    projects = list(projects)
    matches = matches_with_waiting(projects)
    for project in projects:
        shared, older = defaultdict[str, set[str]](set), dict[str, Project]()
        origins = {checkout.origin for checkout in project.checkouts if checkout.origin}
        roots = {checkout.root_commit for checkout in project.checkouts if checkout.root_commit}
        for fact in sorted(origins | roots):
            other = oldest_with.setdefault(fact, project)
            if other is not project and not are_apart(project, other):
                older[other.id] = other
                shared[other.id].add(fact)
        matches += [
            Match(project, older[key], bool(facts & origins), bool(facts & roots)) for key, facts in shared.items()
        ]
    return matches


def matches_with_waiting(projects: Collection[Project]) -> list[Match]:
    """Pair each project that has never been synced with the waiting projects that it may be."""
    waiting, matches = [project for project in projects if project.is_waiting], []
    for project in (one for one in projects if waiting and not one.synced_as):
        here = [identity_of(checkout) for checkout in project.checkouts]
        origins, roots = {one.origin for one in here} - {""}, {one.root_commit for one in here} - {""}
        for other in waiting:
            has_same_origin = any(one.origin in origins for one in other.synced_as)
            has_same_root = any(one.root_commit in roots for one in other.synced_as)
            can_compare = roots and any(one.root_commit for one in other.synced_as)
            is_namesake = not can_compare and project.name.casefold() == other.name.casefold()
            if (has_same_origin or has_same_root or is_namesake) and not are_apart(project, other):
                matches.append(Match(project, other, has_same_origin, has_same_root))
    return matches


def are_apart(one: Project, other: Project) -> bool:
    """Say whether the user has said that these two projects are not the same."""

    def refuses(project: Project, second: Project) -> bool:
        return not {second.id, *second.former_ids}.isdisjoint(project.apart_from)

    return refuses(one, other) or refuses(other, one)
