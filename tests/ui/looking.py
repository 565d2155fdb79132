"""Finding things in a window as a person would: by what they say."""

import pytest

from tests.support.sandbox import wait_for

widgets = pytest.importorskip("PySide6.QtWidgets", reason="Qt lacks a system library", exc_type=ImportError)
Qt = pytest.importorskip("PySide6.QtCore").Qt


def texts(parent):
    return "\n".join(label.text() for label in parent.findChildren(widgets.QLabel) if label.isVisible())


def press(parent, name):
    """Qt shows a new widget one turn of its event loop after it was added, so this waits for the button."""

    def find():
        buttons = parent.findChildren(widgets.QAbstractButton)
        return next((b for b in buttons if b.isVisible() and name in (b.text().strip(), b.accessibleName())), None)

    wait_for(lambda: find() or widgets.QApplication.processEvents(), 5).click()


def shown_dialog(kind):
    shown = (widget for widget in widgets.QApplication.topLevelWidgets() if widget.isVisible())
    return next((widget for widget in shown if type(widget).__name__ == kind), None)


def message_box():
    return shown_dialog("QMessageBox")


def entries(menu):
    menu.aboutToShow.emit()
    return {action.text(): action for action in menu.actions() if action.text()}


def groups(window):
    model = window.store_page.notes.model()
    headings = (model.index(row, 0) for row in range(model.rowCount()))
    return {at.data(): [model.index(row, 0, at).data() for row in range(model.rowCount(at))] for at in headings}


def select(window, name):
    view = window.store_page.notes
    flags = Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchRecursive
    (index,) = view.model().match(view.model().index(0, 0), Qt.ItemDataRole.DisplayRole, name, 1, flags)
    view.setCurrentIndex(index)
    return index
