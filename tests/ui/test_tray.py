import os
import time
from itertools import combinations

from tests.support.sandbox import make_store
from tests.ui.looking import entries


def test_the_icon_stands_for_the_fullest_store_in_use(store, desktop, sandbox, qtbot):
    old = make_store(sandbox.home / "old", padding=300)
    for file in old.iterdir():
        os.utime(file, (time.time() - 31 * 86400,) * 2)
    make_store(sandbox.claude_memory(sandbox.home / "gone"), padding=400)
    hidden, busy = make_store(sandbox.home / "hidden", padding=500), make_store(sandbox.home / "busy", padding=159)
    sandbox.configure(stores=[old, hidden, busy], hiddenStores=[hidden])
    qtbot.waitUntil(lambda: len(desktop.daemon.snapshot.stores) == 5)
    qtbot.waitUntil(lambda: desktop.tray.icon.toolTip() == "busy: Near the cap\n160 / 200 lines · 1.8 / 25 KB")
    desktop.refresh()
    assert [text.split()[0] for text in entries(desktop.tray.menu)][1:5] == ["busy", "Global", "gone", "old"]


def test_the_menu(store, desktop, sandbox, qtbot):
    opened, menu = sandbox.fake_launcher(), desktop.tray.menu
    os.utime(store / "b.md", (time.time() + 60,) * 2)
    qtbot.waitUntil(lambda: desktop.daemon.snapshot.stores[0].modified > time.time())
    desktop.refresh()
    assert list(entries(menu)) == ["Open Engramory", "Global  ·  3 / 200 lines", "Companion mode", "Settings…", "Quit"]
    recent = entries(entries(menu)["Global  ·  3 / 200 lines"].menu())
    assert list(recent)[:4] == ["Open the index", "Open the folder", "Recent notes", "b"]
    recent["b"].trigger()
    qtbot.waitUntil(lambda: opened() == [(store / "b.md").as_uri()])
    entries(menu)["Companion mode"].trigger()
    qtbot.waitUntil(lambda: "Memory access" in entries(menu))
    entries(entries(menu)["Memory access"].menu())["Social"].trigger()
    assert sandbox.settings.read_text() == 'companion = true\naudience = "social"\n'
    entries(menu)["Settings…"].trigger()
    assert desktop.window.page("settings").isVisible()


def test_the_three_states_differ_in_shape_alone():
    from engramory_desktop.ui.tray_icon import tray_icon

    def outline(state):
        image = tray_icon(state, 1).pixmap(22).toImage()
        return {(x, y) for x in range(22) for y in range(22) if image.pixelColor(x, y).alpha() > 128}

    assert all(len(outline(one) ^ outline(other)) > 10 for one, other in combinations(("ok", "warn", "over"), 2))
