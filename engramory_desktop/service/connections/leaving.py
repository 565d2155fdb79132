"""Works out which notes an agent will stop being given when it is disconnected, and where they lie."""

import contextlib
import os
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.projects import Project
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import loaded_by
from engramory_desktop.hosts.registry import HOSTS, host_homes
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.projects.places import character_place
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place

PATIENCE_SECONDS = 3  # For a folder on a drive that does not answer.


class LeftStore(NamedTuple):
    place: Place
    notes: int  # Archived ones included. It is 0 for a store that keeps everything in its index.


def stores_left_by(
    host: str, settings: Settings, environ: Mapping[str, str], databases: AgentDatabases
) -> list[LeftStore]:
    """List the stores with content that the app gives to an agent."""
    by_folder = {place.real: place for place in places_given_to(host, settings, environ, databases)}
    stores = probed(lambda folder: scanned(by_folder[folder]), by_folder, PATIENCE_SECONDS).values()
    return [
        LeftStore(store.place, len(store.notes) + len(store.archive))
        for store in stores
        if store.notes or store.archive or store.gauge.size.bytes
    ]


def places_given_to(
    host: str, settings: Settings, environ: Mapping[str, str], databases: AgentDatabases
) -> list[Place]:
    """List the stores that the app gives to an agent as a character or in any known project. Some may be listed twice.

    The global store comes first. Left out are the stores that the agent's host loads by itself, since it sees those
    without the app.
    """
    homes, registry = host_homes(environ), databases.projects()
    own_memory = HOSTS[host].own_memory

    def given(project: Project | None, directory: str | None) -> list[Place]:
        if project and project.paused:
            return []
        places = StoreChoice(settings, homes, registry, project, directory, environ, host).stores().local().all()
        loaded = own_memory.project_store(homes, directory, environ) if own_memory and directory else None
        by_own_rules = loaded_by(host, homes, directory)
        return [place for place in places if place.path != loaded and place.real != by_own_rules]

    def given_in(directory: str) -> list[Place]:
        with contextlib.suppress(*UNUSABLE):
            return given(registry.known_project_at(directory), directory) if os.path.isdir(directory) else []
        return []

    places = given(None, None)
    has_profiles = host in databases.profile_links()  # In any other agent, only a folder can claim a conversation.
    for character in settings.characters:
        is_claimed_by_name = has_profiles and (character.profiles or character.presets)
        if not character.problem and (character.folders or is_claimed_by_name):
            places.append(character_place(character, settings))
    directories = [*settings.projects, *(path for one in HOSTS.values() for path in one.known_projects(homes))]
    with contextlib.suppress(*UNUSABLE):
        directories += databases.records().projects()
        for project in registry.all().values():
            directories += project.paths
            # The app's own store for a project counts even while none of its checkouts can be found.
            places += given(project._replace(checkouts=()), None)
    found = probed(given_in, [path for path in directories if not is_unknown_share(path)], PATIENCE_SECONDS)
    return [place for listed in (places, *found.values()) for place in listed]
