"""From a working directory to its project, and to that project's store."""

import os
from typing import NamedTuple

from engramory_desktop.files.paths import is_network, is_within
from engramory_desktop.files.reading import as_text, read_head
from engramory_desktop.settings.schema import Settings

STORE_FOLDER = ".engramory-memory"


class ProjectStore(NamedTuple):
    path: str
    real: str
    # False when it is a link out of the project: a cloned repository could otherwise point an agent anywhere.
    usable: bool


def up_to_git_root(cwd: str) -> list[str]:
    """The folders from `cwd` up to its git root; outside git, `cwd` alone."""
    chain = [cwd]
    while not os.access(os.path.join(chain[-1], ".git"), os.F_OK):
        parent = os.path.dirname(chain[-1])
        if parent == chain[-1]:
            return [cwd]
        chain.append(parent)
    return chain


def main_checkout(root: str) -> str:
    """For a linked worktree the checkout that it came from; else `root` itself."""
    try:
        marker = _first_line(os.path.join(root, ".git")).removeprefix("gitdir:").strip()
        if is_network(marker):
            return root
        git_dir = os.path.join(root, marker)
        common = os.path.realpath(os.path.join(git_dir, _first_line(os.path.join(git_dir, "commondir"))))
    except (OSError, ValueError):
        return root
    return os.path.dirname(common) if os.path.basename(common) == ".git" else root


def project_store(cwd: str, settings: Settings) -> ProjectStore | None:
    if is_network(cwd):
        return None
    chain = up_to_git_root(os.path.normpath(cwd))
    for folder in chain:
        if found := _store_in(folder, chain[-1], settings):
            return found
    main = main_checkout(chain[-1])
    return _store_in(main, main, settings) if main != chain[-1] else None


def _store_in(folder: str, root: str, settings: Settings) -> ProjectStore | None:
    path = os.path.join(folder, STORE_FOLDER)
    if not os.path.isdir(path):
        return None
    real = os.path.realpath(path)
    usable = is_within(real, os.path.realpath(root)) or any(
        real == os.path.realpath(listed) for listed in settings.stores if not is_network(listed)
    )
    return ProjectStore(path, real, usable)


def _first_line(path: str) -> str:
    return as_text(read_head(path, 4096)[0]).partition("\n")[0].strip()
