"""Helpers that paint the rows of the lists. The text is painted directly, so it is never read as markup."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from engramory_desktop.ui import theme

_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


def draw_background(painter: QPainter, option: QStyleOptionViewItem, hover: str) -> None:
    state = option.state
    selected, focused = state & QStyle.StateFlag.State_Selected, state & QStyle.StateFlag.State_HasFocus
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if selected or focused or state & QStyle.StateFlag.State_MouseOver:
        painter.setPen(QPen(theme.colour("accent")) if focused else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(theme.colour("accent_soft" if selected else hover))
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -0.5), 7, 7)


def draw_text(painter: QPainter, area: QRect, text: str, tint: str, font: QFont) -> int:
    """Draw left-aligned text, shortened to fit the area, and return the width used."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(theme.colour(tint))
    painter.drawText(area, _MIDDLE, shown)
    return metrics.horizontalAdvance(shown)


def draw_at_right(painter: QPainter, area: QRect, text: str, tint: str, fill: str | None = None) -> int:
    """Draw small text at the right edge, on a pill if `fill` is given, and return the width used."""
    font = theme.font(0.9)
    metrics = QFontMetrics(font)
    width, height = metrics.horizontalAdvance(text) + (16 if fill else 2), metrics.height() + 4
    box = QRect(area.right() - width, area.center().y() - height // 2 + 1, width, height)
    if fill:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(fill))
        painter.drawRoundedRect(box, height / 2, height / 2)
    painter.setFont(font)
    painter.setPen(theme.colour(tint))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return width


def icon_area(left: int, line: QRect, size: int = 16) -> QRect:
    return QRect(left, line.center().y() - size // 2 + 1, size, size)
