"""Boxes for errors and questions. They show plain text only, because it may come from a store."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError
from engramory_desktop.ui.texts import tr, translated


def error_box(title: str, error: UserError) -> QMessageBox:
    """Make a box that shows an error, with a button to copy its path if it has one."""
    box = _box(QMessageBox.Icon.Warning, title, translated(error.message))
    if path := error.path:
        if shorten(path) not in box.text() and path not in box.text():
            box.setText(f"{box.text()}\n\n{path}")
        copy = box.addButton(tr("Copy the path"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(path))
    box.setDefaultButton(box.addButton(tr("Close"), QMessageBox.ButtonRole.RejectRole))
    return box


def question_box(text: str, yes: str, no: str, on_yes: Callable[[], object]) -> QMessageBox:
    """Make a box that calls `on_yes` if the user agrees. Both Enter and Esc decline."""
    box = _box(QMessageBox.Icon.Question, yes, text)
    box.addButton(yes, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: on_yes())
    box.setDefaultButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    return box


def _box(icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box
