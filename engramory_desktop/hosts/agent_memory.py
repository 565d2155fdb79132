"""What the app needs to know about an agent that keeps a memory by rules of its own, to which our cap does not apply.

The agent need not be one that can be connected. `hosts.agent_memories` lists them all.
"""

import os
from typing import TYPE_CHECKING, NamedTuple

from engramory_desktop.files.paths import resolve, shorten
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.messages import Message, say
from engramory_desktop.store.cap import Cap, Limit, OwnRule
from engramory_desktop.store.other_formats.own_format import OwnFormat

if TYPE_CHECKING:
    from engramory_desktop.hosts.loading import Loaded


class AgentStore(NamedTuple):
    """How one folder of an agent's memory is read."""

    name: str
    index_name: str  # The first of the files that the agent loads.
    cap: Cap
    own_format: OwnFormat | None = None  # None if it is an index with notes, like ours.
    only: tuple[str, ...] | None = None  # As `Place.only`.


class AgentMemory:
    """One agent's memory. A subclass fills in the attributes, and the methods that have no default."""

    name: str  # The `kind` of its stores.
    title: str

    def folders(self, homes: Homes) -> list[str]:
        """Return the folders in which the agent keeps memory on this computer. They need not exist."""
        raise NotImplementedError

    def looks_like_own(self, folder: str) -> bool:
        """Tell whether a folder is this agent's by its name or its files, as a copy or one in a moved home is."""
        raise NotImplementedError

    def describe(self, folder: str, homes: Homes | None) -> AgentStore:
        """Say how a folder is read, by the limits in the agent's settings. The folder may be gone."""
        raise NotImplementedError

    def starts_with(self, homes: Homes, cwd: str) -> "list[Loaded] | None":
        """Return what an agent that is no `Host` gives its model in `cwd`, or None if it is not installed."""
        return None

    def project_folders(self, homes: Homes) -> dict[str, str]:
        """Map each folder that serves one project to the directory in which the agent loads it."""
        return {}

    def loaded_in(self, homes: Homes, cwd: str) -> str | None:
        """Return the project's folder that the agent loads by itself when it is started in `cwd`."""
        spellings = os.path.normcase(cwd), os.path.normcase(resolve(cwd))
        found = (store for store, path in self.project_folders(homes).items() if os.path.normcase(path) in spellings)
        return next(found, None)


def character_cap(most: int, rule: OwnRule) -> Cap:
    """Return the cap of a file of which an agent takes this many characters."""
    return Cap((Limit("characters", most * 4 // 5, most),), 4 * most, own_rule=rule)


def positive(*values: object, default: int) -> int:
    """Return the first of these values from an agent's settings that is a usable limit."""
    numbers = (value for value in values if isinstance(value, int | float) and not isinstance(value, bool))
    return next((int(number) for number in numbers if 1 <= number < 2**53), default)


def has_any(folder: str, *names: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in names)


def unreadable_settings(path: str) -> Message:
    return say("{path} cannot be read, so the limits shown are the agent's defaults.", path=shorten(path))
