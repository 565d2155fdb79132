"""Finds the projects that may be one and the same, which only the user can tell.

A fork or a repository made from a template has the same root commit as its source, but another origin. A shallow clone
has the same origin, but no root commit to compare.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from engramory_desktop.db.projects import Project


class Match(NamedTuple):
    project: Project
    other: Project  # The one that the app met first.
    has_same_origin: bool
    has_same_root: bool


def possible_matches(projects: Iterable[Project]) -> list[Match]:
    """Pair each project with the oldest one that shares its origin, and the oldest that shares its root commit.

    `projects` must be given oldest first. Pairs that the user has said to be different are left out.
    """
    oldest_with: dict[str, Project] = {}
    matches = []
    for project in projects:
        shared, older = defaultdict[str, set[str]](set), dict[str, Project]()
        origins = {checkout.origin for checkout in project.checkouts if checkout.origin}
        roots = {checkout.root_commit for checkout in project.checkouts if checkout.root_commit}
        for fact in sorted(origins | roots):
            other = oldest_with.setdefault(fact, project)
            if other is not project and not _are_apart(project, other):
                older[other.id] = other
                shared[other.id].add(fact)
        matches += [
            Match(project, older[key], bool(facts & origins), bool(facts & roots)) for key, facts in shared.items()
        ]
    return matches


def _are_apart(one: Project, other: Project) -> bool:
    def refuses(project: Project, second: Project) -> bool:
        return not {second.id, *second.former_ids}.isdisjoint(project.apart_from)

    return refuses(one, other) or refuses(other, one)
