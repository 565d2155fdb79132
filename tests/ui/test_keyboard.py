import pytest

from tests.support.sample import add_records
from tests.support.sandbox import lines, write
from tests.ui.looking import Qt, widgets

CONTROLS = ("QAbstractButton", "QAbstractItemView", "QComboBox", "QAbstractSpinBox", "QLineEdit", "QPlainTextEdit")


def controls(window):
    found = (widget for kind in CONTROLS for widget in window.findChildren(getattr(widgets, kind)))
    usable = (widget for widget in found if widget.isVisible() and widget.isEnabled())
    return {
        widget for widget in usable if not isinstance(widget.parent(), widgets.QLineEdit | widgets.QAbstractSpinBox)
    }


@pytest.mark.parametrize(
    ("key", "tab"), [("2", 0), ("2", 1), ("2", 2), ("3", 0), ("4", 0), ("4", 1), ("4", 2), (",", 0), ("f", 0)]
)
def test_tab_reaches_every_control_and_each_has_a_name(window, store, service, sandbox, qtbot, key, tab):
    add_records(service, sandbox.project)
    write(store / "MEMORY.md", lines(220) + "- [a](a.md)\n")
    qtbot.waitUntil(lambda: "to fix" in window.store_page.tabs[1].text() and "new" in window.store_page.tabs[2].text())
    qtbot.keyClick(window, key, Qt.KeyboardModifier.ControlModifier)
    if key == "f":
        qtbot.keyClicks(window.focusWidget(), "body")
    for _ in range(tab):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab, Qt.KeyboardModifier.ControlModifier)
    listed = {
        ("2", 2): window.store_page.history.list,
        ("4", 0): window.page("dream").records.list,
        ("f", 0): window.search_page.results,
    }
    if view := listed.get((key, tab)):
        qtbot.waitUntil(lambda: view.isVisible() and len(view.entries) > 1)
        view.select_row(0)

    def all_are_reached():
        reached = set()
        for _ in range(2 * len(controls(window))):
            qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
            reached.add(window.focusWidget())
        assert [widget.accessibleName() for widget in controls(window) - reached] == []

    qtbot.wait(100)
    qtbot.waitUntil(all_are_reached)
    assert [widget for widget in controls(window) if not (widget.accessibleName() or widget.text())] == []
