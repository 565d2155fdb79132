"""Lets a project's pause travel, as a field of its card. Whichever side changed it last time counts."""

from engramory_desktop.projects.matches import matches_with_waiting
from engramory_desktop.service.sync.project_cards import card_path, new_folder
from engramory_desktop.service.sync.rounds import AGREED, Pair, Round

_PAUSED = f"{AGREED}paused/"


def travelling_projects(round_: Round) -> dict[str, list[str]]:
    """Return the folders of the projects whose pause and records travel, by id. A folder may have yet to be made.

    A project stays while a question about it is open, and if the user left out any of its stores.
    """
    projects, left_out = round_.machine.registry.all().values(), round_.setup.left_out
    staying = {match.project.id for match in matches_with_waiting(projects)}
    staying |= {*round_.setup.left_out_projects}
    staying |= {role.partition("/")[0] for role in left_out.values()}
    staying |= {place.project.id for place in round_.found.places if place.project and place.real in left_out}
    return {
        project.id: round_.project_folders.get(project.id) or [new_folder(project)]
        for project in projects
        if staying.isdisjoint((project.id, *project.former_ids))
    }


class Pauses:
    def pairs(self, round_: Round) -> list[Pair]:
        return []

    def exchange(self, round_: Round) -> None:
        registry, state = round_.machine.registry, round_.machine.state
        agreed, projects = state.starting_with(_PAUSED), registry.all()
        for key, folders in travelling_projects(round_).items():
            is_paused = projects[key].paused
            theirs = {folder: round_.tree.json(card_path(folder)).get("paused") is True for folder in folders}
            changed = [value for folder, value in theirs.items() if value != (folder in agreed)]
            if changed and is_paused == any(folder in agreed for folder in folders):
                is_paused = registry.set_paused(key, any(changed)).paused
            for folder, value in theirs.items():
                if value != (folder in agreed):
                    state.put({_PAUSED + folder: value or None})
                if value != is_paused:
                    round_.write_card(key, folder, {"paused": is_paused})
                    round_.once_pushed[_PAUSED + folder] = is_paused or None
