"""Says which agents are given which stores, so that no suggestion joins notes that no agent sees together."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.audience.characters import Origin, character_of
from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_within
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.slots import sharing_kind
from engramory_desktop.service.connections.connecting import Agents
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.git.tracked import is_tracked
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER


class Reach(NamedTuple):
    """Who gets what, under the present settings and connections."""

    settings: Settings
    projects: dict[str, Project]
    connected: frozenset[str]
    get_global: frozenset[str]  # The connected agents whose owner's conversations are given the global store.

    @classmethod
    def of(cls, settings: Settings, projects: Sequence[Project], agents: Agents) -> "Reach":
        # In social mode, a terminal agent gets nothing from the app until the user says that only they type in it.
        withheld = {host.name for host in agents.connected if settings.social and host.can_be_owners_alone}
        connected = frozenset(host.name for host in agents.connected)
        get_global = connected - withheld.difference(settings.owner_hosts)
        return cls(settings, {project.id: project for project in projects}, connected, get_global)

    def project_of(self, place: Place) -> Project | None:
        """Return the project that a store is about. A subagent's store is about the checkout that it lies in."""
        if place.project:
            return self.projects.get(place.project.id)
        if place.kind not in OWN_MEMORIES:
            return None
        around = [(path, one) for one in self.projects.values() for path in one.paths if is_within(place.real, path)]
        return max(around, key=lambda found: len(found[0]))[1] if around else None

    def is_looked_at(self, place: Place) -> bool:
        """Say whether a store gets suggestions at all."""
        if place.hidden or place.stranded or place.only_undo or not place.usable:
            return False
        return not ((project := self.project_of(place)) and project.paused)

    def readers(self, place: Place) -> frozenset[str]:
        """Return the agents that load the global store, or a store of a project."""
        if (kind := sharing_kind(place)) not in OWN_MEMORIES:
            return self.get_global
        return frozenset({kind, *filter(self.settings.shares_memory_with, self.get_global)})

    def are_given_together(self, one: Place, other: Place) -> bool:
        if one.real == other.real:
            return True
        if not all(place.kind == "global" or self.is_for_coding(place) for place in (one, other)):
            return False
        if one.project and other.project and (one.project.id != other.project.id or self._lie_apart(one, other)):
            return False
        # Whichever agent is given one of the app's stores is given the others, so that needs no connection yet.
        kinds = {sharing_kind(one), sharing_kind(other)}
        return not kinds & OWN_MEMORIES.keys() or bool(self.readers(one) & self.readers(other))

    def is_for_coding(self, place: Place) -> bool:
        """Say whether a store is a project's, and no character takes the conversations in that project's folders."""
        project = place.project and self.projects.get(place.project.id)
        return bool(project and not any(character_of(self.settings.characters, Origin(path)) for path in project.paths))

    def _lie_apart(self, one: Place, other: Place) -> bool:
        """Say whether two stores are for different subfolders of their project."""
        project = self.project_of(one)
        first, second = (os.path.dirname(place.path) for place in (one, other))
        are_own = os.path.basename(one.path) == os.path.basename(other.path) == STORE_FOLDER
        if not (are_own and project) or first in project.paths or second in project.paths:
            return False
        return not (is_within(first, second) or is_within(second, first))


def is_for_a_team(place: Place) -> bool:
    """Say whether git tracks a project's store. Everyone who clones the repository would lose a rule that left it."""
    return place.kind != "global" and os.path.basename(place.path) == STORE_FOLDER and is_tracked(place.path)
