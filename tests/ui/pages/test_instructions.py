import pytest

from engramory_desktop.service.history import losses
from tests.service.history.test_instructions import RULES
from tests.support.sandbox import write
from tests.ui.looking import entries, press, texts


@pytest.fixture
def rules(sandbox, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0.1)
    sandbox.configure(projects=[sandbox.project])
    return write(sandbox.project / "CLAUDE.md", RULES)


@pytest.fixture
def page(rules, window, desktop, qtbot):
    window.go_to("instructions")
    page = window.page("instructions")
    qtbot.waitUntil(lambda: bool(page.files.entries))
    qtbot.waitUntil(
        lambda: desktop.daemon.snapshot.history.of(desktop.daemon.snapshot.instructions[0].place).latest > 0
    )
    return page


def test_the_files_are_on_their_page_and_not_among_the_stores(page, window, qtbot):
    assert [entry.title for entry in page.files.entries] == ["CLAUDE.md"]
    assert [store.place.kind for store in window.store_list.stores.values()] == ["global"]
    page.files.select_row(0)
    qtbot.waitUntil(lambda: "zeppelin" in page.preview.text.toPlainText())


def test_a_search_leads_to_the_file(page, window, qtbot):
    window.go_to("store")
    window.search_page.field.setText("zeppelin")
    qtbot.waitUntil(lambda: [entry.title for entry in window.search_page.results.entries] == ["CLAUDE.md"])
    press(window.search_page, "Show in its store")
    assert page.isVisible()
    assert page.files.selected_row() == 0


def test_a_loss_is_shown_with_its_reason_and_undone(page, rules, desktop, qtbot):
    rules.unlink()
    qtbot.waitUntil(lambda: "1 instruction file was deleted." in texts(page))
    page.files.select_row(0)
    assert "It is missing." in texts(page)
    assert "Undo the loss in Instructions in shop" in entries(desktop.tray.menu)
    press(page, "Undo")
    qtbot.waitUntil(lambda: "What was lost is back." in texts(page))
    assert rules.read_text() == RULES


def test_the_review_page_leads_to_the_loss(page, rules, window, qtbot):
    window.go_to("review")
    write(rules, "")
    qtbot.waitUntil(lambda: "1 instruction file lost most of its text." in texts(window.page("review")))
    press(window.page("review"), "Show")
    qtbot.waitUntil(page.isVisible)


def test_history_offers_no_forgetting(page, qtbot):
    page.tabs[1].click()
    qtbot.waitUntil(lambda: bool(page.history.list.entries))
    page.history.list.select_row(0)
    assert [text.split(",")[0] for text in entries(page.history.menu)] == ["CLAUDE.md", "All of these files"]
