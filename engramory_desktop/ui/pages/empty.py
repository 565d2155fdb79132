"""The page that the window shows while there is no store to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.basics import STRETCH, button, column, label, picture, row


class EmptyPage(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.title = label(role="title")
        what = tr(
            "A store is a folder of markdown in which an agent keeps what it learns: one small note for each fact, "
            "and an index that it loads every time. Engramory shows how full that index is, "
            "and which notes the agent can no longer see."
        )
        where = tr("The stores that your agents make appear here automatically.")
        texts = self.title, label(what, wrap=True), label(where, "muted", wrap=True)
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        connect = button(tr("Connect an agent"), actions.agents_wanted.emit, "agents", "primary")
        create = button(tr("Create the global store"), actions.create_global_store, "add")
        add = button(tr("Add a folder…"), actions.add_store, "folder")
        middle = QWidget(maximumWidth=540)
        logo = row(STRETCH, picture("app", 64), STRETCH)
        middle.setLayout(
            column(STRETCH, logo, 4, *texts, 8, row(STRETCH, connect, add, create, STRETCH), STRETCH, spacing=12)
        )
        layout = row(STRETCH, STRETCH, margins=(22, 18, 22, 48))
        layout.insertWidget(1, middle, 100)
        self.setLayout(layout)

    def show_reason(self, all_hidden: bool) -> None:
        self.title.setText(tr("Every store is hidden") if all_hidden else tr("No memory store yet"))
