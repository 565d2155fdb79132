"""How sync is set up on this machine. It is kept in `sync/setup.json`, apart from the settings that users share."""

import hashlib
import os
import re
import socket
from typing import NamedTuple

from engramory_desktop.db.projects import Project
from engramory_desktop.db.sync import setup_file, sync_folder
from engramory_desktop.files.paths import shorten
from engramory_desktop.files.reading import read_json_object
from engramory_desktop.files.writing import make_private_folder, replace_file
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.model import Place
from engramory_desktop.sync.layout import json_file

CLONE_ENDING = ".git"
_FORMAT = 1
_LONGEST_NAME = 60


class Setup(NamedTuple):
    target: str
    machine: str
    left_out: dict[str, str]  # The stores that do not travel: each one's real path, and its role in its project.
    left_out_projects: tuple[str, ...] = ()  # The ids of those with every store left out. Their later stores stay too.

    def leaves_out(self, place: Place, role: str, project: Project | None) -> bool:
        """Say whether a store stays here. One whose path has changed is known by its role."""
        if place.real in self.left_out:
            return True
        if project and not {project.id, *project.former_ids}.isdisjoint(self.left_out_projects):
            return True
        return any(role and role == other and not os.path.isdir(path) for path, other in self.left_out.items())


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
    roles, projects = {path: str(role) for path, role in left_out.items()}, fields.get("leftOutProjects")
    ids = tuple(map(str, projects)) if isinstance(projects, list) else ()
    return Setup(target, machine_name(str(machine or "")), roles, ids)


def write_setup(data_folder: str, setup: Setup) -> None:
    make_private_folder(sync_folder(data_folder))
    fields = {"format": _FORMAT, "target": setup.target, "machine": setup.machine, "leftOut": setup.left_out}
    replace_file(
        setup_file(data_folder), json_file(fields | {"leftOutProjects": setup.left_out_projects}, escaped=True)
    )


def clone_path(data_folder: str, target: str) -> str:
    """Each target has a clone of its own, so that trying a wrong one leaves the working one alone."""
    return os.path.join(sync_folder(data_folder), hashlib.sha256(os.fsencode(target)).hexdigest()[:12] + CLONE_ENDING)


def machine_name(wish: str = "") -> str:
    """Return the name under which this machine commits: the wish or the host's name, as far as git can hold it."""
    name = wish.strip() or socket.gethostname().partition(".")[0]
    return " ".join(re.findall(r"[\w'’.-]+", name))[:_LONGEST_NAME].strip() or "machine"
