"""The *Names only* switch. While it is on, the window shows no text of a note unless it is asked to."""

from PySide6.QtCore import QObject, Signal

from engramory_desktop.ui.view_state import window_file


class NamesOnly(QObject):
    """Holds the switch for all pages, and remembers it from one launch to the next."""

    changed = Signal(bool)

    def __init__(self, data_folder: str) -> None:
        super().__init__()
        self._state = window_file(data_folder)
        self.is_on = bool(self._state.value("namesOnly", False, bool))

    def set_on(self, on: bool) -> None:
        if on != self.is_on:
            self.is_on = on
            self._state.setValue("namesOnly", on)
            self._state.sync()
            self.changed.emit(on)
