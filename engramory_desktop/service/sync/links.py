"""What this machine remembers about each store that it syncs."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from engramory_desktop.db.sync import SyncState
from engramory_desktop.store.model import Place
from engramory_desktop.sync.reports import Notice, notices_from

PREFIX = "store/"
Ids = Mapping[str, str]  # The id of each file's content, by the file's path in the repository. "" stands for no file.
_NONE: Ids = MappingProxyType({})


class Link(NamedTuple):
    """Ties a folder of the repository to a store here."""

    path: str
    real: str
    kind: str
    index_name: str
    base: Ids = _NONE  # What both sides last agreed on.
    is_unproven: bool = False  # The store may not be the one that `base` came from, so nothing counts as deleted in it.
    arriving: Mapping[str, Sequence[str]] = MappingProxyType({})  # For each file being written: its new id, and theirs.
    change: int = 0  # The newest change in history whose removals have all been sent.
    held: Ids = _NONE  # The removals that wait for the user.
    held_at: int = 0  # The newest change in history when they were last reported.
    accepted: Ids = _NONE  # The removals that the user has let go.
    retiring: str = ""  # The stand-in that this store replaces, and what it held then.
    retired: Ids = _NONE
    # While the store's fingerprint and the id of its folder are these, there is nothing to do but repeat the notices.
    quiet: Sequence[str] = ()
    notices: Sequence[Notice] = ()

    def stored(self) -> dict[str, Any]:
        return {name: dict(value) if isinstance(value, Mapping) else value for name, value in self._asdict().items()}


def link_to(place: Place, before: Link | None = None) -> Link:
    """Return the link for a store. If the folder was linked to another, what was agreed there is only a hint."""
    link = Link(place.path, place.real, place.kind, place.index_name)
    if before is None:
        return link
    if (before.real, before.index_name) == (place.real, place.index_name):
        return before
    return link._replace(base=before.base, is_unproven=True)


def read_links(state: SyncState) -> dict[str, Link]:
    """Return the links by their folders in the repository."""
    stored = state.starting_with(PREFIX).items()
    return {folder: Link(**fields | {"notices": notices_from(fields["notices"])}) for folder, fields in stored}


def save_link(state: SyncState, folder: str, link: Link | None) -> None:
    state.put({PREFIX + folder: link and link.stored()})
