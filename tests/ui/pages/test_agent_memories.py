"""How the window shows the memories that other agents keep."""

from tests.support.agent_memories import entries as joined
from tests.support.agent_memories import gemini, hermes, numbered, openclaw
from tests.support.sandbox import write
from tests.ui.looking import entries, groups, press, select, texts


def show(window, desktop, qtbot, folder):
    qtbot.waitUntil(lambda: any(store.place.path == str(folder) for store in desktop.daemon.snapshot.stores))
    qtbot.waitUntil(
        lambda: desktop.actions.store_wanted.emit(str(folder)) and str(folder) == window.store_page.store.place.path
    )
    return window.store_page


def test_the_lost_middle_is_shown_and_nothing_offers_a_change(sandbox, window, desktop, qtbot):
    folder = openclaw(sandbox)
    write(folder / "USER.md", numbered(300))
    page = show(window, desktop, qtbot, folder)
    qtbot.waitUntil(lambda: "USER.md is over its cap: OpenClaw leaves out the middle" in texts(page))
    assert list(groups(window).values()) == [["MEMORY.md", "USER.md"], ["memory/2026-03-01.md"]]
    press(page, "Show")
    qtbot.waitUntil(lambda: "to here" in page.preview.text.toPlainText())
    shown = page.preview.text.toPlainText()
    marks = ["L0001a", "leaves out the text from here", "L0200a", "to here", "L0300z"]
    assert sorted(marks, key=shown.index) == marks
    select(window, "MEMORY.md")
    assert [text.partition("\t")[0] for text in entries(page.notes_tab.menu)] == ["Open", "Preview", "Copy the path"]
    assert "Compact…" not in entries(page.menu)
    assert not page.notes_tab.toolbar.add.isEnabled()


def test_a_file_of_entries_that_is_over_its_cap_is_said_to_be_loaded(sandbox, window, desktop, qtbot):
    folder = hermes(sandbox)
    write(folder / "MEMORY.md", joined(numbered(120).splitlines()))
    page = show(window, desktop, qtbot, folder)
    qtbot.waitUntil(lambda: "Hermes loads it, but adds nothing" in texts(page))
    press(page, "Show")
    qtbot.waitUntil(lambda: "120 entries" in page.preview.text.toPlainText())


def test_geminis_memory_has_a_check_box_of_its_own(sandbox, service, window, desktop, qtbot):
    service.connections.carry_out(service.connections.plan("codex", connects=True))
    show(window, desktop, qtbot, gemini(sandbox))
    window.go_to("agents")
    press(window, "Share Gemini CLI's memory with Codex")
    qtbot.waitUntil(lambda: service.settings_file.current().share_gemini_memory_with == ("codex",))
    assert not service.settings_file.current().shares_memory_with("codex")
