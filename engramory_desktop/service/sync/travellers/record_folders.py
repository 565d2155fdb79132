"""Says which folder of the repository goes with the path under which Dream files a record here, and the reverse."""

import os
import sqlite3

from engramory_desktop.db.database import blob
from engramory_desktop.dream import owners
from engramory_desktop.dream.projects import character_path, is_character, spelt_path
from engramory_desktop.dream.storage import RecordStorage
from engramory_desktop.projects.places import global_place
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.service.sync.travellers.characters import folder_name
from engramory_desktop.service.sync.travellers.pauses import travelling_projects
from engramory_desktop.sync import layout

_HOME, _ELSEWHERE = "home", "elsewhere"  # For conversations in the home folder, and in other folders of no project.
_FROM_SYNC = " (synced)"


class RecordFolders:
    """Folders are given from `records/` on, so that a project's or a character's is spelt as at the top."""

    def __init__(self, round_: Round, storage: RecordStorage) -> None:
        self._round, self._storage = round_, storage
        self.of_projects = travelling_projects(round_)
        self._project_in = {folder: key for key, folders in self.of_projects.items() for folder in folders}
        self._projects, self._owners = round_.machine.registry.all(), owners.read_owners(storage)
        self._by_any_id = owners.by_any_id(self._projects)
        self._home = spelt_path(round_.machine.homes.user)
        self._paths = {folder: character_path(store) for folder, store in round_.character_stores.items()}
        self._paths[_HOME] = self._home
        general = global_place(round_.settings, round_.machine.homes)
        if not round_.is_left_out(Pair(layout.GLOBAL, general, layout.GLOBAL)):
            self._paths[layout.GLOBAL] = ""
        self._folders = {path: folder for folder, path in self._paths.items()}

    def mark(self) -> object:
        """Return a value that stays the same while every answer does."""
        return self.of_projects, self._paths, self._owners

    def folder_of(self, path: str, theirs: str | None) -> str | None:
        """Return the folder for a record, or None if it stays here. `theirs` is the one that it has so far."""
        if path in self._folders or not path or is_character(path):
            return self._folders.get(path)
        if project := self._by_any_id.get(self._owners.get(path, "")):
            folders = self.of_projects.get(project.id, [])
            return theirs if theirs in folders else next(iter(folders), None)
        if any(place == path or place.startswith(f"{path}/") for place in map(spelt_path, self._round.setup.left_out)):
            return None
        return f"{_ELSEWHERE}/{folder_name(os.path.basename(path).removesuffix(_FROM_SYNC))}"

    def takes(self, folder: str) -> bool:
        """Say whether the records in a folder arrive here."""
        return folder in self._paths or folder in self._project_in or folder.rpartition("/")[0] == _ELSEWHERE

    def path_of(self, db: sqlite3.Connection, folder: str) -> str:
        """Return the path to file a folder's records under. A project with no checkout here is given a made-up one."""
        if folder not in self._paths and (key := self._project_in.get(folder)):
            project = self._projects[key]
            owners.adopt(self._storage, db, self._projects, project, None)
            present = (path for path in owners.present_paths(project) if self._storage.owner(path) == key)
            self._paths[folder] = path = next(present, owners.path_while_away(project))
            db.execute("REPLACE INTO owners VALUES (?, ?)", (blob(path), key))
            self._owners[path] = key
        return self._paths.get(folder, folder_name(folder.rpartition("/")[2]) + _FROM_SYNC)

    def introduce(self, folder: str) -> None:
        """See to it that the repository has the card of the project whose records go into this folder."""
        if folder in self._project_in and folder not in self._round.tree.folder_ids:
            self._round.write_card(self._project_in[folder], folder, {})
