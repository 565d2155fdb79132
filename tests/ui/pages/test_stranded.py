import shutil

import pytest

from tests.support.repositories import make_repository
from tests.support.sandbox import make_store, tree
from tests.ui.looking import press, texts, widgets


@pytest.fixture
def billing(sandbox, service):
    folder = make_repository(sandbox.home / "src" / "billing")
    make_store(sandbox.claude_memory(folder))
    service.projects.named(str(folder))
    return folder


def test_the_banner_moves_the_store_and_undo_brings_it_back(request, sandbox, qtbot, billing):
    moved, old = billing.rename(billing.with_name("invoices")), sandbox.claude_memory(billing)
    before, window = tree(old), request.getfixturevalue("window")
    window.go_to_store(str(old))
    page = window.store_page
    press(page, "Move to invoices")
    qtbot.waitUntil(lambda: "The notes were moved here" in texts(page), timeout=15_000)
    assert page.store.place.path == str(sandbox.claude_memory(moved)) and not old.exists()
    press(page, "Undo")
    qtbot.waitUntil(lambda: "was undone" in texts(page) and "is stranded" in texts(page), timeout=15_000)
    assert tree(old) == before and not sandbox.claude_memory(moved).exists()


def test_without_a_guess_the_health_tab_asks_for_the_project(request, sandbox, qtbot, billing, monkeypatch):
    shutil.rmtree(billing)
    chosen, window = make_repository(sandbox.root / "far" / "away"), request.getfixturevalue("window")
    monkeypatch.setattr(widgets.QFileDialog, "getExistingDirectory", lambda *_: str(chosen))
    window.go_to_store(str(sandbox.claude_memory(billing)))
    window.store_page.show_tab(1)
    press(window.store_page.health, "Move to a project…")
    qtbot.waitUntil(lambda: "The notes were moved here" in texts(window.store_page), timeout=15_000)
    assert (sandbox.claude_memory(chosen) / "a.md").exists()
