"""One round of sync: what was fetched, and what is collected to be pushed and reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from engramory_desktop.db.sync import SyncState
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.projects.discovery import Found
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.service.sync.links import Link
from engramory_desktop.service.sync.setup import Setup
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place
from engramory_desktop.sync.clone import Clone, Tree
from engramory_desktop.sync.reports import Notice, State, StoreState

AGREED = "agreed/"  # Keys of the state that start so are deleted when the repository's history has been replaced.


class Machine(NamedTuple):
    """The parts of the service that sync works with."""

    upkeep: Upkeep
    registry: ProjectRegistry
    homes: Homes
    environ: Mapping[str, str]
    state: SyncState


class Pair(NamedTuple):
    """A folder of the repository and its store here. Either of them may have yet to be made."""

    folder: str
    place: Place
    role: str = ""  # What the store is to its project. A store that was left out stays so by this, if its path changes.
    successor: Place | None = None  # For a stand-in: the place that its notes can now have.


@dataclass
class Round:
    machine: Machine
    setup: Setup
    settings: Settings
    found: Found
    clone: Clone
    tree: Tree
    links: dict[str, Link]
    waits_for_quiet: bool  # Whether removals wait until their store has been quiet for long enough to be judged.
    project_folders: dict[str, list[str]] = field(default_factory=dict)  # By project id. A new one is not in the tree.
    outgoing: dict[str, bytes | None] = field(default_factory=dict)  # The files to commit. None deletes one.
    once_pushed: dict[str, object] = field(default_factory=dict)  # Put into the state once the push is known to be in.
    card_fields: dict[str, dict[str, object]] = field(default_factory=dict)  # To be set in projects' cards, by folder.
    character_stores: dict[str, str] = field(default_factory=dict)  # Of the characters that travel, by their folders.
    stores: list[StoreState] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    sent: int = 0
    received: int = 0
    needs_another: bool = False  # Set if something can only be done in a round after this one.

    def report(self, folder: str, place: Place, state: State) -> None:
        self.stores.append(StoreState(place.name, place.path, folder if folder in self.tree.folder_ids else "", state))

    def write_card(self, project_id: str, folder: str, fields: Mapping[str, object]) -> None:
        """Have a project's card sent with these fields, although none of its stores may have anything to send."""
        self.project_folders.setdefault(project_id, [folder])
        self.card_fields.setdefault(folder, {}).update(fields)

    def is_left_out(self, pair: Pair) -> bool:
        tag = pair.place.project if self.setup.left_out_projects else None
        return self.setup.leaves_out(pair.place, pair.role, tag and self.machine.registry.all().get(tag.id))


class Traveller(Protocol):
    """Something other than the global and the projects' stores that travels in each round."""

    def pairs(self, round_: Round) -> list[Pair]:
        """Return further stores to sync. It is called once the projects have been matched."""

    def exchange(self, round_: Round) -> None:
        """Take in what the tree holds, and add to `outgoing`. It is called once the stores have been merged."""
