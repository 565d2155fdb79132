"""The window: the switches on top, the stores at the side, one page in the middle."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLayout, QMainWindow, QMenu, QScrollArea, QSplitter, QStackedWidget, QWidget

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.store.model import Note, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.agents import AgentsPage, agents_banner
from engramory_desktop.ui.pages.dream.page import DreamPage
from engramory_desktop.ui.pages.empty import EmptyPage
from engramory_desktop.ui.pages.search import SearchPage
from engramory_desktop.ui.pages.settings import SettingsPage
from engramory_desktop.ui.pages.store.page import StorePage
from engramory_desktop.ui.position import Page, Position
from engramory_desktop.ui.tray import APP_NAME
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, clear, column, frame, label, picture, row
from engramory_desktop.ui.widgets.status_bar import StatusBar
from engramory_desktop.ui.widgets.store_list import StoreList
from engramory_desktop.ui.widgets.switches import AccessSwitch, companion_switch
from engramory_desktop.ui.words import tr, words

_NOTICES_SHOWN = 3


class Window(QMainWindow):
    hidden = Signal()
    quit_wanted = Signal()

    def __init__(self, actions: Actions, position: Position, snapshot: Snapshot) -> None:
        super().__init__()
        self._actions, self._position, self._snapshot = actions, position, snapshot
        self._noticed: object = None
        self.companion, self.access = companion_switch(actions), AccessSwitch(actions)
        self.store_list, self.store_page = StoreList(), StorePage(actions, position)
        self.empty_page, self.settings_page = EmptyPage(actions), SettingsPage(actions)
        self.agents_page, self.search_page = AgentsPage(actions), SearchPage(actions)
        self.dream_page = DreamPage(actions)
        self._waiting = label(tr("Looking for stores…"), "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.pages = QStackedWidget()
        for page in (
            self._waiting,
            self.empty_page,
            self.store_page,
            self.search_page,
            self.dream_page,
            self.agents_page,
            self.settings_page,
        ):
            self.pages.addWidget(page)
        self._notices = column()
        self._notice_area = frame("", row(self._notices, margins=(22, 14, 22, 0)))
        self.status = StatusBar(actions)
        main = column(self._notice_area, spacing=0)
        main.addWidget(self.pages, 1)
        self.setCentralWidget(frame("page", column(self._top_bar(), row(self._sidebar(), main, spacing=0), spacing=0)))
        self.setStatusBar(self.status)
        self.setWindowTitle(APP_NAME)
        self.setMinimumSize(800, 540)
        self.resize(1000, 680)

        self.store_list.chosen.connect(self.go_to_store)
        self.store_list.customContextMenuRequested.connect(self._show_store_menu)
        self.search_page.field.textChanged.connect(lambda: self.show_snapshot(self._snapshot))
        self.search_page.reveal_wanted.connect(self._reveal)
        for keys, act in (
            ("Ctrl+F", self._start_search),
            ("Ctrl+Q", self.quit_wanted.emit),
            ("Ctrl+W", self.close),
            ("Ctrl+,", self.go_to_settings),
            ("Ctrl+1", self.store_list.setFocus),
            ("Ctrl+4", lambda: self.go_to("dream")),
            ("Ctrl+3", self.go_to_agents),
            ("Ctrl+2", self._go_to_notes),
        ):
            QShortcut(QKeySequence(keys), self, act)
        self.show_snapshot(snapshot)
        self.store_list.setFocus()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, position = snapshot, self._position
        self.companion.setChecked(snapshot.settings.companion)
        self.access.show_settings(snapshot.settings)
        self.status.show_snapshot(snapshot)
        self._show_notices(snapshot)
        hidden = sum(store.place.hidden for store in snapshot.stores)
        position.with_hidden &= hidden > 0
        self.toggle_hidden.setVisible(hidden > 0)
        self.toggle_hidden.setChecked(position.with_hidden)
        self.toggle_hidden.setText(" " + tr("Hidden stores ({count})", count=hidden))
        listed = [store for store in snapshot.stores if position.with_hidden or not store.place.hidden]
        wanted = self._wanted_page()
        store = self._choose(listed) if wanted == "store" else None
        self.store_list.show_stores(listed, store.place.path if store else None, snapshot.kept)
        self.dream_button.setChecked(wanted == "dream")
        self.agents_button.setChecked(wanted == "agents")
        self.settings_button.setChecked(wanted == "settings")
        page: QWidget = self.empty_page if snapshot.complete else self._waiting
        if wanted == "search":
            page = self.search_page
            self.search_page.search(snapshot, listed)
        elif wanted == "dream":
            page = self.dream_page
            self.dream_page.show_snapshot(snapshot)
        elif wanted == "settings":
            page = self.settings_page
            self.settings_page.show_settings(snapshot.settings)
        elif wanted == "agents":
            page = self.agents_page
            self.agents_page.show_agents(snapshot.agents, snapshot.settings)
        elif store:
            page = self.store_page
            self.store_page.show_store(store, snapshot)
        self.empty_page.show_reason(hidden > 0)
        self.pages.setCurrentWidget(page)

    def go_to_store(self, path: str) -> None:
        self._position.store = path
        self.go_to("store")

    def go_to_settings(self) -> None:
        self.go_to("settings")

    def go_to_agents(self) -> None:
        self.go_to("agents")

    def go_to(self, page: Page) -> None:
        self._position.page = page
        self.search_page.field.clear()
        self.show_snapshot(self._snapshot)

    def _go_to_notes(self) -> None:
        self.go_to("store")
        self.store_page.show_tab(0)

    def _reveal(self, path: str, note: Note) -> None:
        self._position.store = path
        self._go_to_notes()
        self.store_page.notes.reveal(note)

    def _start_search(self) -> None:
        self.search_page.field.setFocus()
        self.search_page.field.selectAll()

    def hideEvent(self, event: QHideEvent) -> None:
        self.store_page.notes_tab.set_previewing(False)  # The screen may be shared by the time it is shown again.
        self.hidden.emit()

    def focusNextPrevChild(self, forward: bool) -> bool:
        # Banners and lists come and go, so the order is taken from the layout at each press.
        chain = list(_focusable(self.centralWidget()))
        for first, second in zip(chain, [*chain[1:], self.status.last_denial], strict=True):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def _wanted_page(self) -> str:
        return "search" if self.search_page.field.text().strip() else self._position.page

    def _choose(self, stores: list[Store]) -> Store | None:
        if self._position.store is None and stores and self._snapshot.complete:
            self._position.store = max(stores, key=self._urgency).place.path
        wanted = (store for store in stores if self._position.store in (store.place.path, store.place.real))
        return next(wanted, stores[0] if stores else None)

    def _urgency(self, store: Store) -> tuple[bool, bool]:
        return bool(self._snapshot.kept.of(store.place).losses), store.gauge.state == "over"

    def _show_notices(self, snapshot: Snapshot) -> None:
        on_store = self._wanted_page() == "store"
        hosts = [host._replace(last_call=None) for host in snapshot.agents.hosts if on_store]
        if (snapshot.guard_problem, snapshot.notices, hosts) == self._noticed:
            return
        self._noticed = snapshot.guard_problem, snapshot.notices, hosts
        clear(self._notices)
        if snapshot.guard_problem:
            self._notices.addWidget(banner(words(snapshot.guard_problem), "over"))
        if snapshot.notices:
            lines = [words(notice) for notice in snapshot.notices[:_NOTICES_SHOWN]]
            if (more := len(snapshot.notices) - _NOTICES_SHOWN) > 0:
                lines.append(tr("And {count} more, which `engramory status` lists.", count=more))
            mend = button(tr("Open the settings file"), self._actions.open_settings_file)
            self._notices.addWidget(banner("\n".join(lines), "warn", mend))
        if on_store and (offer := agents_banner(snapshot.agents, self._actions)):
            self._notices.addWidget(offer)
        self._notice_area.setVisible(self._notices.count() > 0)

    def _top_bar(self) -> QFrame:
        brand = picture("app", 24), label("Engramory", "heading")
        switches = label(tr("Companion mode")), self.companion, 14, label(tr("Memory access")), self.access
        return frame("topbar", row(*brand, STRETCH, *switches, margins=(18, 9, 22, 9)))

    def _sidebar(self) -> QFrame:
        actions = self._actions
        self.add_menu = QMenu(self)
        self.add_menu.addAction(tr("Add a folder…"), lambda: actions.add_store())
        self.add_menu.addAction(tr("Create a project's store…"), actions.create_project_store)
        self.add_menu.addAction(tr("Create the global store"), actions.create_global_store)
        # Not `setMenu`, with which the style sheet ignores the button's padding.
        add = button(tr("Add…"), icon="add", role="nav")
        add.clicked.connect(lambda: self.add_menu.popup(add.mapToGlobal(add.rect().topRight())))
        self.toggle_hidden = button(tr("Hidden stores"), self._toggle_hidden, "hidden", "nav")
        self.agents_button = button(tr("Agents"), self.go_to_agents, "agents", "nav")
        self.dream_button = button("Dream", lambda: self.go_to("dream"), "dream", "nav")
        self.settings_button = button(tr("Settings"), self.go_to_settings, "settings", "nav")
        for toggle in (self.toggle_hidden, self.agents_button, self.dream_button, self.settings_button):
            toggle.setCheckable(True)
        leave = button(tr("Quit"), self.quit_wanted.emit, "quit", "nav")
        heading = row(label(tr("Stores"), "caption"), margins=(11, 6, 0, 4))
        parts = self.search_page.field, 2, heading, self.store_list, add, self.toggle_hidden, 4, frame("rule"), 4
        sidebar = frame(
            "sidebar",
            column(
                *parts,
                self.agents_button,
                self.dream_button,
                self.settings_button,
                leave,
                spacing=2,
                margins=(8, 10, 8, 8),
            ),
        )
        sidebar.setFixedWidth(max(220, 16 * self.fontMetrics().height() - 30))
        return sidebar

    def _toggle_hidden(self) -> None:
        self._position.with_hidden = not self._position.with_hidden
        self.show_snapshot(self._snapshot)

    def _show_store_menu(self) -> None:
        if self.pages.currentWidget() is self.store_page:
            area = self.store_list.visualRect(self.store_list.currentIndex())
            self.store_page.menu.popup(self.store_list.viewport().mapToGlobal(area.center()))


def _focusable(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    """The visible widgets that Tab can reach, in reading order."""
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _focusable(item.widget() or item.layout())
    elif part is None or not part.isVisible():
        return
    elif part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif isinstance(part, QSplitter):
        for at in range(part.count()):
            yield from _focusable(part.widget(at))
    else:
        yield from _focusable(part.widget() if isinstance(part, QScrollArea) else part.layout())
