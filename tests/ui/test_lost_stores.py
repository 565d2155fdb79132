import shutil

import pytest

from engramory_desktop.service.history import losses
from tests.support.sandbox import make_store, tree
from tests.ui.looking import press, texts


@pytest.fixture
def stores(sandbox, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0.2)
    return [make_store(sandbox.home / f".claude/projects/-{name}/memory", [name]) for name in ("shop", "blog", "api")]


def test_one_click_brings_back_every_store_of_a_deleted_agent_folder(stores, window, desktop, sandbox, qtbot):
    qtbot.waitUntil(lambda: len(desktop.daemon.snapshot.history.by_store) == 4)  # The global store too.
    before = [tree(store) for store in stores]
    shutil.rmtree(sandbox.home / ".claude")
    qtbot.waitUntil(lambda: "3 stores lost memory" in texts(window), timeout=20_000)
    assert "Offline" not in texts(window)
    press(window, "Bring them all back")
    qtbot.waitUntil(lambda: not any(history.losses for history in desktop.daemon.snapshot.history.by_store.values()))
    assert [tree(store) for store in stores] == before
    qtbot.waitUntil(lambda: "lost memory" not in texts(window))  # The window is redrawn a moment after the snapshot.
