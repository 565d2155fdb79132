"""The strip in a store's header that shows how full its index is, with one small gauge for each limit."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from engramory_desktop.store.cap import NO_LIMIT, Limit, Size
from engramory_desktop.store.model import Store
from engramory_desktop.ui.texts import level_name, number, out_of, tooltip, tr
from engramory_desktop.ui.widgets.basics import clear, frame, label, row
from engramory_desktop.ui.widgets.gauges import draw_bar


class GaugeStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[str, Limit, Size]] = []
        self._gauges = row(spacing=16)
        self.setLayout(self._gauges)

    def show_store(self, store: Store) -> None:
        """Show the index's gauges. A store in an agent's own format has gauges for each file that is loaded."""
        wanted = [(one.file, limit, one.gauge.size) for one in store.loaded for limit in one.cap.limits]
        if store.has_index and not store.loaded:
            wanted = [("", limit, store.gauge.size) for limit in store.place.cap.limits or [NO_LIMIT]]
        if wanted != self._shown:
            self._shown = wanted
            clear(self._gauges)
            for file, limit, size in wanted:
                self._gauges.addWidget(_gauge(file if len(store.loaded) > 1 else "", limit, size))


class _Bar(QWidget):
    def __init__(self, share: float, level: str) -> None:
        super().__init__()
        self._share, self._level = share, level
        self.setFixedHeight(6)
        self.setMinimumWidth(24)
        self.setMaximumWidth(64)

    def sizeHint(self) -> QSize:
        return self.maximumSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_bar(painter, QRectF(self.rect()), self._share, self._level)


def _gauge(file: str, limit: Limit, size: Size) -> QFrame:
    amount, level = size.of(limit.unit), limit.level(size)
    if limit == NO_LIMIT:
        return frame("", row(label(tr("{count:# line|# lines}, no cap", count=amount), "muted")))
    figure = f"{file} {number(amount, limit)} {out_of(limit)}".strip()
    # Two files' whole figures do not fit a narrow window. Rounding up keeps a file over its cap from reading 100%.
    shown = f"{file} {math.ceil(100 * amount / limit.most):,}%" if file else figure
    gauge = frame("", row(_Bar(amount / limit.most, level), label(shown, "muted" if level == "ok" else level)))
    gauge.setAccessibleName(f"{figure}, {level_name(level)}")
    exact = tr(
        "{amount} of {most} used. The warning starts above {warn}.", amount=amount, most=limit.most, warn=limit.warn
    )
    gauge.setToolTip(tooltip(level_name(level), exact))
    return gauge
