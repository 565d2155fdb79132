"""Shows what connecting would change in agents' settings files, for reading only."""

from PySide6.QtWidgets import QDialog

from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.basics import STRETCH, button, column, frame, label, row


class AgentChangesDialog(QDialog):
    def __init__(self, diff: str) -> None:
        super().__init__()
        title = tr("What connecting changes")
        self.diff = DiffView(tr("The change"), diff, is_code=True)
        promise = label(tr("Your other settings stay, and disconnecting puts each file back."), "muted", wrap=True)
        layout = column(label(title, "heading"), promise, spacing=10, margins=(20, 18, 20, 16))
        layout.addWidget(frame("card", row(self.diff, margins=(8, 6, 2, 6))), 1)
        layout.addLayout(row(STRETCH, button(tr("Close"), self.accept)))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(760, 540)
