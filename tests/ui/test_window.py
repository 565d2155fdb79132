import os
import shutil
import threading

from tests.support.sandbox import lines, make_store, note, write
from tests.ui.looking import Qt, entries, groups, message_box, press, select, texts, widgets


def test_the_empty_state_creates_the_global_store(desktop, qtbot, sandbox):
    window = desktop.show_window()
    assert "No memory store yet" in texts(window)
    press(window, "Create the global store")
    qtbot.waitUntil(lambda: "No notes yet" in texts(window))
    assert (sandbox.global_store / "MEMORY.md").is_file()


def test_groups_come_in_a_fixed_order_and_notes_are_marked(window, store, qtbot):
    for name, kind in (("s", "self"), ("u", ""), ("archive/old", "user"), ("f", "feedback")):
        write(store / f"{name}.md", note(name, kind))
    write(store / "MEMORY.md", "[a](a.md)\n" + lines(200) + "[b](b.md)\n")
    qtbot.waitUntil(lambda: "1 note lies past the cap" in texts(window) and len(groups(window)) == 5)
    assert list(groups(window)) == ["User", "Feedback", "Self", "Untyped", "Archive"]
    marks = [select(window, name).data(Qt.ItemDataRole.AccessibleDescriptionRole) for name in "abc"]
    assert marks == [None, "past the cap", "not in the index"]
    press(window, "Show")
    assert window.store_page.notes.current_note().name == "b"


def test_a_change_keeps_the_selection_the_scroll_position_and_the_folds(window, store, qtbot):
    view = window.store_page.notes
    for number in range(60):
        write(store / f"p{number:02}.md", note(f"p{number:02}", "project"))
    qtbot.waitUntil(lambda: len(groups(window).get("Project", ())) == 60)
    view.collapse(select(window, "User"))
    chosen = select(window, "p40")
    view.verticalScrollBar().setValue(view.verticalScrollBar().value() + 50)
    height = view.visualRect(chosen).top()
    for name, kind in (("p00a", "project"), ("d", "user")):
        write(store / f"{name}.md", note(name, kind))
    qtbot.waitUntil(lambda: window.store_page.tabs[0].text() == "Notes · 65")
    assert (view.current_note().name, view.visualRect(view.currentIndex()).top()) == ("p40", height)
    assert not view.isExpanded(view.model().index(0, 0))
    write(store / "p40.md", note("renamed", "reference"))
    qtbot.waitUntil(lambda: "Reference" in groups(window))
    assert view.current_note().name == "renamed"


def test_text_shows_only_in_the_preview_which_follows_the_file(window, store, qtbot):
    preview, view = window.store_page.preview, window.store_page.notes
    select(window, "a")
    assert not preview.isVisible()
    assert "About a" not in texts(window)
    qtbot.keyClick(view, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: "About a" in preview.text.toPlainText())
    write(store / "a.md", note("a", body="<img src=x> **later**"))
    qtbot.waitUntil(lambda: "<img src=x> later" in preview.text.toPlainText())
    qtbot.keyClick(view, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: "About b" in preview.text.toPlainText())
    window.close()
    assert (preview.isHidden(), preview.text.toPlainText()) == (True, "")


def test_names_stay_text_everywhere(desktop, window, sandbox, qtbot):
    from engramory_desktop.ui.pages.store.note_list import note_tooltip

    name = "<h1>R&D {x}"
    sandbox.configure(stores=[make_store(sandbox.home / name, [name], padding=190)])
    window.go_to_store(str(sandbox.home / name))
    qtbot.waitUntil(lambda: groups(window) == {"User": [name]})
    assert {label.textFormat() for label in window.findChildren(widgets.QLabel)} == {Qt.TextFormat.PlainText}
    assert "&lt;h1&gt;R&amp;D" in note_tooltip(window.store_page.store.notes[0])
    assert "<" not in desktop.tray.icon.toolTip()
    submenu = entries(desktop.tray.menu)["<h1>R&&D {x}  ·  191 / 200 lines"].menu()
    assert "<h1>R&&D {x}" in entries(submenu)


def test_opening_a_note_the_index_and_the_folder(window, store, sandbox, qtbot):
    opened, odd = sandbox.fake_launcher(), write(store / os.fsdecode("中 #".encode() + b"\xff.md"), note("odd"))
    qtbot.waitUntil(lambda: "odd" in groups(window)["User"])
    select(window, "odd")
    qtbot.keyClick(window.store_page.notes, Qt.Key.Key_Return)
    press(window, "Open the index")
    press(window, "Open the folder")
    qtbot.waitUntil(lambda: sorted(opened()) == sorted(path.as_uri() for path in (odd, store / "MEMORY.md", store)))


def test_a_launcher_that_fails_is_reported_with_the_path_to_copy(window, store, sandbox, qtbot, qapp):
    sandbox.fake_launcher(status=4)
    press(window, "Open the index")
    qtbot.waitUntil(lambda: bool(message_box()))
    assert "status 4" in message_box().text()
    press(message_box(), "Copy the path")
    assert qapp.clipboard().text() == str(store / "MEMORY.md")


def test_both_buttons_need_an_index(window, store, qtbot):
    (store / "MEMORY.md").unlink()
    os.mkfifo(store / "MEMORY.md")
    qtbot.waitUntil(lambda: "not a regular file" in texts(window))
    assert not any(button.isEnabled() for button in (window.store_page.open_index, window.store_page.open_folder))


def test_adding_hiding_and_removing_a_store(window, sandbox, qtbot, monkeypatch):
    extra, page = make_store(sandbox.home / "extra", ["x"]), window.store_page
    monkeypatch.setattr(widgets.QFileDialog, "getExistingDirectory", lambda *_: str(extra))
    entries(window.add_menu)["Add a folder…"].trigger()
    qtbot.waitUntil(lambda: groups(window) == {"User": ["x"]})
    entries(page.menu)["Hide this store"].trigger()
    qtbot.waitUntil(lambda: len(window.store_list.stores) == 1)
    press(window, "Hidden stores (1)")
    qtbot.waitUntil(lambda: "This store is hidden" in texts(window))
    press(window, "Stop hiding")
    qtbot.waitUntil(lambda: not page.store.place.hidden)
    shutil.rmtree(extra)
    qtbot.waitUntil(lambda: "does not exist" in texts(window))
    entries(page.menu)["Remove from the list (keeps the files)"].trigger()
    qtbot.waitUntil(lambda: len(window.store_list.stores) == 1)
    assert sandbox.settings.read_text() == ""


def test_a_store_that_leaves_its_project_says_why_and_can_be_allowed(desktop, sandbox, qtbot):
    (sandbox.project / ".engramory-memory").symlink_to(make_store(sandbox.home / "synced"))
    sandbox.configure(projects=[sandbox.project])
    window = desktop.show_window()
    window.go_to("store")
    qtbot.waitUntil(lambda: "a link to ~/synced, outside its project" in texts(window))
    press(window, "Use it anyway")
    qtbot.waitUntil(lambda: groups(window) == {"User": ["a"]})


def test_a_denial_offers_to_exempt_the_file(window, sandbox, qtbot):
    assert sandbox.check_write("MEMORY.md", lines(250))["decision"] == "deny"
    qtbot.waitUntil(window.status.last_denial.isVisible)
    window.status.last_denial.click()
    qtbot.waitUntil(lambda: "250 lines > 200" in texts(window.page("agents")))
    press(window.page("agents"), "Not a memory index")
    assert sandbox.check_write("MEMORY.md", lines(250)) == {"decision": "allow"}


def test_the_size_is_remembered(desktop, window):
    window.resize(800, 600)
    desktop.discard_window()
    assert desktop.show_window().height() == 600


def test_it_follows_the_systems_palette(desktop, window, qapp, qtbot):
    def lightness():
        return desktop.window.grab().toImage().pixelColor(5, 300).lightness()

    light = qapp.palette()
    assert lightness() > 200
    qapp.setPalette(type(light)(Qt.GlobalColor.black))
    try:
        qtbot.waitUntil(lambda: lightness() < 60)
    finally:
        qapp.setPalette(light)


def test_a_closed_dialog_is_freed_but_not_while_a_job_may_need_it(desktop, service, store, qtbot, qapp, monkeypatch):
    from engramory_desktop.ui import actions
    from engramory_desktop.ui.dialogs.compaction import CompactionDialog

    def dialogs():
        return sum(isinstance(widget, CompactionDialog) for widget in qapp.topLevelWidgets())

    monkeypatch.setattr(actions, "_SWEEP_MS", 1)
    desktop.actions.show(dialog := CompactionDialog(desktop.actions, service.place_named("global")))
    qtbot.wait(20)
    assert dialog.isVisible()
    desktop.actions.attempt((job := threading.Event()).wait, lambda _: None)
    dialog.reject()
    qtbot.wait(20)
    assert dialogs() == 1
    job.set()
    qtbot.waitUntil(lambda: dialogs() == 0)


def test_a_job_that_outlasts_the_app_ends_quietly(service, monkeypatch):
    import shiboken6

    from engramory_desktop.ui.actions import Actions

    actions, has_quit, results, before = Actions(service), threading.Event(), [], set(threading.enumerate())
    monkeypatch.setattr(threading, "excepthook", results.append)
    actions.attempt(has_quit.wait, results.append)
    (job,) = set(threading.enumerate()) - before
    shiboken6.delete(actions)
    has_quit.set()
    job.join()
    assert results == []
