import os

import pytest

from engramory_desktop.dream.model import vendors
from engramory_desktop.service.daemon import monitor
from tests.support import quick
from tests.support.sandbox import make_store


@pytest.fixture(scope="session")
def qapp(tmp_path_factory, pytestconfig):
    if not pytestconfig.getoption("--window"):
        quick.needs("a display")
    pytest.importorskip("PySide6.QtWidgets", reason="Qt lacks a system library", exc_type=ImportError)
    from engramory_desktop.ui.starting import make_application

    home = str(tmp_path_factory.mktemp("qt"))
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            patch.delenv(name)
        for name, value in {"QT_QPA_PLATFORM": "offscreen", "HOME": home, "LANG": "C.UTF-8"}.items():
            patch.setenv(name, value)
        return make_application()


@pytest.fixture(autouse=True)
def _needs_qt(qapp):
    """Comes before `qtbot`, which does not exist where Qt cannot load."""


@pytest.fixture(autouse=True)
def _no_local_model(monkeypatch):
    """Keeps the model form away from any Ollama or llama.cpp on this machine. Nothing can listen on port 0."""
    for name in ("ollama", "llamacpp"):
        monkeypatch.setitem(vendors.PRESETS, name, vendors.PRESETS[name]._replace(base_url="http://127.0.0.1:0/v1"))


@pytest.fixture
def desktop(qapp, qtbot, service, sandbox, monkeypatch):
    from engramory_desktop.ui.app import TrayApp

    monkeypatch.setattr(monitor, "RECONCILE_SECONDS", 0.1)
    desktop = TrayApp(qapp, service)
    with desktop.daemon:
        qtbot.waitUntil(lambda: desktop.daemon.snapshot.complete)
        yield desktop
    qapp.processEvents()
    desktop.close()
    for widget in qapp.topLevelWidgets():
        widget.close()
    desktop.deleteLater()
    qtbot.wait(1)
    while desktop.actions._dialogs:  # Otherwise every later test would style them anew.
        desktop.actions._dialogs.pop().deleteLater()
    desktop.tray.menu.deleteLater()


@pytest.fixture
def store(sandbox):
    return make_store(sandbox.global_store, ["a", "b", "c"])


@pytest.fixture
def window(store, desktop, qtbot):
    window = desktop.show_window()
    window.go_to("store")
    window.store_list.setFocus()
    qtbot.waitUntil(window.isActiveWindow)
    return window
