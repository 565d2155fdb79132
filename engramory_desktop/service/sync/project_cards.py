"""Matches the repository's projects with this machine's, and keeps their cards.

Every project of the repository is put into the registry under the id that ends its folder's name. With no checkout here
it *waits*, and the registry gives it to the first clone that turns up. If such a clone is known already, the two are
joined. Either way the registry alone then says which project a folder belongs to.
"""

from collections.abc import Mapping

from engramory_desktop.db.projects import Identity, Project
from engramory_desktop.messages import say
from engramory_desktop.projects.checkouts import identity_of
from engramory_desktop.projects.kept_stores import new_store_name
from engramory_desktop.projects.matches import are_apart
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.service.sync.rounds import Round
from engramory_desktop.sync import layout
from engramory_desktop.sync.clone import Tree
from engramory_desktop.sync.reports import Notice


def cards_in(tree: Tree) -> dict[str, Project]:
    """Return the repository's projects by their folders."""
    folders = [folder for folder in tree.subfolders(layout.PROJECTS) if layout.project_id_of(folder)]
    cards = tree.jsons(card_path(folder) for folder in folders)
    return {folder: layout.project_from(cards[card_path(folder)], folder) for folder in folders}


def match_projects(registry: ProjectRegistry, cards: Mapping[str, Project]) -> dict[str, list[str]]:
    """Bring the registry up to date with the cards. Return the folders of each project, by its id."""
    owners = _by_every_id(registry)
    for card in cards.values():
        known = owners.get(card.id)
        if not (known and {*card.synced_as} <= {*known.synced_as} and {*card.apart_from} <= {*known.apart_from}):
            registry.take_in(card)
    _join_clones(registry)
    owners, folders = _by_every_id(registry), dict[str, list[str]]()
    for folder, card in cards.items():
        folders.setdefault(owners[card.id].id, []).append(folder)
    for project in registry.all().values():
        if project.synced_as and project.checkouts and project.id not in folders:
            registry.set_unsynced(project.id)
    return folders


def new_folder(project: Project) -> str:
    return f"{layout.PROJECTS}/{new_store_name(project)}"


def write_cards(round_: Round, cards: Mapping[str, Project]) -> None:
    """Send the card of each project that is new to the repository, or of which this machine knows more."""
    projects = round_.machine.registry.all()
    written_to = {"/".join(path.split("/")[:2]) for path in round_.outgoing} | round_.card_fields.keys()
    for key, folders in round_.project_folders.items():
        project = projects[key]
        for folder in (one for one in folders if one in cards or one in written_to):
            card = cards.get(folder) or Project(key, project.name)
            clones = {*card.synced_as, *_identities(project)} - {Identity("", "")}
            apart = {*card.apart_from, *project.apart_from}
            more = round_.card_fields.get(folder, {})
            if more or folder not in cards or not (clones <= {*card.synced_as} and apart <= {*card.apart_from}):
                path = card_path(folder)
                fields = layout.card_of(card._replace(synced_as=tuple(clones), apart_from=tuple(apart)))
                round_.outgoing[path] = layout.json_file(round_.tree.json(path) | fields | more)
    for folder in round_.tree.subfolders(layout.PROJECTS):
        if folder not in cards:
            message = say("{folder} in the repository is not named as the app names a project.", folder=folder)
            round_.notices.append(Notice("refused", message))


def _join_clones(registry: ProjectRegistry) -> None:
    """Join each waiting project to the project here that is certainly the same."""
    projects = registry.all().values()
    if waiting := [project for project in projects if project.is_waiting]:
        here = {one: project for project in reversed([*projects]) for one in _identities(project) if all(one)}
        for project in waiting:
            same = next((here[one] for one in project.synced_as if one in here), None)
            if same and not are_apart(project, same):
                registry.join(project.id, same.id)


def _identities(project: Project) -> list[Identity]:
    return [identity_of(checkout) for checkout in project.checkouts]


def _by_every_id(registry: ProjectRegistry) -> dict[str, Project]:
    return {key: project for project in registry.all().values() for key in (project.id, *project.former_ids)}


def card_path(folder: str) -> str:
    return f"{folder}/{layout.PROJECT_CARD}"
