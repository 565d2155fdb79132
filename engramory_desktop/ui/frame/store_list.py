"""The sidebar's list of stores, each with a small gauge. A project with several stores has one entry.

What needs attention comes first, and then what was written to last. A long list has one line for each entry, and
typing in the search field narrows it. If there are characters, they have a section of their own at the top.
"""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QStandardItemModel
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from engramory_desktop.audience.characters import troubles
from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.history_jobs import HistoryStatus
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.settings.characters import Character
from engramory_desktop.store.model import Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import figure, kind_name, level_name, one_line, store_name, tooltip, tr
from engramory_desktop.ui.widgets import rows
from engramory_desktop.ui.widgets.gauges import draw_bar
from engramory_desktop.ui.widgets.keyed_items import KEY, sync_children

_MOST_ROOMY = 6  # With more entries than this, each gets one line in place of two.


def key_of(name: str) -> str:
    """Return what stands for a character in place of a store's path, if it has no listed store."""
    return f"character:{name}"


def storeless_characters(snapshot: Snapshot) -> dict[str, Character]:
    """Return, by their keys, the characters under whose name no store is listed."""
    named = {store.place.name for store in snapshot.stores if store.place.kind == "character"}
    characters = snapshot.settings.characters if snapshot.complete else ()
    return {key_of(character.name): character for character in characters if character.name not in named}


class StoreList(QListView):
    chosen = Signal(str)  # Carries the path of the store that the user selected.

    def __init__(self) -> None:
        super().__init__()
        self.stores: dict[str, Store] = {}  # The store that each entry shows and opens, by the entry's key.
        self.groups: dict[str, list[Store]] = {}  # All the stores that each entry stands for.
        self.history = HistoryStatus()
        self.headings: dict[str, str] = {}  # The text of each section's heading, by the entry's key.
        self.storeless: Mapping[str, Character] = {}
        self.states: dict[str, tuple[str, bool]] = {}  # For each character's name, its subtitle and if that warns.
        self._items = QStandardItemModel(self)
        self._updating = False
        self._sought = ""
        self.is_compact = False
        self.setModel(self._items)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(tr("Stores"))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.selectionModel().selectionChanged.connect(self._announce)

    def show_characters(self, characters: Sequence[Character], storeless: Mapping[str, Character]) -> None:
        """Take note of the characters. They are drawn by the next `show_stores`."""
        self.storeless = storeless
        self.states = {character.name: _state_of(character, characters) for character in characters}

    def narrow_to(self, text: str) -> None:
        """From the next `show_stores` on, list only the entries whose names hold the text, if there are any."""
        self._sought = text.strip().casefold()

    def subtitle(self, key: str) -> tuple[str, bool]:
        """Return the line under an entry's name, and whether it warns of a character's trouble."""
        if key in self.storeless:
            return self.states[self.storeless[key].name]
        store = self.stores[key]
        if store.place.kind == "character" and store.place.name in self.states and not store.place.hidden:
            return self.states[store.place.name]
        return _subtitle(store, len(self.groups[key])), False

    def _keys(self) -> list[str]:
        """Return the keys of all entries in order, and set the headings that they need."""
        named = [key for key in self.stores if self._sought in self._name(key).casefold()] if self._sought else []
        keys = sorted(named or self.stores, key=self._rank)
        characters = [key for key in keys if self.stores[key].place.kind == "character"]
        characters += [] if named else self.storeless
        others = [key for key in keys if self.stores[key].place.kind != "character"]
        self.headings = {"characters": tr("Characters"), "stores": tr("Stores")} if characters else {}
        if not characters:
            return others
        return ["characters", *characters, "stores", *others] if others else ["characters", *characters]

    def _name(self, key: str) -> str:
        place = self.stores[key].place
        return one_line(place.project.name) if place.project and len(self.groups[key]) > 1 else store_name(place)

    def _rank(self, key: str) -> tuple[float, ...]:
        """Sort by: not hidden, has lost memory, still in use, over the cap, has a problem, and last written to."""
        store = self.stores[key]
        return (
            store.place.hidden,
            not self.history.of(store.place).losses,
            store.place.stranded,
            store.state != "over",
            not store.problem,
            -max(one.modified for one in self.groups[key]),
        )

    def show_stores(self, stores: Sequence[Store], selected: str | None, history: HistoryStatus) -> None:
        self.history = history
        before, self.groups = self.groups, _grouped(stores)
        self.stores = {key: self._most_urgent(group) for key, group in self.groups.items()}
        self._updating = True
        was_narrowed = self._items.rowCount() < len(before)
        keys, scrolled = self._keys(), self.verticalScrollBar().value()
        was_selected = [index.data(KEY) for index in self.selectedIndexes()]
        self.is_compact = len(self.stores) + len(self.storeless) > _MOST_ROOMY
        wanted = None
        for item, key in zip(sync_children(self._items.invisibleRootItem(), keys), keys, strict=True):
            group = self.groups.get(key, [])
            if key in self.headings:
                item.setText(self.headings[key])
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            elif key in self.storeless:
                item.setText(one_line(self.storeless[key].name))
                item.setAccessibleText(f"{item.text()}, {self.subtitle(key)[0]}")
            elif before.get(key) != group or not item.text() or group[0].place.kind == "character":
                store, name = self.stores[key], self._name(key)
                paths = (shorten(one.place.path) for one in group)
                item.setText(name)
                item.setToolTip(tooltip(name, self.subtitle(key)[0], *paths, figure(store)))
                described = (name, self.subtitle(key)[0], figure(store), level_name(store.state))
                item.setAccessibleText(", ".join(filter(None, described)))
            if key == selected or any(one.place.path == selected for one in group):
                wanted = item.index()
        if wanted and not self.selectionModel().isSelected(wanted):
            self.setCurrentIndex(wanted)
        if selected is None:
            self.clearSelection()
        if not was_narrowed and was_selected == [index.data(KEY) for index in self.selectedIndexes()]:
            self.executeDelayedItemsLayout()  # A new order makes new rows, which must not make the list jump.
            self.verticalScrollBar().setValue(scrolled)
        elif wanted:
            self.scrollTo(wanted)
        self._updating = False
        self.viewport().update()

    def _most_urgent(self, group: list[Store]) -> Store:
        """Prefer a store that has lost memory, then one that is over its cap or has a problem, then the fullest."""
        with_losses = [store for store in group if self.history.of(store.place).losses]
        troubled = [store for store in group if store.state == "over" or store.problem or store.place.stranded]
        return max(with_losses or troubled or group, key=lambda store: store.fullness)

    def _announce(self) -> None:
        if not self._updating and (selected := self.selectedIndexes()):
            key = selected[0].data(KEY)
            self.chosen.emit(key if key in self.storeless else self.stores[key].place.path)


def _state_of(character: Character, characters: Sequence[Character]) -> tuple[str, bool]:
    if not troubles(character, characters):
        return tr("Social") if character.social else tr("Private"), False
    if character.problem or character.presets or character.profiles or character.folders:
        return tr("Needs fixing"), True
    return tr("Not in use"), False


def _grouped(stores: Sequence[Store]) -> dict[str, list[Store]]:
    """Put each project's stores together, under the path of its first one. A hidden store stands alone."""
    groups: dict[str, list[Store]] = {}
    for store in stores:
        place = store.place
        groups.setdefault(place.project.id if place.project and not place.hidden else place.path, []).append(store)
    return {group[0].place.path: group for group in groups.values()}


def _is_paused(store: Store) -> bool:
    return store.place.project is not None and store.place.project.paused


def _is_resting(store: Store) -> bool:
    return store.place.hidden or store.place.stranded or _is_paused(store)


def _subtitle(store: Store, count: int) -> str:
    place = store.place
    if _is_paused(store) and not place.hidden:
        return tr("Paused")
    if place.hidden or place.stranded:
        return tr("Hidden") if place.hidden else tr("Stranded")
    if count > 1:
        return tr("{count:# store|# stores}", count=count)
    return kind_name(place) if store.state != "missing" else figure(store)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: StoreList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        if index.data(KEY) in self._view.headings:
            return QSize(100, option.fontMetrics.height() + 14)
        if self._view.is_compact:
            return QSize(100, max(option.fontMetrics.height(), 16) + 12)
        return QSize(100, 2 * max(option.fontMetrics.height(), 16) + 20)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        if index.data(KEY) in self._view.headings:
            rows.draw_text(
                painter, option.rect.adjusted(11, 4, 0, 0), index.data(), "muted", theme.font(0.9, bold=True)
            )
        else:
            rows.draw_background(painter, option, "track")
            if self._view.is_compact:
                self._draw_line(painter, option.rect.adjusted(11, 1, -11, 0), index)
            else:
                self._draw_entry(painter, option.rect.adjusted(11, 9, -11, -7), index)
        painter.restore()

    def _draw_line(self, painter: QPainter, area: QRect, index: QModelIndex | QPersistentModelIndex) -> None:
        """Draw an entry on one line. Its subtitle takes the gauge's place if it tells of a state."""
        store, (subtitle, warns) = self._view.stores.get(index.data(KEY)), self._view.subtitle(index.data(KEY))
        if (
            store
            and store.state != "missing"
            and store.place.cap.limits
            and store.place.kind != "character"
            and not _is_resting(store)
        ):
            bar = QRectF(area.right() - 31, area.center().y() - 1, 32, 5)
            draw_bar(painter, bar, store.fullness, store.state, "outline")
            area.adjust(0, 0, -40, 0)
        else:
            area.adjust(0, 0, -rows.draw_at_right(painter, area, subtitle, "over" if warns else "muted") - 6, 0)
        self._draw_name(painter, area, index.data(), store)

    def _draw_name(self, painter: QPainter, area: QRect, name: str, store: Store | None) -> None:
        """Draw an entry's name, and its marks at the right."""
        if store:
            is_bad = store.state == "over" or bool(self._view.history.of(store.place).losses)
            if store.place.hidden or is_bad or store.problem:
                mark = "hidden" if store.place.hidden else "warning"
                severity = "over" if is_bad else "warn"
                tint = "muted" if store.place.hidden or store.place.stranded else severity
                theme.draw_icon(painter, mark, tint, rows.icon_area(area.right() - 15, area))
                area.adjust(0, 0, -22, 0)
        font = theme.font(bold=not self._view.is_compact)
        rows.draw_text(painter, area, name, "muted" if store and _is_resting(store) else "text", font)

    def _draw_entry(self, painter: QPainter, area: QRect, index: QModelIndex | QPersistentModelIndex) -> None:
        store, (subtitle, warns) = self._view.stores.get(index.data(KEY)), self._view.subtitle(index.data(KEY))
        top, bottom = area.adjusted(0, 0, 0, -area.height() // 2), area.adjusted(0, area.height() // 2, 0, 0)
        self._draw_name(painter, top, index.data(), store)
        if store and store.state != "missing" and store.place.cap.limits:
            bar = QRectF(bottom.right() - 55, bottom.center().y() - 1, 56, 5)
            level = "faint" if store.place.hidden or store.place.stranded else store.state
            draw_bar(painter, bar, store.fullness, level, "outline")
            bottom.adjust(0, 0, -62, 0)
        rows.draw_text(painter, bottom, subtitle, "over" if warns else "muted", theme.font(0.9))
