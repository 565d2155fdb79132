"""Checks a file at the moment it is opened, because it may have been swapped for another since it was listed."""

import os
import stat

from engramory_desktop.files.paths import identity, is_link, resolve
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.model import Store


def checked_path(store: Store, file: str) -> str:
    """Return a file's path for handing to another program. Raises UserError with the reason if that is not safe."""
    place, parts = store.place, file.split("/")
    is_elsewhere = resolve(place.path) != os.path.normpath(place.real)
    if is_elsewhere or store.identity is None or identity(place.real) != store.identity:
        raise UserError(say("The store's folder was moved or replaced after it was listed."), place.path)
    is_plain = all(part not in ("", ".", "..") and os.path.basename(part) == part for part in parts)
    if not is_plain or not (file.lower().endswith(".md") or file == place.index_name):
        raise UserError(say("{file} is not a markdown file of this store.", file=file))
    path = os.path.normpath(place.real)
    for part in parts:
        path = os.path.join(path, part)
        try:
            info = os.lstat(path)
        except FileNotFoundError:
            raise UserError(say("{file} is no longer there.", file=file), path) from None
        except OSError as error:
            raise UserError(say("{index} cannot be read: {cause}.", index=file, cause=cause(error)), path) from error
        if is_link(info):
            raise UserError(say("{file} is a link, which could lead anywhere on this computer.", file=part), path)
    if not stat.S_ISREG(info.st_mode):
        raise UserError(say("{file} is not a regular file.", file=file), path)
    return path
