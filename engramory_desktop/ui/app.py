"""The running tray app. It receives the service's snapshots on Qt's thread, and shows them in the tray and window."""

import contextlib
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import (
    QByteArray,
    QLocale,
    QObject,
    QSocketNotifier,
    Qt,
    QTimer,
    QTranslator,
    Signal,
)
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from engramory_desktop.desktop import dock, notifier
from engramory_desktop.service.daemon.alerts import Alert
from engramory_desktop.service.daemon.memory_tuning import spare_from_collection
from engramory_desktop.service.daemon.running import Daemon, Snapshot
from engramory_desktop.service.facade import Service
from engramory_desktop.ui import theme
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.system.reopening import Reopening
from engramory_desktop.ui.system.restarting import refuse_window
from engramory_desktop.ui.texts import install_language, one_line, translated
from engramory_desktop.ui.tray import Tray
from engramory_desktop.ui.tray_icon import TrayIcon
from engramory_desktop.ui.view_state import REVIEW_PAGE, ViewState, window_file

if TYPE_CHECKING:
    from engramory_desktop.ui.window import Window

_REDRAW_PAUSE_MS = 80  # The least time between two redraws. A first scan sends snapshots without a break.
_CLOCK_MS = 60_000  # Texts such as "just now" go out of date without any event, so a timer refreshes them.


class TrayApp(QObject):
    """Owns the daemon, the tray icon and the window, and keeps the last two up to date."""

    _snapshot_came = Signal()
    _alert_came = Signal(object)
    _launched_again = Signal()

    def __init__(self, app: QApplication, service: Service, icon: TrayIcon | None = None) -> None:
        super().__init__()
        self._app, self._service = app, service
        self.daemon = Daemon(service, self)
        self.actions = Actions(service)
        self.window: Window | None = None  # It is built when it is first shown.
        self._view_state = ViewState()
        self._state = window_file(service.folders.data)
        self._translators: list[QTranslator] = []
        self._language_setting = service.settings_file.current().language
        self._colours: theme.Colours | None = None
        self._alerted_store: str | None = None
        self._install_language()
        self._follow_palette()
        self.tray = Tray(icon or TrayIcon(), self.actions, self._snapshot())

        self._redraw_pause = QTimer(self, singleShot=True, interval=_REDRAW_PAUSE_MS)
        self._redraw_pause.timeout.connect(self._draw_if_behind)
        self._is_behind = False
        self._snapshot_came.connect(self._on_snapshot, Qt.ConnectionType.QueuedConnection)
        self._alert_came.connect(self._notify)
        self._launched_again.connect(self.open_window)
        self.actions.changed.connect(self.daemon.look_again)
        self.actions.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self.actions.store_wanted.connect(self.show_store)
        self.actions.agents_wanted.connect(lambda: self.show_window().go_to("agents"))
        self.tray.icon.activated.connect(self._on_tray_click)
        self.tray.icon.messageClicked.connect(lambda: self.show_store(self._alerted_store))
        self.tray.window_wanted.connect(self.open_window)
        self.tray.review_wanted.connect(lambda: self.show_window().go_to(REVIEW_PAGE))
        self.tray.settings_wanted.connect(lambda: self.show_window().go_to("settings"))
        self.tray.quit_wanted.connect(app.quit)
        app.styleHints().colorSchemeChanged.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        app.paletteChanged.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self._clock = QTimer(self, interval=_CLOCK_MS)
        self._clock.timeout.connect(self.refresh)
        self._clock.start()
        if sys.platform == "darwin":
            dock.show_icon(False)
            Reopening(app, self).happened.connect(self.open_window)

    # The service calls the next three methods from its own threads, so they only emit signals.

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot_came.emit()

    def show_alert(self, alert: Alert) -> None:
        self._alert_came.emit(alert)

    def meet_launch(self, has_display: bool, wants_window: bool) -> bool:
        """Answer a second launch of the app by showing the window. Returns False: the tray app never hands over."""
        if has_display and wants_window:
            self._launched_again.emit()
        return False

    def _on_snapshot(self) -> None:
        self._is_behind = True
        if not self._redraw_pause.isActive():
            self._draw_if_behind()

    def _draw_if_behind(self) -> None:
        if self._is_behind:
            self._is_behind = False
            self.refresh()
            self._redraw_pause.start()

    def refresh(self) -> None:
        """Show the latest snapshot. After a change of language or palette, the window is built anew."""
        looks_changed = [self._follow_language(), self._follow_palette()]
        snapshot = self._snapshot()
        self.tray.show_snapshot(snapshot)
        if self.window and any(looks_changed):
            was_visible = self.window.isVisible()
            self.discard_window()
            if was_visible:
                self.show_window()
        elif self.window and self.window.isVisible():
            self.window.show_snapshot(snapshot)
            self.window.update()

    def show_window(self) -> "Window":
        """Bring the window to the front, building it first if there is none."""
        if self.window is None:
            if self.daemon.installed_code.look(every=0):
                refuse_window()
            from engramory_desktop.ui.window import Window

            self.window = Window(self.actions, self._view_state, self._snapshot())
            self.window.hidden.connect(self._on_window_hidden)
            self.window.quit_wanted.connect(self._app.quit)
            if isinstance(geometry := self._state.value("geometry"), QByteArray):
                self.window.restoreGeometry(geometry)
        self.window.show_snapshot(self._snapshot())
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowMinimized)
        dock.show_icon(True)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        self.daemon.follow_window(True)
        return self.window

    def open_window(self) -> None:
        """Show the window at the user's wish. If it was closed and anything is new, it opens on Review."""
        snapshot = self._snapshot()
        if self.window and not self.window.isVisible() and snapshot.history.count_new_facts(snapshot.stores):
            self.window.go_to(REVIEW_PAGE)
        self.show_window()

    def show_store(self, path: str | None) -> None:
        window = self.show_window()
        if path:
            window.go_to_store(path)

    def discard_window(self) -> None:
        if self.window:
            self.window.hide()
            self.window.deleteLater()
            self.window = None

    def close(self) -> None:
        self._clock.stop()
        self._redraw_pause.stop()
        self.discard_window()
        self.tray.icon.hide()
        self._state.sync()
        self._remove_translators()

    def _snapshot(self) -> Snapshot:
        # Use the current settings. With those of the snapshot, a switch would jump back until the service caught up.
        return self.daemon.snapshot._replace(settings=self._service.settings_file.current())

    def _follow_language(self) -> bool:
        """Switch the language if its setting has changed, and return whether it has."""
        setting = self._service.settings_file.current().language
        if setting == self._language_setting:
            return False
        self._language_setting = setting
        self._install_language()
        return True

    def _install_language(self) -> None:
        self._remove_translators()
        self._translators = install_language(self._service.language(QLocale.system().name()))

    def _remove_translators(self) -> None:
        while self._translators:
            self._app.removeTranslator(self._translators.pop())

    def _follow_palette(self) -> bool:
        """Switch between light and dark if the system has, and return whether it has."""
        if theme.colours() == self._colours:
            return False
        self._colours = theme.colours()
        self._app.setStyleSheet(theme.style_sheet())
        return True

    def _on_window_hidden(self) -> None:
        if self.window:
            self.daemon.follow_window(self.window.isVisible())  # A minimised window still counts as open.
            dock.show_icon(self.window.isVisible())
            self._state.setValue("geometry", self.window.saveGeometry())

    def _on_tray_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS any click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            if self.window and self.window.isVisible() and not self.window.isMinimized():
                self.window.hide()
            else:
                self.open_window()

    def _notify(self, alert: Alert) -> None:
        title, body = one_line(translated(alert.title)), translated(alert.body)
        self._alerted_store = alert.store
        if notifier.is_needed(has_tray=QSystemTrayIcon.isSystemTrayAvailable()):
            threading.Thread(target=notifier.notify, args=(title, body), name="notifier", daemon=True).start()
        else:
            self.tray.icon.showMessage(title, body, QSystemTrayIcon.MessageIcon.Warning)


def run(app: QApplication, icon: TrayIcon, environ: Mapping[str, str], hidden: bool) -> int:
    """Run the tray app until it is quit, and return its exit status."""
    service = Service(environ, stays_running=True, system_language=QLocale.system().name)
    tray_app = TrayApp(app, service, icon)
    spare_from_collection()
    with _ending_on_signals(app.exit), tray_app.daemon:
        if not hidden:
            tray_app.show_window()
        status = app.exec()
        tray_app.close()
    return status


@contextlib.contextmanager
def _ending_on_signals(end: Callable[[], None]) -> Iterator[None]:
    """Call `end` on Ctrl+C or SIGTERM.

    Python runs a signal handler only while Python code is running, so the signal also wakes Qt's loop through a socket.
    """
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        woken = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        woken.activated.connect(lambda: end())
        yield
        woken.setEnabled(False)
        signal.set_wakeup_fd(-1)
