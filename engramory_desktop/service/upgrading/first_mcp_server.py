"""Steers an MCP server of version 0.1.0 to a project's store. Such a server runs until its agent is restarted.

Left alone, it saves a project's fact in the global store, where another project's fact of the same name replaces it.
But it obeys an index that is pinned in the announcement of a call. So the hook pins one for that call. Later servers
ignore this pin, because they find the store by themselves.
"""

import os

from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.upkeep.editing.note_names import file_stem


def index_to_pin(call: ResolvedCall, tool: str, arguments: object) -> str | None:
    """Return the index of the project's store that this call is about, or None if it is about no such store."""
    if not isinstance(arguments, dict) or not isinstance(name := arguments.get("name"), str):
        return None
    scope = str(arguments.get("scope") or "").strip().lower()
    if scope == "global":
        return None
    file = file_stem(os.path.basename(name[:1_000]).removesuffix(".md")) + ".md"
    stores = call.stores.local()
    searched = stores.project if scope == "repo" else stores.all()
    place = next((place for place in searched if os.path.isfile(os.path.join(place.real, file))), None)
    if place is None and tool == "memory_save" and (scope == "repo" or arguments.get("type") == "project"):
        place = call.store_for_new_facts()
    return None if place is None or place == stores.general else place.index_path
