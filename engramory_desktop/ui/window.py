"""The main window: the mode switches on top, the stores and page buttons at the side, and one page in the middle."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLayout,
    QMainWindow,
    QMenu,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QWidget,
)

import engramory_desktop.ui.system.restarting  # noqa: F401 (it must come first, to stop a tray app of version 0.1.0)
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.upgrading.running_app import RESTART_NEEDED
from engramory_desktop.store.model import Note, Store, holds_instructions
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.frame.status_bar import StatusBar
from engramory_desktop.ui.frame.store_list import StoreList, key_of, storeless_characters
from engramory_desktop.ui.frame.switches import AccessSwitch, companion_switch
from engramory_desktop.ui.pages.agents import agents_banner
from engramory_desktop.ui.pages.empty import EmptyPage
from engramory_desktop.ui.pages.instructions import InstructionsPage
from engramory_desktop.ui.pages.search import SearchPage
from engramory_desktop.ui.pages.store.character_parts import CharacterPage
from engramory_desktop.ui.pages.store.page import StorePage
from engramory_desktop.ui.pages.store.project_parts import first_question, question_banner
from engramory_desktop.ui.pages.table import PAGES, Page
from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.tray_icon import APP_NAME
from engramory_desktop.ui.user_actions.character_actions import edit_character
from engramory_desktop.ui.user_actions.leaks import leak_banner
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.view_state import REVIEW_PAGE, STORE_PAGE, ViewState
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, clear, column, frame, label, picture, row, slim
from engramory_desktop.ui.widgets.losses_banner import losses_banner

_NOTICES_SHOWN = 3
_SEARCH_PAGE = "search"
_Widget = TypeVar("_Widget", bound=QWidget)


class Window(QMainWindow):
    """Shows a snapshot of the service, on the page that the view state names."""

    hidden = Signal()
    quit_wanted = Signal()

    def __init__(self, actions: Actions, view_state: ViewState, snapshot: Snapshot) -> None:
        super().__init__()
        self._actions, self._view_state, self._snapshot = actions, view_state, snapshot
        self._notices_shown: object = None
        self.companion, self.access = companion_switch(actions), AccessSwitch(actions)
        self._access_part = frame("", row(label(tr("Memory access")), self.access, 14))
        self.store_list, self.search_page = StoreList(), SearchPage(actions)
        self._stores_caption = frame("", row(label(tr("Stores"), "caption"), margins=(11, 6, 0, 4)))
        self._pages: dict[str, Page] = {}
        self.page_buttons = {
            page.name: button(translated(page.title), partial(self.go_to, page.name), page.icon, "nav")
            for page in PAGES
        }
        self._waiting = label(tr("Looking for stores…"), "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._notices = column()
        self._notice_area = frame("", row(self._notices, margins=(22, 8, 22, 0)))
        self.status = StatusBar(actions)
        main = column(self._notice_area, spacing=0)
        main.addWidget(self._stack, 1)
        self.setCentralWidget(frame("page", column(self._top_bar(), row(self._sidebar(), main, spacing=0), spacing=0)))
        self.setStatusBar(self.status)
        self._add(self._waiting)
        self._add(self.search_page)
        self.empty_page = self._add(EmptyPage(actions))
        self.setWindowTitle(APP_NAME)
        self.setMinimumSize(800, 540)
        self.resize(1000, 680)

        actions.done.connect(self._pass_on_receipt)
        self.store_list.chosen.connect(self.go_to_store)
        self.store_list.customContextMenuRequested.connect(self._show_store_menu)
        self.search_page.field.textChanged.connect(lambda: self.show_snapshot(self._snapshot))
        self.search_page.reveal_wanted.connect(self._reveal)
        bind(self, self._start_search, StandardKey.Find)
        bind(self, self.quit_wanted.emit, StandardKey.Quit, "Ctrl+Q")  # Windows has no standard key for it.
        bind(self, self.close, StandardKey.Close, "Ctrl+W")
        bind(self, self.store_list.setFocus, "Ctrl+1")
        bind(self, self._go_to_notes, "Ctrl+2")
        for page in PAGES:
            bind(self, partial(self.go_to, page.name), page.shortcut)
        self.show_snapshot(snapshot)
        # A focus ring on a store would look like a second open page.
        (self.page_buttons.get(view_state.page) or self.store_list).setFocus()

    # A page is built when it is first needed. Building them all would more than double the time that opening takes.

    def page(self, name: str) -> Page:
        """Return a page of the page table."""
        if name not in self._pages:
            build = next(page.build for page in PAGES if page.name == name)
            self._pages[name] = build(self._actions)
            self._add(cast(QWidget, self._pages[name]))
        return self._pages[name]

    @cached_property
    def store_page(self) -> StorePage:
        return self._add(StorePage(self._actions, self._view_state))

    @cached_property
    def character_page(self) -> CharacterPage:
        return self._add(CharacterPage(self._actions))

    def _add(self, page: _Widget) -> _Widget:
        self._stack.addWidget(page)
        return page

    def _pass_on_receipt(self, receipt: Receipt | None) -> None:
        self.store_page.show_receipt(receipt)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Bring the frame of the window and the open page up to date."""
        self._snapshot = snapshot
        self.companion.setChecked(snapshot.settings.companion)
        self.access.show_settings(snapshot.settings)
        self._access_part.setVisible(snapshot.settings.companion)
        self.status.show_snapshot(snapshot)
        self._show_notices(snapshot)
        self._show_hidden_count(len([store for store in snapshot.stores if store.place.hidden]))
        listed = [store for store in snapshot.stores if self._view_state.shows_hidden or not store.place.hidden]
        wanted = self._wanted_page()
        storeless = storeless_characters(snapshot)
        has_agent = any(host.found for host in snapshot.agents.hosts)
        if wanted == REVIEW_PAGE and snapshot.complete and not (listed or has_agent):
            wanted = STORE_PAGE  # There is nothing to review yet, and that page says how to begin.
        self._show_new_count(snapshot.history.count_new_facts(snapshot.stores))
        character = None
        if wanted == STORE_PAGE:
            character = storeless.get(self._view_state.store or "") or (
                None if listed else next(iter(storeless.values()), None)
            )
        store = self._choose_store(listed) if wanted == STORE_PAGE and character is None else None
        self.store_list.show_characters(snapshot.settings.characters, storeless)
        self.store_list.narrow_to(self.search_page.field.text())
        self.store_list.show_stores(
            listed, store.place.path if store else character and key_of(character.name), snapshot.history
        )
        self._stores_caption.setVisible(not self.store_list.headings)
        for name, page_button in self.page_buttons.items():
            page_button.setChecked(name == wanted)
        if wanted in self.page_buttons:
            self.page(wanted).show_snapshot(snapshot)
            self._stack.setCurrentWidget(cast(QWidget, self.page(wanted)))
        elif wanted == _SEARCH_PAGE:
            self.search_page.search(snapshot, [*listed, *snapshot.instructions])
            self._stack.setCurrentWidget(self.search_page)
        elif character:
            self.character_page.show_character(character, snapshot.settings)
            self._stack.setCurrentWidget(self.character_page)
        elif store:
            self.store_page.show_store(store, snapshot)
            self._stack.setCurrentWidget(self.store_page)
        else:
            self._stack.setCurrentWidget(self.empty_page if snapshot.complete else self._waiting)

    def go_to_store(self, path: str) -> None:
        """Open a store by its path, or a folder's instruction files by their real path."""
        if holds_instructions(path):
            self._go_to_instructions(path)
            return
        self._view_state.store = path
        self.go_to(STORE_PAGE)

    def go_to(self, page: str) -> None:
        """Leave any search, and open the store page or a page of the page table."""
        self._view_state.page = page
        self.search_page.field.clear()
        self.show_snapshot(self._snapshot)

    def _show_new_count(self, count: int) -> None:
        self.new_count.setText(f"{count:,}")
        self.new_count.setVisible(count > 0)
        self.page_buttons[REVIEW_PAGE].setAccessibleDescription(tr("{count} new", count=count) if count else "")

    def _show_hidden_count(self, count: int) -> None:
        if count == 0:
            self._view_state.shows_hidden = False
        self.toggle_hidden.setVisible(count > 0)
        self.toggle_hidden.setChecked(self._view_state.shows_hidden)
        self.toggle_hidden.setText(" " + tr("Hidden stores ({count})", count=count))
        self.empty_page.show_reason(all_hidden=count > 0)

    def _go_to_notes(self) -> None:
        self.go_to(STORE_PAGE)
        self.store_page.show_tab(0)

    def _go_to_instructions(self, real: str, file: str | None = None) -> None:
        self.go_to("instructions")
        cast(InstructionsPage, self.page("instructions")).choose(real, file)

    def _reveal(self, path: str, note: Note) -> None:
        if holds_instructions(path):
            self._go_to_instructions(path, note.file)
            return
        self._view_state.store = path
        self._go_to_notes()
        self.store_page.notes_tab.reveal(note)

    def _start_search(self) -> None:
        self.search_page.field.setFocus()
        self.search_page.field.selectAll()

    def hideEvent(self, event: QHideEvent) -> None:
        # Close the preview, because the screen may be shared by the time the window is shown again.
        for store_page in self._stack.findChildren(StorePage):
            store_page.notes_tab.set_previewing(False)
        self.hidden.emit()

    def focusNextPrevChild(self, forward: bool) -> bool:
        # Banners and lists come and go, so the Tab order is worked out from the layout at each key press.
        chain = list(_focusable(self.centralWidget()))
        for first, second in zip(chain, [*chain[1:], self.status.last_denial], strict=True):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def _wanted_page(self) -> str:
        return _SEARCH_PAGE if self.search_page.field.text().strip() else self._view_state.page

    def _choose_store(self, stores: list[Store]) -> Store | None:
        """Find the store to show. Until the user picks one, it is the one that most needs attention."""
        if not stores:
            return None
        if self._view_state.store is None and self._snapshot.complete:
            self._view_state.store = self._most_urgent(stores).place.path
        for place in (store.place for store in stores):  # A character may be chosen before its store is listed.
            if place.kind == "character" and self._view_state.store == key_of(place.name):
                self._view_state.store = place.path
        wanted = (store for store in stores if self._view_state.store in (store.place.path, store.place.real))
        return next(wanted, stores[0])

    def _most_urgent(self, stores: list[Store]) -> Store:
        """Prefer a store that has lost memory, and then one that is over its cap."""
        candidates = [store for store in stores if self._snapshot.history.of(store.place).losses] or stores
        return next((store for store in candidates if store.state == "over"), candidates[0])

    def _show_notices(self, snapshot: Snapshot) -> None:
        """Rebuild the banners above the page, if what they say has changed."""
        on_store = self._wanted_page() == STORE_PAGE
        hosts = [host._replace(last_call=None) for host in snapshot.agents.hosts] if on_store else []
        shown = [store.place for store in snapshot.stores if not store.place.hidden]
        with_losses = [place for place in shown if snapshot.history.of(place).losses]
        question = first_question(snapshot) if on_store else None
        leaks = snapshot.agents.audience.leaks[:_NOTICES_SHOWN]
        wanted = snapshot.guard_problem, snapshot.notices, hosts, with_losses, question, leaks
        if wanted == self._notices_shown:
            return
        self._notices_shown = wanted
        clear(self._notices)
        if snapshot.guard_problem:
            self._notices.addWidget(banner(translated(snapshot.guard_problem), "over"))
        for leak in leaks:
            self._notices.addWidget(leak_banner(self._actions, leak))
        if len(with_losses) > 1:  # A single store has its Undo on its own page.
            self._notices.addWidget(losses_banner(self._actions, with_losses))
        if snapshot.notices:
            lines = [translated(notice) for notice in snapshot.notices[:_NOTICES_SHOWN]]
            if (more := len(snapshot.notices) - _NOTICES_SHOWN) > 0:
                lines.append(tr("`engramory status` lists {count:# more notice|# more notices}.", count=more))
            needs_file = snapshot.notices != (RESTART_NEEDED,)
            buttons = [button(tr("Open the settings file"), self._actions.open_settings_file)] if needs_file else []
            self._notices.addWidget(banner("\n".join(lines), "warn", *buttons))
        if on_store and (offer := agents_banner(snapshot.agents, self._actions)):
            self._notices.addWidget(slim(offer))
        if question:
            self._notices.addWidget(question_banner(self._actions, question))
        self._notice_area.setVisible(self._notices.count() > 0)

    def _top_bar(self) -> QFrame:
        brand = picture("app", 24), label("Engramory", "heading")
        # Memory access comes and goes at the left, so that the switch stays under the pointer.
        switches = self._access_part, label(tr("Companion mode")), self.companion
        bar = frame("topbar", row(*brand, STRETCH, *switches, margins=(18, 6, 22, 6)))
        bar.setMinimumHeight(self.access.sizeHint().height() + 14)
        return bar

    def _sidebar(self) -> QFrame:
        actions = self._actions
        self.add_menu = QMenu(self)
        self.add_menu.addAction(tr("Add a folder…"), lambda: actions.add_store())
        self.add_menu.addAction(tr("Create a project's store…"), actions.create_project_store)
        self.add_menu.addAction(tr("Create the global store"), actions.create_global_store)
        self.add_menu.addSeparator()
        self.add_menu.addAction(tr("Add a character…"), lambda: edit_character(actions, None))
        # `setMenu` is not used, because the style sheet then ignores the button's padding.
        add = button(tr("Add…"), icon="add", role="nav")
        add.clicked.connect(lambda: self.add_menu.popup(add.mapToGlobal(add.rect().topRight())))
        self.toggle_hidden = button(tr("Hidden stores"), self._toggle_hidden, "hidden", "nav")
        for toggle in (self.toggle_hidden, *self.page_buttons.values()):
            toggle.setCheckable(True)
        quit_button = button(tr("Quit"), self.quit_wanted.emit, "quit", "nav")
        review_button, *other_buttons = self.page_buttons.values()
        self.new_count = label(role="count")
        review_button.setLayout(row(STRETCH, margins=(0, 0, 8, 0)))
        cast(QBoxLayout, review_button.layout()).addWidget(self.new_count, 0, Qt.AlignmentFlag.AlignVCenter)
        parts = (
            self.search_page.field,
            4,
            review_button,
            self._stores_caption,
            self.store_list,
            add,
            self.toggle_hidden,
            4,
            frame("rule"),
            4,
        )
        layout = column(*parts, *other_buttons, quit_button, spacing=2, margins=(8, 10, 8, 8))
        sidebar = frame("sidebar", layout)
        sidebar.setFixedWidth(max(220, 16 * self.fontMetrics().height() - 30))
        return sidebar

    def _toggle_hidden(self) -> None:
        self._view_state.shows_hidden = not self._view_state.shows_hidden
        self.show_snapshot(self._snapshot)

    def _show_store_menu(self) -> None:
        if isinstance(self._stack.currentWidget(), StorePage):
            area = self.store_list.visualRect(self.store_list.currentIndex())
            self.store_page.menu.popup(self.store_list.viewport().mapToGlobal(area.center()))


def _focusable(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    """Yield the visible widgets that Tab can reach, in reading order."""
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
