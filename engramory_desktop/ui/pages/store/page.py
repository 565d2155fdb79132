"""The page of one store: its name and gauges, a banner for any loss, and the tabs Notes, Health and History."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.history_jobs import StoreHistory
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.history.losses import describe
from engramory_desktop.store.model import Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.store.character_parts import CharacterBar
from engramory_desktop.ui.pages.store.gauge_strip import GaugeStrip
from engramory_desktop.ui.pages.store.health_tab import HealthTab
from engramory_desktop.ui.pages.store.history_tab import HistoryTab
from engramory_desktop.ui.pages.store.notes_tab import NotesTab
from engramory_desktop.ui.pages.store.project_parts import ProjectBar
from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.texts import clock_time, kind_name, restore_warning, store_name, tooltip, tr, translated
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.view_state import ViewState
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    banner,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
    slim,
)
from engramory_desktop.ui.widgets.tabs import Tabs

_NARROW = 700  # Below this width in pixels, the buttons show only their icons.
_FULL_HEADER = 700  # The width that a project's header takes beside its name, when all its buttons have their texts.
_TAB_ROW_GAPS = 70  # The page's margins, and some space between the tabs and the toolbar.
_NOTES_TAB, _HEALTH_TAB, _HISTORY_TAB = range(3)


class StorePage(QWidget):
    def __init__(self, actions: Actions, view_state: ViewState) -> None:
        super().__init__()
        self._actions, self._view_state = actions, view_state
        self.store: Store | None = None
        self._history_state, self._history_on = StoreHistory(), True
        self._receipt: store_actions.Receipt | None = None
        self._shown_receipt: store_actions.Receipt | None = None
        self._announced: object = None
        self._today = date.today()
        self._listed: tuple[str, ...] = ()  # The folders that the user added by hand.
        self._name, self._kind, self._path = ElidedLabel(role="title"), label(role="chip"), ElidedLabel(role="muted")
        self.open_index = button(tr("Open the index"), lambda: self._on_store(actions.open_index), "index")
        self.open_folder = button(tr("Open the folder"), lambda: self._on_store(actions.open_folder), "folder")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._build_store_menu)
        more = icon_button(tr("More for this store"), "more", role="square")
        more.setMenu(self.menu)
        self._banners, self.gauges = column(), GaugeStrip()
        self._beside_tabs = row(margins=(0, 0, 0, 3))
        self.notes_tab, self.health, self.history = (
            NotesTab(actions, view_state.folds),
            HealthTab(actions),
            HistoryTab(actions),
        )
        self.notes, self.preview = self.notes_tab.notes, self.notes_tab.preview
        self._tabs = Tabs(
            {tr("Notes"): self.notes_tab, tr("Health"): self.health, tr("History"): self.history},
            [self.notes, self.history.list],
            frame("", self._beside_tabs),
        )
        self.tabs, self.show_tab, self._count = self._tabs.buttons, self._tabs.show_tab, self._tabs.set_count
        self._tabs.changed.connect(self._on_tab)

        title = row(self._name, STRETCH, spacing=10)
        title.insertWidget(1, self._kind, 0, Qt.AlignmentFlag.AlignVCenter)
        self.project_bar, self.character_bar = ProjectBar(actions), CharacterBar(actions)
        top = row(self.project_bar.agents_view, self.open_index, self.open_folder, more)
        top.insertLayout(0, title, 1)
        self._path.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._path.setMinimumWidth(100)
        below = row(self.gauges, spacing=20)
        below.insertWidget(0, self._path, 1)
        header = column(top, below, spacing=6)
        layout = column(
            header, self.character_bar, self.project_bar, self._banners, spacing=8, margins=(22, 12, 22, 12)
        )
        layout.addWidget(self._tabs, 1)
        self.setLayout(layout)

        self.health.counted.connect(self._show_health_count)
        for keys, target in (("Ctrl+I", self.open_index), ("Ctrl+E", self.open_folder)):
            shortcut = QShortcut(QKeySequence(keys), self, target.click)
            target.setToolTip(
                f"{target.accessibleName()} ({shortcut.key().toString(QKeySequence.SequenceFormat.NativeText)})"
            )
        QShortcut(QKeySequence("Ctrl+K"), self, self.notes_tab.compact)
        bind(self, self._undo_receipt, StandardKey.Undo).setAutoRepeat(False)
        self.show_tab(view_state.tab)

    def show_store(self, store: Store, snapshot: Snapshot) -> None:
        place, history_state, history_on = (
            store.place,
            snapshot.history.of(store.place),
            snapshot.settings.history_enabled,
        )
        self.notes_tab.commands.others = [other for other in snapshot.stores if not other.place.hidden]
        self.notes_tab.set_recalling(snapshot.settings.recall_notes)
        self._listed = snapshot.settings.stores
        self.project_bar.show_store(store, snapshot)
        self.character_bar.show_character(place.name if place.kind == "character" else None, snapshot.settings)
        if self._today != date.today():  # Other plans are due now, though the store is unchanged.
            self._today, self.store = date.today(), None
        if store is self.store and (history_state, history_on) == (self._history_state, self._history_on):
            return
        if store is not self.store:
            self._name.setText(store_name(place))
            self._kind.setText(kind_name(place))
            self._path.setText(shorten(place.path))
            self._path.setToolTip(tooltip(place.path))
            self.open_index.setEnabled(store.has_index)
            self.open_folder.setEnabled(store.has_index or bool(store.loaded))
            self._count(_NOTES_TAB, f"{len(store.notes):,}")
            self.gauges.show_store(store)
            self.notes_tab.show_store(store)
        self.store, self._history_state, self._history_on = store, history_state, history_on
        self._count(_HISTORY_TAB, tr("{count} new", count=history_state.unseen) if history_state.unseen else "")
        self._fit()
        self.health.examine(store)
        self.history.follow(place, history_on)
        self._show_banners()

    def _show_health_count(self, count: int) -> None:
        self._count(_HEALTH_TAB, tr("{count} to fix", count=count) if count else "")
        self._fit()

    def _on_tab(self, at: int) -> None:
        self._view_state.tab = at
        self._fit()
        if at == _HEALTH_TAB and self.store:  # A change to .gitignore causes no event in the store, so check again.
            self.health.examine(self.store)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Put the list's toolbar beside the tabs if there is room, and above the list if not."""
        toolbar = self.notes_tab.toolbar
        needed = sum(tab.sizeHint().width() for tab in self.tabs) + toolbar.minimumSizeHint().width() + _TAB_ROW_GAPS
        place = self._beside_tabs if needed <= self.width() else self.notes_tab.toolbar_place
        if place.indexOf(toolbar) < 0:
            place.addWidget(toolbar)
        toolbar.setVisible(self._view_state.tab == _NOTES_TAB)
        agents_view, is_narrow = self.project_bar.agents_view, self.width() < _NARROW
        is_crowded = not agents_view.isHidden() and self.width() < _FULL_HEADER + self._name.sizeHint().width()
        agents_view.setText("" if is_narrow else f" {agents_view.accessibleName()}")
        for target in (self.open_index, self.open_folder):
            target.setText("" if is_narrow or is_crowded else f" {target.accessibleName()}")

    def show_receipt(self, receipt: store_actions.Receipt | None) -> None:
        self._receipt = receipt
        self._show_banners()
        if self.store:
            self.health.examine(self.store)

    def _show_banners(self) -> None:
        if self.store is None:
            return
        actions, place = self._actions, self.store.place
        receipt = self._receipt if self._receipt and self._receipt.place.real == place.real else None
        # A receipt goes when the user leaves its store. One for a store that is not listed yet waits for it.
        if receipt:
            self._shown_receipt = receipt
        elif self._receipt is self._shown_receipt:
            self._receipt = None
        if (place, self._history_state.losses, receipt) == self._announced:
            return
        self._announced = place, self._history_state.losses, receipt
        clear(self._banners)
        for loss in self._history_state.losses[-1:]:  # Losses may overlap, so only the newest can be undone.
            undo = button(tr("Undo"), partial(store_actions.undo_loss, actions, place, loss), role="primary")
            look = button(tr("Show"), partial(self.show_tab, _HISTORY_TAB))
            dismiss = icon_button(tr("Dismiss"), "close", partial(store_actions.dismiss_loss, actions, loss))
            what = f"{translated(describe(loss, place))} ({clock_time(loss.time)})"
            text = f"{what} {restore_warning(place)}".strip()
            self._banners.addWidget(slim(banner(text, "over", look, undo, dismiss)))
        if receipt:
            back = [button(tr("Undo"), self._undo_receipt)] if receipt.change or receipt.undo else []
            close = icon_button(tr("Close"), "close", partial(self.show_receipt, None))
            self._banners.addWidget(slim(banner(receipt.text, "accent", *back, close)))

    def _undo_receipt(self) -> None:
        """Take back the change that the receipt on this page is about."""
        receipt = self._receipt
        if not (receipt and self.store and receipt.place.real == self.store.place.real):
            return
        if receipt.undo:
            receipt.undo()
        elif receipt.change:
            store_actions.revert(self._actions, self.store.place, receipt.change, receipt.earlier)

    def _on_store(self, act: Callable[[Store], None]) -> None:
        if self.store:
            act(self.store)

    def _build_store_menu(self) -> None:
        self.menu.clear()
        if self.store is None:
            return
        place, actions = self.store.place, self._actions
        self.menu.addAction(tr("Copy the path"), lambda: QGuiApplication.clipboard().setText(place.path))
        if place.cap.limits and not place.only_undo:
            self.menu.addAction(tr("Compact…"), self.notes_tab.compact).setEnabled(self.store.has_index)
        hide = tr("Stop hiding") if place.hidden else tr("Hide this store")
        self.menu.addAction(hide, lambda: actions.set_hidden(place, not place.hidden))
        if place.kind == "folder" or place.path in self._listed:
            remove = tr("Remove from the list (keeps the files)")
            self.menu.addAction(remove, lambda: actions.set_member("stores", place.path, False))
        self.project_bar.add_menu_entries(self.menu)
        self.character_bar.add_menu_entries(self.menu)
