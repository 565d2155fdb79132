"""The stores that the app keeps for projects, under `~/.engramory/projects/`.

They lie outside the app's own files, which a user may delete. So that they still find their projects after that, each
store has a card beside it: a JSON file of the same name that says whose store it is.
"""

import contextlib
import json
import os

from engramory_desktop.db.projects import Checkout, Identity, Project
from engramory_desktop.files.naming import words_of
from engramory_desktop.files.paths import is_device_name
from engramory_desktop.files.reading import read_json_object
from engramory_desktop.files.writing import make_private_folder, replace_file
from engramory_desktop.settings.folders import MEMORY_FOLDER
from engramory_desktop.store.listing import list_folder

_CARD_FORMAT = 1
_LONGEST_NAME = 40


def kept_stores_folder(home: str) -> str:
    return os.path.join(home, MEMORY_FOLDER, "projects")


def new_store_name(project: Project, slot: str = "") -> str:
    """Return a folder name that a person recognises, and that no other project has. A stand-in's has its slot."""
    readable = "-".join(words_of(project.name, also="_"))[:_LONGEST_NAME]
    if slot and is_device_name(readable):
        readable += "_"
    return f"{readable or 'project'}{slot and '.'}{slot}-{project.id}"


def write_cards(home: str, project: Project) -> None:
    """Write the project's card beside each of its stores. Raises OSError."""
    checkouts = [checkout._asdict() for checkout in project.checkouts]
    card = {"format": _CARD_FORMAT, **project._asdict(), "checkouts": checkouts}
    for store in project.stores:
        make_private_folder(os.path.join(home, MEMORY_FOLDER))
        make_private_folder(kept_stores_folder(home))
        replace_file(os.path.join(kept_stores_folder(home), f"{store}.json"), json.dumps(card, indent=1).encode())


def remove_card(home: str, store: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(os.path.join(kept_stores_folder(home), f"{store}.json"))


def read_cards(home: str) -> list[Project]:
    """Return the projects that the cards describe. A card that cannot be understood is passed over."""
    projects: dict[str, Project] = {}
    for entry in list_folder(kept_stores_folder(home)):
        store, ending = os.path.splitext(entry.name)
        if ending == ".json" and (project := _project_of(read_json_object(entry.path))):
            stores = projects[project.id].stores if project.id in projects else ()
            projects[project.id] = project._replace(stores=(*stores, store))
    return list(projects.values())


def _project_of(card: dict[str, object]) -> Project | None:
    key, name, listed = card.get("id"), card.get("name"), card.get("checkouts")
    if card.get("format") != _CARD_FORMAT or not (isinstance(key, str) and isinstance(name, str)):
        return None
    checkouts = [_checkout_of(one) for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    return Project(
        key,
        name,
        card.get("paused") is True,
        tuple(checkout for checkout in checkouts if os.path.isabs(checkout.path) and "\0" not in checkout.path),
        former_ids=_texts(card.get("former_ids")),
        apart_from=_texts(card.get("apart_from")),
        synced_as=_identities(card.get("synced_as")),
    )


def _checkout_of(fields: dict[str, object]) -> Checkout:
    texts = (str(fields.get(name) or "") for name in Checkout._fields if name != "left_at")
    left_at = fields.get("left_at")
    return Checkout._make([*texts, left_at if isinstance(left_at, float) else None])


def _identities(value: object) -> tuple[Identity, ...]:
    pairs = map(_texts, value) if isinstance(value, list) else ()
    return tuple(Identity(*pair) for pair in pairs if len(pair) == len(Identity._fields))


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()
