"""The commands about projects: `projects` with `join` and `apart`, and `pause` and `resume`."""

import json
from collections.abc import Sequence
from typing import Annotated

import typer

from engramory_desktop.cli.basics import AsJson, examples, open_service
from engramory_desktop.cli.report import printable
from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import shorten
from engramory_desktop.projects.matches import Match, possible_matches
from engramory_desktop.service.projects import WHAT_PAUSING_DOES, question_about
from engramory_desktop.store.model import Place

commands = typer.Typer()
projects = typer.Typer(epilog=examples("projects", "projects --json", "projects join ~/src/shop-fork shop"))

_HELP = "A project's folder, name or id."
ProjectArgument = Annotated[str, typer.Argument(metavar="PROJECT", help=_HELP)]
OtherArgument = Annotated[str, typer.Argument(metavar="OTHER", help=_HELP)]


@commands.command(epilog=examples("pause .", "pause shop-api"))
def pause(project: ProjectArgument) -> None:
    """Give agents no memory, no memory tools and no Dream in a project. An agent's own memory still loads."""
    service = open_service()
    paused = service.projects.set_paused(service.projects.named(project).id, True)
    print(f"{_title(paused)} is paused.\n{WHAT_PAUSING_DOES}")
    print("A conversation that is under way keeps what it was already given.")


@commands.command(epilog=examples("resume .", "resume shop-api"))
def resume(project: ProjectArgument) -> None:
    """Give agents their memory again in a paused project."""
    service = open_service()
    found = service.projects.named(project)
    if found.paused:
        service.projects.set_paused(found.id, False)
        print(f"{_title(found)} is resumed. Agents there get their memory again from their next message.")
    else:
        print(f"{_title(found)} was not paused.")


@projects.callback(invoke_without_command=True)
def list_projects(context: typer.Context, as_json: AsJson = False) -> None:
    """List the projects with their checkouts and stores, and those that may be one and the same."""
    if context.invoked_subcommand:
        return
    service = open_service()
    found = service.catalog.find(service.command_settings(), every_repository=True)
    known = sorted(service.projects.all(), key=lambda project: project.name.casefold())
    matches = possible_matches(found.projects)
    if as_json:
        listed = [_project_json(project, found.places) for project in known]
        print(json.dumps({"projects": listed, "questions": [_match_json(match) for match in matches]}, indent=2))
        return
    for project in known:
        print(f"{printable(project.name)}  {project.id}{'  paused' if project.paused else ''}")
        for path in project.paths:
            print(f"  folder  {printable(shorten(path))}")
        for place in _stores_of(project, found.places):
            print(f"  store   {printable(shorten(place.path))}")
    if not known:
        print("No project yet. A folder becomes one when a connected agent works in it.")
    for match in matches:
        pair = f"{match.project.id} {match.other.id}"
        print(f"\n{printable(str(question_about(match)))}")
        print(f"  Yes: engramory projects join {pair}\n  No:  engramory projects apart {pair}")


@projects.command(epilog=examples("projects join ~/src/shop-fork ~/src/shop"))
def join(project: ProjectArgument, other: OtherArgument) -> None:
    """Make PROJECT a part of OTHER, so that agents in each get the notes of both. No note is moved."""
    service = open_service()
    joining, into = service.projects.named(project), service.projects.named(other)
    if joining.id == into.id:
        print(f"These are one project already: {_title(into)}.")
        return
    joined = service.projects.join(joining.id, into.id)
    print(f"{_title(joined)} is now one project. Agents in each folder get the notes of all.")
    if joined.paused:
        print("It is paused, because a part of it was.")
    print(f"To undo this: engramory projects apart {joining.id} {into.id}")


@projects.command(epilog=examples("projects apart ~/src/shop-fork ~/src/shop"))
def apart(project: ProjectArgument, other: OtherArgument) -> None:
    """Say that two projects are not the same. If you joined them, this separates them again."""
    one, second = open_service().projects.set_apart(project, other)
    print(f"{_title(one)} and {_title(second)} are separate projects. Every note stays in the store where it is.")


def _title(project: Project) -> str:
    folders = ", ".join(map(shorten, project.paths))
    return printable(f"{project.name} ({folders})" if folders else project.name)


def _stores_of(project: Project, places: Sequence[Place]) -> list[Place]:
    return [place for place in places if place.project and place.project.id == project.id]


def _project_json(project: Project, places: Sequence[Place]) -> dict[str, object]:
    return {
        "id": project.id,
        "name": project.name,
        "paused": project.paused,
        "checkouts": project.paths,
        "stores": [place.path for place in _stores_of(project, places)],
    }


def _match_json(match: Match) -> dict[str, object]:
    return {
        "project": match.project.id,
        "other": match.other.id,
        "sameOrigin": match.has_same_origin,
        "sameRootCommit": match.has_same_root,
    }
