"""Where Gemini CLI keeps each project's private memory: an index with notes, which it loads whole.

It makes a folder under `tmp/` for every directory that it is started in, which need not be a repository's top.
"""

import os
import time
from functools import lru_cache

from engramory_desktop.files.reading import as_text, read_head, read_json_object
from engramory_desktop.hosts.agent_memory import AgentMemory, AgentStore, has_any
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.gemini_cli.descriptor import GEMINI_CLI
from engramory_desktop.store.cap import NO_CAP
from engramory_desktop.store.listing import list_folder, settled_stamp

_MARKER = ".project_root"  # Holds the directory's path.
_LONGEST_PATH = 32_768


class GeminiMemory(AgentMemory):
    name = GEMINI_CLI.name
    title = GEMINI_CLI.title

    def folders(self, homes: Homes) -> list[str]:
        return list(_directories(homes.of(GEMINI_CLI)))

    def project_folders(self, homes: Homes) -> dict[str, str]:
        return {store: directory for store, directory in _directories(homes.of(GEMINI_CLI)).items() if directory}

    def looks_like_own(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        is_in_home = os.path.dirname(parent).endswith(os.path.join(os.sep + GEMINI_CLI.home_folder, "tmp"))
        return name == "memory" and (is_in_home or has_any(parent, _MARKER))

    def describe(self, folder: str, homes: Homes | None) -> AgentStore:
        parent = os.path.dirname(folder)
        directory = _directories(homes.of(GEMINI_CLI)).get(folder) if homes else None
        return AgentStore(os.path.basename(directory or parent) or self.title, "MEMORY.md", NO_CAP)


def _directories(home: str) -> dict[str, str | None]:
    """Map every possible store to its directory, or to None if that is unknown. This is read again after a change."""
    stamps = tuple(_settled(os.path.join(home, name)) for name in ("tmp", "projects.json"))
    return _read_directories.__wrapped__(home, stamps) if "" in stamps else _read_directories(home, stamps)


@lru_cache(maxsize=4)
def _read_directories(home: str, _: tuple[str | None, ...]) -> dict[str, str | None]:
    listed = read_json_object(os.path.join(home, "projects.json")).get("projects")
    by_id = {str(name): path for path, name in listed.items()} if isinstance(listed, dict) else {}
    found: dict[str, str | None] = {}
    for entry in list_folder(os.path.join(home, "tmp")):
        path = _marked_directory(entry.path) or by_id.get(entry.name, "")
        is_usable = os.path.isabs(path) and "\0" not in path
        found[os.path.join(entry.path, "memory")] = os.path.normpath(path) if is_usable else None
    return found


def _marked_directory(folder: str) -> str:
    try:
        return as_text(read_head(os.path.join(folder, _MARKER), _LONGEST_PATH)[0]).strip()
    except OSError:
        return ""


def _settled(path: str) -> str | None:
    try:
        return settled_stamp(os.stat(path), time.time())
    except OSError:
        return None
