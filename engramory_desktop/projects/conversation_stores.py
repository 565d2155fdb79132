"""The stores that one conversation uses, each in its role."""

from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import is_network
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.places import global_place, pinned_place, place_at, project_place
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place


class ConversationStores(NamedTuple):
    """None of these stores need exist yet."""

    project: Place | None = None  # For what holds in this project only.
    general: Place | None = None  # For everything else: the global store, or the pinned one that replaces all others.

    def all(self) -> list[Place]:
        """Return the stores in the order in which an agent is given them."""
        return [place for place in (self.project, self.general) if place]

    def for_scope(self, scope: str) -> Place | None:
        """Return the store that a note's scope names. `repo` means the general store where the project has none."""
        return (self.project or self.general) if scope == "repo" else (self.general or self.project)

    def local(self) -> "ConversationStores":
        """Leave out stores on a network share, which the app never opens."""
        return ConversationStores(*(place if place and not is_network(place.real) else None for place in self))


def conversation_stores(
    settings: Settings, homes: Homes, cwd: str | None, environ: Mapping[str, str], host: str | None
) -> ConversationStores:
    """Find the stores of a conversation that `host` holds in the folder `cwd`."""
    if settings.index_path:
        return ConversationStores(general=pinned_place(settings, homes, cwd))
    general = global_place(settings, homes)
    if cwd is None or is_network(cwd):
        return ConversationStores(general=general)
    project = project_place(cwd, settings)
    if project is None or not project.usable:
        usable = (name for name in OWN_MEMORIES if name == host or settings.share_claude_memory)
        places = (place_at(OWN_MEMORIES[name].project_store(homes, cwd, environ), name, settings) for name in usable)
        project = next(places, None)
    return ConversationStores(project if project and project.real != general.real else None, general)
