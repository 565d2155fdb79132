"""How sync is set up on this machine. It is kept in `sync/setup.json`, apart from the settings that users share."""

import hashlib
import os
import re
import socket
from typing import NamedTuple

from engramory_desktop.db.sync import setup_file, sync_folder
from engramory_desktop.files.paths import shorten
from engramory_desktop.files.reading import read_json_object
from engramory_desktop.files.writing import make_private_folder, replace_file
from engramory_desktop.messages import UserError, say
from engramory_desktop.sync.layout import json_file

CLONE_ENDING = ".git"
_FORMAT = 1
_LONGEST_NAME = 60


class Setup(NamedTuple):
    target: str
    machine: str
    # The stores that do not travel: each one's real path or its folder in the repository, and its `role`.
    left_out: dict[str, str]


def read_setup(data_folder: str) -> Setup | None:
    """Return how sync is set up, or None if it is off. Raises UserError if the file cannot be understood."""
    if not os.path.exists(path := setup_file(data_folder)):
        return None
    fields = read_json_object(path)
    target, machine, left_out = fields.get("target"), fields.get("machine"), fields.get("leftOut")
    if fields.get("format") != _FORMAT or not (isinstance(target, str) and isinstance(left_out, dict)):
        raise UserError(
            say("{path} cannot be understood, so nothing is synced. Set sync up again.", path=shorten(path))
        )
    return Setup(target, machine_name(str(machine or "")), {key: str(role) for key, role in left_out.items()})


def write_setup(data_folder: str, setup: Setup) -> None:
    make_private_folder(sync_folder(data_folder))
    fields = {"format": _FORMAT, "target": setup.target, "machine": setup.machine, "leftOut": setup.left_out}
    replace_file(setup_file(data_folder), json_file(fields, escaped=True))


def clone_path(data_folder: str, target: str) -> str:
    """Each target has a clone of its own, so that trying a wrong one leaves the working one alone."""
    return os.path.join(sync_folder(data_folder), hashlib.sha256(os.fsencode(target)).hexdigest()[:12] + CLONE_ENDING)


def machine_name(wish: str = "") -> str:
    """Return the name under which this machine commits: the wish or the host's name, as far as git can hold it."""
    name = wish.strip() or socket.gethostname().partition(".")[0]
    return " ".join(re.findall(r"[\w'’.-]+", name))[:_LONGEST_NAME].strip() or "machine"
