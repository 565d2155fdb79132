"""What the window shows of a store's project: its other stores, whether it is paused, and whether it may be another."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QWidget

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import shorten
from engramory_desktop.projects.matches import Match, possible_matches
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.projects import WHAT_PAUSING_DOES, question_about
from engramory_desktop.store.model import Place, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.merge import offer_merging, store_label
from engramory_desktop.ui.texts import menu_text, tr, translated
from engramory_desktop.ui.user_actions import project_actions
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.inputs import Choice


class ProjectBar(QWidget):
    """Stands under a store's name. It is hidden unless the project is paused or has several stores."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._project: Project | None = None
        self._projects: Sequence[Project] = ()
        self._places: list[Place] = []
        self.agents_view = button(tr("What agents see here"), self._show_agents_view, "eye")  # For the page's header.
        self.agents_view.setToolTip(self.agents_view.accessibleName())
        self.stores, self._count = Choice(), label(role="muted")
        self.stores.setAccessibleName(tr("The project's stores"))
        self.stores.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.stores.activated.connect(lambda: actions.store_wanted.emit(self.stores.currentData()))
        merge = button(tr("Merge…"), self._merge)
        self._several = frame("", row(self._count, self.stores, merge, STRETCH))
        resume = button(tr("Resume"), partial(self._set_paused, False), role="primary")
        self._paused = banner(f"{tr('This project is paused.')}\n{translated(WHAT_PAUSING_DOES)}", "accent", resume)
        self.setLayout(column(self._several, self._paused, spacing=12))
        self.hide()

    def show_store(self, store: Store, snapshot: Snapshot) -> None:
        tag = store.place.project
        self._project = next((project for project in snapshot.projects if tag and project.id == tag.id), None)
        self._projects = snapshot.projects
        self.agents_view.setVisible(bool(self._project and self._project.paths))
        stores = [one for one in snapshot.stores if tag and one.place.project == tag]
        stores = [one for one in stores if one.place.path == store.place.path or not one.place.hidden]
        self._places = [one.place for one in stores]
        self._count.setText(tr("{count:# store|# stores} in this project:", count=len(stores)))
        self.stores.offer([(self._entry(one), one.place.path) for one in stores], store.place.path)
        is_paused = tag is not None and tag.paused
        self._several.setVisible(len(stores) > 1)
        self._paused.setVisible(is_paused)
        self.setVisible(is_paused or len(stores) > 1)

    def add_menu_entries(self, menu: QMenu) -> None:
        """Add Pause or Resume to the store's menu, and an entry that undoes each join."""
        if (project := self._project) is None:
            return
        menu.addSeparator()
        title = tr("Resume this project") if project.paused else tr("Pause this project")
        menu.addAction(title, partial(self._set_paused, not project.paused))
        joined = {checkout.former_id: checkout.path for checkout in project.checkouts if checkout.former_id}
        for former_id, path in joined.items():
            title = tr("Make {path} a separate project again", path=menu_text(shorten(path), 60))
            menu.addAction(title, partial(project_actions.separate, self._actions, project.id, former_id))

    def _entry(self, store: Store) -> str:
        name = store_label(store.place, self._places)
        return tr("{store} · {count:# note|# notes}", store=name, count=len(store.notes))

    def _show_agents_view(self) -> None:
        if self._project and self._project.paths:
            project_actions.show_what_agents_see(self._actions, self._project.paths[0], self._projects)

    def _set_paused(self, paused: bool) -> None:
        if self._project:
            project_actions.set_paused(self._actions, self._project.id, paused)

    def _merge(self) -> None:
        if self._project:
            offer_merging(self._actions, self._project, self._places)


def first_question(snapshot: Snapshot) -> Match | None:
    """Return a pair of projects to ask about. While neither has a store, the answer makes no difference."""
    with_stores = {
        store.place.project.id for store in snapshot.stores if store.place.project and not store.place.hidden
    }
    matches = possible_matches(snapshot.projects)
    return next((match for match in matches if with_stores & {match.project.id, match.other.id}), None)


def question_banner(actions: Actions, match: Match) -> QFrame:
    text = f"{translated(question_about(match))}\n{tr('If so, agents in each get the notes of both.')}"
    same = button(tr("Same project"), partial(project_actions.join, actions, match))
    different = button(tr("Keep apart"), partial(project_actions.keep_apart, actions, match))
    return banner(text, "accent", same, different)
