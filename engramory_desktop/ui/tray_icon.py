"""Draws the tray icon. This module loads quickly, so that the icon can appear before the rest of the app is loaded."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

APP_NAME = "Engramory Desktop"
# The colour of the desktop's panel is unknown, so the icon has a dark body and a bright rim to show on any.
_TRAY_BODY = "#20232c"
_TRAY_COLOURS = {"ok": "#35c586", "warn": "#f5b333", "over": "#ee4540", "missing": "#a2a8b6"}


class TrayIcon(QSystemTrayIcon):
    """The icon and its menu as they are while the app starts: an empty gauge, and the app's name."""

    def __init__(self) -> None:
        super().__init__(tray_icon("missing", 0))
        self.setToolTip(APP_NAME)
        self.menu = QMenu()
        # Some trays never show a menu that was empty when they first saw it.
        self.menu.addAction(APP_NAME).setEnabled(False)
        self.setContextMenu(self.menu)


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
