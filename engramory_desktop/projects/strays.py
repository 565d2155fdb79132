"""Finds out whether a store is in the wrong place for its project, and where its notes belong.

A host such as Claude Code names a project's memory folder after the project's path. That goes wrong in three ways:

- `stranded`: the project was renamed, moved or deleted, and the folder stayed behind;
- `unused`: the host's settings now name another folder for the project;
- `shared-folder`: the paths of two projects give one folder name.

A store that the app keeps follows its project by itself. It is only stranded while the project cannot be found.
"""

import os
from collections.abc import Mapping
from typing import Literal, NamedTuple

from engramory_desktop.db.projects import Checkout, Project
from engramory_desktop.files.birth import birth_time
from engramory_desktop.files.paths import resolve, shorten
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.own_memory import OwnMemory
from engramory_desktop.hosts.registry import OWN_MEMORIES, TITLES
from engramory_desktop.messages import Message, say
from engramory_desktop.projects.checkouts import checkout_at, is_same_checkout
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.projects.host_stores import host_store, other_users
from engramory_desktop.projects.places import place_at
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.projects.successors import Successor, Traces, find_successor
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place, Store

_ANY_AGENT = ""  # As a host's name, it gets only the stores that every agent may use.


class Stray(NamedTuple):
    """What is wrong with where a store is."""

    code: Literal["stranded", "unused", "shared-folder"]
    message: Message
    project: str | None = None  # The folder of the project that its notes probably belong to.
    taken_at: float | None = None  # When another project took the old path. Later notes are that project's.


class Strays(NamedTuple):
    """Answers these questions with the given settings and projects."""

    settings: Settings
    homes: Homes
    registry: ProjectRegistry
    environ: Mapping[str, str]

    def check(self, store: Store) -> Stray | None:
        """Say what is wrong with the store's place, if anything. This may read some folders and ask git."""
        place = store.place
        if not (store.notes or store.archive or store.gauge.size.bytes):
            return None
        if place.kind in OWN_MEMORIES:
            return self._check_hosts(store, OWN_MEMORIES[place.kind])
        owner = next(
            (one for one in self.registry.all().values() if place.path in self.registry.store_paths(one)), None
        )
        if owner is None or not owner.checkouts or any(map(self._is_in_place, owner.checkouts)):
            return None
        last = next((one for one in reversed(owner.checkouts) if one.folder_birth), owner.checkouts[-1])
        successor = self._successor(store, last.path, last, [])
        if successor and successor.is_certain:  # It is given to the first agent that works there.
            return None
        message = say("This store is stranded: its project is no longer at {old}.", old=shorten(last.path))
        return Stray("stranded", _with_successor(message, successor), successor and successor.folder)

    def destination(self, source: Place, project: Project, folder: str) -> Place | None:
        """Return the store in which a project's agents would find the notes of `source`. None if the index is pinned.

        A host's store goes to that host's folder for the project, if that serves the project alone. Any other goes to
        a store that all agents may use, so that none of them loses sight of it.
        """
        if (memory := OWN_MEMORIES.get(source.kind)) and not self.settings.index_path:
            own = host_store(memory, folder, project, self.registry.all().values(), self.homes, self.environ)
            if own and not own.is_shared:
                return place_at(own.path, source.kind, self.settings, project.name)
        choice = StoreChoice(self.settings, self.homes, self.registry, project, folder, self.environ, _ANY_AGENT)
        return choice.store_for_new_facts()

    def _check_hosts(self, store: Store, memory: OwnMemory) -> Stray | None:
        place, search = store.place, memory.search(self.homes)
        users = [
            (project, checkout)
            for project in self.registry.all().values()
            for checkout in project.checkouts
            if any(memory.default_store(self.homes, root) == place.path for root in checkout.roots)
        ]
        present = [(project, checkout) for project, checkout in users if self._is_in_place(checkout)]
        staying = {project.id for project, _ in present}
        for project, checkout in reversed(users):
            taken_at = _taken_at(store, checkout, present[0][1]) if present else None
            has_left_notes = project.id not in staying and (taken_at is None or _oldest(store) <= taken_at)
            if has_left_notes:
                return self._stranded(store, memory, checkout.path, project, checkout, taken_at)
        folder = present[0][1].path if present else search.folder_served_by(place.path)
        if folder is None or is_unknown_share(folder):
            return None
        if not os.path.isdir(folder):
            return self._stranded(store, memory, folder, None, None, None)
        return self._unused(place, memory, folder) or self._shared(place, memory, folder)

    def _stranded(
        self,
        store: Store,
        memory: OwnMemory,
        old: str,
        project: Project | None,
        checkout: Checkout | None,
        taken_at: float | None,
    ) -> Stray | None:
        """Describe a host's store whose project has left the folder `old`, unless the host still loads it there."""
        place, successor = store.place, None
        if project and checkout and not checkout.folder_birth:  # The registry has seen where it went.
            found = (one.path for one in reversed(project.checkouts) if self._is_in_place(one))
            successor = next((Successor(path, is_certain=True) for path in found), None)
            checkout = next((one for one in reversed(project.checkouts) if one.folder_birth), checkout)
        files = memory.search(self.homes).files_worked_on(place.path, old)
        successor = successor or self._successor(store, old, checkout, files)
        if successor and memory.project_store(self.homes, successor.folder, self.environ) == place.path:
            return None
        if taken_at is None:
            message = say(
                "This store is stranded: its project is no longer at {old}, so {agent} does not load it.",
                old=shorten(old),
                agent=TITLES[place.kind],
            )
        else:
            message = say(
                "This store is stranded: its project has left {old}, and {agent} gives its notes to another project.",
                old=shorten(old),
                agent=TITLES[place.kind],
            )
        return Stray("stranded", _with_successor(message, successor), successor and successor.folder, taken_at)

    def _unused(self, place: Place, memory: OwnMemory, folder: str) -> Stray | None:
        loaded = memory.project_store(self.homes, folder, self.environ)
        if resolve(loaded) == place.real:
            return None
        message = say(
            "{agent} does not load these notes, because it now keeps the memory of {project} in {path}.",
            agent=TITLES[place.kind],
            project=shorten(folder),
            path=shorten(loaded),
        )
        return Stray("unused", message, folder if checkout_at(folder, self.homes.user) else None)

    def _shared(self, place: Place, memory: OwnMemory, folder: str) -> Stray | None:
        project = self.registry.known_project_at(folder) or Project("", "", checkouts=(Checkout(folder),))
        if all(memory.default_store(self.homes, path) != place.path for path in project.paths):
            return None
        users = other_users(memory, place.path, project, self.registry.all().values(), self.homes)
        others = [path for path in users if path != folder and os.path.isdir(path)]
        if not (
            others := [path for path in others if resolve(memory.project_store(self.homes, path, {})) == place.real]
        ):
            return None
        message = say(
            "{agent} keeps the memory of several projects in this one folder, so each gets the others' notes: "
            "{projects}. Rename one of them, or give it a memory folder of its own in {agent}'s settings.",
            agent=TITLES[place.kind],
            projects=", ".join(map(shorten, sorted([folder, *others]))),
        )
        return Stray("shared-folder", message)

    def _successor(self, store: Store, old: str, checkout: Checkout | None, files: list[str]) -> Successor | None:
        known = [one for project in self.registry.all().values() for one in project.checkouts]
        return find_successor(Traces(old, checkout, files, store.modified), known, self.homes.user)

    def _is_in_place(self, checkout: Checkout) -> bool:
        """Say whether a checkout is still at its path. The registry may not have noticed yet that it left."""
        if checkout.left_at is not None:
            return False
        there = checkout_at(checkout.path, self.homes.user)
        return there is not None and is_same_checkout(checkout, there)


def _taken_at(store: Store, former: Checkout, present: Checkout) -> float:
    """Work out when one checkout took the place of another.

    The app may notice that much later, so the time at which the new one was made is better. It is no use if the new one
    is older than every note: then it was made elsewhere, and moved here.
    """
    noticed, made = former.left_at or float("inf"), birth_time(present.git_folder or present.path)
    return made if made is not None and _oldest(store) <= made <= noticed else noticed


def _oldest(store: Store) -> float:
    return min((note.modified for note in (*store.notes, *store.archive)), default=store.gauge.modified)


def _with_successor(problem: Message, successor: Successor | None) -> Message:
    if successor is None:
        return problem
    new = shorten(successor.folder)
    if successor.is_certain:
        return say("{problem} The project is now at {new}.", problem=problem, new=new)
    return say("{problem} The project is probably at {new} now.", problem=problem, new=new)
