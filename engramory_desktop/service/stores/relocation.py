"""Takes a store to the project that it belongs to, and tells the doctor which stores are in the wrong place."""

import contextlib
import os
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import resolve
from engramory_desktop.hosts.registry import OWN_MEMORIES, TITLES
from engramory_desktop.messages import UserError, say
from engramory_desktop.projects.checkouts import checkout_at
from engramory_desktop.projects.strays import Stray, Strays
from engramory_desktop.service.history.recording import History
from engramory_desktop.service.history.store_moves import StoreMoves
from engramory_desktop.service.projects import Projects
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.model import Place, Store
from engramory_desktop.upkeep.doctor.finding import Finding


class Moved(NamedTuple):
    target: Place
    change: int | None  # Reverting it takes back both sides. None if history is off.


class Relocation:
    def __init__(self, strays: Callable[[], Strays], projects: Projects, moves: StoreMoves, history: History) -> None:
        self._strays = strays
        self._projects = projects
        self._moves = moves
        self._history = history

    def stray(self, store: Store) -> Stray | None:
        """Say what is wrong with where a store is, if anything."""
        with contextlib.suppress(OSError, *UNUSABLE):  # The list of stores reports a registry that cannot be used.
            return self._strays().check(store)
        return None

    def findings(self, store: Store) -> list[Finding]:
        """Return that as the doctor's findings. The target of one is the project to which the notes belong."""
        if (stray := self.stray(store)) is None:
            return []
        finding = Finding(stray.code, "problem", store.place.index_name, stray.message, target=stray.project)
        return [finding if stray.code == "shared-folder" else finding._replace(fixes=("move",))]

    def move_to_project(self, source: Place, argument: str) -> Moved:
        """Move a store to where the agents of a project load it. `argument` is the project's folder, name or id.

        `history.take_remarks(moved.target)` then gives what the user should be told.
        """
        stray, strays = self.stray(scanned(source)), self._strays()
        project = self._projects.named(argument)
        named = checkout_at(absolute(argument), strays.homes.user)
        folders = [path for path in reversed(project.paths) if os.path.isdir(path)]
        if not folders:
            raise UserError(
                say("The project {name} has no folder now. Give the folder that it is in.", name=project.name)
            )
        folder = named.path if named and named.path in folders else folders[0]
        if (target := strays.destination(source, project, folder)) is None:
            raise UserError(say("The setting indexPath replaces every project's store, so nothing was moved."))
        # If the user gives the notes to the project that took the old path, all of them are that project's.
        taken_at = stray.taken_at if stray and not _serves(strays, source, folder) else None
        change = self._moves.move(source, target, made_before=taken_at)
        if source.kind in TITLES and target.kind != source.kind:
            remark = say(
                "{agent} has no memory folder for this project alone, so it only gets these notes while connected.",
                agent=TITLES[source.kind],
            )
            self._history.add_remarks(target, [remark])
        return Moved(target, change)


def _serves(strays: Strays, place: Place, folder: str) -> bool:
    """Say whether a host would load this store for a project's folder."""
    memory = OWN_MEMORIES.get(place.kind)
    return memory is not None and resolve(memory.project_store(strays.homes, folder, strays.environ)) == place.real
