"""Spells the path under which a conversation's records are filed. The socket calls this path `projectId`.

A character's records are filed under `character:` and the path of its store, so they stay its own when its name
changes. No directory is spelt like that. An older release therefore takes it for a project in which nobody works, and
gives its records to no one.
"""

import os
import re
from collections.abc import Iterable

from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.settings.characters import Character
from engramory_desktop.store.projects import main_checkout, up_to_git_root

_CHARACTER = "character:"


def character_path(store: str) -> str:
    """Return the path under which the records of the character with this store are filed."""
    return _CHARACTER + spelt_path(os.path.normpath(store))


def is_character(path: str) -> bool:
    return path.startswith(_CHARACTER)


def character_name(path: str, characters: Iterable[Character]) -> str:
    """Return the name of the character whose records are filed under a path, or its store's name if it is gone."""
    names = (character.name for character in characters if character_path(character.store) == path)
    return next(names, path.rpartition("/")[2])


def project_path(directory: str | None) -> str:
    """Return the path of the checkout that a directory is in, or an empty text if there is no directory.

    Subfolders and worktrees have the path of their main git checkout. A repository at the home folder does not count.
    """
    path = (directory or "").strip()
    if os.path.isabs(path) and not is_unknown_share(path):
        root = up_to_git_root(os.path.normpath(path))[-1]
        main = main_checkout(root)
        path = path if os.path.normcase(os.path.expanduser("~")) in map(os.path.normcase, (root, main)) else main
    return spelt_path(path)


def spelt_path(path: str) -> str:
    """Spell a path as records do: with forward slashes, and with none at the end unless it is a root."""
    path = path.replace("\\", "/").encode(errors="replace").decode()
    trimmed = path.rstrip("/")
    return trimmed + "/" if path and re.fullmatch(r"(?:[A-Za-z]:)?", trimmed) else trimmed
