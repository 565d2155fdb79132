"""Finds the instruction files that agents load, and sorts them by the folder that history keeps them in.

That folder is the top of the file's repository, or outside git the folder in which agents look for it. The files that
hold for all projects are kept under the user's home folder, so that they can come back after a host's home is deleted.

The running app searches often, so a folder is only looked into again once `stat` shows that it has changed.
"""

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import is_within, resolve
from engramory_desktop.files.probing import probed
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.hosts.instruction_names import INSTRUCTION_NAMES
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.store.listing import list_store, settled_stamps
from engramory_desktop.store.projects import up_to_git_root

_PATIENCE_SECONDS = 1
_CHAIN_SECONDS = 900  # For how long a folder is taken to stay in the same repository.
_MOST_FILES = 500  # In one folder of rules.
_KEY = "instructions "  # Keeps these probes apart from others of the same path.

_File = tuple[str, str]  # A root folder, and a path below it.


class _Source(NamedTuple):
    """A folder in which agents look for instructions."""

    folder: str
    root: str


class _Look(NamedTuple):
    """What a source held, and the stamps of the folders that would change if a file came or went."""

    files: tuple[str, ...]
    folders: tuple[str, ...]
    stamps: list[str | None]


class InstructionFinder:
    """Finds instruction files, and remembers what it saw. Several threads may use it."""

    def __init__(self, homes: Homes, environ: Mapping[str, str]) -> None:
        self._homes, self._environ = homes, environ
        self._chains: dict[str, tuple[float, list[_Source]]] = {}
        self._looks: dict[_Source, _Look] = {}
        self._users: list[_File] = []
        self._configured: dict[str, list[_File]] = {}

    def find(self, folders: Iterable[str]) -> dict[str, set[str]]:
        """Return the files that agents load in these folders or everywhere, as paths below each root folder."""
        folders, now = [folder for folder in folders if not is_unknown_share(folder)], time.monotonic()
        due = {_KEY + folder: folder for folder in folders if self._chains.get(folder, (now,))[0] <= now}
        probed(lambda key: self._trace(due[key]) if key in due else self._find_users(), [_KEY, *due], _PATIENCE_SECONDS)
        sources = {_KEY + one.folder: one for folder in folders for one in self._chains.get(folder, (0, []))[1]}
        probed(lambda key: self._look_into(sources[key]), sources, _PATIENCE_SECONDS)
        files = [*self._users, *(file for folder in folders for file in self._configured.pop(folder, ()))]
        files += ((one.root, file) for one in sources.values() if one in self._looks for file in self._looks[one].files)
        found: dict[str, set[str]] = {}
        for root, file in files:
            found.setdefault(root, set()).add(file)
        return found

    def ask_hosts(self, folder: str) -> None:
        """Have the next search of this folder include the files whose names come from the hosts' settings.

        Reading those settings is too slow to be done for every project.
        """
        if not is_unknown_share(folder):
            top = up_to_git_root(resolve(folder))[-1]
            paths = (path for host in HOSTS.values() for path in self._files_of(host, folder) if is_within(path, top))
            self._configured[folder] = [(top, _below(top, path)) for path in paths]

    def _files_of(self, host: Host, folder: str) -> list[str]:
        loading = host.loading(self._homes, folder, self._environ)
        return loading.instruction_files() if loading else []

    def _trace(self, folder: str) -> None:
        self._chains[folder] = time.monotonic() + _CHAIN_SECONDS, _sources_from(resolve(folder))

    def _find_users(self) -> None:
        """Find the files that hold for all projects. A host's home may be a link, as it is among dotfiles."""
        user, files = resolve(self._homes.user), []
        for host in HOSTS.values():
            home = self._homes.of(host)
            for path in self._files_of(host, user):
                base = home if is_within(path, home) else os.path.dirname(path)
                root = user if is_within(real := resolve(base), user) else real
                files.append((root, _below(root, os.path.join(real, os.path.relpath(path, base)))))
        self._users = files

    def _look_into(self, source: _Source) -> None:
        look = self._looks.get(source)
        if look and "" not in look.stamps and settled_stamps(look.folders) == look.stamps:
            return
        paths, folders = [], {source.folder}
        for name in INSTRUCTION_NAMES:
            path = parent = os.path.normpath(os.path.join(source.folder, name))
            for _ in range(name.rstrip("/").count("/")):
                if os.path.lexists(parent := os.path.dirname(parent)):
                    folders.add(parent)
            if name.endswith("/") and os.path.isdir(path):
                rules, read = _rules_in(path)
                paths += rules
                folders.update(read)
            elif not name.endswith("/") and os.path.lexists(path):
                paths.append(path)
        files = tuple(_below(source.root, path) for path in paths)
        self._looks[source] = _Look(files, (*folders,), settled_stamps([*folders]))


def _sources_from(folder: str) -> list[_Source]:
    """Return a folder and all those above it, since some agents also look above the top of the repository."""
    chain = up_to_git_root(folder)
    sources, above = [_Source(one, chain[-1]) for one in chain], os.path.dirname(chain[-1])
    return sources if above == chain[-1] else sources + _sources_from(above)


def _below(root: str, path: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")


def _rules_in(folder: str) -> tuple[list[str], tuple[str, ...]]:
    """Return the markdown files in a folder of rules, and the folders that were read for them."""
    try:
        listing = list_store(folder)
    except OSError:
        return [], (folder,)
    files = sorted([*listing.files, *listing.links])[:_MOST_FILES]
    return [os.path.join(folder, file) for file in files], listing.folders
