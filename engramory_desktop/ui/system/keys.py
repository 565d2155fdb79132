"""Keyboard shortcuts that follow the system's own, such as the keys for the next tab, which differ on macOS."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

StandardKey = QKeySequence.StandardKey
SETTINGS_KEYS = "Ctrl+,"


def bind(parent: QWidget, act: Callable[[], object], *keys: StandardKey | str) -> QShortcut:
    """Call `act` on any of the keys. A standard key stands for all its combinations on this system, which may be none.

    In a text such as `Ctrl+Q`, Qt reads Ctrl as Cmd on macOS.
    """
    sequences: dict[str, QKeySequence] = {}
    for key in keys:
        if isinstance(key, str):
            found = [QKeySequence(key)]
        else:  # KDE also gives the keys of Settings to the next tab, and Qt ignores keys that two shortcuts have.
            found = [one for one in QKeySequence.keyBindings(key) if one != QKeySequence(SETTINGS_KEYS)]
        sequences |= {sequence.toString(): sequence for sequence in found}
    shortcut = QShortcut(parent)
    shortcut.setKeys(list(sequences.values()))
    shortcut.activated.connect(lambda: act())
    return shortcut
