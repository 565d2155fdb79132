"""Shows both sides of a note that a sync tool or git could not merge, and lets the user keep one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from engramory_desktop.ui.pages.store.preview import wrappable
from engramory_desktop.ui.texts import one_line, tr
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row


class ConflictDialog(QDialog):
    picked = Signal(str)  # Carries the name of the doctor's fix for the chosen side.

    def __init__(self, file: str, texts: tuple[str, str]) -> None:
        super().__init__()
        sides = row(spacing=12)
        names = (tr("This computer's"), tr("Keep this one")), (tr("The other side's"), tr("Keep the other"))
        for (name, verb), text, fix in zip(names, texts, ("keep-original", "keep-copy"), strict=True):
            view = QPlainTextEdit(wrappable(text), readOnly=True, tabChangesFocus=True)
            view.setAccessibleName(name)
            card = frame("card", row(view, margins=(8, 6, 2, 2)))
            sides.addLayout(column(label(name, "caption"), card, button(verb, partial(self._pick, fix))), 1)
        promise = label(tr("The side that you do not keep goes to the archive."), "muted")
        bottom = row(promise, STRETCH, cancel := button(tr("Cancel"), self.reject))
        self.setLayout(
            column(ElidedLabel(one_line(file), "heading"), sides, bottom, spacing=12, margins=(20, 18, 20, 16))
        )
        self.setWindowTitle(tr("Choose a side"))
        self.resize(820, 520)
        cancel.setDefault(True)

    def _pick(self, fix: str) -> None:
        self.accept()
        self.picked.emit(fix)
