"""Works out, before an agent is connected, which notes it would be given and how many tokens that takes."""

from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.files.probing import probed
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.slots import sharing_kind
from engramory_desktop.recall.context import index_section
from engramory_desktop.service.agents.context import owners_context, skill_for
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.connections.leaving import PATIENCE_SECONDS, places_given_to
from engramory_desktop.store.listing import is_archived, list_place
from engramory_desktop.store.model import Place


class GivenStore(NamedTuple):
    place: Place
    notes: int
    tokens: int  # What its index adds to a conversation in its project. It is 0 for the store that all of them get.

    @property
    def needs_consent(self) -> bool:
        """Whether it is another agent's own memory, which is given only if the user agrees to share that."""
        return sharing_kind(self.place) in OWN_MEMORIES


class Outlook(NamedTuple):
    """What connecting one agent would give it. Token counts are estimates."""

    stores: tuple[GivenStore, ...]
    tokens: int  # What every conversation is given: the rules, and the global index.
    dream_providers: tuple[str, ...]  # Those that Dream would send the user's messages to.

    def without_sharing(self) -> "Outlook":
        return self._replace(stores=tuple(store for store in self.stores if not store.needs_consent))


def outlook_for(call: ResolvedCall, environ: Mapping[str, str], databases: AgentDatabases) -> Outlook:
    """Return the outlook if the user agrees to share. `call` comes from the agent, outside any project."""
    host, general = call.host.name, call.stores.general
    sharing = call.settings._replace(share_claude_memory_with=(host,), share_claude_memory_not_with=())
    places = {place.real: place for place in places_given_to(host, sharing, environ, databases)}

    def measured(folder: str) -> GivenStore:
        place = places[folder]
        try:
            notes = [file for file in list_place(place).files if file != place.index_name and not is_archived(file)]
        except OSError:
            notes = []
        is_extra = call.settings.inject_index and not (general and general.real == folder)
        index = index_section(place, call.phrases)
        return GivenStore(place, len(notes), tokens_of(index.text()) if is_extra and index.body else 0)

    stores = [store for store in probed(measured, places, PATIENCE_SECONDS).values() if store.notes or store.tokens]
    tokens = tokens_of(skill_for(call, is_beside_indexes=True) + owners_context(call))
    dream = call.settings.dream
    observer = dream.resolve(dream.observe_model)
    return Outlook(tuple(stores), tokens, (observer[0].name,) if observer else ())
