"""The dialog that merges a project's stores into one. It names the agents that would gain or lose notes."""

import os
from collections.abc import Sequence

from PySide6.QtWidgets import QDialog

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.projects.merging import Merge
from engramory_desktop.projects.slots import sharing_kind
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import kind_name, one_line, tr
from engramory_desktop.ui.user_actions.store_actions import merge_stores
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row
from engramory_desktop.ui.widgets.inputs import Choice

_LONGEST_DETAIL = 24


def offer_merging(actions: Actions, project: Project, places: Sequence[Place]) -> None:
    actions.in_background(
        lambda: actions.service.possible_merges(project, places),
        tr("Not changed"),
        lambda merges: actions.show(MergeDialog(actions, project, merges)),
    )


def store_label(place: Place, among: Sequence[Place]) -> str:
    """Name a store so that it can be told from the project's other stores."""
    if len([other for other in among if _kind_label(other) == _kind_label(place)]) < 2:
        return _kind_label(place)
    is_kept = place.kind == "project" and os.path.basename(place.path) != STORE_FOLDER
    detail = one_line(shorten(place.path if is_kept else os.path.dirname(place.path)))
    if len(detail) > _LONGEST_DETAIL:
        detail = f"…{detail[-_LONGEST_DETAIL:]}"
    return f"{_kind_label(place)} ({detail})"


def _kind_label(place: Place) -> str:
    if place.kind != "project":
        return kind_name(place)
    if agent := TITLES.get(sharing_kind(place)):
        return tr("{agent}, from another machine", agent=agent)
    return tr("In the project's folder") if os.path.basename(place.path) == STORE_FOLDER else tr("Kept by Engramory")


class MergeDialog(QDialog):
    def __init__(self, actions: Actions, project: Project, merges: Sequence[Merge]) -> None:
        super().__init__()
        self._actions, self._merges = actions, merges
        places = [merges[0].target, *merges[0].sources]
        self.target = Choice()
        self.target.setAccessibleName(tr("Keep all notes in"))
        self.target.offer([(store_label(merge.target, places), at) for at, merge in enumerate(merges)])
        self.target.currentIndexChanged.connect(self._show_choice)
        self._path, self._moved = ElidedLabel(role="muted"), label(wrap=True)
        self._gaining, self._losing = label(wrap=True), label(role="over", wrap=True)
        cancel = button(tr("Cancel"), self.reject)
        self.setLayout(
            column(
                ElidedLabel(tr("Merge the stores of {project}?", project=one_line(project.name)), "heading"),
                column(row(label(tr("Keep all notes in")), self.target, STRETCH), self._path, spacing=4),
                self._moved,
                self._gaining,
                self._losing,
                STRETCH,
                row(STRETCH, cancel, button(tr("Merge"), self._merge, role="primary")),
                spacing=12,
                margins=(20, 18, 20, 16),
            )
        )
        self._show_choice()
        self.setWindowTitle(tr("Merge"))
        self.resize(560, 300)
        cancel.setDefault(True)

    def _show_choice(self) -> None:
        merge = self._merges[self.target.currentIndex()]
        self._path.setText(shorten(merge.target.path))
        moved = tr(
            "The notes of {count:the other store|# other stores} are moved there. Where two differ, both are kept.",
            count=len(merge.sources),
        )
        self._moved.setText(moved)
        gaining = tr(
            "{agents} will gain notes. What an agent is given reaches the vendor of its model.",
            agents=_titles(merge.gaining),
        )
        self._gaining.setText(gaining if merge.gaining else tr("No agent gains or loses a note."))
        self._gaining.setVisible(bool(merge.gaining) or not merge.losing)
        self._losing.setText(
            tr(
                "{agents} will lose notes, because not every agent is given that store.",
                agents=_titles(merge.losing),
            )
        )
        self._losing.setVisible(bool(merge.losing))

    def _merge(self) -> None:
        merge = self._merges[self.target.currentIndex()]
        self.accept()
        merge_stores(self._actions, merge.sources, merge.target)


def _titles(hosts: Sequence[str]) -> str:
    return ", ".join(TITLES[host] for host in hosts)
