"""Decides which store here goes with which folder of the repository.

A folder keeps the store that it is linked to. Otherwise it gets a store of its project and kind that has no folder yet,
or else the place where that kind of store belongs here. With no such place it gets a stand-in, which hands its notes
over once there is one. Each store that is left then gets a new folder.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import count

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_within, resolve, shorten
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import HOSTS, OWN_MEMORIES
from engramory_desktop.messages import Message, say
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.projects.kept_stores import kept_stores_folder, new_store_name
from engramory_desktop.projects.matches import matches_with_waiting
from engramory_desktop.projects.places import global_place, place_at
from engramory_desktop.projects.slots import FOLDER, NOTES, Slot, slot_named, slot_of_kept, subfolder_name
from engramory_desktop.service.projects import question_about
from engramory_desktop.service.sync.links import Link, save_link
from engramory_desktop.service.sync.project_cards import new_folder
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.store.git.tracked import is_tracked
from engramory_desktop.store.model import Place, ProjectTag
from engramory_desktop.store.projects import STORE_FOLDER, up_to_git_root
from engramory_desktop.sync import layout
from engramory_desktop.sync.reports import Notice
from engramory_desktop.upkeep.history.whereabouts import is_on_absent_drive


def why_it_stays(place: Place) -> Message | None:
    """Say why a store cannot travel, if it cannot."""
    if place.own_format:
        return say("it is in an agent's own format")
    if not place.usable or is_unknown_share(place.real):
        return say("it is a link out of its project, or lies on a network share")
    if place.kind not in ("global", "character") and place.project is None:
        return say("it does not belong to one known project")
    if place.project and os.path.basename(place.path) == STORE_FOLDER and is_tracked(place.path):
        return say("the project's own git tracks it")
    return None


def slot_of(place: Place, project: Project, homes: Homes) -> Slot:
    """Return the kind of a project's store, and the subfolder that it is for."""
    if place.kind in OWN_MEMORIES:
        return Slot(place.kind)
    if place.kind == PROJECT_MEMORY.name:
        kind, folder = place.kind, PROJECT_MEMORY.project_folders(homes).get(place.path, "")
    elif os.path.basename(place.path) == STORE_FOLDER:
        kind, folder = FOLDER, os.path.dirname(place.path)
    else:
        return slot_of_kept(place.path)
    if not folder or folder in project.paths:
        return Slot(kind)
    around = (one.path for one in project.checkouts if is_within(folder, one.path))
    top = up_to_git_root(folder)[-1] if os.path.isdir(folder) else next(around, folder)  # It may lie in a worktree.
    return Slot(kind, subfolder_name(folder, top))


def role_of(project: Project, slot: Slot) -> str:
    return f"{project.id}/{slot._replace(number=1).name}"


def is_kept(place: Place, homes: Homes) -> bool:
    return os.path.dirname(place.path) == kept_stores_folder(homes.user)


class Pairing:
    """Pairs the global store and the projects' stores for one round."""

    def __init__(self, round_: Round) -> None:
        self._round, self._homes, self._tree = round_, round_.machine.homes, round_.tree
        self._listed = {place.real: place for place in round_.found.places if place.usable}
        self._taken: set[str] = set()  # The real paths of the stores that have a folder.

    def pairs(self) -> list[Pair]:
        round_ = self._round
        if round_.settings.index_path:  # A pinned index replaces all of these stores.
            return []
        general = global_place(round_.settings, self._homes)
        pairs = [Pair(layout.GLOBAL, self._listed.get(general.real, general), layout.GLOBAL)]
        projects, stores = round_.machine.registry.all(), defaultdict[str, list[Place]](list)
        self._drop_stale_links()
        for link in round_.links.values():
            self._taken.update((link.real, link.retiring))
        for place in self._listed.values():
            if place.project and place.real not in self._taken:
                stores[place.project.id].append(place)
        unsure = {match.project.id: match for match in reversed(matches_with_waiting(projects.values()))}
        for project in projects.values():
            wanted = [place for place in stores[project.id] if not round_.is_left_out(Pair("", place))]
            if project.id in unsure and (wanted or not stores[project.id]):
                round_.notices.append(Notice("question", question_about(unsure[project.id])))
                for place in stores[project.id]:
                    round_.report("", place, "unsure")
            elif project.id in round_.project_folders or stores[project.id]:
                pairs += self._of_project(project, stores[project.id])
        return pairs

    def _drop_stale_links(self) -> None:
        """Free the folders whose stores have become another project's, or have gone together with their checkout."""
        round_ = self._round
        owners = {folder: key for key, folders in round_.project_folders.items() for folder in folders}
        for folder, link in list(round_.links.items()):
            if owner := owners.get(folder.rpartition("/")[0]):
                place = self._listed.get(link.real)
                is_anothers = place and (place.kind == "global" or (place.project and place.project.id != owner))
                if is_anothers or (place is None and self._went_with_its_folder(link)):
                    save_link(round_.machine.state, folder, None)
                    del round_.links[folder]

    def _went_with_its_folder(self, link: Link) -> bool:
        if os.path.basename(link.path) != STORE_FOLDER or os.path.isdir(os.path.dirname(link.path)):
            return False
        known = self._round.machine.upkeep.history.records.store(link.real)
        return not (known and is_on_absent_drive(known))

    def _of_project(self, project: Project, unlinked: list[Place]) -> Iterator[Pair]:
        round_ = self._round
        # A stand-in comes last, so that a store in its own place is the first to be picked.
        unlinked.sort(key=lambda place: is_kept(place, self._homes))
        free = {place: slot_of(place, project, self._homes) for place in unlinked}
        tops = round_.project_folders.setdefault(project.id, [new_folder(project)])
        for folder in (folder for top in tops for folder in sorted(self._tree.subfolders(top))):
            if slot := slot_named(folder.rpartition("/")[2]):
                yield from self._of_folder(folder, slot, project, free)
            else:
                message = say("{folder} in the repository is not named as the app names a store.", folder=folder)
                round_.notices.append(Notice("refused", message))
        used = set(self._tree.subfolders(tops[0]))
        for place, slot in free.items():
            folders = (f"{tops[0]}/{slot._replace(number=number).name}" for number in count(1))
            used.add(folder := next(one for one in folders if one not in used))
            yield Pair(folder, place, role_of(project, slot))

    def _of_folder(self, folder: str, slot: Slot, project: Project, free: dict[Place, Slot]) -> Iterator[Pair]:
        """Find the store for a folder that the repository has. What it takes is removed from `free`."""
        link = self._round.links.get(folder)
        place = self._listed.get(link.real) if link else None
        if place is None:
            place = self._picked(free, slot, folder)
        if place is None and link:
            place = self._tagged(place_at(link.path, link.kind, self._round.settings, real=link.real), project)
            place = place._replace(usable=resolve(link.path) == link.real)  # A link may have taken its place.
        if place is None:
            place = self._own_place(slot, project) or self._stand_in(folder, slot, project)
            if place.real.casefold() in map(str.casefold, self._taken):
                message = say(
                    "{folder} cannot arrive, because {path} is in use.", folder=folder, path=shorten(place.path)
                )
                self._round.notices.append(Notice("refused", message))
                return
        successor = None
        if slot.kind != NOTES and is_kept(place, self._homes):
            own = {one: kind for one, kind in free.items() if kind.is_like(slot) and not is_kept(one, self._homes)}
            if successor := next(iter(own), None) or self._own_place(slot, project):
                free.pop(successor, None)
                self._taken.add(successor.real)
        self._taken.add(place.real)
        yield Pair(folder, place, role_of(project, slot), successor)

    def _picked(self, free: dict[Place, Slot], slot: Slot, folder: str) -> Place | None:
        """Take a free store of this kind. The folder's own stand-in is preferred, as after the state was lost."""
        alike = [place for place, kind in free.items() if kind.is_like(slot)]
        ending = f".{slot.name}-{layout.project_id_of(folder.rpartition('/')[0])}"
        place = next((one for one in alike if one.path.endswith(ending)), next(iter(alike), None))
        if place:
            del free[place]
        return place

    def _own_place(self, slot: Slot, project: Project) -> Place | None:
        """Return the place where an agent that is here would keep this store. Nothing is ever made in a checkout."""
        places = (place for place in self._agents_places(slot, project) if place.real not in self._taken)
        # A store that is listed without being free is another project's, or that of several.
        place = next((one for one in places if one.real not in self._listed), None)
        return place and self._tagged(place, project)

    def _agents_places(self, slot: Slot, project: Project) -> Iterator[Place]:
        round_, machine = self._round, self._round.machine
        if slot.kind in self._installed:
            for path in project.paths:
                choice = StoreChoice(
                    round_.settings, self._homes, machine.registry, project, path, machine.environ, None
                )
                yield from (place for place in choice.hosts_for_saving() if place.kind == slot.kind)
        elif slot.kind == PROJECT_MEMORY.name:
            for store, folder in PROJECT_MEMORY.project_folders(self._homes).items():
                tops = (path for path in project.paths if is_within(folder, path))
                if any(
                    up_to_git_root(folder)[-1] == top and subfolder_name(folder, top) == slot.subfolder for top in tops
                ):
                    yield place_at(store, slot.kind, round_.settings)

    def _stand_in(self, folder: str, slot: Slot, project: Project) -> Place:
        """Return the store that the app would keep for a folder. The first of kind `NOTES` is the usual one."""
        key = str(layout.project_id_of(folder.rpartition("/")[0]))
        name = new_store_name(project._replace(id=key), "" if slot == Slot(NOTES) else slot.name)
        path = os.path.join(kept_stores_folder(self._homes.user), name)
        return self._tagged(place_at(path, "project", self._round.settings), project)

    def _tagged(self, place: Place, project: Project) -> Place:
        return place._replace(name=project.name, project=ProjectTag(project.id, project.name, project.paused))

    @cached_property
    def _installed(self) -> set[str]:
        return {name for name in OWN_MEMORIES if HOSTS[name].is_installed(self._homes, self._round.machine.environ)}
