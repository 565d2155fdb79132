import os
import time

from PySide6.QtWidgets import QCompleter, QLineEdit

from tests.support.sandbox import lines, make_store, write
from tests.ui.looking import Qt, texts


def sidebar(window):
    model = window.store_list.model()
    return [model.item(row).text() for row in range(model.rowCount())]


def aged(store, days):
    for file in store.iterdir():
        os.utime(file, (time.time() - days * 86_400,) * 2)
    return store


def test_the_sidebar_puts_trouble_first_and_then_what_was_used_last(window, store, sandbox, qtbot):
    aged(store, 2)
    full = aged(make_store(sandbox.home / "full", padding=250), 9)
    stores = [aged(make_store(sandbox.home / name), days) for name, days in (("april", 5), ("may", 1))]
    sandbox.configure(stores=[*stores, full])
    qtbot.waitUntil(lambda: sidebar(window) == ["full", "may", "Global", "april"])
    window.go_to_store(str(stores[1]))
    write(stores[0] / "MEMORY.md", "- [a](a.md)\n" + lines(1))
    qtbot.waitUntil(lambda: sidebar(window) == ["full", "april", "may", "Global"])
    assert [index.data() for index in window.store_list.selectedIndexes()] == ["may"]


def test_a_long_sidebar_keeps_its_place_and_is_narrowed_by_the_search(window, sandbox, qtbot):
    stores = [aged(make_store(sandbox.home / f"repo-{number}"), 1 + number) for number in range(200)]
    sandbox.configure(stores=stores)
    view = window.store_list
    qtbot.waitUntil(lambda: sidebar(window) == ["Global", *(store.name for store in stores)], timeout=30_000)
    assert view.viewport().height() // view.sizeHintForRow(0) >= 8
    view.verticalScrollBar().setValue(2_000)
    write(stores[150] / "MEMORY.md", "- [a](a.md)\n" + lines(1))
    qtbot.waitUntil(lambda: sidebar(window)[0] == "repo-150", timeout=30_000)
    assert view.verticalScrollBar().value() == 2_000
    qtbot.keyClicks(window.search_page.field, "PO-177")
    assert sidebar(window) == ["repo-177"]
    view.setCurrentIndex(view.model().index(0, 0))
    assert (window.store_page.store.place.name, len(sidebar(window))) == ("repo-177", 201)
    assert [index.data() for index in view.selectedIndexes()] == ["repo-177"]
    assert view.viewport().rect().contains(view.visualRect(view.currentIndex()))


def test_the_light_is_green_only_while_every_connected_agent_is_guarded(window, sandbox, qtbot):
    def shows(tone, words):
        lit = [name for name, light in window.status.lights.items() if light.isVisible()]
        return lit == [tone] and words in texts(window.status)

    qtbot.waitUntil(lambda: shows("muted", "No agent is guarded"))
    sandbox.run("engramory", "connect", "codex")
    qtbot.waitUntil(lambda: shows("warn", "Setup is unfinished for Codex"))
    sandbox.run("engramory", "disconnect", "codex")
    sandbox.run("engramory", "connect", "gemini-cli")
    qtbot.waitUntil(lambda: shows("ok", "Guard running"))


def test_only_the_open_tab_is_drawn_in_the_accent_colour(window, qtbot):
    from engramory_desktop.ui import theme

    def has_accent(tab):
        image = tab.grab().toImage()
        drawn = {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height())}
        return bool(drawn & {theme.LIGHT.accent, theme.LIGHT.accent_soft})

    tabs = window.store_page.tabs
    tabs[1].setFocus(Qt.FocusReason.TabFocusReason)
    assert [has_accent(tab) for tab in tabs[:3]] == [True, False, False]


def test_the_systems_keys_step_through_the_tabs(window, qtbot):
    from PySide6.QtGui import QKeySequence

    for key, wanted in ((QKeySequence.StandardKey.NextChild, 1), (QKeySequence.StandardKey.PreviousChild, 0)):
        qtbot.keySequence(window, QKeySequence(key))
        assert window.store_page.tabs[wanted].isChecked()


def test_the_completions_of_a_field_have_a_background(window):
    field = QLineEdit(window)
    field.setCompleter(completer := QCompleter(["small", "smart"], field))
    popup = completer.popup()
    popup.resize(200, 200)
    colour = popup.grab().toImage().pixelColor(100, 150)
    assert colour.alpha() == 255 and colour.lightness() > 200
