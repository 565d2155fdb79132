"""The list of agents that keep a memory by rules of their own, and which of them a folder belongs to."""

import os

from engramory_desktop.files.paths import is_within, resolve
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memory import AgentMemory
from engramory_desktop.hosts.codex.memory import CodexMemory
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.gemini_cli.memory import GeminiMemory
from engramory_desktop.hosts.hermes.memory import HermesMemory
from engramory_desktop.hosts.openclaw.memory import OpenClawMemory
from engramory_desktop.store.cap import NO_CAP, Cap
from engramory_desktop.store.listing import FOLDER_DEPTH, is_among
from engramory_desktop.store.projects import STORE_FOLDER

# The one whose stores belong to projects. `shareGeminiMemoryWith` names the other agents that get them.
PROJECT_MEMORY: AgentMemory = GeminiMemory()
AGENT_MEMORIES: dict[str, AgentMemory] = {
    memory.name: memory for memory in (PROJECT_MEMORY, CodexMemory(), OpenClawMemory(), HermesMemory())
}


def loaded_by(host: str, homes: Homes, cwd: str | None) -> str | None:
    """Return the real path of the project's store that a host loads by its own rules in `cwd`, if there is one."""
    store = (
        AGENT_MEMORIES[host].loaded_in(homes, cwd)
        if host in AGENT_MEMORIES and cwd and not is_unknown_share(cwd)
        else None
    )
    return store and resolve(store)


def is_kept_by(host: str, real: str, homes: Homes) -> bool:
    """Tell whether a file, given by its real path, lies in the memory that this host keeps by its own rules."""
    folders = AGENT_MEMORIES[host].folders(homes) if host in AGENT_MEMORIES else ()
    return any(is_within(real, _real(folder)) for folder in folders)


def keeper_of(folder: str, homes: Homes | None) -> AgentMemory | None:
    """Return the agent whose memory this folder is. Without `homes`, only its name and its files tell."""
    if is_unknown_share(folder) or os.path.basename(folder) == STORE_FOLDER:
        return None
    real = resolve(folder)
    for memory in AGENT_MEMORIES.values():
        if memory.looks_like_own(folder) or (real != folder and memory.looks_like_own(real)):
            return memory
    for memory in AGENT_MEMORIES.values():
        # A project's folder is always known by its looks, and there may be hundreds.
        if homes and memory is not PROJECT_MEMORY and real in map(_real, memory.folders(homes)):
            return memory
    return None


def own_format_around(folder: str, homes: Homes | None) -> tuple[AgentMemory, str] | None:
    """Return the agent and the store in its own format of which this folder is a part, as its daily notes are."""
    store = folder
    for _ in range(0 if STORE_FOLDER in folder.split(os.sep) else FOLDER_DEPTH):
        store = os.path.dirname(store)
        if (memory := keeper_of(store, homes)) and is_within(folder, store):
            described, below = memory.describe(store, homes), os.path.relpath(folder, store).replace(os.sep, "/")
            return (memory, store) if described.own_format and is_among(below + "/", described.only) else None
    return None


def cap_by_keeper(path: str, homes: Homes) -> Cap | None:
    """Return the cap of a file in an agent's own memory, or None for any other file."""
    folder, name = os.path.split(path)
    if (memory := keeper_of(folder, homes)) is None:
        return NO_CAP if own_format_around(folder, homes) else None
    store = memory.describe(folder, homes)
    caps = {store.index_name: store.cap, **dict(store.own_format.caps if store.own_format else ())}
    return caps.get(name, NO_CAP)


def _real(folder: str) -> str:
    return folder if is_unknown_share(folder) else resolve(folder)
