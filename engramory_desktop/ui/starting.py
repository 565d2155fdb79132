"""Starts the tray app. The icon comes first, because loading the service takes as long as starting Qt does."""

import gc
from collections.abc import Mapping

from PySide6.QtCore import QEventLoop, QThread
from PySide6.QtWidgets import QApplication

from engramory_desktop.service.daemon.memory_tuning import share_one_heap
from engramory_desktop.settings.folders import APP
from engramory_desktop.ui import theme
from engramory_desktop.ui.tray_icon import APP_NAME, TrayIcon


def make_application() -> QApplication:
    """Create the Qt application with the app's name, style, icon and font."""
    app = QApplication([APP])
    app.setApplicationName(APP_NAME)
    app.setDesktopFileName(APP)  # Wayland finds a window's icon and name by this. The default would be `python3`.
    app.setStyle("Fusion")  # Only this style renders the style sheet in the same way on every system.
    app.setWindowIcon(theme.icon("app", sizes=(16, 32, 64, 128)))
    app.setQuitOnLastWindowClosed(False)
    font = theme.base_font()
    for kind in (None, "QMenu", "QMessageBox", "QTipLabel"):  # Some desktops give these a font of their own.
        app.setFont(font, kind)  # type: ignore[arg-type]  # The stubs say bytes; PySide wants str.
    return app


def start(environ: Mapping[str, str], hidden: bool) -> int:
    """Show the tray icon, load the app, and run it until it is quit. Returns the exit status."""
    share_one_heap()
    app, icon = make_application(), TrayIcon()
    icon.show()  # If the desktop has no tray yet, the icon appears as soon as there is one.
    _load_service()
    from engramory_desktop.ui.app import run

    gc.freeze()
    gc.enable()
    return run(app, icon, environ, hidden)


def _load_service() -> None:
    """Import the service on another thread, while this one handles the events that draw the icon."""
    loader, events = _ServiceLoader(), QEventLoop()
    loader.finished.connect(events.quit)
    loader.start()
    events.exec()
    loader.wait()


class _ServiceLoader(QThread):
    def run(self) -> None:
        import engramory_desktop.service.daemon.running  # noqa: F401
