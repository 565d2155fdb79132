"""The button with which a dialog turns from saying what will happen to showing the diff, and back."""

from PySide6.QtWidgets import QPushButton, QWidget

from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.basics import button

_LEAST_HEIGHT = 540  # A dialog that is sized for a few sentences grows to this for its diff.


def diff_switch(words: QWidget, diff: QWidget) -> QPushButton:
    """Make a button that shows one of the two widgets in place of the other, starting with `words`."""
    switch = button(tr("Show the changes"))

    def show(on: bool) -> None:
        (words if on else diff).hide()
        (diff if on else words).show()
        dialog = diff.window()
        dialog.resize(dialog.width(), max(dialog.height(), _LEAST_HEIGHT))
        switch.setText(tr("Back to the summary") if on else tr("Show the changes"))
        switch.setAccessibleName(switch.text())

    diff.hide()
    switch.clicked.connect(lambda: show(diff.isHidden()))
    return switch
