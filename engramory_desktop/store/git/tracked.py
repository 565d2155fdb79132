"""Says whether git tracks a file or a folder, which means that it may have come from whoever wrote the repository."""

import os
from functools import lru_cache

from engramory_desktop.files.paths import stamp
from engramory_desktop.store.projects import up_to_git_root, work_tree_git_folder


def is_tracked(path: str) -> bool:
    """Say whether git tracks the file, or any file in the folder. If git cannot say, it counts as tracked."""
    root = up_to_git_root(os.path.dirname(path))[-1]
    if (git_folder := work_tree_git_folder(root)) is None:
        return False
    index = stamp(os.path.join(git_folder, "index"))
    return index is not None and _ask_git(path, index)


@lru_cache(maxsize=256)
def _ask_git(path: str, index_stamp: object) -> bool:
    """Ask git whether it tracks a path. `index_stamp` only serves to expire the cached answer."""
    from engramory_desktop.store.git.running import git  # `subprocess` is slow to import.

    folder, name = os.path.split(path)
    done = git(folder, "ls-files", "-z", "--", f":(literal,icase){name}")
    return done is None or done.returncode != 0 or done.stdout != b""
