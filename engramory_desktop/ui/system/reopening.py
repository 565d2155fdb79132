"""Notices that the user opened the running app again on macOS, from the Dock, Finder or Spotlight.

macOS starts no second process then. It activates the running one, and that is all that Qt reports.
"""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

_START_MS = 2000  # Qt activates the app as it starts, even if it was told to stay in the menu bar.


class Reopening(QObject):
    """Emits `happened` when the app is activated while it shows nothing."""

    happened = Signal()

    def __init__(self, app: QApplication, parent: QObject) -> None:
        super().__init__(parent)
        QTimer.singleShot(_START_MS, self, lambda: app.applicationStateChanged.connect(self._on_state))

    def _on_state(self, state: Qt.ApplicationState) -> None:
        shows_something = any(one.isVisible() and not one.isMinimized() for one in QApplication.topLevelWidgets())
        if state == Qt.ApplicationState.ApplicationActive and not shows_something:
            self.happened.emit()
