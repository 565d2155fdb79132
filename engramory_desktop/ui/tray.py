"""Fills the tray icon's gauge, tooltip and menu. The menu is built anew each time it opens."""

import heapq
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.store.model import Note, Store, days_until
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.frame.switches import audience_names
from engramory_desktop.ui.texts import due_name, figure, level_name, menu_text, store_name, tr
from engramory_desktop.ui.tray_icon import APP_NAME, TrayIcon, tray_icon
from engramory_desktop.ui.user_actions.character_actions import set_audience
from engramory_desktop.ui.user_actions.leaks import switch_to_social
from engramory_desktop.ui.user_actions.store_actions import undo_loss

DORMANT_SECONDS = 30 * 24 * 3600
_MENU_STORES = 5
_RECENT_NOTES = 5
_MENU_PLANS = 5


def fullest_first(stores: Sequence[Store], now: float) -> tuple[list[Store], list[Store]]:
    """Sort the stores, fullest first, into the active ones and the resting ones.

    The icon stands only for the active ones. A store is resting if it is stranded or has not changed for 30 days.
    Hidden stores and those with no index are in neither list.
    """
    shown = [store for store in stores if store.state != "missing" and not store.place.hidden]
    shown.sort(key=lambda store: store.fullness, reverse=True)
    active: list[Store] = []
    resting: list[Store] = []
    for state in ("over", "warn", "ok"):
        for store in (store for store in shown if store.state == state):
            if store.place.stranded or now - store.modified >= DORMANT_SECONDS:
                resting.append(store)
            else:
                active.append(store)
    return active, resting


def due_plans(stores: Sequence[Store], today: date) -> list[tuple[Store, Note]]:
    """Return the due plans of the stores that are not hidden: those still to come first, then the latest past ones."""
    due = [(store, note) for store in stores if not store.place.hidden for note in store.due_plans(today)]
    due.sort(key=lambda plan: abs(days_until(plan[1], today)))
    coming = [plan for plan in due if days_until(plan[1], today) >= 0]
    return coming + [plan for plan in due if days_until(plan[1], today) < 0]


class Tray(QObject):
    """Keeps the tray icon up to date. It shows how full the fullest index is."""

    window_wanted = Signal()
    review_wanted = Signal()
    settings_wanted = Signal()
    quit_wanted = Signal()

    def __init__(self, icon: TrayIcon, actions: Actions, snapshot: Snapshot) -> None:
        super().__init__()
        self.icon, self.menu = icon, icon.menu
        self._actions = actions
        self._drawn: tuple[str, float] | None = None
        self.menu.aboutToShow.connect(self._build_menu)
        self.show_snapshot(snapshot)
        self._build_menu()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        active, resting = fullest_first(snapshot.stores, time.time())
        gauge = (active[0].state, round(active[0].fullness, 2)) if active else ("missing", 0)
        if gauge != self._drawn:
            self._drawn = gauge
            self.icon.setIcon(tray_icon(*gauge))
        if active:
            store = active[0]
            numbers = " · ".join(figure(store, limit) for limit in store.fullest_file.cap.limits) or figure(store)
            lines = [f"{store_name(store.place)[:40]}: {level_name(store.state)}", numbers]
        else:
            lines = [APP_NAME, tr("No store has changed in 30 days") if resting else tr("No memory store yet")]
        if new := snapshot.history.count_new_facts(snapshot.stores):
            lines.append(tr("{count:# change|# changes} to review", count=new))
        if due := len(due_plans(snapshot.stores, date.today())):
            lines.append(tr("{count:# plan is|# plans are} due", count=due))
        followed = *snapshot.stores, *snapshot.instructions
        has_loss = any(snapshot.history.of(store.place).losses for store in followed if not store.place.hidden)
        if (
            has_loss
            or snapshot.notices
            or snapshot.agents.audience.leaks
            or snapshot.guard_problem
            or any(host.todo for host in snapshot.agents.connected)
        ):
            lines.append(tr("Something needs your attention in the window"))
        # Some trays read a tooltip as HTML, and others would show `&lt;` as it is, so `<` is replaced by a look-alike.
        self.icon.setToolTip("\n".join(lines).replace("<", "‹"))

    def _build_menu(self) -> None:
        menu = self.menu
        for child in menu.children():
            if isinstance(child, QMenu):
                child.deleteLater()
        menu.clear()
        if new := self._snapshot.history.count_new_facts(self._snapshot.stores):
            _add_item(menu, f"{tr('Open Engramory')}  ·  {tr('{count} new', count=new)}", self.review_wanted.emit)
        else:
            _add_item(menu, tr("Open Engramory"), self.window_wanted.emit)
        for leak in self._snapshot.agents.audience.leaks:
            text = (
                tr("Switch {name} to Social", name=menu_text(leak.character, 28))
                if leak.character
                else tr("Switch to Social")
            )
            _add_item(menu, text, partial(switch_to_social, self._actions, leak))
        for store in (*self._snapshot.stores, *self._snapshot.instructions):
            losses = self._snapshot.history.of(store.place).losses
            if losses and not store.place.hidden:
                text = tr("Undo the loss in {name}", name=menu_text(store_name(store.place), 28))
                _add_item(menu, text, partial(undo_loss, self._actions, store.place, losses[-1]))
        menu.addSeparator()
        self._add_due_plans()
        active, resting = fullest_first(self._snapshot.stores, time.time())
        for store in (active + resting)[:_MENU_STORES]:
            self._add_store(store)
        menu.addSeparator()
        self._add_switches()
        menu.addSeparator()
        _add_item(menu, tr("Settings…"), self.settings_wanted.emit)
        _add_item(menu, tr("Quit"), self.quit_wanted.emit)

    def _add_due_plans(self) -> None:
        today = date.today()
        due = due_plans(self._snapshot.stores, today)
        for store, note in due[:_MENU_PLANS]:
            parts = (
                menu_text(note.name, 28),
                due_name(note.current_day(today) or today),
                menu_text(store_name(store.place), 16),
            )
            _add_item(self.menu, "  ·  ".join(parts), partial(self._actions.open_file, store, note.file))
        if len(due) > _MENU_PLANS:
            text = tr("{count:# more plan|# more plans}…", count=len(due) - _MENU_PLANS)
            _add_item(self.menu, text, partial(self._actions.store_wanted.emit, due[_MENU_PLANS][0].place.path))
        if due:
            self.menu.addSeparator()

    def _add_store(self, store: Store) -> None:
        menu = self.menu.addMenu(f"{menu_text(store_name(store.place), 28)}  ·  {figure(store)}")
        menu.setIcon(tray_icon(store.state, store.fullness))
        _add_item(menu, tr("Open the index"), partial(self._actions.open_index, store))
        _add_item(menu, tr("Open the folder"), partial(self._actions.open_folder, store))
        if store.notes:
            menu.addSeparator()
            menu.addAction(tr("Recent notes")).setEnabled(False)
        for note in heapq.nlargest(_RECENT_NOTES, store.notes, key=lambda note: note.modified):
            _add_item(menu, menu_text(note.name), partial(self._actions.open_file, store, note.file))

    def _add_switches(self) -> None:
        settings = self._snapshot.settings
        flip = partial(self._actions.set_companion, not settings.companion)
        _add_item(self.menu, tr("Companion mode"), flip, checked=settings.companion)
        if settings.companion:
            self._add_audiences(tr("Memory access"), settings.audience, self._actions.set_audience)
        for character in settings.characters:
            state = tr("Needs fixing") if character.problem else audience_names()[character.audience]
            choose = partial(set_audience, self._actions, character)
            self._add_audiences(f"{menu_text(character.name, 28)}  ·  {state}", character.audience, choose)

    def _add_audiences(self, title: str, current: str, choose: Callable[[str], None]) -> None:
        menu = self.menu.addMenu(title)
        group = QActionGroup(menu)
        for audience, name in audience_names().items():
            group.addAction(_add_item(menu, name, partial(choose, audience), checked=audience == current))


def _add_item(menu: QMenu, text: str, on_trigger: Callable[[], object], checked: bool | None = None) -> QAction:
    action = menu.addAction(text)
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.triggered.connect(lambda: on_trigger())
    return action
