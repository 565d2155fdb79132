"""A list whose rows have a title, a line below it, and a mark at the right. A search adds a third line."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QStandardItemModel
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from engramory_desktop.ui import theme
from engramory_desktop.ui.diffs.differences import Span
from engramory_desktop.ui.diffs.marked_text import draw_spans, line_height
from engramory_desktop.ui.texts import one_line
from engramory_desktop.ui.widgets import rows
from engramory_desktop.ui.widgets.keyed_items import KEY, sync_children


class TwoLineRow(NamedTuple):
    key: str
    title: str
    detail: str
    mark: str = ""
    tone: str = ""  # If set, the mark is drawn on a pill of this colour.
    icon: str = ""
    excerpt: tuple[Span, ...] = ()  # Drawn below the two lines.


class TwoLineList(QListView):
    chosen = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.entries: list[TwoLineRow] = []
        self.has_excerpts = False
        self._items = QStandardItemModel(self)
        self.setModel(self._items)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(lambda *_: self.chosen.emit())

    def show_entries(self, entries: Sequence[TwoLineRow]) -> None:
        """Replace the rows. The selected row stays selected if its key is still there."""
        selected, blocked = self._selected_key(), self.blockSignals(True)
        self.entries = list(entries)
        if self.has_excerpts != any(entry.excerpt for entry in entries):
            self.has_excerpts = not self.has_excerpts
            self.scheduleDelayedItemsLayout()
        items = sync_children(self._items.invisibleRootItem(), [ascii(entry.key) for entry in entries])
        for item, entry in zip(items, entries, strict=True):
            item.setText(one_line(entry.title))
            excerpt = "".join(span.text for span in entry.excerpt)
            item.setAccessibleDescription(" ".join(filter(None, [one_line(entry.detail), entry.mark, excerpt])))
            if item.data(KEY) == selected != self._selected_key():
                self.setCurrentIndex(item.index())
        if self._selected_key() != selected:
            self.clearSelection()
        self.blockSignals(blocked)
        self.viewport().update()

    def selected_row(self) -> int | None:
        return next((index.row() for index in self.selectedIndexes()), None)

    def select_row(self, at: int) -> None:
        self.setCurrentIndex(self._items.index(at, 0))

    def _selected_key(self) -> str | None:
        return next((index.data(KEY) for index in self.selectedIndexes()), None)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: TwoLineList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, 2 * max(option.fontMetrics.height(), 16) + 18 + self._excerpt_height())

    def _excerpt_height(self) -> int:
        return line_height(theme.font()) + 2 if self._view.has_excerpts else 0

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        entry = self._view.entries[index.row()]
        painter.save()
        rows.draw_background(painter, option, "hover")
        area = option.rect.adjusted(10, 8, -8, -6 - self._excerpt_height())
        if entry.icon:
            theme.draw_icon(painter, entry.icon, "accent", rows.icon_area(area.left(), area))
            area.adjust(28, 0, 0, 0)
        top, bottom = area.adjusted(0, 0, 0, -area.height() // 2), area.adjusted(0, area.height() // 2, 0, 0)
        if entry.mark:
            fill = f"{entry.tone}_soft" if entry.tone else None
            top.adjust(0, 0, -rows.draw_at_right(painter, top, entry.mark, entry.tone or "muted", fill) - 8, 0)
        rows.draw_text(painter, top, index.data(), "text", theme.font())
        rows.draw_text(painter, bottom, one_line(entry.detail), "muted", theme.font(0.9))
        if entry.excerpt:
            below = QRect(area.left(), area.bottom() + 3, area.width(), self._excerpt_height())
            draw_spans(painter, below, entry.excerpt, theme.font())
        painter.restore()
