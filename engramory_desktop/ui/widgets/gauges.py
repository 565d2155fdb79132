"""The gauges that show how full an index is: a bar, the card around it, and the tray icon."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QFrame, QWidget

from engramory_desktop.store.cap import Limit
from engramory_desktop.store.model import Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import figure, level_name, number, out_of, tooltip, tr
from engramory_desktop.ui.widgets.basics import STRETCH, column, frame, label, row

# The colour of the desktop's panel is unknown, so the icon has a dark body and a bright rim to show on any.
_TRAY_BODY = "#20232c"
_TRAY_COLOURS = {"ok": "#35c586", "warn": "#f5b333", "over": "#ee4540", "missing": "#a2a8b6"}


def draw_bar(painter: QPainter, area: QRectF, share: float, level: str, track: str = "track") -> None:
    radius = area.height() / 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(track))
    painter.drawRoundedRect(area, radius, radius)
    if share > 0:
        painter.setBrush(theme.colour("warn_fill" if level == "warn" else level))
        width = max(area.height(), area.width() * min(share, 1))
        painter.drawRoundedRect(QRectF(area.x(), area.y(), width, area.height()), radius, radius)


class _Bar(QWidget):
    def __init__(self, amount: int, limit: Limit, level: str) -> None:
        super().__init__()
        self._amount, self._limit, self._level = amount, limit, level
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Within the cap, the bar stands for the cap and the notch marks the warning level.
        # Over the cap, the bar stands for the whole index and the notch marks the cap.
        whole = max(self._amount, self._limit.most)
        notch = (self._limit.most if self._level == "over" else self._limit.warn) / whole
        with QPainter(self) as painter:
            draw_bar(painter, QRectF(self.rect()), self._amount / whole, self._level)
            painter.fillRect(QRectF(self.width() * notch - 1, 0, 2, self.height()), theme.colour("card"))


def gauge_card(store: Store, limit: Limit, aside: str = "") -> QFrame:
    """Make the card for one limit of a store's index. `aside` is a remark shown at its right."""
    amount, level = store.gauge.size.of(limit.unit), limit.level(store.gauge.size)
    title = {"lines": tr("Lines"), "bytes": tr("Size"), "characters": tr("Characters")}[limit.unit]
    value = label(number(amount, limit), "title")
    most = label(out_of(limit), "muted")
    most.setAlignment(Qt.AlignmentFlag.AlignBottom)
    most.setContentsMargins(0, 0, 0, value.fontMetrics().descent() - most.fontMetrics().descent())
    figures = row(value, most, STRETCH, spacing=5)
    if aside:
        figures.addWidget(label(aside, "muted"))
    layout = column(
        row(label(title, "caption"), STRETCH, label(level_name(level), level if level != "ok" else "muted")),
        figures,
        2,
        _Bar(amount, limit, level),
        spacing=4,
        margins=(14, 11, 14, 14),
    )
    card = frame("card", layout)
    card.setAccessibleName(f"{title}: {figure(store, limit)}, {level_name(level)}")
    exact = tr(
        "{amount} of {most} used. The warning starts above {warn}.", amount=amount, most=limit.most, warn=limit.warn
    )
    card.setToolTip(tooltip(exact))
    return card


def tray_icon(state: str, share: float) -> QIcon:
    """Draw a shape filled up to `share`: a circle while fine, a triangle near the cap, a stop sign over it."""
    icon = QIcon()
    for size in (16, 22, 24, 32, 44, 64):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(size / 22, size / 22)
            _draw_vessel(painter, state, min(share, 1))
        icon.addPixmap(pixmap)
    return icon


def _draw_vessel(painter: QPainter, state: str, share: float) -> None:
    shape, tint = QPainterPath(), QColor(_TRAY_COLOURS[state])
    if state == "warn":
        shape.addPolygon(QPolygonF([QPointF(11, 2.5), QPointF(20.2, 19), QPointF(1.8, 19)]))
    elif state == "over":
        angles = (math.pi * (2 * corner + 1) / 8 for corner in range(8))
        shape.addPolygon(QPolygonF([QPointF(11 + 9.8 * math.cos(at), 11 + 9.8 * math.sin(at)) for at in angles]))
    else:
        shape.addEllipse(QPointF(11, 11), 8.8, 8.8)
    shape.closeSubpath()
    painter.strokePath(shape, _pen(QColor(_TRAY_BODY), 3.4))
    painter.fillPath(shape, QColor(_TRAY_BODY))
    bounds, content = shape.boundingRect(), QPainterPath()
    content.addRect(bounds.adjusted(0, bounds.height() * (1 - share), 0, 0))
    painter.fillPath(shape.intersected(content), tint)
    painter.strokePath(shape, _pen(tint, 1.8))
    if state == "over":
        painter.setPen(_pen(QColor("white"), 2.8))
        painter.drawLine(QPointF(11, 6), QPointF(11, 11.6))
        painter.drawPoint(QPointF(11, 16))


def _pen(tint: QColor, width: float) -> QPen:
    return QPen(tint, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
