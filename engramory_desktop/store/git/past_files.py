"""Asks git which files a repository once had and no longer has."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from engramory_desktop.files.paths import is_within, stamp
from engramory_desktop.store.git.running import git
from engramory_desktop.store.projects import work_tree_git_folder

_MOST_COMMITS = 20_000


def gone_among(checkouts: Sequence[str], named: Collection[str]) -> set[str]:
    """Return the named files and folders that a checkout's branch once had, and that no checkout has now.

    A name may be absolute, or only the end of a path, such as `api/client.py`. A file that git ignores is not gone,
    since it is made when needed. If git cannot say, nothing is gone.
    """
    gone, present = set[str](), set[str]()
    for checkout in checkouts:
        if not (git_folder := work_tree_git_folder(checkout)):
            continue
        names = {name: _relative(name, checkout) for name in named}
        present |= {name for name, path in names.items() if os.path.lexists(os.path.join(checkout, path))}
        if not (absent := {name: path for name, path in names.items() if name not in present}):
            break
        state = tuple(stamp(os.path.join(git_folder, *file.split("/"))) for file in ("index", "HEAD", "logs/HEAD"))
        known, elsewhere = _paths_meant(checkout, frozenset(absent.values()), state)
        for name, ending in absent.items():
            paths = known.get(ending, ())
            if any(path in elsewhere or os.path.lexists(os.path.join(checkout, path)) for path in paths):
                present.add(name)
            elif paths:
                gone.add(name)
    return gone - present


def _relative(name: str, checkout: str) -> str:
    """Return a name as git would spell it. One that leads out of the checkout becomes the checkout, which exists."""
    path = os.path.normpath(os.path.join(checkout, os.path.expanduser(name) if name.startswith("~/") else name))
    return os.path.relpath(path, checkout).replace(os.sep, "/") if is_within(path, checkout) else "."


@lru_cache(maxsize=512)
def _paths_meant(checkout: str, endings: frozenset[str], state: object) -> tuple[dict[str, set[str]], set[str]]:
    """Return the past and present paths that have each ending, and those among them that need not be on the disk.

    The latter are ignored, or left out of a sparse checkout. `state` only serves to expire the cached answer.
    """
    log = ("log", "--no-show-signature", "--no-renames", "--diff-filter=D", "--name-only", "--format=")
    deleted = _listed(checkout, *log, f"--max-count={_MOST_COMMITS}", "-z")
    committed = _listed(checkout, "ls-tree", "-r", "--name-only", "-z", "HEAD")
    tracked = _listed(checkout, "ls-files", "-t", "-z")  # Each path follows a letter and a space.
    if not (committed and tracked):
        return {}, set()
    last_parts, known = {ending.rpartition("/")[2] for ending in endings}, defaultdict[str, set[str]](set)
    for file in {*deleted, *committed, *(entry[2:] for entry in tracked)}:
        parts = file.split("/")
        for end in (at + 1 for at, part in enumerate(parts) if part in last_parts):
            for ending in endings.intersection("/".join(parts[start:end]) for start in range(end)):
                known[ending].add("/".join(parts[:end]))
    absent = {path for paths in known.values() for path in paths if not os.path.lexists(os.path.join(checkout, path))}
    if not absent:
        return dict(known), set()
    sparse = [entry[2:] + "/" for entry in tracked if entry.startswith("S")]
    given = b"".join(os.fsencode(path + end) + b"\0" for path in absent for end in ("", "/"))
    ignored = {path.rstrip("/") for path in _listed(checkout, "check-ignore", "--stdin", "-z", given=given)}
    return dict(known), ignored | {path for path in absent if any(file.startswith(path + "/") for file in sparse)}


def _listed(checkout: str, *arguments: str, given: bytes = b"") -> list[str]:
    done = git(checkout, *arguments, given=given)
    return [os.fsdecode(entry.strip(b"\n")) for entry in done.stdout.split(b"\0") if entry] if done else []
