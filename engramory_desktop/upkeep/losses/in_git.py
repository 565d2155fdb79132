"""Asks git whether it explains why some files lost text.

A switch of branches, a stash and a sparse checkout all take text out of the folder while git keeps it, so they are no
loss. `git add -A; git reset --hard` looks much the same, but it leaves a new note in no commit at all, and git will
delete its last copy in time.
"""

import hashlib
import os
import sys
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.store.git.running import git
from engramory_desktop.store.projects import up_to_git_root

COMPOSES_NAMES = sys.platform == "darwin"  # There git joins a letter and its accent, which the disk may keep apart.


class GitVerdict(NamedTuple):
    """What git's state says about the files that lost text."""

    explained: frozenset[str] = frozenset()  # Files that are simply as git's checkout has them.
    discarded: frozenset[str] = frozenset()  # Files whose text was staged, never committed, and then thrown away.


def ask_git(root: str, files: Mapping[str, tuple[bytes, bytes | None]]) -> GitVerdict:
    """Ask about some files of the store at `root`, each given with its earlier and its present content."""
    top = up_to_git_root(root)[-1]
    if not files or not os.path.exists(os.path.join(top, ".git")):
        return GitVerdict()
    prefix = _spelt_by_git(os.path.relpath(root, top))
    paths = {file: _spelt_by_git(file if prefix == "." else f"{prefix}/{file}") for file in files if "\n" not in file}
    ids = {file: _ids(files[file][0]) for file in paths}
    found = _look_up(top, [name for file, path in paths.items() for name in (f"HEAD:{path}", *ids[file])])
    staged = _staged(top, prefix)
    explained, doubtful = set[str](), set[str]()
    for file, path in paths.items():
        now, in_head = files[file][1], found.get(f"HEAD:{path}")
        was_added = any(name in found for name in ids[file])
        if now is not None:
            is_as_checked_out = in_head in _ids(now)
        elif path in staged:
            is_as_checked_out = staged[path] and was_added
        else:
            # An ignored store is missing from every commit, so being absent from HEAD is not enough.
            is_as_checked_out = in_head is None and was_added
        if is_as_checked_out:
            explained.add(file)
            if was_added and in_head not in ids[file]:
                doubtful.add(file)
    committed = _committed(top, prefix) if doubtful else None
    discarded = {file for file in doubtful if committed is not None and committed.isdisjoint(ids[file])}
    cleaned = _cleaned(top, {paths[file]: file for file in explained if files[file][1] is None})
    return GitVerdict(frozenset(explained - discarded - cleaned), frozenset(discarded))


def git_has(root: str, file: str, data: bytes) -> bool:
    """Tell whether git can bring back this version of a file: from its staging area, a commit or a stash."""
    top = up_to_git_root(os.path.dirname(os.path.normpath(os.path.join(root, file))))[-1]
    path, ids = _spelt_by_git(os.path.relpath(os.path.join(root, file), top)), set(_ids(data))
    if "\n" in path or not os.path.exists(os.path.join(top, ".git")):
        return False
    found = _look_up(top, [f"HEAD:{path}", f":0:{path}", *ids])
    if not ids.isdisjoint(found.get(name) for name in (f"HEAD:{path}", f":0:{path}")):
        return True
    return not ids.isdisjoint(found) and not ids.isdisjoint(_committed(top, path) or ())


def _spelt_by_git(path: str) -> str:
    return (unicodedata.normalize("NFC", path) if COMPOSES_NAMES else path).replace(os.sep, "/")


def _look_up(top: str, names: list[str]) -> dict[str, str]:
    """Map each name of an object that git has to that object's id."""
    done = git(top, "cat-file", "--batch-check=%(objectname)", given=os.fsencode("\n".join(names) + "\n"))
    if done is None or done.returncode:
        return {}
    answers = zip(names, os.fsdecode(done.stdout).split("\n"), strict=False)
    return {name: answer.strip() for name, answer in answers if not answer.rstrip().endswith(" missing")}


def _staged(top: str, prefix: str) -> dict[str, bool]:
    """Map the store's paths in git's staging area to whether a sparse checkout leaves them out."""
    done = git(top, "--literal-pathspecs", "ls-files", "-t", "-z", "--", prefix)
    entries = os.fsdecode(done.stdout).split("\0") if done else []
    return {entry[2:]: entry.startswith("S") for entry in entries if entry}


def _committed(top: str, prefix: str) -> set[str] | None:
    """Collect the ids of all versions of the store's files in any branch, stash or reflog. None if git cannot tell."""
    done = git(top, "--literal-pathspecs", "rev-list", "--objects", "--all", "--reflog", "--full-history", "--", prefix)
    if done is None or done.returncode:
        return None
    return {line.partition(" ")[0] for line in os.fsdecode(done.stdout).split("\n")}


def _cleaned(top: str, missing: dict[str, str]) -> set[str]:
    """Pick the missing files that git ignores and that no checkout just took away, as after `git clean -x`.

    Git knows their text only from the time before they were ignored. `missing` maps each path to its file.
    """
    asked = os.fsencode("\0".join(f"./{path}" for path in missing))
    done = git(top, "check-ignore", "-z", "--stdin", given=asked) if missing else None
    answers = (answer.removeprefix("./") for answer in os.fsdecode(done.stdout if done else b"").split("\0"))
    if not (ignored := [path for path in answers if path in missing]):
        return set()
    last_move = git(top, "reflog", "-1", "--format=%gs")
    if last_move and not last_move.stdout.startswith(b"commit"):
        were_there = _look_up(top, [f"HEAD@{{1}}:{path}" for path in ignored])
        ignored = [path for path in ignored if f"HEAD@{{1}}:{path}" not in were_there]
    return {missing[path] for path in ignored}


def _ids(data: bytes) -> list[str]:
    """List the ids that git may give this content. It has two kinds of hash, and may change the line endings."""
    forms = (data, data.replace(b"\r\n", b"\n"))
    return [
        hashlib.new(kind, b"blob %d\0%s" % (len(form), form)).hexdigest()
        for form in forms
        for kind in ("sha1", "sha256")
    ]
