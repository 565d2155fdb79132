"""A drawn diff: removed and added lines on colour, with the words that changed marked.

The signs in the margin are painted, so what the user selects and copies is the files' own text. Very long diffs and
lines are cut short.
"""

from collections.abc import Iterator

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.ui import theme
from engramory_desktop.ui.diffs.differences import Row, diff_rows
from engramory_desktop.ui.diffs.marked_text import format_of
from engramory_desktop.ui.texts import tr

_MOST_LINES, _LONGEST_LINE = 5_000, 2_000
_MARGIN = 20
_RULE = "---"  # The line around a note's fields. It is drawn as a rule, so that it is not taken for a mark.
_FILLS = {"removed": "over_soft", "added": "ok_soft", "file": "track"}
_SIGNS = {"removed": ("−", "over"), "added": ("+", "ok"), "gap": ("⋮", "faint")}
# Each of these would start a new block, and the rows would no longer be the blocks.
_BREAKS = dict.fromkeys(map(ord, "\r\u2029\ufdd0\ufdd1"), " ")


class DiffView(QPlainTextEdit):
    def __init__(self, name: str, diff: str = "", *, is_code: bool = False) -> None:
        """`is_code` gives a fixed-width font, as for an agent's settings files."""
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self.rows: list[Row] = []
        self.setAccessibleName(name)
        if is_code:
            self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._margin = _Margin(self)
        self.setViewportMargins(_MARGIN, 0, 0, 0)
        self.updateRequest.connect(lambda *_: self._margin.update())
        self.show_diff(diff)

    def show_diff(self, diff: str, *, names_files: bool = True) -> None:
        """Draw a unified diff. With `names_files`, each file's name stands above its lines."""
        lines = diff.translate(_BREAKS).split("\n")
        shown = [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines[:_MOST_LINES]]
        if (left_out := len(lines) - _MOST_LINES) > 0:
            shown.append(" " + tr("[{count:# more line is|# more lines are} not shown.]", count=left_out))
        self.clear()
        self.rows = [row for row in diff_rows(shown) if names_files or row.kind != "file"]
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for at, row in enumerate(self.rows):
            if at:
                cursor.insertBlock()
            for text, look in _pieces(row):
                cursor.insertText(text, look)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def show_message(self, text: str) -> None:
        """Show a sentence in place of a diff."""
        self.clear()
        self.setPlainText(text)

    def clear(self) -> None:
        self.rows = []
        super().clear()
        self.setCurrentCharFormat(QTextCharFormat())

    def visible_rows(self) -> Iterator[tuple[Row, QRectF]]:
        block = self.firstVisibleBlock()
        while block.isValid() and block.blockNumber() < len(self.rows):
            area = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if area.top() > self.viewport().height():
                return
            area.setHeight(block.layout().boundingRect().height())
            yield self.rows[block.blockNumber()], area
            block = block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            _fill_rows(painter, self, self.viewport().width())
            for row, area in self.visible_rows():
                if row.text == _RULE:
                    line = QRectF(area.left() + 4, round(area.center().y()), self.viewport().width() - 16, 1)
                    painter.fillRect(line, theme.colour("outline"))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inside = self.viewport().geometry()
        self._margin.setGeometry(inside.left() - _MARGIN, inside.top(), _MARGIN, inside.height())


class _Margin(QWidget):
    """The strip at the left, with a sign beside each line that was removed or added."""

    def __init__(self, view: DiffView) -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _fill_rows(painter, self._view, _MARGIN)
            for row, area in self._view.visible_rows():
                if row.kind in _SIGNS:
                    sign, tint = _SIGNS[row.kind]
                    painter.setPen(theme.colour(tint))
                    first_line = QRectF(0, area.top(), _MARGIN, self._view.fontMetrics().height())
                    painter.drawText(first_line, Qt.AlignmentFlag.AlignCenter, sign)


def _fill_rows(painter: QPainter, view: DiffView, width: int) -> None:
    for row, area in view.visible_rows():
        if row.kind in _FILLS:
            painter.fillRect(QRectF(0, area.top(), width, area.height()), theme.colour(_FILLS[row.kind]))


def _pieces(row: Row) -> list[tuple[str, QTextCharFormat]]:
    """Return a row's text in pieces, each with its look."""
    quiet = QTextCharFormat()
    quiet.setForeground(theme.colour("muted"))
    if row.text == _RULE:
        quiet.setForeground(Qt.GlobalColor.transparent)
        return [(row.text, quiet)]
    if row.kind == "file":
        strong = QTextCharFormat()
        strong.setFontWeight(QFont.Weight.DemiBold)
        fate = {"added": tr("new file"), "removed": tr("removed")}.get(row.spans[0].mark)
        return [(shorten(row.text), strong), (f"   {fate}" if fate else "", quiet)]
    return [(span.text, quiet if row.kind == "same" else format_of(span.mark)) for span in row.spans]
