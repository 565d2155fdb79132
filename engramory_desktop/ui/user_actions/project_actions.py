"""What the user can do to a project in the window. Each action runs in the background."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QApplication, QFileDialog

from engramory_desktop.db.projects import Project
from engramory_desktop.projects.matches import Match
from engramory_desktop.settings.folders import absolute
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import tr


def set_paused(actions: Actions, project_id: str, paused: bool) -> None:
    _save(actions, lambda: actions.service.projects.set_paused(project_id, paused))


def show_what_agents_see(actions: Actions, folder: str, projects: Sequence[Project]) -> None:
    """Open *What agents see here* for a folder. The dialog offers the other `projects` too."""
    from engramory_desktop.ui.dialogs.loaded import LoadedDialog

    actions.show(LoadedDialog(actions, folder, projects))


def pause_folder(actions: Actions) -> None:
    """Ask for a project's folder and pause it. This also reaches a project that has no store."""
    projects = actions.service.projects
    if folder := QFileDialog.getExistingDirectory(QApplication.activeWindow(), tr("Choose a project"), absolute("~")):
        _save(actions, lambda: projects.set_paused(projects.named(folder).id, True))


def join(actions: Actions, match: Match) -> None:
    _save(actions, lambda: actions.service.projects.join(match.project.id, match.other.id))


def keep_apart(actions: Actions, match: Match) -> None:
    _save(actions, lambda: actions.service.projects.keep_apart(match.project.id, match.other.id))


def separate(actions: Actions, project_id: str, former_id: str) -> None:
    _save(actions, lambda: actions.service.projects.separate(project_id, former_id))


def _save(actions: Actions, change: Callable[[], object]) -> None:
    actions.in_background(change, tr("Not saved"), lambda _: actions.changed.emit())
