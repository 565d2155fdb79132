"""Inputs that ignore the mouse wheel, so that scrolling a page never changes a value."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QSpinBox

_LARGEST = 2**31 - 1


class Number(QSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setRange(1, _LARGEST)
        self.setKeyboardTracking(False)  # Otherwise typing 250 would first save 2, and then 25.
        self.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(110)

    def follow(self, value: int) -> None:
        """Show a value from the settings without signalling a change."""
        if self.value() != value:  # Setting the same value again would wipe what the user is typing.
            with QSignalBlocker(self):
                self.setValue(min(value, _LARGEST))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(130)

    def offer(self, choices: Sequence[tuple[str, object]], chosen: object = None) -> None:
        """Set the choices, each a text and its value. Select `chosen`, or else keep the selection if possible."""
        wanted = self.currentData() if chosen is None else chosen
        with QSignalBlocker(self):
            if [*choices] != [(self.itemText(at), self.itemData(at)) for at in range(self.count())]:
                self.clear()
                for text, value in choices:
                    self.addItem(text, value)
            self.setCurrentIndex(next((at for at, (_, value) in enumerate(choices) if value == wanted), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
