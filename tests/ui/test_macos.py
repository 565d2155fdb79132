"""The app as it behaves on macOS, with the Dock and the system's activation played by the test."""

from types import SimpleNamespace

import pytest

from engramory_desktop.desktop import dock, notifier
from engramory_desktop.messages import say
from engramory_desktop.service.daemon.alerts import Alert
from tests.ui.looking import Qt


@pytest.fixture
def dock_icon(qapp, monkeypatch):
    """Whether the Dock showed the icon, after each change."""
    from engramory_desktop.ui import app
    from engramory_desktop.ui.system import reopening

    states = []
    monkeypatch.setattr(dock, "show_icon", states.append)
    monkeypatch.setattr(reopening, "_START_MS", 0)
    for module in (app, notifier):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))
    return states


def test_the_dock_icon_comes_with_the_window_and_reopening_shows_it(dock_icon, desktop, qapp, qtbot):
    qtbot.wait(10)
    assert (desktop.window, dock_icon) == (None, [False])
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
    assert desktop.window is None
    for _ in range(2):
        qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
        assert desktop.window.isVisible()
        assert dock_icon[-1] is True
        desktop.window.close()
        assert dock_icon[-1] is False


def test_an_alert_goes_past_qt_although_there_is_a_tray(dock_icon, desktop, qtbot, monkeypatch):
    from PySide6.QtWidgets import QSystemTrayIcon

    shown = []
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(notifier, "_through_applescript", lambda *texts: shown.append(texts))
    desktop.show_alert(Alert(say("A loss"), say("Two notes"), None))
    qtbot.waitUntil(lambda: shown == [("A loss", "Two notes")])
