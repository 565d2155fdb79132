import tomllib

import pytest

from tests.support.sandbox import write
from tests.ui.looking import Qt, message_box, press, texts


@pytest.fixture
def saved(sandbox):
    return lambda: tomllib.loads(sandbox.settings.read_text())


@pytest.fixture
def page(window):
    press(window, "Settings")
    return window.page("settings")


@pytest.mark.parametrize(
    ("leave", "left"), [("Private", {"companion": True}), ("Companion mode", {"audience": "social"})]
)
def test_the_switches_save_as_they_flip_and_leaving_social_mode_asks(window, saved, qtbot, leave, left):
    assert not window.access.isVisible()
    press(window, "Companion mode")
    qtbot.waitUntil(window.access.isVisible)
    press(window, "Social")
    press(window, leave)
    press(message_box(), "Stay social")
    assert saved() == {"companion": True, "audience": "social"}
    qtbot.waitUntil(lambda: window.companion.isChecked() and not window.access.choices["private"].isChecked())
    press(window, leave)
    press(message_box(), "Leave social mode")
    assert saved() == left


def test_a_cap_is_saved_when_it_has_been_typed_and_loses_its_key_at_the_default(page, saved, sandbox, qtbot):
    def enter(key, text):
        page.caps[key].selectAll()
        qtbot.keyClicks(page.caps[key], text)
        qtbot.keyClick(page.caps[key], Qt.Key.Key_Return)

    enter("maxLines", "400")
    qtbot.waitUntil(lambda: page.caps["warnLines"].value() == 300)
    enter("warnLines", "350")
    assert saved() == {"maxLines": 400, "warnLines": 350}
    enter("warnLines", "300")
    enter("maxLines", "200")
    assert saved() == {}


def test_edits_by_hand_apply_and_a_broken_file_shows_its_line(page, window, sandbox, qtbot):
    sandbox.configure(maxLines=77, projects=["~/src/shop"])
    qtbot.waitUntil(lambda: page.caps["maxLines"].value() == 77)
    press(page, "Remove ~/src/shop from this list")
    assert sandbox.settings.read_text() == "maxLines = 77\n"
    write(sandbox.app / "next", "maxLines = 77\nnot toml\n").replace(sandbox.settings)
    qtbot.waitUntil(lambda: "line 2" in texts(window))
    press(page, "Notifications")
    assert "nothing is saved" in message_box().text()
    qtbot.waitUntil(page.notifications.isChecked)
    assert sandbox.settings.read_text() == "maxLines = 77\nnot toml\n"


def test_start_at_login(page, desktop):
    for expected in (True, False):
        press(page, "Start at login")
        assert desktop.actions.autostart.is_on() == expected


def test_the_language_changes_at_once(page, desktop, qtbot, saved):
    qtbot.keyClick(page.language, Qt.Key.Key_End)
    qtbot.waitUntil(lambda: "大肥鱼模式" in texts(desktop.window))
    assert saved() == {"language": "zh-CN"}
    assert desktop.window.page("settings").isVisible()


def test_the_settings_file_opens_even_before_anything_was_saved(page, sandbox, qtbot):
    opened = sandbox.fake_launcher()
    press(page, "Open the settings file")
    qtbot.waitUntil(lambda: opened() == [sandbox.settings.as_uri()])
    assert sandbox.settings.is_file()


def test_the_menu_entry(page, desktop, qtbot):
    press(page, "Menu entry")
    qtbot.waitUntil(desktop.actions.menu_entry.is_on)
    qtbot.waitUntil(page.menu_entry.isChecked)
    press(page, "Menu entry")
    qtbot.waitUntil(lambda: not desktop.actions.menu_entry.is_on())


def test_a_menu_entry_that_cannot_be_made_is_reported_and_shows_as_off(page, sandbox, qtbot):
    for blocked in (".local", "Applications"):
        write(sandbox.home / blocked, "")
    press(page, "Menu entry")
    qtbot.waitUntil(lambda: message_box() is not None and not page.menu_entry.isChecked())
    assert "menu entry was not changed" in message_box().text()


def test_copy_diagnostics(page, qapp, qtbot):
    press(page, "Copy diagnostics")
    qtbot.waitUntil(lambda: page.diagnostics.text() == "Copied")
    assert {"Qt platform: offscreen", "running: True", "notes: 3"} <= {*qapp.clipboard().text().splitlines()}
