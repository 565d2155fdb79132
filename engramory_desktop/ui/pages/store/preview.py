"""The preview of a note. It shows a note's text only after the user has asked for it."""

import re
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QFrame, QPlainTextEdit
from shiboken6 import isValid

from engramory_desktop.store.cap import utf16_units
from engramory_desktop.store.model import Note, Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import one_line, tr
from engramory_desktop.ui.widgets.basics import ElidedLabel, column, frame, icon_button, row

# The time that Qt takes to wrap a line grows with the square of its length, so very long lines are broken up.
_LONG_RUN = re.compile(r"^.{10000,}", re.MULTILINE)
_RUN = 10_000
_STRONG = re.compile(r"^#{1,6} .*|\*\*[^*]{1,200}\*\*")
_FRONTMATTER = 1


class _Markdown(QSyntaxHighlighter):
    """Marks up a note with weight and colour only. Nothing is rendered, so a note cannot load an image or hide text."""

    def highlightBlock(self, line: str) -> None:
        is_fence = line.rstrip() == "---"
        opens = is_fence and self.currentBlock().blockNumber() == 0
        in_frontmatter = self.previousBlockState() == _FRONTMATTER
        self.setCurrentBlockState(_FRONTMATTER if opens or (in_frontmatter and not is_fence) else 0)
        if opens or in_frontmatter:
            self.setFormat(0, utf16_units(line), theme.colour("muted"))
            return
        strong = QTextCharFormat()
        strong.setFontWeight(QFont.Weight.DemiBold)
        for found in _STRONG.finditer(line):
            self.setFormat(utf16_units(line[: found.start()]), utf16_units(found[0]), strong)


class Preview(QFrame):
    closed = Signal()

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._showing: tuple[str, Note | None] | None = None
        self._title = ElidedLabel(role="strong")
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("Preview"))
        self._highlighter = _Markdown(self.text.document())
        header = row(margins=(14, 8, 8, 7))
        header.addWidget(self._title, 1)
        header.addWidget(icon_button(tr("Close the preview"), "close", self.closed.emit))
        self.setObjectName("card")
        self.setMinimumWidth(200)
        self.setLayout(column(header, frame("rule"), row(self.text, margins=(10, 6, 2, 6)), spacing=0))

    def show_note(self, store: Store, note: Note | None) -> None:
        wanted, before = (store.place.path, note), self._showing
        if wanted == before:
            return
        self._showing = wanted
        self._title.setText(one_line(note.file) if note else tr("Preview"))
        if not (note and before and before[1] and before[1].file == note.file):
            self.text.setPlainText("" if note else tr("Select a note to read it here."))
        if note:
            self._actions.read_note(store, note.file, partial(self._fill, wanted))

    def forget(self) -> None:
        """Clear the preview, and ignore any text that is still being read."""
        self._showing = None
        self.text.clear()

    def _fill(self, wanted: tuple[str, Note | None], text: str) -> None:
        if isValid(self) and wanted == self._showing:
            position = self.text.verticalScrollBar().value()
            self.text.setPlainText(wrappable(text))
            self.text.verticalScrollBar().setValue(position)


def wrappable(text: str) -> str:
    """Break up lines that are so long that Qt would hang while wrapping them."""
    return _LONG_RUN.sub(_broken_up, text)


def _broken_up(run: re.Match[str]) -> str:
    line = run[0]
    return "\n".join(line[at : at + _RUN] for at in range(0, len(line), _RUN))
