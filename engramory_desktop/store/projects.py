"""Finds the git checkout around a directory, and the `.engramory-memory` folders in it."""

import os
import stat
from typing import NamedTuple

from engramory_desktop.files.paths import is_within, resolve
from engramory_desktop.files.reading import as_text, read_head
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.settings.schema import Settings

STORE_FOLDER = ".engramory-memory"


class ProjectStore(NamedTuple):
    """A `.engramory-memory` folder, by the path at which it was found and by its real path."""

    path: str
    real: str
    # False when it is a link out of the project: a cloned repository could otherwise point an agent anywhere.
    usable: bool


def up_to_git_root(cwd: str) -> list[str]:
    """Return the folders from `cwd` up to its git root. Outside git, return `cwd` alone."""
    chain = [cwd]
    while not _is_git_root(chain[-1]):
        parent = os.path.dirname(chain[-1])
        if parent == chain[-1]:
            return [cwd]
        chain.append(parent)
    return chain


def _is_git_root(folder: str) -> bool:
    """A `.git` in a shared folder such as /tmp does not count. Anyone can put one there, and Codex's sandbox does."""
    if not os.access(os.path.join(folder, ".git"), os.F_OK):
        return False
    try:
        return not os.stat(folder).st_mode & stat.S_ISVTX
    except OSError:
        return False


def work_tree_git_folder(root: str) -> str | None:
    """Return the folder in which git keeps this work tree's index, or None if `root` is no work tree."""
    dot_git = os.path.join(root, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    try:
        named = _first_line(dot_git).removeprefix("gitdir:").strip()  # A linked worktree or a submodule.
    except (OSError, ValueError):
        return None
    return None if is_unknown_share(named) or "\0" in named else os.path.join(root, named)


def git_folder_of(root: str) -> str | None:
    """Return the real path of the repository that a work tree belongs to. Linked worktrees share one."""
    if (own := work_tree_git_folder(root)) is None:
        return None
    try:
        common = _first_line(os.path.join(own, "commondir"))
    except (OSError, ValueError):
        common = ""
    return None if is_unknown_share(common) or "\0" in common else resolve(os.path.join(own, common))


def main_checkout(root: str) -> str:
    """Return the checkout that a linked worktree came from, and for any other folder the folder itself."""
    own = work_tree_git_folder(root)
    if own is None or not os.path.exists(os.path.join(own, "commondir")):
        return root
    common = git_folder_of(root) or ""
    return os.path.dirname(common) if os.path.basename(common) == ".git" else root


def is_bare_repository(folder: str) -> bool:
    """Say whether a folder is itself a git folder, other than a checkout's `.git`."""
    parts = "HEAD", "objects", "refs"
    return os.path.basename(folder) != ".git" and all(os.path.exists(os.path.join(folder, part)) for part in parts)


def repository_root(cwd: str) -> str:
    """Return the one folder that stands for a directory's repository, in all of its subfolders and worktrees.

    That is the main checkout. The worktrees of a bare repository have none, so for them it is the git folder itself.
    Outside git it is the directory.
    """
    if is_bare_repository(cwd):
        return cwd
    root = up_to_git_root(cwd)[-1]
    own = work_tree_git_folder(root)
    if own is None or not os.path.exists(os.path.join(own, "commondir")):
        return root
    common = git_folder_of(root) or root
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def project_stores(cwd: str, settings: Settings) -> list[ProjectStore]:
    """Return the stores from `cwd` up to its git root, nearest first. For a worktree, add its main checkout's.

    The main checkout's is left out if git tracks it, because the worktree then has its own copy.
    """
    if is_unknown_share(cwd):
        return []
    chain = up_to_git_root(os.path.normpath(cwd))
    stores = [store for folder in chain if (store := _store_in(folder, chain[-1], settings))]
    main = main_checkout(chain[-1])
    if main != chain[-1] and (mains := _store_in(main, main, settings)):
        from engramory_desktop.store.git.tracked import is_tracked

        if not (stores and is_tracked(mains.path)):
            stores.append(mains)
    return stores


def _store_in(folder: str, root: str, settings: Settings) -> ProjectStore | None:
    path = os.path.join(folder, STORE_FOLDER)
    if not os.path.isdir(path):
        return None
    real = resolve(path)
    usable = is_within(real, resolve(root)) or any(real == resolve(listed) for listed in settings.stores)
    return ProjectStore(path, real, usable)


def _first_line(path: str) -> str:
    return as_text(read_head(path, 4096)[0]).partition("\n")[0].strip()
