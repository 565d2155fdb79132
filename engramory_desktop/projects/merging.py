"""Works out where a project's stores could be merged, and which agents would gain or lose notes by it."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engramory_desktop.files.paths import resolve
from engramory_desktop.hosts.agent_memories import loaded_by
from engramory_desktop.hosts.registry import OWN_MEMORIES
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.store.git.tracked import is_tracked
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER


class Merge(NamedTuple):
    """One way to merge: the `sources` are moved into the `target`."""

    target: Place
    sources: tuple[Place, ...]
    gaining: tuple[str, ...]  # The hosts that would be given notes that they are not given now.
    losing: tuple[str, ...]  # The hosts that would no longer be given notes that they are given now.


def possible_merges(
    choice: StoreChoice, places: Sequence[Place], connected: Collection[str], unconnected: Collection[str]
) -> list[Merge]:
    """Return a merge into each store that could take the others' notes. Those that cost the fewest agents come first.

    `choice` names the project, and `places` are its stores. `unconnected` are the other installed hosts.
    """
    checkouts = [path for path in choice.project.paths if os.path.isdir(path)] if choice.project else []
    stores = [place for place in places if list_folder(place.real) and _can_be_merged(place, checkouts)]
    views = [
        (host, _given_to(choice._replace(directory=path, host=host), is_connected=host in connected))
        for host in (*connected, *unconnected)
        for path in checkouts
    ]
    everything, merges = {place.real for place in stores}, []
    for target in stores if len(stores) > 1 else ():
        if not target.stranded:
            gaining = {host: None for host, given in views if target.real in given and not everything <= given}
            losing = {host: None for host, given in views if target.real not in given and everything & given}
            merges.append(Merge(target, tuple(one for one in stores if one != target), (*gaining,), (*losing,)))
    return sorted(merges, key=lambda merge: len(merge.losing))


def _can_be_merged(place: Place, checkouts: Collection[str]) -> bool:
    """A store that git tracks is the whole team's, and one in a subfolder is meant for that subfolder alone."""
    folder, name = os.path.split(place.path)
    return name != STORE_FOLDER or (resolve(folder) in checkouts and not is_tracked(place.path))


def _given_to(choice: StoreChoice, *, is_connected: bool) -> set[str]:
    """Return the real paths of the project's stores that a host gets. One that is not connected only has its own."""
    given = {place.real for place in choice.stores().project}
    if is_connected:
        return given
    memory = OWN_MEMORIES.get(choice.host or "")
    if memory is None or choice.directory is None:
        return given & {loaded_by(choice.host or "", choice.homes, choice.directory)}
    return given & {resolve(memory.project_store(choice.homes, choice.directory, choice.environ))}
