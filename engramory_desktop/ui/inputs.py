"""Inputs for a page that scrolls: the wheel never changes them."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QSpinBox

_LARGEST = 2**31 - 1


class Number(QSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setRange(1, _LARGEST)
        self.setKeyboardTracking(False)  # Typing 250 must not put the cap at 2 on the way.
        self.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(110)

    def follow(self, value: int) -> None:
        if self.value() != value:  # Else a number that is being typed would be wiped.
            with QSignalBlocker(self):
                self.setValue(min(value, _LARGEST))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(130)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
