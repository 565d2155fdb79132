import pytest

from tests.support.sandbox import lines, make_store, note, tree, write
from tests.ui.looking import Qt, entries, groups, message_box, press, select, shown_dialog, texts, widgets

LEFT = Qt.MouseButton.LeftButton


def described(description, body="Body."):
    return f"---\ndescription: {description}\ntype: user\n---\n{body}\n"


def editor(qtbot):
    qtbot.waitUntil(lambda: shown_dialog("NoteEditor") is not None)
    return shown_dialog("NoteEditor")


def read(window, qtbot, name, words):
    qtbot.waitUntil(lambda: any(name in names for names in groups(window).values()))
    select(window, name)
    window.store_page.notes_tab.set_previewing(True)
    qtbot.waitUntil(lambda: words in window.store_page.preview.text.toPlainText())
    return window.store_page.preview.text


def click_link(qtbot, view, words):
    cursor = view.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.cursorRect(cursor).center())


def test_ten_notes_show_under_a_banner(window, store, qtbot):
    for number, kind in enumerate(["feedback"] * 3 + ["project"] * 3 + ["reference"] * 9):
        write(store / f"n{number}.md", note(f"n{number}", kind))
    write(store / "MEMORY.md", lines(220))
    qtbot.waitUntil(lambda: "from line 201" in texts(window) and len(groups(window).get("Reference", ())) == 9)
    qtbot.wait(50)
    view = window.store_page.notes
    names = [name for names in groups(window).values() for name in names]
    tenth = view.visualRect(select(window, names[9]))
    assert (view.verticalScrollBar().value(), tenth.bottom() < view.viewport().height()) == (0, True)
    assert "220 / 200 lines" in texts(window.store_page.gauges)


def test_a_note_shows_its_last_use_and_the_banner_says_what_agents_still_get(window, store, sandbox, qtbot):
    write(store / "heron.md", described("The heron importer"))
    write(store / "MEMORY.md", lines(205) + "- [Heron](heron.md)\n")
    qtbot.waitUntil(lambda: "Connected agents get it only when your message matches." in texts(window))
    assert "Last re" not in read(window, qtbot, "heron", "importer").toPlainText()
    read(window, qtbot, "a", "About a")
    assert sandbox.call("context.get", host="dsh", cwd=str(sandbox.project), text="Start the heron importer")["recall"]
    assert "Last read" not in read(window, qtbot, "heron", "Last recalled").toPlainText()
    press(window, "Settings")
    press(window, "Recall notes")
    window.go_to("store")
    qtbot.waitUntil(lambda: "so agents do not see it." in texts(window))
    assert "recallNotes = false" in sandbox.settings.read_text()


def test_the_list_is_filtered_and_sorted(window, store, qtbot):
    page = window.store_page
    qtbot.wait(20)
    write(store / "z.md", described("Zebra crossing"))
    write(store / "archive/y.md", described("An old ZEBRA"))
    qtbot.waitUntil(lambda: groups(window) == {"User": ["a", "b", "c", "z"], "Archive": ["y"]})
    select(window, "b")
    entries(page.notes_tab.toolbar.orders)["Newest first"].trigger()
    assert (groups(window)["User"][0], [one.name for one in page.notes.selected_notes()]) == ("z", ["b"])
    qtbot.keyClick(page.notes, "z")
    qtbot.keyClicks(window.focusWidget(), "ebra")
    assert groups(window) == {"User": ["z"], "Archive": ["y"]}
    assert page.notes.isExpanded(select(window, "Archive"))
    qtbot.keyClicks(page.notes_tab.toolbar.filter, "s")
    assert "No note matches." in texts(page)
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Escape)
    assert (len(groups(window)["User"]), page.notes.isExpanded(select(window, "Archive"))) == (4, False)


def test_the_order_is_remembered(window, desktop):
    from engramory_desktop.ui.pages.store.note_toolbar import NoteToolbar

    entries(window.store_page.notes_tab.toolbar.orders)["Oldest first"].trigger()
    later = NoteToolbar(desktop.actions)
    assert (later.view().order, entries(later.orders)["Oldest first"].isChecked()) == ("oldest", True)


def test_names_only_hides_every_description_and_is_remembered(window, service, qtbot):
    from engramory_desktop.ui.names_only import NamesOnly

    page, spoken = window.store_page, Qt.ItemDataRole.AccessibleTextRole
    assert select(window, "a").data(spoken) == "About a, a"
    read(window, qtbot, "a", "About a")
    press(page, "Names only")
    assert (select(window, "a").data(spoken), page.preview.isHidden()) == ("a", True)
    page.notes.clicked.emit(select(window, "b"))
    qtbot.wait(widgets.QApplication.doubleClickInterval() + 50)
    page.notes_tab.toolbar.filter.setText("about")
    assert (groups(window), page.preview.isHidden(), NamesOnly(service.folders.data).is_on) == ({}, True, True)


def test_a_click_opens_the_pane(window, qtbot):
    view = window.store_page.notes
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(select(window, "b")).center())
    qtbot.waitUntil(lambda: "About b" in window.store_page.preview.text.toPlainText())


def test_links_and_backlinks_are_followed(window, store, qtbot):
    write(store / "sub/z.md", described("The source", "See [[B|the second]], [third](../c.md) and [[nothing]]."))
    view = read(window, qtbot, "z", "See the second, third and [[nothing]].")
    for link, name, words in (
        ("the second", "b", "Linked from"),
        ("The source", "z", "third"),
        ("third", "c", "About"),
    ):
        click_link(qtbot, view, link)
        assert window.store_page.notes.current_note().name == name
        qtbot.waitUntil(lambda words=words: words in view.toPlainText())


WRAPPED = "The build cache restores the result of an earlier run, so a planted"


@pytest.mark.parametrize(
    ("first", "second", "between"),
    [
        (WRAPPED, "fault stays green.", " "),
        (WRAPPED, "Gradle fault stays green.", " "),
        (WRAPPED, "How to apply: rerun it.", "\n"),
        (f"{WRAPPED} fault stays green.", "Rerun it.", "\n"),
        ("host one", "host two", "\n"),
        ("构建缓存会恢复上一次运行的结果，所以故意埋下的错误在测试里", "仍然是绿的。", ""),
    ],
)
def test_a_wrapped_sentence_is_joined_and_other_lines_stay(window, store, qtbot, first, second, between):
    write(store / "z.md", described("Caches", f"{first}\n{second}"))
    assert f"{first}{between}{second}" in read(window, qtbot, "z", second).toPlainText()


def test_html_and_images_stay_text(window, store, qtbot):
    markup = [
        '<img src="a.png"> <a href="0">x</a>',
        "<!-- hidden --><style>p{}</style>",
        "![alt](a.png)",
        "[ref]: a.png",
        "[x](javascript:a)",
        "[[<b>x</b>]]",
    ]
    write(store / "z.md", "---\ndescription: <i>d</i>\n<u>: <img src=b>\n---\n**bold**\n\n" + "\n\n".join(markup))
    view = read(window, qtbot, "z", "\nbold\n")
    assert [words for words in (*markup, "<i>d</i>", "<u>", "<img src=b>") if words not in view.toPlainText()] == []
    assert ("<img" in view.toHtml(), "<a " in view.toHtml()) == (False, False)


def test_a_note_is_corrected_while_an_agent_writes_to_it(window, store, qtbot):
    old = "\ufeff---\r\ndescription: About a\r\n---\r\nKeep\xa0this.  \r\n\r\nWrong.\r\n\r\nEnd.\r\n"
    (store / "a.md").write_bytes(old.encode())
    read(window, qtbot, "a", "Wrong.")
    press(window.store_page.preview, "Edit")
    dialog = editor(qtbot)
    (store / "a.md").write_bytes(theirs := f"{old}Theirs.\r\n".encode())
    dialog.description.setText("Better")
    dialog.body.find("Wrong")
    qtbot.keyClicks(dialog.body, "Right")
    press(dialog, "Save")
    qtbot.waitUntil(lambda: "kept too" in texts(window))
    assert (store / "a.md").read_bytes() == theirs.replace(b"About a", b"Better").replace(b"Wrong", b"Right")
    assert "(a.md) — Better" in (store / "MEMORY.md").read_text("utf-8")
    press(window.store_page, "Undo")
    qtbot.waitUntil(lambda: (store / "a.md").read_bytes() == theirs)


def test_neither_a_failed_save_nor_esc_loses_what_was_typed(window, store, qtbot):
    select(window, "a")
    entries(window.store_page.notes_tab.menu)["Edit…\tF2"].trigger()
    dialog = editor(qtbot)
    qtbot.waitUntil(dialog.description.hasFocus)
    assert not dialog.description.hasSelectedText()
    dialog.body.setPlainText("Mine")
    (store / "a.md").chmod(0o444)
    press(dialog, "Save")
    qtbot.waitUntil(lambda: "read-only" in texts(dialog))
    dialog.close()
    press(message_box(), "Keep editing")
    assert (dialog.isVisible(), dialog.form().body) == (True, "Mine")
    dialog.reject()
    press(message_box(), "Discard")
    assert not dialog.isVisible()


def test_a_new_note_is_indexed_and_selected(window, store, qtbot):
    press(window.store_page, "New note")
    dialog = editor(qtbot)
    assert not dialog.save.isEnabled()
    dialog.description.setText("Use pnpm")
    press(dialog, "Save")
    qtbot.waitUntil(lambda: [one.file for one in window.store_page.notes.selected_notes()] == ["use-pnpm.md"])
    qtbot.waitUntil(lambda: window.store_page.notes.current_note().visible)


@pytest.mark.parametrize("command", ["Move to the archive", "Delete", "Move to another store"])
def test_several_notes_go_at_once_and_one_undo_brings_them_back(window, store, sandbox, qtbot, command):
    page, other = window.store_page, make_store(sandbox.home / "other", ["x"])
    sandbox.configure(stores=[other])
    window.go_to_store(str(store))
    qtbot.waitUntil(lambda: len(page.notes_tab.commands.others) == 2)
    before = tree(store), tree(other)
    select(window, "a")
    qtbot.keyClick(page.notes, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert "2 selected" in texts(page)
    if command == "Move to another store":
        entries(entries(page.notes_tab.menu)[command].menu())["other\tFolder"].trigger()
    else:
        press(page, command)
    qtbot.waitUntil(lambda: groups(window)["User"] == ["c"] and "2 notes" in texts(page))
    assert (store / "archive/retired/b.md").exists() == (command == "Move to the archive")
    assert (other / "b.md").exists() == (command == "Move to another store")
    assert "b.md" not in (store / "MEMORY.md").read_text("utf-8")
    qtbot.keyClick(page.notes, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: "was undone" in texts(page))
    assert (tree(store), tree(other)) == before


def test_deleting_asks_first_while_history_is_off(window, service, store, qtbot):
    service.settings_file.update({"history.enabled": False})
    select(window, "a")
    window.store_page.notes.setFocus()
    qtbot.keyClick(window.store_page.notes, Qt.Key.Key_Delete)
    assert ("cannot be undone" in message_box().text(), (store / "a.md").exists()) == (True, True)
    press(message_box(), "Delete")
    qtbot.waitUntil(lambda: not (store / "a.md").exists())
