"""A row of tabs over a stack of pages."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.widgets.basics import STRETCH, button, column, frame, row


class Tabs(QWidget):
    changed = Signal(int)

    def __init__(self, pages: Mapping[str, QWidget], lists: Sequence[QWidget], *aside: QWidget) -> None:
        """`lists` are widgets in the pages that take the keyboard when their tab opens. `aside` follows the tabs."""
        super().__init__()
        self._stack, self._lists = QStackedWidget(), lists
        self.buttons = [button(name, partial(self.show_tab, at), role="tab") for at, name in enumerate(pages)]
        for tab, page in zip(self.buttons, pages.values(), strict=True):
            tab.setCheckable(True)
            self._stack.addWidget(page)
        layout = column(column(row(*self.buttons, STRETCH, *aside, spacing=2), frame("rule"), spacing=0), spacing=8)
        layout.addWidget(self._stack, 1)
        self.setLayout(layout)
        bind(self, partial(self._step, 1), StandardKey.NextChild, "Ctrl+PgDown")
        # On X11, a real press of Ctrl+Shift+Tab does not match the standard key, which Qt spells with Backtab.
        bind(self, partial(self._step, -1), StandardKey.PreviousChild, "Ctrl+Shift+Tab", "Ctrl+PgUp")
        self.show_tab(0)

    def show_tab(self, at: int) -> None:
        self._stack.setCurrentIndex(at)
        for number, tab in enumerate(self.buttons):
            tab.setChecked(number == at)
        if self.isVisible():
            next((one for one in self._lists if one.isVisible()), self.buttons[at]).setFocus()
        self.changed.emit(at)

    def set_count(self, at: int, text: str) -> None:
        """Show a short text after a tab's name, or remove it if `text` is empty."""
        name = self.buttons[at].accessibleName()
        self.buttons[at].setText(f"{name} · {text}" if text else name)
        self.buttons[at].setAccessibleDescription(text)

    def _step(self, step: int) -> None:
        self.show_tab((self._stack.currentIndex() + step) % len(self.buttons))
