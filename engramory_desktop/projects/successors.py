"""Finds the folder to which a project has probably gone. The disk is never crawled.

The candidates are the projects that are known, the folders beside the old one, and a folder of the old name inside each
of those. If the app had met the old checkout, it recognises it for certain. Otherwise it tries weaker signs, the best
first, and answers only when a sign fits one candidate alone.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from engramory_desktop.db.projects import Checkout
from engramory_desktop.files.birth import birth_time
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.projects.checkouts import checkout_at, is_same_checkout, matching_facts, with_git_facts
from engramory_desktop.store.listing import list_folder

_MOST_NEIGHBOURS = 300
_MOST_ASKED = 20  # Git is asked about this many repositories that the app has not met, the latest changed first.
_GIT_SECONDS = 1.0
_SIMILAR = 0.75


class Traces(NamedTuple):
    """What is known of a project that is gone from its folder."""

    folder: str
    checkout: Checkout | None  # None if the app never met it.
    files: Sequence[str]  # Files that agents worked on there, relative to the folder.
    last_used: float  # When its memory was last written.


class Successor(NamedTuple):
    folder: str
    is_certain: bool


def find_successor(gone: Traces, known: Sequence[Checkout], home: str) -> Successor | None:
    """Return the project's new folder, or None if nothing points at one. `known` has all registered checkouts."""
    registered = {one.path: one for one in known if one.left_at is None and not is_unknown_share(one.path)}
    folders = dict.fromkeys([*_neighbours(gone.folder), *registered])
    seen = [one for path in folders if path != gone.folder and (one := checkout_at(path, home)) and one.path == path]
    old = gone.checkout
    if old and (same := next((one for one in seen if is_same_checkout(old, one)), None)):
        return Successor(same.path, is_certain=True)
    candidates = _with_facts([registered.get(one.path, one) for one in seen])
    if old and old.root_commit:  # A repository with another history and another remote is another project.
        candidates = [one for one in candidates if not one.root_commit or matching_facts(old, one)]
    name = os.path.basename(gone.folder).casefold()
    signs: list[Callable[[Checkout], bool]] = [
        lambda one: old is not None and matching_facts(old, one) == 2,
        lambda one: old is not None and matching_facts(old, one) == 1,
        lambda one: os.path.basename(one.path).casefold() == name,
        lambda one: _has_most_of(one.path, gone.files),
        lambda one: one.origin.rpartition("/")[2] == name,
        lambda one: _is_similar(os.path.basename(one.path).casefold(), name),
        lambda one: _looks_renamed(one.path, gone),
    ]
    for sign in signs:
        # A sign that fits several leaves the weaker signs to choose among those.
        if len(fitting := [one for one in candidates if sign(one)]) == 1:
            return Successor(fitting[0].path, is_certain=False)
        candidates = fitting or candidates
    return None


def _neighbours(folder: str) -> Iterable[str]:
    """Yield where a folder would be after a rename, a move up or down by one level, or a rename of its parent."""
    parent, name = os.path.split(folder)
    above = os.path.dirname(parent)
    beside = _subfolders(parent)
    yield from beside
    yield from (os.path.join(other, name) for other in (*beside, above, *_subfolders(above)))


def _subfolders(folder: str) -> list[str]:
    entries = [entry for entry in list_folder(folder) if not entry.name.startswith(".")][:_MOST_NEIGHBOURS]
    return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]


def _with_facts(candidates: list[Checkout]) -> list[Checkout]:
    """Read the origin and the root commit of the repositories that the app has not met."""
    unread = [one for one in candidates if one.git_folder and not one.read_at]
    latest = sorted(unread, key=lambda one: os.stat(one.path).st_ctime, reverse=True)[:_MOST_ASKED]
    return [with_git_facts(one, _GIT_SECONDS) if one in latest else one for one in candidates]


def _has_most_of(folder: str, files: Sequence[str]) -> bool:
    return 2 * sum(os.path.lexists(os.path.join(folder, file)) for file in files) > len(files)


def _is_similar(one: str, other: str) -> bool:
    is_part = min(len(one), len(other)) >= 3 and (one in other or other in one)
    return is_part or SequenceMatcher(None, one, other).ratio() >= _SIMILAR


def _looks_renamed(folder: str, gone: Traces) -> bool:
    """Say whether a folder beside the old one existed while the memory was written, and was renamed afterwards.

    A rename sets a folder's time of status change, and leaves its time of modification alone.
    """
    info = os.stat(folder)
    is_beside = os.path.dirname(folder) == os.path.dirname(gone.folder)
    was_renamed = info.st_ctime > info.st_mtime and info.st_ctime >= gone.last_used
    return is_beside and was_renamed and (birth_time(folder) or 0) <= gone.last_used
