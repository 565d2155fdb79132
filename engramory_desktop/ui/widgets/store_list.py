"""The sidebar's list of stores, each with a small gauge."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QStandardItemModel
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.history_jobs import HistoryStatus
from engramory_desktop.store.model import Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import figure, kind_name, level_name, store_name, tooltip, tr
from engramory_desktop.ui.widgets import rows
from engramory_desktop.ui.widgets.gauges import draw_bar
from engramory_desktop.ui.widgets.keyed_items import KEY, sync_children


class StoreList(QListView):
    chosen = Signal(str)  # Carries the path of the store that the user selected.

    def __init__(self) -> None:
        super().__init__()
        self.stores: dict[str, Store] = {}
        self.kept = HistoryStatus()
        self._items = QStandardItemModel(self)
        self._updating = False
        self.setModel(self._items)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(tr("Stores"))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_stores(self, stores: Sequence[Store], selected: str | None, kept: HistoryStatus) -> None:
        self.kept = kept
        before, self.stores = self.stores, {store.place.path: store for store in stores}
        self._updating = True
        for item, store in zip(sync_children(self._items.invisibleRootItem(), list(self.stores)), stores, strict=True):
            place = store.place
            if before.get(place.path) is not store or not item.text():
                item.setText(store_name(place))
                item.setToolTip(tooltip(store_name(place), shorten(place.path), figure(store)))
                described = (store_name(place), _subtitle(store), figure(store), level_name(store.gauge.state))
                item.setAccessibleText(", ".join(filter(None, described)))
            if place.path == selected and not self.selectionModel().isSelected(item.index()):
                self.setCurrentIndex(item.index())
        if selected is None:
            self.clearSelection()
        self._updating = False
        self.viewport().update()

    def _announce(self) -> None:
        if not self._updating and (selected := self.selectedIndexes()):
            self.chosen.emit(selected[0].data(KEY))


def _subtitle(store: Store) -> str:
    place = store.place
    if place.hidden or place.stranded:
        return tr("Hidden") if place.hidden else tr("Stranded")
    return kind_name(place) if store.has_index else figure(store)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: StoreList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, 2 * max(option.fontMetrics.height(), 16) + 20)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        store = self._view.stores[index.data(KEY)]
        state, resting = store.gauge.state, store.place.hidden or store.place.stranded
        painter.save()
        rows.draw_background(painter, option, "track")
        area = option.rect.adjusted(11, 9, -11, -7)
        top, bottom = area.adjusted(0, 0, 0, -area.height() // 2), area.adjusted(0, area.height() // 2, 0, 0)
        is_bad = state == "over" or bool(self._view.kept.of(store.place).losses)
        if store.place.hidden or is_bad or store.problem:
            mark = "hidden" if store.place.hidden else "warning"
            severity = "over" if is_bad else "warn"
            tint = "muted" if resting else severity
            theme.draw_icon(painter, mark, tint, rows.icon_area(top.right() - 15, top))
            top.adjust(0, 0, -22, 0)
        rows.draw_text(painter, top, index.data(), "muted" if resting else "text", theme.font(bold=True))
        if store.has_index:
            bar = QRectF(bottom.right() - 55, bottom.center().y() - 1, 56, 5)
            draw_bar(painter, bar, store.fullness, "faint" if resting else state, "outline")
            bottom.adjust(0, 0, -62, 0)
        rows.draw_text(painter, bottom, _subtitle(store), "muted", theme.font(0.9))
        painter.restore()
