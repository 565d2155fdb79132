"""Works out which repository a TARGET means, and makes a bare one in a folder that has none."""

import os
import re
from collections.abc import Mapping

from engramory_desktop.files.paths import shorten
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.listing import list_folder
from engramory_desktop.store.projects import is_bare_repository
from engramory_desktop.sync.git import run_git, words_of

_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://.+|[^/\\:]{2,}:(?!:).+")  # A URL, or ssh's `host:path`.
_BESIDE_OTHER_FILES = "engramory-memory.git"


def is_folder(target: str) -> bool:
    return not _ADDRESS.fullmatch(target)


def repository_for(argument: str) -> str:
    """Return the address, or the full path, of the repository. Raises UserError if there can be none.

    In a folder that holds other files, the repository gets a subfolder.
    """
    argument = argument.strip()
    if not argument or argument.startswith("-") or "::" in argument.partition("/")[0] or not argument.isprintable():
        raise UserError(say("Give the address of a git repository, or a folder."))
    if not is_folder(argument):
        return argument
    folder = absolute(argument)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise UserError(say("{path} is not a folder.", path=shorten(folder)))
    if os.path.lexists(os.path.join(folder, ".git")):
        message = say(
            "{path} is a checkout of something else, and git cannot push into one. Give an empty folder, or the "
            "address of a repository.",
            path=shorten(folder),
        )
        raise UserError(message)
    if list_folder(folder) and not is_bare_repository(folder):
        return os.path.join(folder, _BESIDE_OTHER_FILES)
    return folder


def make_repository(target: str, environ: Mapping[str, str]) -> None:
    """Make a bare repository if the target is a folder that has none."""
    if not is_folder(target) or is_bare_repository(target):
        return
    try:
        make_private_folder(target)
    except OSError as error:
        raise UserError(say("Could not create {path}: {cause}.", path=target, cause=cause(error))) from error
    done = run_git(environ, "init", "--quiet", "--bare", "--template=", target)
    if done.returncode:
        raise UserError(say("Could not create {path}: {cause}.", path=target, cause=words_of(done)))
