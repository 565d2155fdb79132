"""Shows notes that are alike next to each other, and lets the user keep one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit

from engramory_desktop.ui.diffs.differences import Span, compared
from engramory_desktop.ui.diffs.marked_text import format_of
from engramory_desktop.ui.texts import ago, one_line, store_name, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.upkeep.suggestions.model import Suggestion

MOST_SIDES = 12
_COLUMNS_OF_COPIES = 3


class SideBySideDialog(QDialog):
    """Compares two `similar` notes, or the copies of a `repeated` rule. The words in which they differ are marked."""

    picked = Signal(int)  # Carries the position of the note to keep.
    kept_all = Signal()

    def __init__(self, suggestion: Suggestion, texts: Sequence[str]) -> None:
        super().__init__()
        self._suggestion = suggestion
        self.texts: list[QPlainTextEdit] = []
        is_pair, grid = suggestion.code == "similar", QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        columns = 2 if is_pair or len(texts) == 4 else _COLUMNS_OF_COPIES
        for position, text in enumerate(texts):
            spans = compared(texts[0 if position else 1], text)
            self._add_side(grid, position, columns, [span for span in spans if span.mark != "removed"])
        promise = label(tr("What you do not keep goes to archive/retired/, and you can undo it."), "muted", wrap=True)
        keep_all = button(tr("Keep both") if is_pair else tr("Leave them as they are"), self._keep_all)
        bottom = row(STRETCH, keep_all, cancel := button(tr("Cancel"), self.reject))
        bottom.insertWidget(0, promise, 100)
        title = label(one_line(translated(suggestion.message)), "heading", wrap=True)
        self.setLayout(column(title, scrolling(grid), bottom, spacing=12, margins=(20, 18, 20, 16)))
        self.setWindowTitle(tr("Compare notes"))
        self.resize(820, 460 if len(texts) <= columns else 600)
        cancel.setDefault(True)
        cancel.setFocus()

    def _add_side(self, grid: QGridLayout, position: int, columns: int, spans: Sequence[Span]) -> None:
        suggestion, one = self._suggestion, self._suggestion.notes[position]
        view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        view.setMinimumHeight(110)
        view.setAccessibleName(one.note.name)
        cursor = QTextCursor(view.document())
        is_rewritten = all(span.mark != "same" for span in spans)
        for span in spans:
            cursor.insertText(span.text, format_of("same" if span.mark == "same" or is_rewritten else "match"))
        view.moveCursor(QTextCursor.MoveOperation.Start)
        where = ElidedLabel(f"{store_name(one.place)} · {ago(one.note.modified)}", "muted")
        head = column(ElidedLabel(one_line(one.note.name), "strong"), where, spacing=2)
        top, left = 4 * (position // columns), position % columns
        grid.addLayout(head, top, left)
        grid.addWidget(frame("card", row(view, margins=(8, 6, 2, 2))), top + 1, left)
        grid.setRowStretch(top + 1, 1)
        grid.setColumnStretch(left, 1)
        if caution := suggestion.cautions and suggestion.cautions[position]:
            grid.addWidget(label(translated(caution), "muted", wrap=True), top + 2, left, Qt.AlignmentFlag.AlignTop)
        keep = None
        if suggestion.code == "similar":
            keep = button(tr("Keep this one"), partial(self._pick, position))
        elif one.place.kind == "global" or suggestion.notes[0].place.kind != "global":
            keep = button(tr("Keep this one, in Global"), partial(self._pick, position))
        if keep:
            grid.addWidget(keep, top + 3, left)
        self.texts.append(view)

    def _pick(self, position: int) -> None:
        self.accept()
        self.picked.emit(position)

    def _keep_all(self) -> None:
        self.accept()
        self.kept_all.emit()
