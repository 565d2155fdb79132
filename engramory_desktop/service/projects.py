"""What the user can ask about projects: list them, pause one, and say whether two similar ones are the same."""

import contextlib
import os
from collections.abc import Callable, Iterator

from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.projects.checkouts import checkout_at, is_same_path
from engramory_desktop.projects.matches import Match
from engramory_desktop.projects.registry import PATIENT_SECONDS, ProjectRegistry
from engramory_desktop.settings.folders import absolute

WHAT_PAUSING_DOES = say(
    "Agents there get no memory from Engramory and cannot use its memory tools, and Dream does not listen. "
    "The guard and history go on. An agent's own memory, such as Claude Code's, still loads."
)


def question_about(match: Match) -> Message:
    """Ask whether two projects are the same, and say why they may be."""
    one, other = (
        shorten(project.paths[0]) if project.paths else project.name for project in (match.project, match.other)
    )
    if match.other.is_waiting:
        reason = say("They have the same name.")
        if match.has_same_origin or match.has_same_root:
            is_remote = match.has_same_origin
            reason = say("They have the same git remote.") if is_remote else say("They have the same first commit.")
        return say(
            "Is {one} the same project as {other} on your other machine? {why}", one=one, other=other, why=reason
        )
    if match.has_same_origin:
        return say("Is {one} the same project as {other}? They have the same git remote.", one=one, other=other)
    return say(
        "Is {one} the same project as {other}? They have the same first commit, as a fork or a template would.",
        one=one,
        other=other,
    )


class Projects:
    """Operations on projects that report every failure as a UserError."""

    def __init__(self, registry: Callable[[], ProjectRegistry], on_change: Callable[[], None]) -> None:
        self._registry = registry
        self._on_change = on_change

    def all(self) -> list[Project]:
        """Return every project that the app has met, oldest first."""
        with self._explaining() as registry:
            return list(registry.all().values())

    def named(self, argument: str) -> Project:
        """Return the project that a PROJECT argument means: a folder in it, its name or its id.

        A folder that the app has not met becomes a project. Raises UserError if none fits, or several do.
        """
        path = absolute(argument) if argument else ""
        with self._explaining() as registry:
            projects = list(registry.all().values())
            if by_id := [one for one in projects if argument in (one.id, *one.former_ids)]:
                return by_id[0]
            by_name = [one for one in projects if one.name.casefold() == argument.casefold()]
            if os.path.isdir(path):
                # Inside one project, the name of another may also be the name of a subfolder.
                is_subfolder = not os.path.lexists(os.path.join(path, ".git"))
                known = registry.known_project_at(path)
                if by_name and is_subfolder and known not in by_name:
                    return _only(argument, by_name)
                if project := registry.project_at(path, PATIENT_SECONDS):
                    return project
                raise UserError(say("{path} is not a project. Give a project's folder.", path=shorten(path)))
        by_path = [one for one in projects if any(is_same_path(path, known) for known in one.paths)]
        return _only(argument, by_name or by_path)

    def known_at(self, folder: str) -> Project | None:
        """Return the project of a folder if the app has met it, and the list of projects can be read."""
        with contextlib.suppress(*UNUSABLE):
            return self._registry().known_project_at(absolute(folder))
        return None

    def set_paused(self, project_id: str, paused: bool) -> Project:
        with self._changing() as registry:
            return registry.set_paused(project_id, paused)

    def join(self, project_id: str, into_id: str) -> Project:
        """Make two projects one, so that the agents in each get the notes of both."""
        with self._changing() as registry:
            return registry.join(project_id, into_id)

    def keep_apart(self, project_id: str, other_id: str) -> None:
        """Record that two projects are not the same, so that the user is not asked again."""
        with self._changing() as registry:
            registry.keep_apart(project_id, other_id)

    def separate(self, project_id: str, former_id: str) -> tuple[Project, Project]:
        """Undo a join, so that the project with `former_id` is one of its own again."""
        with self._changing() as registry:
            return registry.separate(project_id, former_id)

    def set_apart(self, argument: str, other_argument: str) -> tuple[Project, Project]:
        """Make two PROJECT arguments mean separate projects for good, undoing a join if there was one."""
        one, other = self.named(argument), self.named(other_argument)
        if one.id != other.id:
            self.keep_apart(one.id, other.id)
            return one, other
        parts = [self._part_named(one, named) for named in (argument, other_argument)]
        if parts[0] == parts[1]:
            text = say(
                "Both mean {name}, and not two projects that you joined. To undo a join, give the two folders.",
                name=one.name,
            )
            raise UserError(text)
        return self.separate(one.id, parts[0] or parts[1])

    def _part_named(self, project: Project, argument: str) -> str:
        """Return the id of the joined project that an argument means, or nothing for the project's original part."""
        if argument in project.former_ids:
            return argument
        seen = checkout_at(absolute(argument), absolute("~"))
        for checkout in project.checkouts:
            if is_same_path(checkout.path, seen.path if seen else absolute(argument)):
                return checkout.former_id
        return ""

    @contextlib.contextmanager
    def _changing(self) -> Iterator[ProjectRegistry]:
        try:
            with self._explaining() as registry:
                yield registry
        except KeyError:
            raise UserError(say("That project has just been joined to another, so nothing was changed.")) from None
        finally:
            self._on_change()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[ProjectRegistry]:
        registry = self._registry()
        try:
            yield registry
        except UNUSABLE as error:
            path = shorten(registry.database.path)
            raise UserError(
                say("The list of projects in {path} cannot be used: {cause}.", path=path, cause=cause(error))
            ) from error


def _only(argument: str, projects: list[Project]) -> Project:
    if not projects:
        text = say("{name} is no folder, and names no project. `engramory projects` lists them.", name=argument)
        raise UserError(text)
    if len(projects) > 1:
        choices = ", ".join(f"{one.id} ({', '.join(map(shorten, one.paths))})" for one in projects)
        text = say("{name} could mean several projects. Give one of these: {choices}", name=argument, choices=choices)
        raise UserError(text)
    return projects[0]
