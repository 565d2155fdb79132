"""Finding the stores that Claude Code keeps: auto-memory for each project, and the memories of its subagents."""

import os
from collections.abc import Sequence
from functools import lru_cache

from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.claude_code import memory
from engramory_desktop.hosts.claude_code.project_folders import Origin, files_worked_on, origin_of
from engramory_desktop.hosts.own_memory import OwnStore, ProjectFolder
from engramory_desktop.store.listing import list_folder

_slug = lru_cache(maxsize=800)(memory.slug)


class ClaudeStoreSearch:
    config_name = ".claude"

    def __init__(self, home: str) -> None:
        self._home = home
        self._origins: dict[str, tuple[Stamp | None, Origin]] = {}

    def user_stores(self) -> list[OwnStore]:
        return _stores(self._home, "Claude Code", memory.custom_folder(self._home, None))

    def stores_in(self, project: str) -> list[OwnStore]:
        config = os.path.join(project, self.config_name)
        if config == self._home:
            return []
        custom = memory.custom_folder(self._home, project)
        is_projects_own = custom is not None and custom != memory.custom_folder(self._home, None)
        return _stores(config, os.path.basename(project), custom if is_projects_own else None)

    def project_folders(self, known_projects: Sequence[str]) -> list[ProjectFolder]:
        entries = list_folder(os.path.join(self._home, "projects"))
        by_slug = {_slug(project): project for project in known_projects} if entries else {}
        folders = [ProjectFolder(entry.path, by_slug.get(entry.name)) for entry in entries]
        folders.sort(key=lambda one: one.path)
        with_memory = {one.path for one in folders if os.path.isdir(os.path.join(one.path, "memory"))}
        return [one for one in folders if one.path in with_memory] + [
            one for one in folders if one.path not in with_memory
        ]

    def look_into(self, folder: ProjectFolder) -> tuple[str | None, list[OwnStore]]:
        origin = Origin(folder.project, True) if folder.project else self._origin(folder.path)
        project, store = origin.path if origin.certain else None, os.path.join(folder.path, "memory")
        if not _is_used(store):
            return project, []
        is_gone = not is_unknown_share(origin.path) and not (origin.certain and os.path.isdir(origin.path))
        return project, [OwnStore(store, os.path.basename(origin.path) or origin.path, is_gone)]

    def folder_served_by(self, store: str) -> str | None:
        folder, name = os.path.split(store)
        if name != "memory" or os.path.dirname(folder) != os.path.join(self._home, "projects"):
            return None
        return self._origin(folder).path

    def files_worked_on(self, store: str, project: str) -> list[str]:
        return files_worked_on(os.path.dirname(store), project)

    def _origin(self, folder: str) -> Origin:
        """Work out the folder's project. A guess is made again only when the folder or the guessed place changes."""
        cached = self._origins.get(folder)
        if cached and (cached[1].certain or cached[0] == _latest_change(folder, cached[1])):
            return cached[1]
        origin = origin_of(folder)
        self._origins[folder] = _latest_change(folder, origin), origin
        return origin


def _stores(config: str, owner: str, custom_folder: str | None) -> list[OwnStore]:
    """Return the subagents' stores under a `.claude` folder, and the folder that its settings name."""
    names = {
        entry.path: f"{owner} / {entry.name}"
        for parent in memory.AGENT_FOLDERS
        for entry in list_folder(os.path.join(config, parent))
    }
    if custom_folder:
        names[custom_folder] = owner
    return [OwnStore(path, name) for path, name in names.items() if _is_used(path)]


def _latest_change(folder: str, origin: Origin) -> Stamp | None:
    if origin.certain:
        return None
    stamps = (stamp(path) for path in (folder, os.path.dirname(origin.path)))
    return max((found for found in stamps if found), key=_times_of, default=None)


def _times_of(file_stamp: Stamp) -> int:
    _device, _inode, _size, times = file_stamp
    return times


def _is_used(folder: str) -> bool:
    """Tell whether a memory folder holds anything. Claude Code makes one for every project, and most stay empty."""
    return os.path.lexists(os.path.join(folder, memory.INDEX_NAME)) or bool(list_folder(folder))
