"""The controls of a store's list of notes: the filter, the order, *Names only* and *New note*."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.store.note_groups import ListView, Order
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.view_state import window_file
from engramory_desktop.ui.widgets.basics import icon_button, row, search_field
from engramory_desktop.ui.widgets.names_only_button import names_only_button


class NoteToolbar(QWidget):
    changed = Signal()

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._remembered = window_file(actions.service.folders.data)
        titles: dict[Order, str] = {"title": tr("A to Z"), "newest": tr("Newest first"), "oldest": tr("Oldest first")}
        self._order: Order = next((order for order in titles if order == self._remembered.value("order")), "title")
        self.filter = search_field(tr("Filter"))
        self.filter.setMinimumWidth(90)
        self.filter.setStyleSheet("QLineEdit { padding: 3px 2px; }")
        self.filter.textChanged.connect(lambda: self.changed.emit())
        self.orders = QMenu(self)
        group = QActionGroup(self)
        for order, title in titles.items():
            action = group.addAction(self.orders.addAction(title, partial(self._sort, order)))
            action.setCheckable(True)
            action.setChecked(order == self._order)
        sort = icon_button(tr("Sort"), "sort")
        sort.setMenu(self.orders)
        self.add = icon_button(tr("New note"), "add")
        self.setLayout(row(self.filter, 2, sort, names_only_button(actions), self.add, spacing=2))
        actions.names_only.changed.connect(self.changed)

    def view(self) -> ListView:
        return ListView(self.filter.text(), self._order, self._actions.names_only.is_on)

    def _sort(self, order: Order) -> None:
        self._order = order
        self._remembered.setValue("order", order)
        self._remembered.sync()
        self.changed.emit()
