import pytest

from engramory_desktop.service.history import losses
from tests.support.losses import index, rich_store
from tests.support.sandbox import lines, make_store, tree, write
from tests.ui.looking import entries, groups, press, select, shown_dialog, texts


@pytest.fixture
def store(sandbox, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0.2)
    folder = rich_store(sandbox.home / "notes")
    sandbox.configure(stores=[folder, make_store(sandbox.home / "other")])
    return folder


@pytest.fixture
def page(window, desktop, store, qtbot):
    qtbot.waitUntil(lambda: len(desktop.daemon.snapshot.history.by_store) == 2)
    window.go_to_store(str(store))
    return window.store_page


@pytest.mark.parametrize("from_tray", [False, True])
def test_a_loss_is_one_click_from_undone(page, desktop, store, qtbot, from_tray):
    before = tree(store)
    write(store / "MEMORY.md", "")
    qtbot.waitUntil(lambda: "lost more than half" in texts(page))
    entries(desktop.tray.menu)["Undo the loss in notes"].trigger() if from_tray else press(page, "Undo")
    qtbot.waitUntil(lambda: "lost more than half" not in texts(page) and "What was lost is back." in texts(page))
    assert tree(store) == before


def test_the_timeline_marks_what_is_new_shows_a_diff_on_request_and_restores(page, store, qtbot):
    before, history = tree(store), page.history
    write(store / "fact-1.md", (store / "fact-1.md").read_text() + "<b>A later line</b>\n")
    qtbot.waitUntil(lambda: page.tabs[2].text() == "History · 1 new")
    press(page, "History")
    qtbot.waitUntil(lambda: page.tabs[2].text() == "History" and len(history.list.entries) == 2)
    assert [(one.title, one.mark) for one in history.list.entries] == [("fact-1", "new"), ("First seen", "")]
    assert history.diff.toPlainText() == ""
    history.list.select_row(0)
    qtbot.waitUntil(lambda: ("added", "<b>A later line</b>") in [(row.kind, row.text) for row in history.diff.rows])
    entries(history.menu)["fact-1.md, as it was before this change"].trigger()
    qtbot.waitUntil(lambda: history.list.entries[0].detail.startswith("Restored"))
    assert tree(store) == before
    press(page, "Notes")
    assert history.diff.toPlainText() == ""


def test_a_finding_can_be_dismissed_brought_back_and_fixed(page, store, qtbot):
    saved = (store / "fact-2.md").read_bytes()
    press(page, "Health")
    qtbot.waitUntil(lambda: "Nothing is wrong" in texts(page))
    (store / "fact-2.md").unlink()
    qtbot.waitUntil(lambda: page.tabs[1].text() == "Health · 1 to fix")
    press(page.health, "Dismiss")
    qtbot.waitUntil(lambda: page.tabs[1].text() == "Health")
    press(page, "Show dismissed (1)")
    qtbot.waitUntil(lambda: "fact-2.md" in texts(page.health))
    press(page, "Restore the note")
    qtbot.waitUntil(lambda: "Nothing is wrong" in texts(page))
    assert (store / "fact-2.md").read_bytes() == saved


def test_both_sides_of_a_conflict_are_shown_to_pick_from(page, store, qtbot):
    write(store / "fact-2.sync-conflict-20260101-101010-ABC.md", "The other side.\n")
    press(page, "Health")
    qtbot.waitUntil(lambda: page.tabs[1].text() == "Health · 1 to fix")
    press(page, "Compare…")
    qtbot.waitUntil(lambda: shown_dialog("ConflictDialog") is not None)
    press(shown_dialog("ConflictDialog"), "Keep the other")
    qtbot.waitUntil(lambda: (store / "fact-2.md").read_text() == "The other side.\n" and "Fixed." in texts(page))


def test_a_stale_plan_is_made_again_and_a_compaction_can_be_undone(page, store, qtbot):
    write(store / "MEMORY.md", index(range(30)) + "\r\n" + lines(220))
    qtbot.waitUntil(lambda: "from line 201" in texts(page))
    press(page, "Compact…")
    dialog = shown_dialog("CompactionDialog")
    qtbot.waitUntil(dialog.go.isEnabled)
    write(store / "MEMORY.md", index(range(30)) + "\r\n" + lines(221))
    before = tree(store)
    dialog.go.click()
    qtbot.waitUntil(lambda: "made again" in texts(dialog))
    assert tree(store) == before
    qtbot.waitUntil(lambda: "Text moves out of the index into" in texts(dialog))
    assert not dialog.diff.isVisible()
    press(dialog, "Show the changes")
    assert dialog.diff.isVisible()
    assert "entry 220" in dialog.diff.toPlainText()
    dialog.go.click()
    qtbot.waitUntil(lambda: page.store.gauge.state == "ok" and "compacted" in texts(page))
    press(page, "Undo")
    qtbot.waitUntil(lambda: "was undone" in texts(page))
    assert tree(store) == before


def test_the_banner_offers_only_a_step_that_does_something(page, store, sandbox, qtbot):
    sandbox.configure(stores=[store], maxLines=20)

    def fill_with(kind):
        for number in range(16):
            write(store / f"own-{number}.md", f"---\ntype: {kind}\n---\nBody {number}.\n")
        write(store / "MEMORY.md", "".join(f"- [{kind}](own-{number}.md)\n" for number in range(16)))

    fill_with("self")
    qtbot.waitUntil(lambda: "edit the index or merge notes" in texts(page))
    assert "Compact…" not in texts(page.notes_tab)
    fill_with("feedback")
    qtbot.waitUntil(lambda: "only if you choose that" in texts(page))
    press(page, "Archive old notes…")
    dialog = shown_dialog("CompactionDialog")
    qtbot.waitUntil(dialog.go.isEnabled)
    dialog.go.click()
    qtbot.waitUntil(lambda: page.store.gauge.state == "ok" and "nearing its cap" not in texts(page))


def test_a_note_is_archived_brought_back_moved_and_forgotten(page, window, store, qtbot):
    def choose(name, entry):
        select(window, name)
        return entries(page.notes_tab.menu)[entry]

    choose("fact-1", "Move to the archive").trigger()
    qtbot.waitUntil(lambda: "fact-1" in groups(window).get("Archive", ()) and "fact-1" not in groups(window)["User"])
    choose("fact-1", "Bring back").trigger()
    qtbot.waitUntil(lambda: "is back" in texts(page) and "fact-1" in groups(window)["User"])
    entries(choose("fact-1", "Move to another store").menu())["other\tFolder"].trigger()
    qtbot.waitUntil(lambda: "is now in other" in texts(page))
    assert "(fact-1.md)" in (store.with_name("other") / "MEMORY.md").read_text()
    choose("fact-2", "Forget for good…").trigger()
    qtbot.waitUntil(lambda: shown_dialog("ForgetDialog") is not None)
    assert (store / "fact-2.md").exists()
    press(shown_dialog("ForgetDialog"), "Forget for good")
    qtbot.waitUntil(lambda: "forgotten" in texts(page))
    assert (store / "MEMORY.md").read_bytes() == index([0, *range(3, 30)]).encode()


def test_a_compaction_says_that_its_gauges_show_the_result(page, sandbox, window, qtbot):
    folder = make_store(sandbox.claude_memory(), ["a"], padding=220)  # Its cap counts characters, and not bytes.
    qtbot.waitUntil(lambda: str(folder) in window.store_list.stores)
    window.go_to_store(str(folder))
    press(page, "Compact…")
    dialog = shown_dialog("CompactionDialog")
    qtbot.waitUntil(dialog.go.isEnabled)
    parts = "Lines after compacting", "Size after compacting", "/ 25,000 characters"
    qtbot.waitUntil(lambda: all(part in texts(dialog) for part in parts))  # New widgets show one turn later.
