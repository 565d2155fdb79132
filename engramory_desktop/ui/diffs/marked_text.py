"""A few lines of text in which some words are marked as removed, added or matching. It is never read as markup."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QSizePolicy, QWidget

from engramory_desktop.recall.excerpts import without_bold
from engramory_desktop.recall.terms import is_unspaced
from engramory_desktop.store.cap import utf16_units
from engramory_desktop.ui import theme
from engramory_desktop.ui.diffs.differences import Mark, Span, changed_words
from engramory_desktop.ui.texts import tr

_LONGEST_LINE = 400  # Characters. Text beyond what the lines could hold is not laid out.
_LEADING = 2


def format_of(mark: Mark) -> QTextCharFormat:
    """Return the look of marked words."""
    look = QTextCharFormat()
    if mark != "same":
        fill = theme.colour({"removed": "over", "added": "ok", "match": "warn_fill"}[mark])
        fill.setAlphaF(0.24)
        look.setBackground(fill)
        look.setForeground(theme.colour("text"))
    return look


def _inline_format(span: Span) -> QTextCharFormat:
    """Return the look of a span among others. Removed words get a line too, so that colour is not the only sign."""
    look = format_of(span.mark)
    if span.mark == "removed" and any(map(is_unspaced, span.text)):  # A stroke through 二 would make it 三.
        look.setForeground(theme.colour("over"))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    elif span.mark == "removed":
        look.setFontStrikeOut(True)
    return look


def line_height(font: QFont) -> int:
    return QFontMetrics(font).height() + _LEADING


def draw_spans(painter: QPainter, area: QRect, spans: Sequence[Span], font: QFont, tint: str = "text") -> None:
    """Draw as many whole lines as fit in the area. If text is left over, the last line ends in an ellipsis."""
    layout = _laid_out(spans, font, area.width(), max(1, area.height() // line_height(font)))
    painter.setPen(theme.colour(tint))
    layout.draw(painter, QPointF(area.topLeft()))


def _laid_out(spans: Sequence[Span], font: QFont, width: int, most_lines: int) -> QTextLayout:
    text = "".join(span.text for span in spans)[: most_lines * _LONGEST_LINE]
    layout = _wrapped(text, spans, font, width, most_lines + 1)
    if layout.lineCount() <= most_lines:
        return layout
    above = text.encode("utf-16-le", "replace")[: 2 * layout.lineAt(most_lines - 1).textStart()].decode("utf-16-le")
    last = QFontMetrics(font).elidedText(text[len(above) :], Qt.TextElideMode.ElideRight, width - 2)
    return _wrapped(above + last, spans, font, width, most_lines)


def _wrapped(text: str, spans: Sequence[Span], font: QFont, width: int, most_lines: int) -> QTextLayout:
    layout, option, ranges, start = QTextLayout(text, font), QTextOption(), [], 0
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    for span in spans:
        marked = QTextLayout.FormatRange()
        marked.start, marked.length, marked.format = start, utf16_units(span.text), _inline_format(span)
        ranges.append(marked)
        start += marked.length
    layout.setFormats(ranges)
    layout.beginLayout()
    while layout.lineCount() < most_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        # A line with Chinese has a lower baseline, which would push the last line's underscores out of the area.
        lowered = line.ascent() - QFontMetrics(font).ascent()
        line.setPosition(QPointF(0, line.lineNumber() * line_height(font) - max(lowered, 0)))
    layout.endLayout()
    return layout


class ChangedWords(QWidget):
    """A change as one short paragraph, for a card: the new text, with what it replaced struck out in place."""

    def __init__(self, before: str = "", after: str = "", *, most_lines: int = 3) -> None:
        super().__init__()
        self._most_lines = most_lines
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.show_change(before, after)

    def show_change(self, before: str, after: str) -> None:
        if without_bold(before) != without_bold(after):
            before, after = without_bold(before), without_bold(after)
        # A wholly new text has nothing to stand out from, and is easier to read unmarked.
        self.spans = changed_words(before if before.strip() else after, after)
        said = {"removed": tr("Removed:"), "added": tr("Added:")}
        spoken = " ".join(f"{said[mark]} {text};" if mark in said else text for text, mark in self.spans)
        self.setAccessibleName(spoken[: self._most_lines * _LONGEST_LINE])
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        lines = _laid_out(self.spans, self.font(), width, self._most_lines).lineCount()
        return lines * line_height(self.font())

    def sizeHint(self) -> QSize:
        return QSize(200, line_height(self.font()))

    def paintEvent(self, event: QPaintEvent) -> None:
        height = min(self.height(), self._most_lines * line_height(self.font()))
        with QPainter(self) as painter:
            draw_spans(painter, QRect(0, 0, self.width(), height), self.spans, self.font())
