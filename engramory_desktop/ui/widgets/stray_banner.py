"""The banner of a store that is in the wrong place for its project, with the buttons that move it."""

import os
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from engramory_desktop.files.paths import shorten
from engramory_desktop.projects.strays import Stray
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import one_line, tooltip, tr, translated
from engramory_desktop.ui.user_actions.store_actions import move_to_project
from engramory_desktop.ui.widgets.basics import banner, button

_LONGEST_NAME = 20


def stray_banner(actions: Actions, place: Place, stray: Stray) -> QFrame:
    buttons = move_buttons(actions, place, stray.project, may_choose=stray.code == "stranded")
    return banner(translated(stray.message), "warn", *buttons)


def move_buttons(actions: Actions, place: Place, project: str | None, *, may_choose: bool) -> list[QPushButton]:
    """Make a button that moves the store to its likely project, and one that lets the user choose the project."""
    choose = partial(move_to_project, actions, place, None)
    if project is None:
        return [button(tr("Move to a project…"), choose)]
    name = one_line(os.path.basename(project))
    name = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
    text = tr("Move to {project}", project=name.replace("&", "&&")) if may_choose else tr("Move the notes")
    move = button(text, partial(move_to_project, actions, place, project), role="primary")
    move.setToolTip(tooltip(shorten(project)))
    return [move, button(tr("Choose…"), choose)] if may_choose else [move]
