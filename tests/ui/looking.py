"""Finding things in a window as a person would: by what they say."""

import time

import pytest

widgets = pytest.importorskip("PySide6.QtWidgets", reason="Qt lacks a system library", exc_type=ImportError)
Qt = pytest.importorskip("PySide6.QtCore").Qt
QTest = pytest.importorskip("PySide6.QtTest").QTest


def texts(parent):
    return "\n".join(label.text() for label in parent.findChildren(widgets.QLabel) if label.isVisible())


def press(parent, name):
    """Qt shows a new widget one turn of its event loop after it was added, so this waits for the button."""
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        for button in parent.findChildren(widgets.QAbstractButton):
            if button.isVisible() and name in (button.text().strip(), button.accessibleName()):
                return button.click()
        QTest.qWait(10)
    raise AssertionError(f"No button {name!r} is shown.")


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
