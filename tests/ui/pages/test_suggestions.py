import threading

import pytest

from engramory_desktop.service.suggestions.finding import Suggestions
from tests.support.repositories import commit, git
from tests.support.sandbox import tree
from tests.support.suggestions import remember, repositories
from tests.ui.looking import widgets


def buttons(widget, text):
    return [one for one in widget.findChildren(widgets.QPushButton) if one.text() == text and one.isVisible()]


@pytest.fixture
def press(qtbot):
    def press(widget, text, position=0):
        qtbot.waitUntil(lambda: bool(buttons(widget, text)))
        buttons(widget, text)[position].click()

    return press


@pytest.fixture
def copies(sandbox):
    stores = [folder / ".engramory-memory" for folder in repositories(sandbox)]
    return [remember(store, "no-coauthor", "Never add Co-Authored-By lines to commits") for store in stores]


def test_a_repeated_rule_is_merged_and_taken_back(copies, store, window, qtbot, press):
    before = tree(store)
    window.go_to("review")
    press(window, "Keep one, in Global")
    qtbot.waitUntil(lambda: not buttons(window, "Keep one, in Global"))
    assert (store / "no-coauthor.md").exists()
    assert not any(file.exists() for file in copies)
    press(window, "Take it back")
    qtbot.waitUntil(lambda: bool(buttons(window, "Keep one, in Global")))
    assert tree(store) == before
    assert all(file.exists() for file in copies)


def test_two_notes_are_compared_and_one_or_both_kept(store, window, qtbot, press):
    from engramory_desktop.ui.dialogs.side_by_side import SideBySideDialog

    def compare():
        press(window, "Compare…")
        qtbot.waitUntil(lambda: bool(shown()))
        return shown()[0]

    def shown():
        return [
            one
            for one in widgets.QApplication.topLevelWidgets()
            if isinstance(one, SideBySideDialog) and one.isVisible()
        ]

    remember(store, "npm", "Use npm, not pnpm", "Use npm, not pnpm.\n\n<b>CI</b> has only that.")
    remember(store, "pnpm", "Use pnpm, not npm")
    window.go_to("review")
    dialog = compare()
    assert "<b>CI</b>" in dialog.texts[0].toPlainText()
    press(dialog, "Keep this one", 1)
    qtbot.waitUntil(lambda: not buttons(window, "Compare…"))
    assert (store / "archive/retired/npm.md").exists()
    press(window, "Take it back")
    press(compare(), "Keep both")
    qtbot.waitUntil(lambda: not buttons(window, "Compare…"))
    assert (store / "npm.md").exists()
    assert (store / "pnpm.md").exists()


def test_they_are_sought_only_while_shown_and_off_qts_thread(copies, desktop, service, window, qtbot, monkeypatch):
    threads, find = [], Suggestions.find
    qtbot.wait(200)
    monkeypatch.setattr(Suggestions, "find", lambda *given: threads.append(threading.current_thread()) or find(*given))
    remember(copies[0].parent, "refunds", "Refunds need two approvals")
    qtbot.waitUntil(lambda: any(len(one.notes) == 2 for one in desktop.daemon.snapshot.stores))
    qtbot.wait(50)
    assert threads == []
    window.go_to("review")
    qtbot.waitUntil(lambda: bool(threads))
    assert threading.main_thread() not in threads
    desktop.discard_window()
    qtbot.waitUntil(lambda: service._suggestions is None)


def test_a_note_that_names_a_missing_file_opens_in_the_editor(sandbox, copies, window, qtbot, press):
    from engramory_desktop.ui.pages.review.suggestions import SuggestionsSection

    shop = copies[0].parent.parent
    commit(shop, "src/old.py")
    git(shop, "rm", "src/old.py")
    remember(copies[0].parent, "refunds", "Where refunds start", "See src/old.py", "reference")
    window.go_to("review")
    press(window.findChild(SuggestionsSection), "Edit")
    qtbot.waitUntil(lambda: any("See src/old.py" in text for text in open_texts()))


def open_texts():
    dialogs = (
        one for one in widgets.QApplication.topLevelWidgets() if isinstance(one, widgets.QDialog) and one.isVisible()
    )
    return [text.toPlainText() for dialog in dialogs for text in dialog.findChildren(widgets.QPlainTextEdit)]
