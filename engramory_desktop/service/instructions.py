"""Lists the instruction files of the known projects, and keeps their versions before an agent overwrites them.

Each folder's files make one `Place`, which history, search and loss alerts take as they take a store. These places are
never among the stores, so no agent is given them and no memory tool reaches them.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.history_tables.instructions import followed_files
from engramory_desktop.files.paths import is_within, resolve
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.projects.instruction_folders import InstructionFinder
from engramory_desktop.service.history.recording import History
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.other_formats.instructions import instructions_place, scan_instructions
from engramory_desktop.store.projects import up_to_git_root

_MISSING_DAYS = 7  # For how long a deleted file stays listed, unless an alert is open.
_PATIENCE_SECONDS = 1


class NamedInstructions(NamedTuple):
    """The instruction files that a path on the command line means."""

    place: Place
    file: str | None  # None if the path is a folder.


class Instructions:
    """Finds instruction files on the disk, and adds those that only history still knows."""

    def __init__(self, homes: Homes, environ: Mapping[str, str], history: History) -> None:
        self._finder = InstructionFinder(homes, environ)
        self._user = homes.user
        self._history = history

    def loaded_in(self, folder: str) -> set[str]:
        """Return the paths of the files that agents load in one folder."""
        self._finder.ask_hosts(folder)
        found = self._finder.find([folder])
        return {os.path.join(root, *file.split("/")) for root, files in found.items() for file in files}

    def places(self, folders: Iterable[str], closely: Sequence[str] = ()) -> list[Place]:
        """Return a place for the files that agents load in these folders, and for all that history follows.

        In the folders given as `closely`, file names that come from the hosts' settings count too.
        """
        for folder in closely:
            self._finder.ask_hosts(folder)
        found, roots = self._finder.find([*folders, *closely]), dict[str, str]()
        # A file can be found under two folders. It stays where history has it, and else goes to the outer one.
        with contextlib.suppress(*UNUSABLE):  # Recording reports a history that cannot be used.
            for root, file in followed_files(self._history.records.database, time.time() - _MISSING_DAYS * 86_400):
                roots.setdefault(os.path.join(root, *file.split("/")), root)
        for root in sorted(found, key=len):
            for file in found[root]:
                roots.setdefault(os.path.join(root, *file.split("/")), root)
        files_in: dict[str, list[str]] = {}
        for path, root in roots.items():
            files_in.setdefault(root, []).append(path.removeprefix(os.path.join(root, "")).replace(os.sep, "/"))
        user, cap = resolve(self._user), cap_for(self._history.settings)
        places = (
            instructions_place(root, "" if root == user else os.path.basename(root) or root, (*sorted(files),), cap)
            for root, files in files_in.items()
        )
        return sorted(places, key=lambda place: (place.name.casefold(), place.path))

    def scans(self, folders: Iterable[str]) -> list[Store]:
        """List the files of each place whose folder is there."""
        places = {place.real: place for place in self.places(folders)}
        scans = probed(lambda real: scan_instructions(places[real]), places, _PATIENCE_SECONDS)
        return [scans[real] for real in places if real in scans and scans[real].identity]

    def named(self, argument: str) -> NamedInstructions | None:
        """Return the instruction file at a path, which may be missing, or those of a folder. None if there are none."""
        path = absolute(argument)
        if is_unknown_share(path):
            return None
        if os.path.isdir(path):
            folder = resolve(path)
            places = self.places((), [folder])
            own = [place for place in places if place.path == folder]
            around = [place for place in places if is_within(folder, place.path) and _reaches_into(place, folder)]
            return next((NamedInstructions(place, None) for place in (*own, *around)), None)
        path = os.path.join(resolve(os.path.dirname(path)), os.path.basename(path))
        places = self.places((), _starting_folders(path))
        return next((NamedInstructions(place, file) for place in places if (file := _file_at(place, path))), None)

    def keep_versions(self, paths: Sequence[str], cwd: str | None) -> None:
        """Record those of these files that are instruction files, because an agent in `cwd` is about to write them.

        The agent waits for this, but not for long: a recording that is held up goes on in the background.
        """
        probed(lambda _: self._keep_versions(paths, cwd), [f"keep {paths}"], _PATIENCE_SECONDS)

    def _keep_versions(self, paths: Sequence[str], cwd: str | None) -> None:
        folders = []
        if cwd and not is_unknown_share(cwd):
            top = up_to_git_root(resolve(cwd))[-1]
            folders = [cwd, *(one for path in paths for one in _starting_folders(path) if is_within(one, top))]
        for place in self.places(folders):
            if any(_file_at(place, path) for path in paths):
                self._history.record(place)


def _starting_folders(path: str) -> list[str]:
    """Return the folder in which agents would load a file: the one that holds it, or the one above its `.claude`."""
    folder = os.path.dirname(path)
    above_hidden = folder.rpartition(os.sep + ".")[0]
    return [above_hidden, folder] if above_hidden else [folder]


def _file_at(place: Place, path: str) -> str | None:
    if not is_within(path, place.path):
        return None
    wanted = os.path.normcase(path)
    return next((file for file in place.files or () if os.path.normcase(place.path_of(file)) == wanted), None)


def _reaches_into(place: Place, folder: str) -> bool:
    return any(is_within(place.path_of(file), folder) for file in place.files or ())
