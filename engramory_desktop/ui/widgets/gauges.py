"""The gauges that show how full an index is: a bar, and the card around it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from engramory_desktop.store.cap import Limit
from engramory_desktop.store.model import Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import figure, level_name, number, out_of, tooltip, tr
from engramory_desktop.ui.widgets.basics import STRETCH, column, frame, label, row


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
    """Make the card for one limit of an index as a compaction leaves it. `aside` is a remark shown at its right."""
    amount, level = store.gauge.size.of(limit.unit), limit.level(store.gauge.size)
    title = tr("Lines after compacting") if limit.unit == "lines" else tr("Size after compacting")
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
